package client

import (
	"cmp"
	"image"
	"math"
	"slices"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/protocol"
)

// PassOptions say what a pass draws with.
type PassOptions struct {
	// Samples is how many each pixel has, for smooth edges: 4 is usual, and the device
	// may give fewer. 0 is 1.
	Samples int
	// Depth is used as it is, and decides Samples. Without one, the pass starts at
	// depth 1 and stencil 0.
	Depth *DepthBuffer
}

// Pass draws with pipelines, in pixels of its target. In clip space y is up and z runs
// from -1 to 1. Textures, gl_FragCoord and rectangles start at the top left.
//
// Its methods return no errors; see Conn.Sync. A draw that lacks a binding, or reaches
// past the end of one, is left out.
type Pass struct {
	cv    Canvas // with no clip
	box   image.Rectangle
	depth *resource
	own   bool // that is the pass's own
	over  bool

	// A pass can outlast a draw list, and the next starts with these steps.
	lasting  [3]step // viewport, scissor and stencil
	pipeline *Pipeline
	use      step
	bound    []step // for that pipeline
	uniforms []step // by index
}

// step is one that is encoded already, with the resource that it names.
type step struct {
	protocol.Step
	record []byte
	res    *resource
}

// Render has draw draw on cv's target with pipelines of the application's own, over what
// is there and under what comes later. Of cv's state only an upright clip applies. The
// pass is of no use afterwards. A display list or a layer cannot have one.
func (cv *Canvas) Render(opts PassOptions, draw func(*Pass)) {
	c := cv.target.conn
	p := &Pass{cv: Canvas{target: cv.target, bounds: cv.bounds}, box: cv.area(), depth: opts.Depth.sampled()}
	p.do(func() error {
		if p.over = cv.target.recording != nil; p.over {
			return protocol.Errorf(ErrInvalid, "a display list or a layer cannot have a pass: render to a target, and draw that")
		}
		if opts.Samples != 0 && opts.Samples != 1 {
			return p.needDepth(opts.Samples)
		}
		return nil
	})
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if p.over, cv.target.lastPass = true, nil; p.own {
			p.depth.releaseLocked()
		}
	}()
	p.SetScissor(p.box)
	draw(p)
}

func (p *Pass) needDepth(samples int) (err error) {
	if p.depth == nil {
		p.depth, err = p.cv.target.conn.newDepth(p.cv.bounds.Size(), samples)
		p.own = err == nil
	}
	return err
}

func (p *Pass) do(action func() error) {
	c := p.cv.target.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	if p.over {
		c.keep(protocol.Errorf(ErrHandle, "the pass is over"))
	} else {
		c.keep(action())
	}
}

const stepBytes = int(unsafe.Sizeof(protocol.Step{}))

// add records a step, after all that are in force if the list has not had them.
func (p *Pass) add(head protocol.Step, record []byte) error {
	l := &p.cv.target.conn.list
	if l.pass != p || len(l.room)-l.used < stepBytes+len(record) {
		if err := p.resume(stepBytes + len(record)); err != nil {
			return err
		}
	}
	l.addStep(head, record)
	return nil
}

func (l *drawList) addStep(head protocol.Step, record []byte) {
	*extend[protocol.Step](l) = head
	l.used += copy(l.room[l.used:], record)
	l.last.Count += uint32(stepBytes + len(record))
}

func (p *Pass) resume(extra int) error {
	c, head := p.cv.target.conn, protocol.Pass{}
	if p.depth != nil {
		if err := p.depth.usable(c); err != nil {
			return err
		}
		head.Depth = p.depth.handle
	}
	// What has been released is left out, so a later draw is refused.
	steps := slices.DeleteFunc(slices.Concat(p.lasting[:], []step{p.use}, p.bound, p.uniforms), func(s step) bool {
		return s.Op == 0 || s.res != nil && s.res.released
	})
	if p.pipeline != nil && p.pipeline.res.released {
		steps = slices.DeleteFunc(steps, func(s step) bool { return s.Op <= protocol.StepUniform })
	}
	for _, s := range steps {
		extra += stepBytes + len(s.record)
	}
	l := &c.list
	if err := c.prepare(&p.cv, extra); err != nil || l.pass == p {
		return err
	}
	head.Resumed = uint32(bit(p.cv.target.lastPass == p))
	l.add(protocol.Command{Op: protocol.DrawPass})
	*extend[protocol.Pass](l), l.pass, l.target.lastPass = head, p, p
	for _, s := range steps {
		l.addStep(s.Step, s.record)
	}
	return nil
}

