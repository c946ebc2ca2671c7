package gles

import (
	"cmp"
	"math"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func (c *context) drawVertices(mode uint32, first, count, instances int) {
	p := c.checkDraw(count, instances)
	captured := c.feedback.check(mode, count, instances)
	if p == nil || first+count > math.MaxInt32 {
		return
	}
	if captured > 0 {
		c.withholdCaptured()
	}
	c.prepareDraw(p, mode, count*instances)
	if captured > 0 {
		c.beginCapture(captured)
	}
	gl.DrawArraysInstanced(mode, int32(first), int32(count), int32(instances))
	if captured > 0 {
		c.endCapture(captured)
	}
	c.checkDriver()
}

// drawIndices draws nothing if the indices are not all in their buffer. Robust access confines the vertices.
func (c *context) drawIndices(mode uint32, count int, kind uint32, offset, instances int) {
	p := c.checkDraw(count, instances)
	b, each := cmp.Or(c.vertexArray.indices, &c.clientArrays[glstream.Attributes]), enumIndexType(kind)
	require(!b.mapped() && !c.feedback.capturing(), invalidOperation)
	if p == nil || !b.holds(offset, count*each) || offset%each != 0 {
		return
	}
	c.prepareDraw(p, mode, count*instances)
	c.real.setIndices(b.real())
	drawElements(mode, count, kind, offset, instances)
	c.checkDriver()
}

// checkDraw returns the program to draw with, or nil if there is nothing to draw.
func (c *context) checkDraw(count, instances int) *linkedProgram {
	c.draw.checkComplete()
	for i := range c.vertexArray.attributes {
		a := &c.vertexArray.attributes[i]
		require(!a.enabled || !a.buffer.mapped(), invalidOperation)
	}
	if c.program == nil {
		return nil
	}
	p := c.program.linked
	require(p.samplersAgree(), invalidOperation)
	require(count*instances <= wire.MaxDrawVertices, outOfMemory)
	if count*instances == 0 {
		return nil
	}
	return p
}

// prepareDraw gives the real context all that a draw depends on.
func (c *context) prepareDraw(p *linkedProgram, mode uint32, vertices int) {
	c.gatherTextures(p)
	c.provideZeros(p)
	c.bindAll(p, vertices)
	if c.compileVariant(p, mode) {
		c.bindAll(p, vertices)
	}
	c.draws++
}

// bindAll does first what may pause.
func (c *context) bindAll(p *linkedProgram, vertices int) {
	c.spend(&p.rate, 1+vertices/100)
	c.bindTarget(p.outputs)
	c.real.setExecutable(p.executable)
	p.applyUniforms()
	c.bindTextures(p)
	c.bindBlocks(p)
	c.bindAttributes(p.inputs)
	c.real.setQuery(c.activeQueries[0])
}

// sampled returns what one of a program's samplers reads.
func (c *context) sampled(p *linkedProgram, s programSampler) (*texture, *sampling) {
	unit := &c.units[p.values[s.word]]
	t := unit.textures[enumTextureTarget(s.target)-1]
	if unit.sampler != nil {
		return t, &unit.sampler.sampling
	}
	return t, &t.sampling
}

func (c *context) gatherTextures(p *linkedProgram) {
	for _, s := range p.samplers {
		t, with := c.sampled(p, s)
		if run := t.levels(); !run.gathered && t.isComplete(with) {
			first := t.image(0, run.base)
			c.gather(t, first.format, first.size, run.base, run.last)
		}
	}
}

// bindTextures gives each of a program's samplers a real unit of its own, whichever unit it names.
func (c *context) bindTextures(p *linkedProgram) {
	c.real.trimSamplers()
	for i, s := range p.samplers {
		t, with := c.sampled(p, s)
		unit := realUnit{target: s.target, sampling: *with}
		if t.isComplete(with) {
			run := t.levels()
			unit.texture = t.image(0, run.base).store.real().viewed(t.view(run.base, run.last), c.real.units[:i])
		}
		c.real.setUnit(i, unit)
	}
}

// provideZeros makes the buffer that a uniform block reads if it has none, since a driver may crash on such a block.
func (c *context) provideZeros(p *linkedProgram) {
	if len(p.blocks) > 0 && c.real.zeros == nil {
		c.outside(func() { c.real.zeros, _ = newRealBuffer(c.Host, c.limits.blockBytes) })
		require(c.real.zeros != nil, outOfMemory)
	}
}

func (c *context) bindBlocks(p *linkedProgram) {
	for i, point := range p.blockBindings {
		bound := realRange{c.real.zeros, 0, c.limits.blockBytes}
		if r := &c.blocks[point]; r.available() > 0 {
			bound = realRange{r.buffer.real(), r.offset, min(alignUp(r.available(), 16), r.buffer.capacity-r.offset)}
		}
		c.real.setBlock(i, bound)
	}
}
