package apps

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/png"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

// A screen is Xvfb's framebuffer, which can be watched without slowing anyone.
type screen struct {
	bounds image.Rectangle
	stride int
	pixels []byte // blue, green, red and a spare byte
}

func openScreen(t testing.TB, xwd string) *screen {
	t.Helper()
	file, err := os.Open(xwd)
	check.OK(t, err)
	defer file.Close()
	var header struct {
		Size, _, _, _, Width, Height uint32
		_                            [6]uint32
		Stride                       uint32
		_                            [6]uint32
		Colours                      uint32
	}
	check.OK(t, binary.Read(file, binary.BigEndian, &header))
	const colourSize = 12
	start := int(header.Size + header.Colours*colourSize)
	mapped, err := unix.Mmap(int(file.Fd()), 0, start+int(header.Stride*header.Height), unix.PROT_READ, unix.MAP_SHARED)
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, unix.Munmap(mapped)) })
	return &screen{image.Rect(0, 0, int(header.Width), int(header.Height)), int(header.Stride), mapped[start:]}
}

// read copies a part of the screen. It may catch a frame half drawn.
func (s *screen) read(r image.Rectangle) *image.RGBA {
	r = r.Intersect(s.bounds)
	m := image.NewRGBA(r)
	for y := range r.Dy() {
		copy(m.Pix[y*m.Stride:][:m.Stride], s.pixels[(r.Min.Y+y)*s.stride+r.Min.X*4:])
	}
	swapRedAndBlue(m.Pix)
	return m
}

//go:norace
func swapRedAndBlue(pix []byte) {
	for i := 0; i < len(pix); i += 4 {
		pix[i], pix[i+2], pix[i+3] = pix[i+2], pix[i], 0xff
	}
}

// blank reports whether a whole picture is of one colour.
func blank(m *image.RGBA) bool {
	return len(m.Pix) == 0 || bytes.Equal(m.Pix[4:], m.Pix[:len(m.Pix)-4])
}

// same reports whether two pictures are exactly equal in r, which both cover.
func same(a, b *image.RGBA, r image.Rectangle) bool {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		if !bytes.Equal(a.Pix[a.PixOffset(r.Min.X, y):][:4*r.Dx()], b.Pix[b.PixOffset(r.Min.X, y):][:4*r.Dx()]) {
			return false
		}
	}
	return true
}

func save(t testing.TB, name string, m image.Image, level png.CompressionLevel) {
	t.Helper()
	var file bytes.Buffer
	check.OK(t, (&png.Encoder{CompressionLevel: level}).Encode(&file, m))
	check.OK(t, os.WriteFile(name, file.Bytes(), 0o644))
}
