package resources

import (
	"cmp"
	_ "embed"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A material decodes sRGB before it filters. A sampler can do that only for eight bits of
// straight colour, and only if the mipmaps were averaged in linear light too. Any other
// texture with the sRGB curve is copied into a suitable one, which lasts while the texture is pinned.

//go:embed colormap.glsl
var colorMapShader string

func needsColorCopy(d wire.TextureDesc) bool {
	samplerDecodes := d.Format == protocol.RGBA8 && d.Straight && (d.ColorMap || !d.Mipmaps)
	return d.Space != protocol.LinearSRGB && !samplerDecodes
}

// PrepareColorMap makes the copy that SampledAsColor needs, if it needs one. It may pause,
// and no pass may be open.
func (c *Client) PrepareColorMap(p *Pin) error {
	if p.content.colorCopy != nil || !needsColorCopy(p.Desc) {
		return nil
	}
	c.Unbind()
	made, err := c.store.copyAsColorMap(p.content)
	if err != nil {
		return err
	}
	if p.content.colorCopy != nil { // another client made one during a pause
		c.store.release(made)
		return nil
	}
	p.content.colorCopy = made
	return nil
}

// SampledAsColor is Sampled for a texture that has been through PrepareColorMap. Samples are
// in linear light, with the texture's own primaries, and premultiplied if the texture is.
func (p *Pin) SampledAsColor() (*gpu.Texture, error) {
	c := cmp.Or(p.content.colorCopy, p.content)
	t, err := p.store.sampled(c)
	if err != nil || c.desc.Space == protocol.LinearSRGB {
		return t, err
	}
	return p.store.dev.SRGBView(t), nil
}

// colorCopyDesc keeps eight bits in sRGB, where they lose nothing, and more bits as linear light.
func colorCopyDesc(d wire.TextureDesc) wire.TextureDesc {
	switch d.Format {
	case protocol.RGBA8, protocol.R8:
		d.Format, d.ColorMap = protocol.RGBA8, true
	case protocol.RGBA16:
		d.Space = protocol.LinearSRGB
	default:
		d.Format, d.Space = protocol.RGBA16F, protocol.LinearSRGB
	}
	return d
}

// copyAsColorMap returns new content with one reference.
func (s *Store) copyAsColorMap(source *content) (*content, error) {
	desc := colorCopyDesc(source.desc)
	if err := s.checkSide(desc.Bounds().Size()); err != nil {
		return nil, err
	}
	made, err := s.newBody(&content{kind: kindTexture, private: true, desc: desc}, true, pausing)
	if err != nil {
		return nil, err
	}
	if err := s.fillColorMap(made, source); err != nil {
		s.release(made)
		return nil, err
	}
	return made, nil
}

func (s *Store) fillColorMap(dst, source *content) error {
	defer s.leave(s.occupy(dst))
	defer s.unfix(s.fix(dst))
	program, err := s.program(srgbFunctions + colorMapShader)
	if err != nil {
		return err
	}
	w, err := s.openWorkshop(dst.desc, dst.damageTo(dst.desc.Bounds()), false)
	if err != nil {
		return err
	}
	defer s.closeWorkshop(w)
	options := [4]float32{float32(flag(!dst.desc.Straight)), float32(flag(dst.desc.Space != protocol.LinearSRGB))}
	for area := range s.areas(pausing, dst.desc.Bounds(), 5*dst.desc.Format.Bytes()) {
		texture, err := s.sampled(source) // it may have been spilled during a pause
		if err != nil {
			return err
		}
		s.dev.Draw(&gpu.Draw{
			Program: program, Target: gpu.Surface{Texture: dst.body.texture}, Scissor: area,
			Textures: gpu.Textures{texture}, Uniforms: [][4]float32{options}, Count: 3, Instances: 1,
		})
	}
	s.refreshMipmaps(dst, w)
	return nil
}

// dropColorCopy frees c's copy once no pin keeps c from changing.
func (s *Store) dropColorCopy(c *content) {
	if c.pins == 0 && c.colorCopy != nil {
		s.release(c.colorCopy)
		c.colorCopy = nil
	}
}
