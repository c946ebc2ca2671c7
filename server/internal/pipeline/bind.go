package pipeline

import (
	"fmt"
	"math"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// bindAll sends the changed bindings to the device, and returns an error for one that is missing or too small.
func (r *runner) bindAll() error {
	p := r.pipeline
	if p == nil {
		return errNoPipeline()
	}
	if wire.UsesDepth(&p.State) && r.target.Depth == nil {
		return invalid("the pipeline uses depth or stencil, and the pass has neither")
	}
	if r.client.MaySpill() {
		r.invalidateBindings()
		r.client.Unbind()
	}
	if p.writes {
		if err := r.unshareWritten(); err != nil {
			return err
		}
	}
	for i := range p.Shader.Info.Bindings {
		if b := &r.bindings[i]; !b.applied {
			if err := r.apply(i, b, &p.Shader.Info.Bindings[i]); err != nil {
				return err
			}
			b.applied = true
		}
	}
	r.maxVertices, r.maxInstances = math.MaxInt32, math.MaxInt32
	for slot, end := range p.vertexEnd {
		b, layout, limit := &r.vertices[slot], &p.State.Vertices[slot], &r.maxVertices
		if end == 0 {
			continue
		}
		if !b.applied {
			if b.Handle == 0 {
				return invalid("a draw lacks vertex buffer %d", slot)
			}
			if b.Offset%4 != 0 {
				return misaligned(fmt.Sprintf("vertex buffer %d", slot), b.Offset, 4)
			}
			if err := r.resolve(b); err != nil {
				return err
			}
			r.SetVertices(slot, b.bytes)
			b.applied = true
		}
		if layout.PerInstance {
			limit = &r.maxInstances
		}
		*limit = min(*limit, int64((b.bytes.Size+layout.Stride-end)/layout.Stride))
	}
	r.bound = true
	return nil
}

// unshareWritten copies the shared buffers that the next draw may write. Handles may then refer to the copies, so all
// bindings are looked up again.
func (r *runner) unshareWritten() error {
	r.invalidateBindings()
	for i, wanted := range r.pipeline.Shader.Info.Bindings {
		if b := &r.bindings[i]; wanted.Writes && b.Handle != 0 {
			if _, err := r.client.Buffer(b.Handle, true); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *runner) invalidateBindings() {
	r.indices.applied, r.bound = false, false
	for i := range r.vertices {
		r.vertices[i].applied = false
	}
	for i := range r.bindings {
		r.bindings[i].applied = false
	}
}

func misaligned(what string, offset uint32, alignment int) error {
	return invalid("the offset of %s is %d, which is not a multiple of %d", what, offset, alignment)
}

func (r *runner) resolve(b *binding) (err error) {
	b.buffer, err = r.client.Buffer(b.Handle, false)
	if err == nil {
		b.bytes, err = b.buffer.Range(int(b.Offset), int(b.Size))
	}
	return err
}

func describe(b *wire.Binding) string { return fmt.Sprintf("the %v %q", b.Kind, b.Name) }

func (r *runner) apply(index int, b *binding, wanted *wire.Binding) error {
	if b.Handle == 0 {
		return invalid("a draw lacks %s", describe(wanted))
	}
	if wanted.Kind < wire.BindUniform {
		return r.applyTexture(index, b, wanted)
	}
	if b.Offset%wire.BlockAlignment != 0 {
		return misaligned(describe(wanted), b.Offset, wire.BlockAlignment)
	}
	if err := r.resolve(b); err != nil {
		return err
	}
	// The driver rounds a block's size up to 16 bytes. The range need not include that padding, since every buffer has
	// 16 spare bytes at its end.
	if least := max(r.pipeline.Shader.BlockBytes[index], wanted.Bytes-15, 1); b.bytes.Size < least {
		return invalid("%s takes %d bytes, and has %d", describe(wanted), least, b.bytes.Size)
	}
	if wanted.Kind == wire.BindUniform {
		b.bytes.Size = wanted.Bytes
	} else if err := wire.CheckLimit("bytes in a storage block", int64(b.bytes.Size), r.maxStorage); err != nil {
		return err
	}
	r.SetBlock(index, b.bytes)
	return nil
}

func (r *runner) applyTexture(index int, b *binding, wanted *wire.Binding) error {
	if err := wire.CheckSampler(b.Sampler); err != nil {
		return err
	}
	t, err := r.client.Sampled(b.Handle)
	if err != nil {
		return wire.AsError(err, b.Handle)
	}
	is := wire.BindTexture
	switch {
	case t == r.target.Depth || t.Samples > 0:
		return invalid("%s cannot be the pass's own depth buffer, or one with several samples", describe(wanted))
	case t.Cube:
		is = wire.BindCube
	case t.Layers > 0:
		is = wire.BindArray
	case t.Format == gpu.Depth && wanted.Kind == wire.BindShadow:
		is = wire.BindShadow
	}
	if is != wanted.Kind {
		return invalid("%s has a texture for a %v", describe(wanted), is)
	}
	if sampling := (gpu.Sampling{Texture: t.Class(), Sampler: b.Sampler}); r.sampled[index] != sampling {
		r.sampled[index], r.variantReady = sampling, false
	}
	r.SetTexture(index, t, b.Sampler)
	return nil
}
