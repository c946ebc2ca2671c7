package doctor

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/daemon/worker"
)

// checkWorkers says how far the kernel can confine a worker, and has a running server use one.
func (o Options) checkWorkers(ctx context.Context, kernel worker.Support, serving bool) (found []Finding) {
	if !kernel.Landlock {
		found = append(found, Finding{"workers", Warning, "the kernel has no Landlock, so a worker that a shader takes over can reach your files",
			"use Linux 5.13 or later, with landlock among the modules in the `lsm=` boot parameter; a container must allow its system calls"})
	}
	if !kernel.Seccomp {
		found = append(found, Finding{"workers", Warning, "the kernel has no seccomp filters, so a worker that a shader takes over can reach the network and other processes",
			"use a kernel that is built with CONFIG_SECCOMP_FILTER"})
	}
	if serving {
		if err := o.compileInWorker(ctx); err != nil {
			return append(found, Finding{"workers", Failure, "the server cannot compile a new shader: " + err.Error(),
				"if the GL driver has been updated, `gpusrv stop` and start the applications again"})
		}
	}
	if found == nil {
		return []Finding{{"workers", OK, "they are confined with Landlock and seccomp", ""}}
	}
	return found
}

// compileInWorker compiles a private kernel, of which the server keeps no verdict.
func (o Options) compileInWorker(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, o.Timeout, fmt.Errorf("there is no answer in %v", o.Timeout))
	defer cancel()
	c, err := client.Dial(ctx, client.Options{Name: "gpusrv doctor", Socket: o.Socket, Patience: -1, NoStart: true})
	if err != nil {
		return err
	}
	defer c.Close()
	context.AfterFunc(ctx, func() { _ = c.Close() })
	kernel, err := c.NewKernel(client.KernelOptions{Source: "void main() {}", Private: true})
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	kernel.Release()
	return nil
}
