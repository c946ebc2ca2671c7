package resources

import (
	_ "embed"
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

//go:embed ycbcr.glsl
var ycbcrShader string

// WriteFrame replaces a texture with one frame of a stream.
func (c *textureHandles) WriteFrame(h wire.Handle, desc wire.StreamDesc, frame []byte) error {
	sl, err := c.lookup(h, wire.KindTexture)
	if err != nil {
		return err
	}
	if sl.texture().desc != desc.Texture() {
		return wire.Errorf(protocol.CodeInvalid, "the texture is not the stream's")
	}
	if desc.Format == protocol.StreamRGBA {
		return c.WriteTexture(h, desc.Texture().Bounds(), protocol.RGBA8, frame)
	}
	converter := &conversion{store: c.textures}
	defer func() { c.textures.pool.putScratch(converter.planes[:]...) }()
	if err := converter.upload(desc, frame); err != nil {
		return err
	}
	return c.Draw(h, converter)
}

// conversion is a Painter that turns YCbCr planes into RGB.
type conversion struct {
	store  *textureStore
	planes [2]scratch
	call   gpu.Draw
}

// upload puts luma in one working texture and chroma in another: for I420,
// Cb above Cr, as they are in the frame.
func (c *conversion) upload(desc wire.StreamDesc, frame []byte) error {
	s, call := c.store, &c.call
	program, err := s.program(ycbcrShader)
	if err != nil {
		return err
	}
	*call = gpu.Draw{Program: program, Count: 3, Instances: 1}
	half := image.Pt((desc.Width+1)/2, (desc.Height+1)/2)
	chroma, chromaSize, crRow := scratchKey{gpu.RG8, true}, half, 0
	if desc.Format == protocol.StreamI420 {
		chroma.format, chromaSize.Y, crRow = gpu.R8, 2*half.Y, half.Y
	}
	for i, plane := range [...]struct {
		key  scratchKey
		size image.Point
	}{{scratchKey{gpu.R8, false}, image.Pt(desc.Width, desc.Height)}, {chroma, chromaSize}} {
		c.planes[i], err = s.pool.takeScratch(plane.key, plane.size)
		if err != nil {
			return err
		}
		all, texel := image.Rectangle{Max: plane.size}, plane.key.format.Bytes()
		for area := range s.clock.rectBands(mayPause, all, texel) {
			rows, stride := rowsOf(frame, all, area, texel)
			s.dev.Upload(c.planes[i].Surface, area, rows, stride)
		}
		s.counters.UploadedBytes += int64(texels(all) * texel)
		call.Textures[i], frame = c.planes[i].Texture, frame[texels(all)*texel:]
	}

	red, blue := float32(0.2126), float32(0.0722) // their shares of luma
	if desc.BT601 {
		red, blue = 0.299, 0.114
	}
	// Video has its chroma level with the left of each pair of pixels; JPEG, which
	// is where full range comes from, has it between them.
	black, lumaScale, chromaScale, siting := float32(16.0/255), float32(255.0/219), float32(255.0/224), float32(0.25)
	if desc.FullRange {
		black, lumaScale, chromaScale, siting = 0, 1, 1, 0
	}
	call.Uniforms = [][4]float32{
		{}, // Paint's offset
		{float32(half.X), float32(half.Y), float32(crRow), siting},
		{black, lumaScale, chromaScale},
		{red, 1 - red - blue, blue},
	}
	return nil
}

func (*conversion) SetTarget(wire.TextureDesc) {}

func (*conversion) Samples(wire.Handle) bool { return false }

func (*conversion) Touches(bounds image.Rectangle, touch func(image.Rectangle)) { touch(bounds) }

func (c *conversion) Paint(dst gpu.Surface, area image.Rectangle, offset image.Point) error {
	c.call.Target = dst
	c.call.Uniforms[0] = [4]float32{float32(offset.X), float32(offset.Y)}
	for band := range c.store.clock.rectBands(mayPause, area, dst.Texture.Format.Bytes()) {
		c.call.Scissor = band.Add(offset)
		c.store.dev.Draw(&c.call)
	}
	return nil
}
