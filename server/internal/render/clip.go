package render

import (
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/drawlist"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// clip is the intersection of a box, some parallelograms and some shapes.
type clip struct {
	box    image.Rectangle
	tilted []wire.Matrix
	mask   int // the innermost shape, counted from 1 in List.masks
}

// clipMask is a clip shape nested in outer ones. The painter draws their intersection into one texture.
type clipMask struct {
	run    run
	bounds image.Rectangle
	outer  int
	depth  int
}

func (l *List) pushClip(s *scope, k clip) {
	l.clips, s.clip = append(l.clips, k), len(l.clips)
}

func (l *List) setClip(o *drawlist.Op, s *scope) error {
	k, start := l.clips[s.outer], len(l.tilted)
	if s.list == nil {
		k.box = k.box.Intersect(o.Box.Rectangle())
	} else if len(o.RotatedClips) == 0 {
		s.clip = s.outer
		return nil
	}
	l.tilted = append(l.tilted, k.tilted...)
	for _, m := range o.RotatedClips {
		if s.list != nil {
			m = compose(&m, &s.matrix)
		}
		switch unit := (resources.Box{X1: 1, Y1: 1}); {
		case !l.checkMatrix(&m) || m[0]*m[3] == m[1]*m[2]:
			k.box = image.Rectangle{}
		case s.list != nil && !tilted(&m):
			b := unit.Under(&m)
			round := func(v float32) int { return int(min(max(v, 0), wire.MaxSide) + 0.5) }
			k.box = k.box.Intersect(image.Rect(round(b.X0), round(b.Y0), round(b.X1), round(b.Y1)))
		default:
			l.tilted, k.box = append(l.tilted, m), k.box.Intersect(pixelBounds(&m, unit, 1))
		}
	}
	k.tilted = l.tilted[start:]
	l.pushClip(s, k)
	return wire.CheckLimit("tilted clips", int64(len(k.tilted)), wire.MaxRotatedClips)
}

func (l *List) clipToShape(o *drawlist.Op, s *scope) error {
	k := l.clips[s.clip]
	m := clipMask{outer: k.mask, depth: 1}
	if k.mask != 0 {
		m.depth += l.masks[k.mask-1].depth
	}
	if err := wire.CheckLimit("shape clips", int64(m.depth), wire.MaxPathClips); err != nil {
		return err
	}
	var err error
	m.run, err = l.tessellate(o, s)
	if m.run.shape != nil {
		m.run.color, m.bounds = [4]uint8{0xff, 0xff, 0xff, 0xff}, m.run.bounds().Intersect(k.box)
	}
	l.masks = append(l.masks, m)
	k.box, k.mask = m.bounds, len(l.masks)
	l.pushClip(s, k)
	return err
}

// applyClip sets the clip for the draws that follow.
func (p *painter) applyClip(k *clip) {
	box := k.box.Intersect(p.area)
	if k.mask != p.mask.index && !box.Empty() {
		p.client.Return(p.mask.texture)
		p.mask = p.drawMask(k.mask)
		if p.mask.index != k.mask {
			box = image.Rectangle{}
		}
	}
	p.clip, p.tilted, p.call.Scissor = box, len(k.tilted), box.Add(p.offset)
	p.uniforms[1] = [4]float32{float32(box.Min.X), float32(box.Min.Y), float32(box.Max.X), float32(box.Max.Y)}
	for i, m := range k.tilted {
		p.uniforms[5+2*i] = slab(m[4], m[5], m[0], m[1], m[2], m[3])
		p.uniforms[6+2*i] = slab(m[4], m[5], m[2], m[3], m[0], m[1])
	}
}

// maskTexture is a clipMask that has been drawn into a scratch texture.
type maskTexture struct {
	index   int
	texture *gpu.Texture
	corner  image.Point // on the target
}

// drawMask returns the zero mask for index 0, or if it fails.
func (p *painter) drawMask(index int) maskTexture {
	if index == 0 {
		return maskTexture{}
	}
	m := &p.list.masks[index-1]
	area := m.bounds.Intersect(p.area)
	inner := p.offscreen(gpu.R8, area)
	if inner == nil {
		return maskTexture{}
	}
	inner.space = protocol.SRGB
	inner.applyClip(&clip{box: area, mask: m.outer})
	inner.drawRuns(batch{}, []run{m.run})
	p.fail(inner.finish())
	return maskTexture{index, inner.call.Target.Texture, area.Min}
}
