package server_test

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

// model is what the server must appear to be: every handle a picture of its own.
type model struct {
	apps    [3]*client.Conn
	handles []*modelled
	connect func() *client.Conn
}

type modelled struct {
	app     int
	texture *client.Texture
	pixels  *image.RGBA // never changed, only replaced
	origin  *image.RGBA
	mipmaps bool
}

// Few sizes, pictures and edits, so that content often meets its equal.
func someSize(t *rapid.T) image.Point {
	return rapid.SampledFrom([]image.Point{{X: 9, Y: 7}, {X: 140, Y: 64}, {X: 441, Y: 380}, {X: 441, Y: 380}}).Draw(t, "size")
}

func someRegion(t *rapid.T, bounds image.Rectangle) image.Rectangle {
	regions := []image.Rectangle{
		image.Rect(0, 0, 1, 1), image.Rect(2, 3, 8, 7), image.Rect(60, 60, 66, 64), image.Rect(126, 0, 127, 380),
		image.Rect(400, 300, 441, 380), image.Rect(0, 100, 441, 200), bounds,
	}
	regions = slices.DeleteFunc(regions, func(r image.Rectangle) bool { return !r.Overlaps(bounds) })
	return rapid.SampledFrom(regions).Draw(t, "region").Intersect(bounds)
}

func (m *model) pick(t *rapid.T) *modelled {
	if len(m.handles) == 0 {
		m.Upload(t)
	}
	return m.handles[rapid.IntRange(0, len(m.handles)-1).Draw(t, "handle")]
}

func (m *model) Upload(t *rapid.T) {
	size := someSize(t)
	h := &modelled{app: rapid.IntRange(0, len(m.apps)-1).Draw(t, "app"), origin: check.Noise(rapid.IntRange(0, 1).Draw(t, "seed"), size.X, size.Y)}
	h.pixels = h.origin
	if rapid.Bool().Draw(t, "variant") {
		r := someRegion(t, h.origin.Rect)
		h.pixels = edited(h.origin, r.Min, check.Noise(7, r.Dx(), r.Dy()))
	}
	h.mipmaps = rapid.IntRange(0, 3).Draw(t, "mipmaps") == 3
	c, opts := m.apps[h.app], client.TextureOptions{Mipmaps: h.mipmaps, Private: rapid.IntRange(0, 7).Draw(t, "private") == 7}
	if rapid.IntRange(0, 5).Draw(t, "target") == 5 {
		h.texture = check.Must(c.NewTarget(size, client.TargetOptions{Mipmaps: h.mipmaps}))
		check.OK(t, h.texture.Write(image.Point{}, h.pixels))
	} else {
		h.texture = check.Must(c.NewTexture(h.pixels, opts))
	}
	m.handles = append(m.handles, h)
}

func (m *model) Clone(t *rapid.T) {
	clone := *m.pick(t)
	clone.texture = check.Must(clone.texture.Clone())
	m.handles = append(m.handles, &clone)
}

func (m *model) Write(t *rapid.T) {
	h := m.pick(t)
	r := someRegion(t, h.pixels.Rect)
	patch := h.origin.SubImage(r)
	if !rapid.Bool().Draw(t, "undo") {
		patch = check.Noise(7, r.Dx(), r.Dy())
	}
	check.OK(t, h.texture.Write(r.Min, patch))
	h.pixels = edited(h.pixels, r.Min, patch)
}

func (m *model) Draw(t *rapid.T) {
	h, source := m.pick(t), m.pick(t)
	r := someRegion(t, h.pixels.Rect)
	if source.app != h.app {
		source = h
	}
	h.texture.Canvas().Clip(client.XYWH(float32(r.Min.X), float32(r.Min.Y), float32(r.Dx()), float32(r.Dy()))).
		DrawImage(source.texture, client.ImageOptions{At: client.Pt(-1, 0)})
	next := check.Copy(h.pixels)
	check.Paste(next.SubImage(r).(*image.RGBA), image.Pt(-1, 0), source.pixels)
	h.pixels = next
}

func (m *model) Freeze(t *rapid.T) { check.OK(t, m.pick(t).texture.Freeze()) }

func (m *model) Release(t *rapid.T) {
	h := m.pick(t)
	h.texture.Release()
	m.handles = slices.DeleteFunc(m.handles, func(o *modelled) bool { return o == h })
}

func (m *model) Disconnect(t *rapid.T) {
	app := rapid.IntRange(0, len(m.apps)-1).Draw(t, "app")
	check.OK(t, m.apps[app].Close())
	m.apps[app] = m.connect()
	m.handles = slices.DeleteFunc(m.handles, func(h *modelled) bool { return h.app == app })
}

func (m *model) Collect(t *rapid.T) {
	check.Must(m.apps[rapid.IntRange(0, len(m.apps)-1).Draw(t, "app")].GC())
}

// Shrink compares a smaller mip level with that of a fresh, unshared upload.
func (m *model) Shrink(t *rapid.T) {
	h := m.pick(t)
	c, side := m.apps[h.app], rapid.SampledFrom([]int{2, 31, 100}).Draw(t, "side")
	var targets []*client.Texture
	fresh := check.Must(c.NewTexture(h.pixels, client.TextureOptions{Mipmaps: h.mipmaps, Private: true}))
	defer fresh.Release()
	for _, tex := range []*client.Texture{h.texture, fresh} {
		target := check.Target(c, side, side)
		defer target.Release()
		target.Canvas().Clear(color.White)
		target.Canvas().DrawImage(tex, client.ImageOptions{Size: client.Pt(float32(side), float32(side))})
		targets = append(targets, target)
	}
	check.Shows(t, targets[0], check.Must(targets[1].Image()), 1)
}

func (m *model) Check(t *rapid.T) {
	for _, c := range m.apps {
		check.OK(t, c.Sync())
	}
	check.Stats(t, m.apps[0], func(s client.Stats) bool { return s.Totals.Handles == len(m.handles) })
	for _, h := range m.handles {
		got := check.Must(h.texture.Image()).(*image.RGBA)
		if string(got.Pix) != string(h.pixels.Pix) {
			check.Shows(t, h.texture, h.pixels, 0)
		}
	}
}

func TestAnySequenceMatchesPlainImages(t *testing.T) {
	inParallel(t)
	for name, opts := range map[string]server.Options{"default": {}, "small cache": {Cache: mib}, "whole copies": {WholeCopies: true}, "no dedup": {NoDedup: true}} {
		t.Run(name, func(t *testing.T) {
			inParallel(t)
			d := newDesktop(t, opts)
			rapid.Check(t, func(t *rapid.T) {
				m := &model{connect: func() *client.Conn {
					return check.Must(client.Dial(t.Context(), client.Options{Socket: d.Socket}))
				}}
				for i := range m.apps {
					m.apps[i] = m.connect()
				}
				defer func() {
					for _, c := range m.apps {
						check.OK(t, c.Close())
					}
					check.Empty(t, d.watcher)
				}()
				t.Repeat(map[string]func(*rapid.T){
					"": m.Check, "upload": m.Upload, "upload more": m.Upload, "clone": m.Clone, "write": m.Write, "write more": m.Write,
					"draw": m.Draw, "freeze": m.Freeze, "release": m.Release, "disconnect": m.Disconnect, "collect": m.Collect, "shrink": m.Shrink,
				})
			})
		})
	}
}
