package server

import (
	"cmp"
	"fmt"

	"github.com/gpusrv/gpusrv/internal/compute"
	"github.com/gpusrv/gpusrv/internal/kernel"
	"github.com/gpusrv/gpusrv/internal/resources"
	"github.com/gpusrv/gpusrv/internal/wire"
)

func (c *conn) createKernel(_ uint64, m *wire.CreateKernel) error {
	size := int(m.Defines) + int(m.Source)
	if err := wire.CheckLimit("shader bytes", int64(size), wire.MaxShaderBytes); err != nil {
		return err
	}
	return c.withPayload(m.Handle, m.Data, size, c.poisonQuietly, func(data []byte) (work, error) {
		defines, err0 := cleanSource("defines", data[:m.Defines])
		text, err1 := cleanSource("kernel", data[m.Defines:])
		if err := cmp.Or(err0, err1); err != nil {
			return work{}, err
		}
		k, err := kernel.NewUser(defines, text, m.Args, m.Group, &c.limits)
		if err != nil {
			return work{}, err
		}
		source := &resources.ProgramSource{Kernel: k.Source, Probe: k.Probe, Args: m.Args, Vet: k.Vet, Private: m.Private || c.private}
		if c.shares(m.Private) {
			source.Digest = c.hasher.Program(k.Source, fmt.Sprint("kernel ", m.Args))
		}
		return c.startProgram(m.Handle, source), nil
	})
}

func (c *conn) runKernel(seq uint64, m *wire.RunKernel) error {
	return c.operate(seq, m.Kernel, &wire.Done{}, func(t *compute.Task) error { return t.Run(m) })
}
