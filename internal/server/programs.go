package server

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/driver"
	"github.com/gpusrv/gpusrv/internal/glsl"
	"github.com/gpusrv/gpusrv/internal/pace"
	"github.com/gpusrv/gpusrv/internal/pipeline"
	"github.com/gpusrv/gpusrv/internal/resources"
	"github.com/gpusrv/gpusrv/internal/wire"
	"github.com/gpusrv/gpusrv/protocol"
)

func (c *conn) createProgram(_ uint64, m *wire.CreateProgram) error {
	size := int(m.Defines) + int(m.Vertex) + int(m.Fragment)
	if err := wire.CheckLimit("shader bytes", int64(size), wire.MaxShaderBytes); err != nil {
		return err
	}
	return c.withPayload(m.Handle, m.Data, size, c.poisonQuietly, func(data []byte) (work, error) {
		defines, err0 := cleanSource("defines", data[:m.Defines])
		vertex, err1 := cleanSource("vertex shader", data[m.Defines:][:m.Vertex])
		fragment, err2 := cleanSource("fragment shader", data[m.Defines+m.Vertex:])
		if err := cmp.Or(err0, err1, err2); err != nil {
			return work{}, err
		}
		source := &resources.ProgramSource{
			Vertex: vertex.Upright(defines.String()), Fragment: fragment.Whole(defines.String()), Writes: glsl.Writable(defines, vertex, fragment),
			Private: m.Private || c.private,
		}
		if source.SizesPoints = strings.Contains(source.Vertex, "gl_PointSize"); c.shares(m.Private) {
			source.Digest = c.hasher.Program(source.Vertex, source.Fragment)
		}
		return c.startProgram(m.Handle, source), nil
	})
}

// startProgram and poisonQuietly leave a failure for AwaitProgram to report, rather than Sync.
func (c *conn) startProgram(h wire.Handle, source *resources.ProgramSource) work {
	const most = 8 // of one client's, in the driver's own threads
	return work{blame: h, step: func(wake func()) (bool, error) {
		if len(c.compiling) == most {
			c.compiling = slices.DeleteFunc(c.compiling, func(earlier wire.Handle) bool {
				shader, err := c.client.Program(earlier)
				return shader != nil || err != nil
			})
		}
		if len(c.compiling) == most {
			time.AfterFunc(time.Millisecond, wake)
			return false, nil
		}
		_ = c.client.CreateProgram(h, source)
		c.compiling = append(c.compiling, h)
		return true, nil
	}}
}

func (c *conn) poisonQuietly(h wire.Handle, cause error) {
	c.do(h, func() error {
		_ = c.client.Poison(h, cause)
		return nil
	})
}

func cleanSource(stage string, text []byte) (glsl.Source, error) {
	source, err := glsl.Clean(string(text))
	if err != nil {
		err = wire.Errorf(protocol.CodeShader, "%s, %v", stage, err)
	}
	return source, err
}

// program is Client.Program, with the compiler's messages put in one form.
func (c *conn) program(h wire.Handle) (*driver.Shader, error) {
	shader, err := c.client.Program(h)
	if failed, ok := errors.AsType[*driver.CompileError](err); ok {
		first := "vertex shader"
		if h.Kind() == wire.KindKernel {
			first = "kernel"
		}
		lines := slices.Concat(glsl.Messages(first, failed.Vertex), glsl.Messages("fragment shader", failed.Fragment))
		if len(lines) == 0 {
			lines = glsl.Messages("linking", failed.Link)
		}
		err = wire.Errorf(protocol.CodeShader, "%s", strings.Join(lines, "\n"))
	}
	return shader, err
}

// awaitProgram asks the driver now and then, since it has no way to tell.
func (c *conn) awaitProgram(seq uint64, m *wire.AwaitProgram) error {
	c.beside(func() {
		var shader *driver.Shader
		var err error
		for pause := 200 * time.Microsecond; c.ctx.Err() == nil; pause = min(pause*5/4, 10*time.Millisecond) {
			if c.queue.callAs(job{blame: m.Handle}, func() { shader, err = c.program(m.Handle) }); err != nil {
				refusal := wire.AsError(err, 0)
				refusal.Object = "" // the client never had the program
				c.reply(seq, (*wire.ErrorReply)(refusal), nil)
				return
			}
			if shader != nil {
				c.reply(seq, &shader.Info, nil)
				return
			}
			time.Sleep(pause)
		}
	})
	return nil
}

func (c *conn) createPipeline(seq uint64, m *wire.CreatePipeline) error {
	c.reply(seq, &wire.Done{}, c.addPipeline(m))
	return nil
}

func (c *conn) addPipeline(m *wire.CreatePipeline) (err error) {
	if err := c.checkVacant(m.Handle, wire.KindPipeline); err != nil {
		return err
	}
	var shader *driver.Shader
	var pin *resources.Pin
	c.queue.call(func() {
		if shader, err = c.program(m.Program); err == nil && shader == nil {
			err = wire.Errorf(protocol.CodeInvalid, "the program is still being compiled")
		}
		if err == nil {
			pin, err = c.client.Pin(m.Program, wire.KindProgram)
		}
	})
	if err != nil {
		return err
	}
	defer c.store.Release(pin)
	p, err := pipeline.New(shader, m.State)
	if err != nil {
		return err
	}
	p.Rate = pace.ShaderRate(m.Handle)
	bytes := int(unsafe.Sizeof(*p)) + len(p.Columns)*int(unsafe.Sizeof(driver.Column{}))
	p = resources.Intern(c.store, p, resources.Listing{Kind: resources.KindProgram, Bytes: int64(bytes), Parts: []resources.Item{pin}})
	if err = c.hold(p); err == nil {
		c.keep(m.Handle, p)
	}
	return err
}
