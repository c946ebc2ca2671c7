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
func (c *textureHandles) PrepareColorMap(p *Pin) error {
	if p.texture.colorCopy != nil || !needsColorCopy(p.Desc) {
		return nil
	}
	c.Unbind()
	desc := colorCopyDesc(p.Desc)
	if err := c.textures.checkSide(desc); err != nil {
		return err
	}
	made, err := c.textures.newTexture(kindTexture, desc, true, true, mayPause)
	if err != nil {
		return err
	}
	err = c.textures.fillColorMap(made, p.texture)
	if err != nil || p.texture.colorCopy != nil { // another client may have made a copy during a pause
		c.index.release(made)
		return err
	}
	p.texture.colorCopy = made
	return nil
}

// SampledAsColor is Sampled for a texture that has been through PrepareColorMap. Samples are
// in linear light, with the texture's own primaries, and premultiplied if the texture is.
func (p *Pin) SampledAsColor() (*gpu.Texture, error) {
	c := cmp.Or(p.texture.colorCopy, p.texture)
	t, err := c.sampled()
	if err != nil || c.desc.Space == protocol.LinearSRGB {
		return t, err
	}
	return c.store.dev.SRGBView(t), nil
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

func (s *textureStore) fillColorMap(dst, source *texture) error {
	defer s.index.lockOnDevice(dst).end()
	program, err := s.program(srgbFunctions + colorMapShader)
	if err != nil {
		return err
	}
	w, err := s.newMipScratch(dst.desc, damageTo(dst.desc, dst.desc.Bounds()), false)
	if err != nil {
		return err
	}
	defer w.close()
	options := [4]float32{float32(btoi(!dst.desc.Straight)), float32(btoi(dst.desc.Space != protocol.LinearSRGB))}
	for area := range s.clock.rectBands(mayPause, dst.desc.Bounds(), 5*dst.desc.Format.Bytes()) {
		from, err := source.sampled() // the source may have been spilled during a pause
		if err != nil {
			return err
		}
		s.dev.Draw(&gpu.Draw{
			Program: program, Target: gpu.Surface{Texture: dst.body.texture}, Scissor: area,
			Textures: gpu.Textures{from}, Uniforms: [][4]float32{options}, Count: 3, Instances: 1,
		})
	}
	w.refreshMipmaps(dst)
	return nil
}