// set records a step that stays in force.
func (p *Pass) set(s *step, head protocol.Step, record []byte, res *resource) error {
	err := p.add(head, record)
	s.Step, s.record, s.res = head, append(s.record[:0], record...), res
	return err
}

func bytesOf[T any](record *T) []byte { return shm.Bytes(unsafe.Slice(record, 1)) }

// Use chooses the pipeline for the draws that follow. They start with no vertices,
// indices, textures or buffers, and with uniforms as the source gives them, or zero.
func (p *Pass) Use(pipeline *Pipeline) {
	p.do(func() error {
		if pipeline == nil {
			return protocol.Errorf(ErrHandle, "the pipeline is nil")
		}
		err := pipeline.res.usable(p.cv.target.conn)
		if err == nil && pipeline.usesDepth {
			err = p.needDepth(1)
		}
		if err != nil {
			return err
		}
		p.pipeline, p.use.Op, p.bound = pipeline, 0, p.bound[:0]
		p.uniforms = append(p.uniforms[:0], make([]step, len(pipeline.program.info.Uniforms))...)
		return p.set(&p.use, protocol.Step{Op: protocol.StepUse}, bytesOf(&pipeline.res.handle), nil)
	})
}

func errNoPipeline() error {
	return protocol.Errorf(ErrInvalid, "the pass has no pipeline: call Use first")
}

func (p *Pass) bind(head protocol.Step, res *resource, record protocol.Bound) error {
	if p.pipeline == nil {
		return errNoPipeline()
	}
	if err := res.usable(p.cv.target.conn); err != nil {
		return err
	}
	if res == p.cv.target {
		_ = res.conn.endList() // a list samples its target as it was when the list began
	}
	i := slices.IndexFunc(p.bound, func(s step) bool { return s.Step == head || s.Op == head.Op && s.Op == protocol.StepIndices })
	if i < 0 {
		i, p.bound = len(p.bound), append(p.bound, step{})
	}
	record.Handle = res.handle
	return p.set(&p.bound[i], head, bytesOf(&record), res)
}

func (p *Pass) bindRange(op protocol.StepOp, index int, r Range) error {
	if r.Buffer == nil {
		return protocol.Errorf(ErrHandle, "the buffer is nil")
	}
	if err := r.Buffer.checkRange(r.Offset, r.Size); err != nil {
		return err
	}
	return p.bind(protocol.Step{Op: op, Index: uint16(min(uint(index), math.MaxUint16))}, r.Buffer.res, protocol.Bound{Offset: uint32(r.Offset), Size: uint32(r.Size)})
}

// SetVertices feeds one of the pipeline's vertex layouts.
func (p *Pass) SetVertices(slot int, r Range) {
	p.do(func() error { return p.bindRange(protocol.StepVertices, slot, r) })
}

// SetIndices gives DrawIndexed its indices, which are Uint16 or Uint32.
func (p *Pass) SetIndices(r Range, of Component) {
	p.do(func() error {
		if of != Uint16 && of != Uint32 {
			return protocol.Errorf(ErrInvalid, "indices are Uint16 or Uint32")
		}
		return p.bindRange(protocol.StepIndices, of.Bytes(), r)
	})
}

// named calls bind with the index of a binding, if the compiler has kept it.
func (p *Pass) named(what, name string, bind func(index int) error) {
	p.do(func() error {
		if p.pipeline == nil {
			return errNoPipeline()
		}
		program := p.pipeline.program
		if i := slices.IndexFunc(program.info.Bindings, func(b protocol.Binding) bool { return b.Name == name }); i >= 0 {
			return bind(i)
		}
		return program.unused(what, name)
	})
}

// SetTexture gives a sampler uniform its texture, which is read as it is stored: with
// no conversion of colour or alpha.
func (p *Pass) SetTexture(name string, t Sampled, s Sampler) {
	p.named("sampler", name, func(index int) error {
		if t == nil {
			return protocol.Errorf(ErrHandle, "the texture is nil")
		}
		return p.bind(protocol.Step{Op: protocol.StepBind, Index: uint16(index)}, t.sampled(), protocol.Bound{Sampler: s})
	})
}

