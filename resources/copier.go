package resources

import (
	"image"
	"iter"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// copier reads, writes and copies pixels and bytes wherever they lie, so that only a shader needs
// content to be on the device.
type copier struct {
	dev  gpu.Device
	host *hostMemory
}

func copyRows(dst []byte, dstStride int, src []byte, srcStride int, size image.Point, texel int) {
	for y := range size.Y {
		copy(dst[y*dstStride:], src[y*srcStride:][:size.X*texel])
	}
}

func (c copier) readPixels(src gpu.Surface, r image.Rectangle, pix []byte, stride int) {
	if !onHost(src.Texture) {
		c.dev.Read(src, r, pix, stride)
		return
	}
	rows, hostStride := c.host.rows(src, r.Min)
	copyRows(pix, stride, rows, hostStride, r.Size(), src.Texture.Format.Bytes())
}

func (c copier) writePixels(dst gpu.Surface, r image.Rectangle, pix []byte, stride int) {
	if !onHost(dst.Texture) {
		c.dev.Upload(dst, r, pix, stride)
		return
	}
	rows, hostStride := c.host.rows(dst, r.Min)
	copyRows(rows, hostStride, pix, stride, r.Size(), dst.Texture.Format.Bytes())
}

func (c copier) copyPixels(dst gpu.Surface, at image.Point, src gpu.Surface, r image.Rectangle) {
	switch {
	case onHost(src.Texture):
		rows, stride := c.host.rows(src, r.Min)
		c.writePixels(dst, r.Add(at.Sub(r.Min)), rows, stride)
	case onHost(dst.Texture):
		rows, stride := c.host.rows(dst, at)
		c.dev.Read(src, r, rows, stride)
	default:
		c.dev.Copy(dst, at, src, r)
	}
}

// span is some bytes on the device or, if host is set, in host memory.
type span struct {
	device gpu.Range
	host   []byte
}

func (s span) size() int { return max(len(s.host), s.device.Size) }

func (s span) slice(offset, size int) span {
	if s.host != nil {
		return span{host: s.host[offset:][:size]}
	}
	return span{device: gpu.Range{Buffer: s.device.Buffer, Offset: s.device.Offset + offset, Size: size}}
}

func (c copier) copySpan(dst, src span) {
	switch {
	case dst.host != nil && src.host != nil:
		copy(dst.host, src.host)
	case src.host != nil:
		c.dev.WriteBuffer(dst.device, src.host)
	case dst.host != nil:
		c.dev.ReadBuffer(src.device, dst.host)
	default:
		c.dev.CopyBuffer(dst.device, src.device)
	}
}

func (c copier) zeroSpan(dst span) {
	clear(dst.host)
	if dst.host == nil {
		c.dev.ZeroRange(dst.device)
	}
}

// surfacesOf yields each level of each layer, with its bounds.
func surfacesOf(t *gpu.Texture) iter.Seq2[gpu.Surface, image.Rectangle] {
	return func(yield func(gpu.Surface, image.Rectangle) bool) {
		for level := range t.Levels {
			for layer := range max(t.Layers, 1) {
				if !yield(gpu.Surface{Texture: t, Level: level, Layer: layer}, image.Rectangle{Max: t.LevelSize(level)}) {
					return
				}
			}
		}
	}
}
