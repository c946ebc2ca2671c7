package server

import (
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute"
	"github.com/gpusrv/gpusrv/server/internal/compute/kernel"
)

func (c *conn) createKernel(_ uint64, m *wire.CreateKernel) error {
	return c.compile(m.Handle, m.Data, int(m.Defines)+int(m.Source), m.Private, func(text []byte) (*resources.ProgramSource, error) {
		return kernel.NewSource(text[:m.Defines], text[m.Defines:], m.Args, m.Group, &c.limits)
	})
}

func (c *conn) runKernel(seq uint64, m *wire.RunKernel) error {
	return c.operate(seq, m.Kernel, &wire.Done{}, func(t *compute.Task) error { return t.Run(m) })
}
