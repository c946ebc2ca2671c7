package resources

import (
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// Pixels and bytes are read, written and copied wherever they lie, so only a shader needs
// content to be on the device. A spilled texture has a stand-in with no ID, whose levels and
// layers are packed one after another in host memory.

func onHost(t *gpu.Texture) bool { return t != nil && t.ID == 0 }

func (s *Store) newStandIn(desc gpu.TextureDesc) (*gpu.Texture, error) {
	run, err := s.host.take(int(desc.Bytes()))
	if err != nil {
		return nil, err
	}
	t := &gpu.Texture{TextureDesc: desc}
	s.standIns[t] = run
	return t, nil
}

// hostRows returns a stand-in's pixels from a corner on.
func (s *Store) hostRows(at gpu.Surface, corner image.Point) (rows []byte, stride int) {
	t, above := at.Texture, at.Texture.TextureDesc
	above.Levels = at.Level
	size, texel := t.LevelSize(at.Level), t.Format.Bytes()
	return s.standIns[t].data[int(above.Bytes())+((at.Layer*size.Y+corner.Y)*size.X+corner.X)*texel:], size.X * texel
}

func copyRows(dst []byte, dstStride int, src []byte, srcStride int, size image.Point, texel int) {
	for y := range size.Y {
		copy(dst[y*dstStride:], src[y*srcStride:][:size.X*texel])
	}
}

func (s *Store) readPixels(src gpu.Surface, r image.Rectangle, pix []byte, stride int) {
	if !onHost(src.Texture) {
		s.dev.Read(src, r, pix, stride)
		return
	}
	rows, apart := s.hostRows(src, r.Min)
	copyRows(pix, stride, rows, apart, r.Size(), src.Texture.Format.Bytes())
}

func (s *Store) writePixels(dst gpu.Surface, r image.Rectangle, pix []byte, stride int) {
	if !onHost(dst.Texture) {
		s.dev.Upload(dst, r, pix, stride)
		return
	}
	rows, apart := s.hostRows(dst, r.Min)
	copyRows(rows, apart, pix, stride, r.Size(), dst.Texture.Format.Bytes())
}

func (s *Store) copyPixels(dst gpu.Surface, at image.Point, src gpu.Surface, r image.Rectangle) {
	switch {
	case onHost(src.Texture):
		rows, stride := s.hostRows(src, r.Min)
		s.writePixels(dst, r.Add(at.Sub(r.Min)), rows, stride)
	case onHost(dst.Texture):
		rows, stride := s.hostRows(dst, at)
		s.dev.Read(src, r, rows, stride)
	default:
		s.dev.Copy(dst, at, src, r)
	}
}

// span is some bytes on the device or, if host is set, there.
type span struct {
	device gpu.Range
	host   []byte
}

// span returns where some bytes of a mesh, a buffer or a chunk now lie.
func (c *content) span(offset, size int) span {
	switch {
	case c.spilled != nil:
		return span{host: c.spilled.data[offset:][:size]}
	case c.block != nil:
		return span{device: gpu.Range{Buffer: c.block.Buffer, Offset: offset, Size: size}}
	}
	return span{device: gpu.Range{Buffer: c.mesh.Buffer, Offset: offset, Size: size}}
}

func (s *Store) copySpan(dst, src span) {
	switch {
	case dst.host != nil && src.host != nil:
		copy(dst.host, src.host)
	case src.host != nil:
		s.dev.WriteBuffer(dst.device, src.host)
	case dst.host != nil:
		s.dev.ReadBuffer(src.device, dst.host)
	default:
		s.dev.CopyBuffer(dst.device, src.device)
	}
}

func (s *Store) zeroSpan(dst span) {
	clear(dst.host)
	if dst.host == nil {
		s.dev.ZeroRange(dst.device)
	}
}
