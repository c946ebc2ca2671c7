package client

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/internal/wire"
)

// Canvas draws into a texture, a window or a display list, each draw over the ones
// before. Edges are anti-aliased. Colours are sRGB, whatever the target's space.
//
// A Canvas never changes: Transform, Clip and Opacity return a new one, so there
// is nothing to save or restore. Its methods return no errors; see Conn.Sync.
type Canvas struct {
	target  *resource // a texture, a window's frame or a recording
	bounds  image.Rectangle
	matrix  wire.Matrix
	clip    *clip // nil for none
	opacity float32
}

// clip is the intersection of a rectangle, some parallelograms and some shapes.
type clip struct {
	box    image.Rectangle
	exact  *Rect // what box is rounded from, in a recording
	tilted []wire.Matrix
	shapes []clipShape
	err    error
}

// Canvas returns a canvas that covers t, one unit to a pixel.
func (t *Texture) Canvas() *Canvas {
	return &Canvas{target: t.res, bounds: t.Bounds(), matrix: Transform{}.matrix(), opacity: 1}
}

func (cv *Canvas) transform() Transform { return Transform{cv.matrix, true} }

// Transform returns a canvas that applies t to what is drawn, before cv's own
// transform.
func (cv *Canvas) Transform(t Transform) *Canvas {
	next := *cv
	next.matrix = t.Then(cv.transform()).m
	return &next
}

// Opacity returns a canvas on which each draw is fainter by a factor from 0 to 1.
func (cv *Canvas) Opacity(factor float32) *Canvas {
	next := *cv
	if !(factor >= 1) {
		next.opacity = 0
	}
	if factor > 0 && factor < 1 {
		next.opacity = cv.opacity * factor
	}
	return &next
}

// Clip returns a canvas that draws only inside r, as well as inside cv's own
// clip. An upright clip is rounded to whole pixels; a tilted one is
// anti-aliased.
func (cv *Canvas) Clip(r Rect) *Canvas {
	next := *cv
	next.clip = cv.narrowed(r)
	return &next
}

func (cv *Canvas) copyClip() clip {
	if cv.clip != nil {
		return *cv.clip
	}
	return clip{box: cv.bounds}
}

// area is the pixels that a draw can change.
func (cv *Canvas) area() image.Rectangle {
	if cv.clip != nil {
		return cv.clip.box
	}
	return cv.bounds
}

func (cv *Canvas) narrowed(r Rect) *clip {
	k := cv.copyClip()
	if r = cv.visible(r); r.empty() {
		return &clip{exact: new(Rect), err: k.err}
	}
	b := cv.transform().bounds(r)
	if sum := b.Min.X + b.Min.Y + b.Max.X + b.Max.Y; math.IsNaN(float64(sum)) {
		return &clip{err: wire.Errorf(ErrInvalid, "a clip, or the transform that applies to it, is not a number")}
	}
	if m := &cv.matrix; (m[1] != 0 || m[2] != 0) && (m[0] != 0 || m[3] != 0) {
		var shape wire.Matrix
		place(&shape, m, r.Min, r.Size())
		k.tilted = append(slices.Clip(k.tilted), shape)
		if k.err == nil {
			k.err = wire.CheckLimit("tilted clips", int64(len(k.tilted)), wire.MaxTiltedClips)
		}
		b = Rect{Point{b.Min.X - 1, b.Min.Y - 1}, Point{b.Max.X + 1, b.Max.Y + 1}}
	} else if cv.target.recording != nil {
		if k.exact != nil {
			b = b.intersect(*k.exact)
		}
		k.exact = new(b)
	}
	round := func(v float32) int { return int(min(max(v, 0), wire.MaxSide) + 0.5) }
	k.box = k.box.Intersect(image.Rect(round(b.Min.X), round(b.Min.Y), round(b.Max.X), round(b.Max.Y)))
	return &k
}

const vast = 1 << 15

// visible cuts a vast rectangle down to about the target. A corner and a size
// in single precision cannot place its far edge to within a pixel otherwise.
func (cv *Canvas) visible(r Rect) Rect {
	if r.Max.X-r.Min.X < vast && r.Max.Y-r.Min.Y < vast {
		return r
	}
	back, ok := cv.transform().inverse()
	if !ok {
		return Rect{}
	}
	b := cv.bounds.Inset(-2)
	return r.intersect(back.bounds(Rect{Point{float32(b.Min.X), float32(b.Min.Y)}, Point{float32(b.Max.X), float32(b.Max.Y)}}))
}

// Clear replaces every pixel inside the clip with c, whatever the transform and
// opacity. A nil colour is transparent.
func (cv *Canvas) Clear(c color.Color) {
	conn := cv.target.conn
	conn.mu.Lock()
	defer conn.mu.Unlock()
	conn.keepDrawn(cv.target, conn.recordClear(cv, deep(c)))
}

// FillRect draws r in one colour.
func (cv *Canvas) FillRect(r Rect, c color.Color) {
	if r = cv.visible(r); r.empty() {
		return
	}
	conn := cv.target.conn
	conn.mu.Lock()
	defer conn.mu.Unlock()
	if q := conn.recordQuad(cv, wire.Command{Op: wire.DrawQuads}); q != nil {
		*q = wire.Quad{Source: wire.Rect{X1: 1, Y1: 1}, Color: paint(c, cv.opacity)}
		place(&q.Matrix, &cv.matrix, r.Min, r.Size())
	}
}

// paint returns c, or white if it is nil, made fainter by opacity.
func paint(c color.Color, opacity float32) [4]uint8 {
	if c == nil && opacity == 1 {
		return [4]uint8{0xff, 0xff, 0xff, 0xff}
	}
	return fade(c, opacity)
}

func fade(c color.Color, opacity float32) (faded [4]uint8) {
	channels := [4]uint32{0xffff, 0xffff, 0xffff, 0xffff}
	if c != nil {
		channels[0], channels[1], channels[2], channels[3] = c.RGBA()
	}
	for i, v := range channels {
		faded[i] = uint8(float32(v)*(opacity/0x101) + 0.5)
	}
	return faded
}
