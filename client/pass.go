package client

import (
	"errors"
	"image"
	"math"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// PassOptions say what a pass draws with.
type PassOptions struct {
	_ struct{}

	// Samples is how many each pixel has, for smooth edges: 4 is usual, and the device
	// gives the nearest that it has. 0 is 1.
	Samples int
	// Depth is used as it is, and decides Samples. Without one, the pass starts at depth 1 and stencil 0.
	Depth *DepthBuffer
}

// Pass draws with pipelines, in pixels of its target. In clip space y is up and z runs
// from -1 to 1. Textures, gl_FragCoord, gl_PointCoord and rectangles start at the top left.
//
// Its methods return no errors; see Conn.Sync. A draw that lacks a binding, or reaches
// past the end of one, is left out.
type Pass struct {
	conn     *Conn
	noTarget resource // its target between calls of Render
	passState
}

// passState is that of one call of Render. The connection's mu guards it.
type passState struct {
	cv        Canvas // with no clip
	box       image.Rectangle
	depth     *resource
	ownsDepth bool // depth is the pass's own, to release at its end
	ended     bool
	loss      error // why a draw was left out: it used something lost

	// A pass can outlast a draw list, and the next starts by setting all this again.
	viewport, scissor wire.Rect
	stencil           uint8
	pipeline          *Pipeline
	bound             []binding
	uniforms          [][]byte // by index; empty for one that is not set
}

// Render calls draw with a pass, which draws on cv's target with the application's own pipelines, over earlier
// draws and under later ones. Of cv's state only the box around its clip applies. The pass cannot be used
// afterwards. A display list or a layer cannot have a pass.
func (cv *Canvas) Render(opts PassOptions, draw func(*Pass)) {
	cv = cv.orPlaceholder()
	c := cv.target.conn
	c.mu.Lock()
	p := c.sparePass
	c.sparePass = nil
	if p == nil {
		p = &Pass{conn: c, noTarget: resource{conn: c, released: true}}
	}
	p.passState = passState{
		cv: Canvas{target: cv.target, bounds: cv.bounds}, box: cv.area(), depth: opts.Depth.sampled(),
		viewport: wire.RectOf(cv.bounds), scissor: wire.RectOf(cv.area()), bound: p.bound, uniforms: p.uniforms,
	}
	p.deferError(p.begin(cv, opts.Samples))
	if draw == nil {
		c.deferError(errNilArgument("function"))
		draw = func(*Pass) {}
	}
	c.mu.Unlock()
	defer p.end()
	draw(p)
}

func (p *Pass) begin(cv *Canvas, samples int) error {
	switch {
	case cv.target.builder != nil:
		p.ended = true
		return wire.Errorf(ErrInvalid, "a display list or a layer cannot have a pass: render to a target, and draw that")
	case cv.clip.parts().err != nil:
		p.ended = true
		return cv.clip.more.err
	case samples != 0 && samples != 1:
		return p.needDepth(samples)
	}
	return nil
}

func (p *Pass) end() {
	p.conn.mu.Lock()
	defer p.conn.mu.Unlock()
	p.clearPipeline()
	p.ended = true
	if p.conn.list.pass == p {
		p.conn.list.pass = nil
	}
	p.cv.target.lastPass = nil
	if p.depth != nil {
		p.depth.lastPass = nil
	}
	if p.ownsDepth {
		p.depth.releaseLocked()
	}
	// It must keep nothing of the application's from being collected.
	p.cv.target, p.depth, p.conn.sparePass = &p.noTarget, nil, p
}

// deferError defers the error of a step, if there is one. A loss spreads to all that the pass writes.
func (p *Pass) deferError(err error) {
	if err == nil {
		return
	}
	p.cv.target.deferDrawError(err)
	if errors.Is(err, ErrLost) {
		p.loss = err
		p.markWrites()
	}
}

// markWrites marks what the pass writes besides its target as changed, or as lost.
func (p *Pass) markWrites() {
	if f := p.cv.target.frame; f != nil && f.dropped != nil {
		p.loss = f.dropped
	}
	mark := func(r *resource) {
		if p.loss != nil && r.conn == p.conn {
			r.loseByDraw(p.loss)
		} else if r.isUsable(p.conn) {
			r.changed()
		}
	}
	if p.depth != nil {
		mark(p.depth)
	}
	for i := range p.bound {
		if b := &p.bound[i]; b.res != nil && p.writes(b.head) {
			mark(b.res)
		}
	}
}

func (p *Pass) writes(head wire.Step) bool {
	return head.Op == wire.StepBind && p.pipeline.program.info.Bindings[head.Index].Writes
}

func errPassOver() error { return wire.Errorf(ErrHandle, "the pass is over") }

func (p *Pass) needDepth(samples int) (err error) {
	if p.ended {
		return errPassOver()
	}
	if p.depth == nil {
		p.depth, err = createLocked(p.conn, wire.KindDepth, func(h wire.Handle) error { return sendDepth(p.conn, h, p.cv.bounds.Size(), samples) })
		p.ownsDepth = err == nil
		if p.ownsDepth {
			p.depth.hideLoss()
		}
	}
	return err
}

// SetPipeline chooses the pipeline for the draws that follow. They start with no vertices,
// indices, textures or buffers, and with uniforms as the source gives them, or zero.
func (p *Pass) SetPipeline(pipeline *Pipeline) {
	p = p.orPlaceholder()
	p.conn.mu.Lock()
	defer p.conn.mu.Unlock()
	p.deferError(p.use(pipeline))
}

// use leaves no pipeline if it fails, so that what follows is not drawn with the last one.
func (p *Pass) use(pipeline *Pipeline) error {
	p.clearPipeline()
	err := pipeline.resource().checkUsable(p.conn)
	if err == nil && pipeline.usesDepth {
		err = p.needDepth(1)
	}
	if err == nil {
		err = addStep(p, wire.Step{Op: wire.StepUse}, pipeline.res.handle)
	}
	if err != nil {
		return err
	}
	for p.pipeline = pipeline; len(p.uniforms) < len(pipeline.program.info.Uniforms); {
		p.uniforms = append(p.uniforms, nil)
	}
	return nil
}

// clearPipeline drops the pipeline, and all that was set for it.
func (p *Pass) clearPipeline() {
	for i := range p.bound {
		p.bound[i].clear()
	}
	for i := range p.uniforms {
		p.uniforms[i] = p.uniforms[i][:0]
	}
	p.pipeline, p.bound = nil, p.bound[:0]
}

func (p *Pass) hasPipeline() bool { return p.pipeline != nil && p.pipeline.res.isUsable(p.conn) }

// needPipeline reports whether the pass has a usable pipeline, and otherwise defers an error that says why not.
func (p *Pass) needPipeline() bool {
	switch {
	case p.hasPipeline():
		return true
	case p.ended:
		p.deferError(errPassOver())
	case p.pipeline != nil:
		p.deferError(p.pipeline.res.checkUsable(p.conn))
	default:
		p.deferError(wire.Errorf(ErrInvalid, "the pass has no pipeline: call SetPipeline first"))
	}
	return false
}

// SetViewport chooses the pixels that clip space spans. At first it is the whole target.
// It may reach beyond that, with sides of up to Info.TextureSide.
func (p *Pass) SetViewport(r image.Rectangle) {
	p = p.orPlaceholder()
	const far = wire.MaxCoordinate
	p.setRect(&p.viewport, wire.StepViewport, r.Intersect(image.Rect(-far, -far, far, far)))
}

// SetScissor keeps draws and clears within r, as well as within the canvas's clip.
func (p *Pass) SetScissor(r image.Rectangle) {
	p = p.orPlaceholder()
	p.setRect(&p.scissor, wire.StepScissor, r.Intersect(p.box))
}

func (p *Pass) setRect(kept *wire.Rect, op wire.StepOp, r image.Rectangle) {
	p.conn.mu.Lock()
	defer p.conn.mu.Unlock()
	p.deferError(addStep(p, wire.Step{Op: op}, wire.RectOf(r)))
	*kept = wire.RectOf(r)
}

// SetStencil sets the reference value of the stencil test, which at first is 0.
func (p *Pass) SetStencil(reference uint8) {
	p = p.orPlaceholder()
	p.conn.mu.Lock()
	defer p.conn.mu.Unlock()
	p.deferError(p.addBytes(wire.Step{Op: wire.StepStencil, Index: uint16(reference)}, nil))
	p.stencil = reference
}

// ClearDepth sets depth, from 0 to 1, and stencil. Colour is cleared by the canvas.
func (p *Pass) ClearDepth(depth float32, stencil uint8) {
	p = p.orPlaceholder()
	p.conn.mu.Lock()
	defer p.conn.mu.Unlock()
	err := p.needDepth(1)
	if err == nil {
		err = addStep(p, wire.Step{Op: wire.StepClearDepth, Index: uint16(stencil)}, depth)
	}
	p.deferError(err)
}

// DrawOptions say which vertices and instances a [Pass] draws. None may be negative.
type DrawOptions struct {
	_ struct{}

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
	p = p.orPlaceholder()
	p.conn.mu.Lock()
	defer p.conn.mu.Unlock()
	if p.loss != nil || !p.needPipeline() { // A loss has been reported already.
		return
	}
	if uint(o.First|o.Count|o.Instances|o.FirstInstance|o.BaseVertex) > math.MaxInt32 {
		p.deferError(wire.Errorf(ErrInvalid, "a draw cannot have %s", wire.FormatStruct(*o)))
	} else if err := p.makeRoom(callBytes); err != nil {
		p.deferError(err)
	} else {
		call := (*wire.Call)(p.conn.list.step(wire.Step{Op: wire.StepDraw, Index: indexed}, callBytes))
		call.First, call.Count, call.BaseVertex = uint32(o.First), uint32(o.Count), int32(o.BaseVertex)
		call.FirstInstance, call.Instances = uint32(o.FirstInstance), uint32(max(o.Instances, 1))
	}
}

func (p *Pass) orPlaceholder() *Pass {
	if p == nil || p.conn == nil {
		return nilPass()
	}
	return p
}

func nilPass() *Pass {
	target := nilResource("pass")
	return &Pass{conn: target.conn, passState: passState{cv: Canvas{target: target}, ended: true}}
}
