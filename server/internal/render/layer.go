package render

import (
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// layer describes a group of commands that are drawn offscreen and then blended as one picture.
type layer struct {
	commands int
	opacity  float32
	blend    protocol.BlendMode
}

// fillsClip reports whether a blend mode also changes the pixels under a layer's transparent parts.
func fillsClip(b protocol.BlendMode) bool {
	return b == protocol.BlendMask || b == protocol.BlendReplace
}

// beginLayer starts a layer. The scope's opacity and the soft edges of its clip apply to the layer as a whole.
func (l *List) beginLayer(s *scope, blend protocol.BlendMode) (index int) {
	l.commands = append(l.commands, command{Command: wire.Command{Op: wire.DrawList}, clip: s.clip, layer: layer{0, s.opacity, blend}})
	l.pushClip(s, clip{box: s.visible})
	s.outer, s.opacity = s.clip, 1
	return len(l.commands) - 1
}

func (l *List) endLayer(index int) { l.commands[index].layer.commands = len(l.commands) - index - 1 }

// offscreen returns a painter that draws an area into a transparent scratch texture. If there is no memory for the
// texture, it records the error and returns nil.
func (p *painter) offscreen(format gpu.Format, area image.Rectangle) *painter {
	t := p.borrow(format, area.Size())
	if t == nil {
		return nil
	}
	inner := &painter{Renderer: p.Renderer, client: p.client, list: p.list, space: p.space}
	inner.begin(gpu.Surface{Texture: t}, area, area.Min.Mul(-1))
	p.fill(inner.call.Target, image.Rectangle{Max: area.Size()}, [4]float32{})
	return inner
}

// borrow returns a scratch texture. It rounds the size up, so that one texture serves a layer as it moves and grows.
func (p *painter) borrow(format gpu.Format, size image.Point) *gpu.Texture {
	const step = 128
	t, err := p.client.Borrow(gpu.TextureDesc{Format: format, Size: size.Add(image.Pt(step-1, step-1)).Div(step).Mul(step), Levels: 1})
	p.fail(err)
	return t
}

func (p *painter) drawLayer(l layer, commands []command) {
	area := p.clip
	if !fillsClip(l.blend) {
		area = image.Rectangle{}
		p.touches(commands, p.clip, func(r image.Rectangle) { area = area.Union(r) })
	}
	if area.Empty() {
		return
	}
	format := [...]gpu.Format{gpu.RGBA16: gpu.RGBA16, gpu.RGBA16F: gpu.RGBA16F, gpu.R32F: gpu.RGBA16F}[p.call.Target.Texture.Format]
	inner := p.offscreen(format, area)
	if inner == nil {
		return
	}
	drawn := inner.call.Target.Texture
	defer p.client.Return(drawn)
	inner.draw(commands)
	p.fail(inner.finish())
	p.composite(drawn, p.space, area, l)
}

// composite blends the top left corner of a texture onto an area of the target.
func (p *painter) composite(drawn *gpu.Texture, space protocol.Space, area image.Rectangle, l layer) {
	under, alpha := p.call.Target, uint8(l.opacity*0xff+0.5)
	b := batch{view: &resources.View{Space: space, Levels: 1, Size: drawn.Size, Body: drawn}, flags: flagTinted}
	if l.blend != protocol.BlendNormal { // the shader blends, with a copy of what is under the layer
		b.backdrop = p.borrow(under.Texture.Format, area.Size())
		if b.backdrop == nil {
			return
		}
		defer p.client.Return(b.backdrop)
		for band := range p.bands(area, &p.fillRate) {
			p.dev.Copy(gpu.Surface{Texture: b.backdrop}, band.Min.Sub(area.Min), under, band.Add(p.offset))
		}
		p.call.Blend, p.uniforms[uniformColor][3] = gpu.Replace, float32(l.blend)
	}
	p.drawInBands(&b, quad{
		Matrix: wire.Matrix{1, 0, 0, 1, float32(area.Min.X), float32(area.Min.Y)},
		Source: wire.RectOf(image.Rectangle{Max: area.Size()}), Color: [4]uint8{alpha, alpha, alpha, alpha},
	}, area)
	p.call.Blend = gpu.Over
}
