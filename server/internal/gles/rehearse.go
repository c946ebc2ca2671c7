package gles

import (
	"cmp"
	"errors"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// DrawNothing makes llvmpipe compile a variant of an OpenGL program. It runs in a worker.
func DrawNothing(dev gpu.Device, shader *gpu.Shader, encoded []byte) error {
	var v variant
	copy(shm.BytesOf(&v), encoded)
	e := &executable{dev: dev, shader: shader, sizesPoints: v.sizesPoints}
	if err := e.reflect(v.separate); err != nil {
		return err
	}
	r := rehearsal{Host: &Host{dev: dev, formats: newFormats(dev.Info().Extensions), real: newRealContext()}}
	defer r.free()
	var targets [attachments]realImage
	for i, t := range v.targets {
		targets[i].texture = r.texture(t)
	}
	if v.targets[depthAttachment].format != 0 && v.targets[stencilAttachment].format != 0 {
		targets[stencilAttachment] = targets[depthAttachment]
	}
	textures, buffers := make([]*realTexture, len(e.samplers)), make([]*realBuffer, glstream.Attributes)
	for i := range textures {
		textures[i] = r.texture(v.textures[i])
	}
	for i := range buffers {
		buffers[i] = r.buffer(8 * glstream.AttributeStride)
	}
	zeros := r.buffer(wire.MaxUniformBytes)
	if r.err != nil {
		return r.err
	}
	r.withContext(func() {
		r.real.draw.bind(&targets)
		r.real.setDrawBuffers(v.drawn)
		r.real.setRaster(&v.raster)
		r.real.setExecutable(e)
		for i, t := range textures {
			if t != nil {
				t = t.viewed(v.textures[i].view, nil)
			}
			r.real.setUnit(i, realUnit{v.textures[i].target, t, v.textures[i].sampling})
		}
		for i := range e.blocks {
			r.real.setBlock(i, realRange{zeros, 0, zeros.size})
		}
		for i, a := range v.attributes {
			if a.size > 0 {
				r.real.setAttribute(i, realAttribute{buffers[a.buffer], a.arrayFormat, a.offset, a.stride, a.divisor})
			}
		}
		if v.counts {
			var counter uint32
			gl.GenQueries(1, &counter)
			gl.BeginQuery(gl.ANY_SAMPLES_PASSED, counter)
			defer gl.DeleteQueries(1, &counter)
			defer gl.EndQuery(gl.ANY_SAMPLES_PASSED)
		}
		gl.DrawArrays(v.mode, 0, 3)
	})
	return dev.Err()
}

// rehearsal holds what a worker's draw has allocated, and the failures to allocate.
type rehearsal struct {
	*Host
	objects []resources.GLObject
	err     error
}

func (r *rehearsal) texture(like variantTexture) *realTexture {
	if like.format == 0 {
		return nil
	}
	t, err := newRealTexture(r.Host, shape{like.target, cmp.Or(r.formats.sized[like.format], r.formats.sized[gl.RGBA8]), like.size, like.levels, like.samples})
	if err == nil {
		r.objects = append(r.objects, t)
	}
	r.err = errors.Join(r.err, err)
	return t
}

func (r *rehearsal) buffer(size int) *realBuffer {
	b, err := newRealBuffer(r.Host, size)
	if err == nil {
		r.objects = append(r.objects, b)
	}
	r.err = errors.Join(r.err, err)
	return b
}

func (r *rehearsal) free() {
	gl.DeleteVertexArrays(1, &r.real.array)
	gl.DeleteFramebuffers(1, &r.real.draw.id)
	gl.DeleteFramebuffers(1, &r.real.read.id)
	for _, sampler := range r.real.samplers {
		gl.DeleteSamplers(1, &sampler)
	}
	for _, o := range r.objects {
		o.Free()
	}
}
