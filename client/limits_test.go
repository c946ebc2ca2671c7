package client_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// released returns the error of a creation, having released what it made.
func released[R interface{ Release() }](r R, err error) error {
	if err == nil {
		r.Release()
	}
	return err
}

func TestLimitsThatTheClientChecks(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for name, limit := range map[string]struct {
		most int
		try  func(n int) error
	}{
		"dimensions": {wire.MaxDims, func(n int) error {
			return released(client.NewArray[uint8](c, slices.Repeat([]int{1}, n), client.ArrayOptions{}))
		}},
		"font query": {wire.MaxFontQuery, func(n int) error { return released(c.FindFont(client.FontOptions{Family: strings.Repeat("x", n)})) }},
		"argument's name": {wire.MaxArgumentName, func(n int) error {
			return released(c.NewKernel(client.KernelOptions{Source: "void main() {}", Args: []client.KernelArg{{Name: strings.Repeat("x", n)}}}))
		}},
		"vertex layouts": {wire.MaxLayoutBytes, func(n int) error {
			unused := strings.Repeat("x.", n)[:n-64-1]
			program := check.Must(c.NewProgram(client.ProgramOptions{Vertex: "in float x; void main() { gl_Position = vec4(0.0); }", Fragment: "void main() {}"}))
			defer program.Release()
			return released(c.NewPipeline(program, client.PipelineOptions{Vertices: []client.VertexLayout{{Stride: 4, Attributes: []client.Attribute{{Name: unused}}}}}))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			check.OK(t, limit.try(limit.most))
			check.JustPast(t, limit.try(limit.most+1), int64(limit.most))
			check.OK(t, c.Sync())
		})
	}
	check.JustPast(t, released(client.NewArray[uint8](c, []int{wire.MaxBackedElements + 1}, client.ArrayOptions{})), wire.MaxBackedElements)
}

// A driver may have less room for uniforms than the limits allow. Then it is the one to refuse.
func TestLimitsOnUniforms(t *testing.T) {
	c := gpusrvtest.Connect(t)
	kernel := func(vectors int) (*client.Kernel, error) {
		return c.NewKernel(client.KernelOptions{
			Source: fmt.Sprintf("uniform vec4 u[%d]; void main() { a[0] = u[gl_GlobalInvocationID.x].x; }", vectors),
			Args:   []client.KernelArg{{Name: "a", Written: true}},
		})
	}
	if err := released(kernel(wire.MaxUniformBytes/16 + 1)); !errors.Is(err, client.ErrShader) {
		check.Equal(t, "the excess", check.Past(t, err, wire.MaxUniformBytes), 16)
	}
	k, err := kernel(wire.MaxRunBytes / 16)
	if errors.Is(err, client.ErrShader) && !check.Must(c.Limits()).Software {
		return
	}
	check.OK(t, err)
	defer k.Release()
	run := client.RunOptions{Floats: map[string][]float32{"u": make([]float32, wire.MaxRunBytes/4)}, Args: []client.AnyArray{check.ZeroArray[float32](t, c, 1)}}
	check.Past(t, k.RunContext(t.Context(), run, nil), wire.MaxRunBytes)
}

func TestTheLimitOnAnNPYHeader(t *testing.T) {
	read := func(n int) error {
		const text = "{'descr': '<f4', 'fortran_order': False, 'shape': ()}"
		head := binary.LittleEndian.AppendUint32([]byte("\x93NUMPY\x02\x00"), uint32(n))
		return check.ErrorOf(client.ReadNPYHeader(strings.NewReader(string(head) + text + strings.Repeat(" ", n-len(text)))))
	}
	check.OK(t, read(wire.MaxNPYHeader))
	check.Mentions(t, read(wire.MaxNPYHeader+1), client.ErrFile, "claims 1048577 bytes")
}
