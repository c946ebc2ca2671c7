package server

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gpusrv/gpusrv/internal/dedupe"
	"github.com/gpusrv/gpusrv/internal/driver"
	"github.com/gpusrv/gpusrv/internal/glsl"
	"github.com/gpusrv/gpusrv/internal/kernel"
	"github.com/gpusrv/gpusrv/internal/resources"
	"github.com/gpusrv/gpusrv/internal/wire"
	"github.com/gpusrv/gpusrv/protocol"
)

func (c *conn) createKernel(_ uint64, m *wire.CreateKernel) error {
	size := int(m.Defines) + int(m.Source)
	if err := wire.CheckLimit("shader bytes", int64(size), wire.MaxShaderBytes); err != nil {
		return err
	}
	return c.withPayload(m.Handle, m.Data, size, c.poisonQuietly, func(data []byte) (work, error) {
		source, err := c.prepareKernel(m, data)
		if err == nil && c.shares(m.Private) {
			source.Digest = c.hasher.Program(source.Kernel, fmt.Sprint("kernel ", m.Args))
		}
		return c.startProgram(m.Handle, source), err
	})
}

func (c *conn) prepareKernel(m *wire.CreateKernel, data []byte) (*resources.ProgramSource, error) {
	defines, err0 := cleanSource("defines", data[:m.Defines])
	text, err1 := cleanSource("kernel", data[m.Defines:])
	if m.Group == [3]int{} && !strings.Contains(text.String(), "local_size_") {
		m.Group = [3]int{64, 1, 1}
	}
	secret := dedupe.Sum(fmt.Append(nil, defines, text, m.Args))
	head, err2 := kernel.Head(m.Args, m.Group, secret[:16])
	if err := cmp.Or(err0, err1, err2, wire.CheckLimit("arguments of a kernel", int64(len(m.Args)), int64(c.limits.Arguments)), c.checkGroup(m.Group)); err != nil {
		return nil, err
	}
	for _, a := range m.Args {
		if !a.Written {
			defines, text = defines.Calling(a.Name, kernel.ReadSuffix), text.Calling(a.Name, kernel.ReadSuffix)
		}
	}
	cleared, declarations, err := text.Clearing(defines)
	if err != nil {
		return nil, wire.Errorf(protocol.CodeShader, "kernel, %v", err)
	}
	source := &resources.ProgramSource{Kernel: cleared.WithDeclarations(head + declarations + defines.String()), Args: m.Args, Private: m.Private || c.private, Vet: func(shader, probe *driver.Shader) error {
		return vetKernel(&shader.Info, probe, len(m.Args), c.limits.SharedBytes)
	}}
	if probe, shares := text.Unshared(); shares {
		source.Probe = probe.WithDeclarations(head + defines.String())
	}
	return source, nil
}

func (s *service) checkGroup(group [3]int) error {
	if group == [3]int{} {
		return nil
	}
	for i, n := range group {
		if n < 1 {
			return wire.Errorf(protocol.CodeInvalid, "a work group cannot be %v", group)
		}
		if err := wire.CheckLimit("a work group's size along "+"xyz"[i:i+1], int64(n), int64(s.limits.GroupSize[i])); err != nil {
			return err
		}
	}
	return wire.CheckLimit("invocations in a work group", int64(group[0]*group[1]*group[2]), int64(s.limits.Invocations))
}

// vetKernel works out a kernel's shared memory from its probe, if that has compiled, and
// refuses a kernel that takes anything but its arguments.
func vetKernel(info *wire.ProgramInfo, probe *driver.Shader, args, allowed int) error {
	if probe != nil {
		for _, b := range probe.Info.Bindings {
			if strings.HasPrefix(b.Name, glsl.SharedPrefix) {
				info.SharedBytes += b.Bytes
			}
		}
	}
	for _, b := range info.Bindings {
		declared := false
		for i := range args {
			declared = declared || b.Name == fmt.Sprint(kernel.BlockPrefix, i)
		}
		if !declared || b.Kind != wire.BindStorage {
			return wire.Errorf(protocol.CodeShader, "the kernel declares the %v %q: it takes only its arguments, which are declared for it, and plain uniforms", b.Kind, b.Name)
		}
	}
	return wire.CheckLimit("bytes of shared memory in a work group", int64(info.SharedBytes), int64(allowed))
}