// SetBuffer gives a uniform or storage block its bytes, from a multiple of 256. A draw
// writes the buffer of a storage block that is not declared readonly.
func (p *Pass) SetBuffer(block string, r Range) {
	p.named("block", block, func(index int) error { return p.bindRange(protocol.StepBind, index, r) })
}

// SetFloats sets a uniform that is a float, a vector, a matrix by columns, or an array
// of those. The rest of an array is zero.
func (p *Pass) SetFloats(name string, values ...float32) { p.setUniform(name, true, shm.Bytes(values)) }

// SetInts is SetFloats for ints, uints and bools.
func (p *Pass) SetInts(name string, values ...int32) { p.setUniform(name, false, shm.Bytes(values)) }

func (p *Pass) setUniform(name string, floats bool, data []byte) {
	p.do(func() error {
		if p.pipeline == nil {
			return errNoPipeline()
		}
		program := p.pipeline.program
		for i := range program.info.Uniforms {
			u := &program.info.Uniforms[i]
			if u.Name != name {
				continue
			}
			size := u.Bytes()
			if floats != (u.Scalar == protocol.Float) || len(data) != size && len(data)%(size/u.Count) != 0 || len(data) > size && u.Count == 1 {
				return protocol.Errorf(ErrInvalid, "the uniform %q is %d of %v, which those %d values are not", u.Name, size/4, u.Scalar, len(data)/4)
			}
			if len(data) < size {
				data = append(slices.Clone(data), make([]byte, size-len(data))...)
			}
			// The compiler may have dropped the end of an array.
			return p.set(&p.uniforms[i], protocol.Step{Op: protocol.StepUniform, Index: uint16(i)}, data[:size], nil)
		}
		return program.unused("uniform", name)
	})
}

// SetViewport chooses the pixels that clip space spans. At first it is the whole target.
func (p *Pass) SetViewport(r image.Rectangle) {
	const far = protocol.MaxCoordinate
	p.setRect(0, protocol.StepViewport, r.Intersect(image.Rect(-far, -far, far, far)))
}

// SetScissor keeps draws and clears within r, as well as within the canvas's clip.
func (p *Pass) SetScissor(r image.Rectangle) { p.setRect(1, protocol.StepScissor, r.Intersect(p.box)) }

func (p *Pass) setRect(i int, op protocol.StepOp, r image.Rectangle) {
	p.do(func() error {
		return p.set(&p.lasting[i], protocol.Step{Op: op}, bytesOf(new(protocol.RectOf(r))), nil)
	})
}

// SetStencil sets the reference value of the stencil test, which at first is 0.
func (p *Pass) SetStencil(reference uint8) {
	p.do(func() error {
		return p.set(&p.lasting[2], protocol.Step{Op: protocol.StepStencil, Index: uint16(reference)}, nil, nil)
	})
}

// ClearDepth sets depth, from 0 to 1, and stencil. Colour is cleared by the canvas.
func (p *Pass) ClearDepth(depth float32, stencil uint8) {
	p.do(func() error {
		return cmp.Or(p.needDepth(1), p.add(protocol.Step{Op: protocol.StepClearDepth, Index: uint16(stencil)}, bytesOf(&depth)))
	})
}

// DrawOptions say which vertices and instances are drawn.
type DrawOptions struct {
	First, Count  int // vertices, or indices
	Instances     int // 0 is 1
	FirstInstance int // in the buffers that are per instance
	BaseVertex    int // added to each index
}

// Draw draws vertices in order.
func (p *Pass) Draw(opts DrawOptions) { p.draw(0, &opts) }

// DrawIndexed draws the vertices that the indices name.
func (p *Pass) DrawIndexed(opts DrawOptions) { p.draw(1, &opts) }

func (p *Pass) draw(indexed uint16, o *DrawOptions) {
	p.do(func() error {
		if uint(o.First|o.Count|o.Instances|o.FirstInstance) > math.MaxInt32 || o.BaseVertex != int(int32(o.BaseVertex)) {
			return protocol.Errorf(ErrInvalid, "a draw cannot have %+v", *o)
		}
		return p.add(protocol.Step{Op: protocol.StepDraw, Index: indexed}, bytesOf(&protocol.Call{
			First: uint32(o.First), Count: uint32(o.Count), FirstInstance: uint32(o.FirstInstance), Instances: uint32(max(o.Instances, 1)), BaseVertex: int32(o.BaseVertex),
		}))
	})
}
