package server

import (
	"slices"
	"time"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/pipeline"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

func (c *conn) createProgram(_ uint64, m *wire.CreateProgram) error {
	return c.compile(m.Handle, m.Data, int(m.Defines)+int(m.Vertex)+int(m.Fragment), m.Private, func(text []byte) (*resources.ProgramSource, error) {
		return pipeline.NewSource(text[:m.Defines], text[m.Defines:][:m.Vertex], text[m.Defines+m.Vertex:], &c.limits)
	})
}

// compile receives the text of a program or a kernel. It leaves a failure for AwaitProgram to report, rather than Sync.
func (c *conn) compile(h wire.Handle, first wire.Span, size int, private bool, prepare func(text []byte) (*resources.ProgramSource, error)) error {
	if err := wire.CheckLimit("shader bytes", int64(size), wire.MaxShaderBytes); err != nil {
		return err
	}
	return c.withPayload(h, first, size, c.poisonQuietly, func(text []byte) (work, error) {
		source, err := prepare(text)
		if err != nil {
			return work{}, err
		}
		source.Private = private || c.private
		if c.shares(private) {
			source.Digest = c.hasher.Program(source)
		}
		return c.startProgram(h, source), nil
	})
}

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

// awaitProgram asks the driver now and then, since it has no way to tell.
func (c *conn) awaitProgram(seq uint64, m *wire.AwaitProgram) error {
	c.beside(func() {
		var shader *gpu.Shader
		var err error
		for pause := 200 * time.Microsecond; c.ctx.Err() == nil; pause = min(pause*5/4, 10*time.Millisecond) {
			c.queue.callAs(job{blame: m.Handle}, func() { shader, err = c.client.Program(m.Handle) })
			if err != nil {
				refusal := c.errorFor(err)
				refusal.Object = "" // the client never had the program
				c.reply(seq, refusal, nil)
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
	var shader *gpu.Shader
	var pin *resources.Pin
	c.queue.call(func() {
		shader, err = c.client.Program(m.Program)
		if err == nil && shader == nil {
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
	p.Rate = sched.ShaderRate(m.Handle)
	bytes := int(unsafe.Sizeof(*p)) + len(p.Columns)*int(unsafe.Sizeof(gpu.Column{}))
	p = resources.Intern(c.store, p, resources.Listing{Kind: resources.KindProgram, Bytes: int64(bytes), Parts: []resources.Item{pin}})
	err = c.hold(p)
	if err == nil {
		c.keep(m.Handle, p)
	}
	return err
}
