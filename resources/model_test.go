package resources

import (
	"bytes"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// app is a client that does random things, and knows what each handle must hold.
type app struct {
	*Client
	t       *testing.T
	random  *rand.Rand
	hasher  Hasher
	slots   int
	held    []*modelled
	refused func(error) bool // reports whether an error is one that the test allows
}

// modelled is a texture, or a buffer of the same bytes.
type modelled struct {
	handle wire.Handle
	desc   wire.TextureDesc
	origin *image.RGBA
	pixels *image.RGBA // never changed, only replaced
}

func oneOf[T any](a *app, all ...T) T { return all[a.random.IntN(len(all))] }

func (a *app) handle(kind wire.Kind) wire.Handle {
	a.slots++
	return wire.NewHandle(kind, 0, a.slots)
}

func (a *app) ok(err error) bool {
	a.t.Helper()
	if err != nil && !a.refused(err) {
		a.t.Fatal(err)
	}
	return err == nil
}

func edited(m *image.RGBA, r image.Rectangle, with image.Image) *image.RGBA {
	m = check.Copy(m)
	check.Paste(m.SubImage(r).(*image.RGBA), r.Min, with)
	return m
}

// Few sizes, pictures and edits, so that content often meets its equal.
func (a *app) region(bounds image.Rectangle) image.Rectangle {
	r := oneOf(a, image.Rect(2, 3, 8, 7), image.Rect(60, 60, 66, 64), image.Rect(126, 0, 127, 380), image.Rect(0, 100, 441, 150), bounds)
	if !r.Overlaps(bounds) {
		return bounds
	}
	return r.Intersect(bounds)
}

func (a *app) create() {
	size := oneOf(a, image.Pt(9, 7), image.Pt(330, 270), image.Pt(330, 270), image.Pt(330, 270), image.Pt(maxSide+30, 130))
	m := &modelled{desc: wire.TextureDesc{Width: size.X, Height: size.Y, Mipmaps: a.random.IntN(4) == 0}, origin: check.Noise(0, size.X, size.Y)}
	m.pixels = m.origin
	if a.random.IntN(2) == 0 {
		r := a.region(m.origin.Rect)
		m.pixels = edited(m.origin, r, check.Noise(7, r.Dx(), r.Dy()))
	}
	var err error
	switch pix := m.pixels.Pix; a.random.IntN(8) {
	case 0:
		m.handle, m.pixels = a.handle(wire.KindTexture), image.NewRGBA(m.origin.Rect)
		err = a.CreateTarget(m.handle, m.desc, false)
	case 1:
		m.handle = a.handle(wire.KindBuffer)
		err = a.CreateBuffer(m.handle, len(pix), ScanBuffer(0, pix), a.hasher.Buffer(pix), false)
	case 2:
		m.handle = a.handle(wire.KindTexture)
		err = a.CreateTexture(m.handle, &Picture{Desc: m.desc, Pix: pix, Private: true})
	default:
		m.handle = a.handle(wire.KindTexture)
		err = a.CreateTexture(m.handle, &Picture{Desc: m.desc, Pix: pix, Digest: a.hasher.Texture(m.desc, pix)})
	}
	if a.ok(err) {
		a.held = append(a.held, m)
	}
}

func (a *app) clone(m *modelled) {
	clone := *m
	clone.handle = a.handle(m.handle.Kind())
	if a.ok(a.Clone(clone.handle, m.handle)) {
		a.held = append(a.held, &clone)
	}
}

func (a *app) release(m *modelled) {
	a.ok(a.Release(m.handle))
	a.held = slices.DeleteFunc(a.held, func(o *modelled) bool { return o == m })
}

func (a *app) write(m *modelled) {
	r := a.region(m.pixels.Rect)
	if m.handle.Kind() == wire.KindBuffer {
		r.Min.X, r.Max.X = 0, m.desc.Width
	}
	patch := oneOf(a, check.Copy(m.origin.SubImage(r)), check.Noise(7, r.Dx(), r.Dy()))
	var err error
	if at := m.pixels.PixOffset(0, r.Min.Y); m.handle.Kind() == wire.KindBuffer {
		err = a.WriteBuffer(m.handle, at, ScanBuffer(at, patch.Pix))
	} else {
		err = a.WriteTexture(m.handle, r, protocol.RGBA8, patch.Pix)
	}
	if a.ok(err) {
		m.pixels = edited(m.pixels, r, patch)
	}
}

// whitePainter is a Painter that pauses before it fills a rectangle.
type whitePainter struct {
	store *Store
	r     image.Rectangle
}

func (whitePainter) SetTarget(wire.TextureDesc)                               {}
func (whitePainter) Samples(wire.Handle) bool                                 { return false }
func (w whitePainter) Touches(_ image.Rectangle, touch func(image.Rectangle)) { touch(w.r) }

func (w whitePainter) Paint(dst gpu.Surface, area image.Rectangle, offset image.Point) error {
	w.store.clock.onBand(0)
	w.store.memory.dev.Clear(dst, w.r.Intersect(area).Add(offset), [4]float32{1, 1, 1, 1})
	return nil
}

func (a *app) draw(m *modelled) {
	if r := a.region(m.pixels.Rect); m.handle.Kind() == wire.KindTexture && a.ok(a.Draw(m.handle, whitePainter{a.store, r})) {
		m.pixels = edited(m.pixels, r, &image.Gray{Pix: bytes.Repeat([]byte{0xff}, texels(r)), Stride: r.Dx(), Rect: r})
		if a.random.IntN(2) == 0 {
			a.ok(a.Freeze(m.handle))
		}
	}
}

// use looks a handle up as a draw does, and reads what that leads to.
func (a *app) use(m *modelled) {
	got := make([]byte, len(m.pixels.Pix))
	switch {
	case m.handle.Kind() == wire.KindBuffer:
		buffer, err := a.Buffer(m.handle, false)
		if !a.ok(err) {
			return
		}
		a.store.memory.dev.ReadBuffer(gpu.Range{Buffer: buffer.Buffer}, got)
	case m.desc.Width > maxSide || a.random.IntN(3) > 0:
		_, err := a.View(m.handle)
		a.ok(err)
		return
	default:
		t, err := a.Sampled(m.handle)
		if !a.ok(err) {
			return
		}
		a.store.memory.dev.Read(gpu.Surface{Texture: t}, m.pixels.Rect, got, m.pixels.Stride)
	}
	check.Equal(a.t, "the device has the bytes", bytes.Equal(got, m.pixels.Pix), true)
}

// compareLayers makes layers of m and of a fresh upload, and compares their second levels.
func (a *app) compareLayers(m *modelled) {
	if m.handle.Kind() != wire.KindTexture || !m.desc.Mipmaps || m.desc.Width > maxSide {
		return
	}
	fresh, layers := a.handle(wire.KindTexture), a.handle(wire.KindLayers)
	a.ok(a.CreateTexture(fresh, &Picture{Desc: m.desc, Pix: m.pixels.Pix, Private: true}))
	a.ok(a.CreateLayers(layers, []wire.Handle{m.handle, fresh}, false))
	if t, err := a.Sampled(layers); a.ok(err) {
		var got [2]*image.RGBA
		for i := range got {
			got[i] = image.NewRGBA(image.Rectangle{Max: t.LevelSize(1)})
			a.store.memory.dev.Read(gpu.Surface{Texture: t, Level: 1, Layer: i}, got[i].Rect, got[i].Pix, got[i].Stride)
		}
		check.Equal(a.t, "the mipmaps are equal", bytes.Equal(got[0].Pix, got[1].Pix), true)
	}
	a.ok(a.Release(fresh))
	a.ok(a.Release(layers))
}

func (a *app) verify(m *modelled) {
	got := make([]byte, len(m.pixels.Pix))
	if m.handle.Kind() == wire.KindBuffer {
		check.OK(a.t, a.ReadBuffer(m.handle, 0, got))
	} else {
		check.OK(a.t, a.ReadTexture(m.handle, m.pixels.Rect, got))
	}
	check.Equal(a.t, "the bytes are as they were written", bytes.Equal(got, m.pixels.Pix), true)
}

func (a *app) run(steps int) {
	for range steps {
		if len(a.held) < 2 || len(a.held) < 6 && a.random.IntN(4) == 0 {
			a.create()
		} else {
			m := oneOf(a, a.held...)
			oneOf(a, a.clone, a.release, a.release, a.write, a.write, a.write, a.draw, a.use, a.compareLayers, a.verify)(m)
		}
		a.store.config.OnBand(0)
	}
	for _, m := range a.held {
		a.verify(m)
	}
	a.Close()
}
