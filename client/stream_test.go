package client_test

import (
	"fmt"
	"image"
	"image/color"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestEachFrameIsDrawnBeforeTheNextReplacesIt(t *testing.T) {
	c := alone(t)
	const frames = 12
	stream := check.Must(c.NewStream(image.Pt(301, 200), client.StreamOptions{}))
	film, want := check.Target(c, 301, 200*frames), check.Filled(301, 200*frames, color.Transparent)
	var still *client.Texture
	for i := range frames {
		frame := check.Noise(i, 301, 200)
		check.OK(t, stream.Update(func(planes []client.Plane) { copy(planes[0].Data, frame.Pix) }))
		film.Canvas().DrawImage(stream.Texture(), client.ImageOptions{At: client.Pt(0, float32(200*i))})
		check.Paste(want, image.Pt(0, 200*i), frame)
		if i == 5 {
			still = check.Must(stream.Texture().Clone())
		}
	}
	stream.Release()
	check.Is(t, stream.Update(func([]client.Plane) { t.Error("a released stream is filled") }), client.ErrHandle)
	check.Shows(t, film, want, 0)
	check.Shows(t, still, check.Noise(5, 301, 200), 0)
	check.Must(c.GC())
	check.Equal(t, "hashed bytes", check.Must(c.Stats()).Counters.HashedBytes, 0)
}

// show sends m, which is 4:2:0 with no padding, through a stream.
func show(t *testing.T, c *client.Conn, m *image.YCbCr, opts client.StreamOptions) *client.Texture {
	stream := check.Must(c.NewStream(m.Rect.Size(), opts))
	check.OK(t, stream.Update(func(planes []client.Plane) {
		copy(planes[0].Data, m.Y)
		if opts.Format == client.StreamI420 {
			copy(planes[1].Data, m.Cb)
			copy(planes[2].Data, m.Cr)
			return
		}
		for i := range m.Cb {
			planes[1].Data[2*i], planes[1].Data[2*i+1] = m.Cb[i], m.Cr[i]
		}
	}))
	return stream.Texture()
}

func TestYCbCrMatchesTheStandardLibrary(t *testing.T) {
	c := gpusrvtest.Connect(t)
	m := image.NewYCbCr(image.Rect(0, 0, 201, 151), image.YCbCrSubsampleRatio420)
	copy(m.Y, check.Bytes(1, len(m.Y)))
	for i := range m.Cb { // gentle slopes, where interpolated chroma is near the library's nearest
		m.Cb[i], m.Cr[i] = uint8(80+i%m.CStride), uint8(200-2*(i/m.CStride))
	}
	for _, format := range []client.StreamFormat{client.StreamNV12, client.StreamI420} {
		check.Shows(t, show(t, c, m, client.StreamOptions{Format: format, BT601: true, FullRange: true}), m, 2)
	}
}

func TestVideoRangeColourBars(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for _, bar := range []struct {
		bt601 bool
		ycc   [3]uint8
		want  color.Color
	}{
		{false, [3]uint8{235, 128, 128}, color.White}, {false, [3]uint8{16, 128, 128}, color.Black},
		{false, [3]uint8{63, 102, 240}, check.Red}, {false, [3]uint8{32, 240, 118}, check.Blue},
		{true, [3]uint8{81, 90, 240}, check.Red}, {true, [3]uint8{41, 240, 110}, check.Blue},
	} {
		t.Run(fmt.Sprint(bar), func(t *testing.T) {
			m := image.NewYCbCr(image.Rect(0, 0, 1, 1), image.YCbCrSubsampleRatio420)
			m.Y[0], m.Cb[0], m.Cr[0] = bar.ycc[0], bar.ycc[1], bar.ycc[2]
			check.Shows(t, show(t, c, m, client.StreamOptions{Format: client.StreamNV12, BT601: bar.bt601}), check.Filled(1, 1, bar.want), 1)
		})
	}
}

func TestAFrameOutlivesACloseThatInterruptsIt(t *testing.T) {
	c := gpusrvtest.Connect(t)
	stream := check.Must(c.NewStream(image.Pt(64, 64), client.StreamOptions{}))
	check.Is(t, stream.Update(func(planes []client.Plane) {
		check.OK(t, c.Close())
		clear(planes[0].Data)
	}), client.ErrClosed)
}

func TestStreamsAreLimited(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for range 64 {
		defer check.Must(c.NewStream(image.Pt(2, 2), client.StreamOptions{})).Release()
	}
	check.OK(t, c.Sync())
	_, err := c.NewStream(image.Pt(2, 2), client.StreamOptions{})
	check.Is(t, err, client.ErrLimit)
	_, err = c.NewStream(image.Pt(2, 2), client.StreamOptions{Format: 9})
	check.Is(t, err, client.ErrInvalid)
}
