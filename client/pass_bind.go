package client

import (
	"cmp"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// binding is a buffer or a texture that a pass has given its pipeline.
type binding struct {
	head     wire.Step
	record   wire.Bound
	res      *resource // nil for none
	snapshot bool      // it is the pass's own clone of its target
}

func (b *binding) clear() {
	old := *b
	*b = (binding{head: b.head})
	if old.snapshot {
		old.res.releaseLocked()
	}
}

// replaceBinding returns the binding that a step replaces, emptied.
func (p *Pass) replaceBinding(head wire.Step) *binding {
	for i := range p.bound {
		if b := &p.bound[i]; b.head == head || b.head.Op == head.Op && head.Op == wire.StepIndices {
			b.clear()
			b.head = head
			return b
		}
	}
	p.bound = append(p.bound, binding{head: head})
	return &p.bound[len(p.bound)-1]
}

// bind binds nothing after an error, so that draws are refused rather than made with the earlier binding.
func (p *Pass) bind(head wire.Step, res *resource, record wire.Bound, callErr error) error {
	c, b := p.conn, p.replaceBinding(head)
	if callErr == nil {
		callErr = res.checkUsable(c)
	}
	snapshot := res == p.cv.target
	if callErr == nil && snapshot {
		res, callErr = res.cloneLocked()
		if callErr == nil {
			res.hideLoss()
		}
	}
	if callErr != nil {
		return cmp.Or(callErr, addStep(p, head, wire.Bound{}))
	}
	record.Handle = res.handle
	err := addStep(p, head, record)
	b.record, b.res, b.snapshot = record, res, snapshot
	if p.writes(head) {
		p.markWrites()
	}
	return err
}

func (p *Pass) bindRange(op wire.StepOp, index int, r BufferRange, callErr error) error {
	head := wire.Step{Op: op, Index: uint16(index)}
	if orZero(r.Buffer).res == nil {
		return p.bind(head, nil, wire.Bound{}, errNilHandle("buffer"))
	}
	if callErr == nil {
		callErr = r.Buffer.checkRange(r.Offset, r.Size)
	}
	return p.bind(head, r.Buffer.res, wire.Bound{Offset: uint32(r.Offset), Size: uint32(r.Size)}, callErr)
}

// SetVertices sets the buffer for one of the pipeline's vertex layouts. The offset must be a multiple of 4.
func (p *Pass) SetVertices(slot int, r BufferRange) {
	p = p.orPlaceholder()
	p.conn.mu.Lock()
	defer p.conn.mu.Unlock()
	switch {
	case !p.needPipeline():
	case slot < 0 || slot >= p.pipeline.slots:
		p.deferError(wire.Errorf(ErrInvalid, "the pipeline has no vertex buffer %d", slot))
	default:
		p.deferError(p.bindRange(wire.StepVertices, slot, r, nil))
	}
}

// SetIndices gives DrawIndexed its indices, which are Uint16 or Uint32.
func (p *Pass) SetIndices(r BufferRange, of Component) {
	p = p.orPlaceholder()
	p.conn.mu.Lock()
	defer p.conn.mu.Unlock()
	switch {
	case !p.needPipeline():
	case of != Uint16 && of != Uint32:
		p.deferError(p.bindRange(wire.StepIndices, 2, r, wire.Errorf(ErrInvalid, "indices are Uint16 or Uint32")))
	default:
		p.deferError(p.bindRange(wire.StepIndices, wire.ComponentBytes(of), r, nil))
	}
}

// bindingIndex returns the index of a block or a sampler, or -1 if there is none to bind.
func (p *Pass) bindingIndex(name string, block bool) int {
	if !p.needPipeline() {
		return -1
	}
	program := p.pipeline.program
	if i := program.binding(name); i >= 0 && block == (program.info.Bindings[i].Kind >= wire.BindUniform) {
		return i
	}
	p.deferError(program.checkUnused([...]string{"sampler", "block"}[bit(block)], name))
	return -1
}

// SetTexture gives a sampler uniform its texture, which is read as it is stored: with no conversion of colour or alpha.
// One in an array is named as in "shadows[1]". The pass's own target is read as it was at this call.
func (p *Pass) SetTexture(name string, t Sampled, s Sampler) {
	p = p.orPlaceholder()
	p.conn.mu.Lock()
	defer p.conn.mu.Unlock()
	if i := p.bindingIndex(name, false); i >= 0 {
		var res *resource
		if t != nil {
			res = t.sampled()
		}
		p.deferError(p.bind(wire.Step{Op: wire.StepBind, Index: uint16(i)}, res, wire.Bound{Sampler: s}, nil))
	}
}

// SetBuffer sets the bytes of a uniform or storage block. The offset must be a multiple of 256. The name is
// the block's, not its instance's. A draw writes the buffer of a storage block that is not declared readonly.
func (p *Pass) SetBuffer(block string, r BufferRange) {
	p = p.orPlaceholder()
	p.conn.mu.Lock()
	defer p.conn.mu.Unlock()
	if i := p.bindingIndex(block, true); i >= 0 {
		p.deferError(p.bindRange(wire.StepBind, i, r, nil))
	}
}

// SetFloats sets a uniform that is a float, a vector, a matrix by columns, or an array
// of those. The rest of an array is zero. A struct's are named as in "lights[0].colour".
func (p *Pass) SetFloats(name string, values ...float32) { p.setUniform(name, true, shm.Bytes(values)) }

// SetInts sets a uniform of ints, uints or bools, as SetFloats sets one of floats.
func (p *Pass) SetInts(name string, values ...int32) { p.setUniform(name, false, shm.Bytes(values)) }

func (p *Pass) setUniform(name string, floats bool, data []byte) {
	p = p.orPlaceholder()
	p.conn.mu.Lock()
	defer p.conn.mu.Unlock()
	if !p.needPipeline() {
		return
	}
	i, value, err := p.pipeline.program.uniform(name, floats, data)
	if i >= 0 {
		err = p.makeRoom(len(value))
	}
	if i < 0 || err != nil {
		p.deferError(err)
		return
	}
	p.conn.list.putBytes(wire.Step{Op: wire.StepUniform, Index: uint16(i)}, value)
	p.uniforms[i] = append(p.uniforms[i][:0], value...)
}
