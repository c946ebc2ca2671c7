package client

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Canvas draws into a texture, a window or a display list, each draw over the ones
// before. Edges are anti-aliased. Colours are sRGB, whatever the target's space.
//
// A Canvas never changes: Transform, Clip and Opacity return a new one, so there
// is nothing to save or restore. Its methods return no errors; see Conn.Sync.
type Canvas struct {
	target  *resource // a texture, a window's frame or a display list
	bounds  image.Rectangle
	matrix  wire.Matrix
	clip    clip
	opacity float32
}

// clip is the intersection of a rectangle, some parallelograms and some shapes.
// The zero value is none. It is a value, so that the usual one takes no allocation.
type clip struct {
	box  wire.Rect
	set  bool
	more *clipParts // nil if the box is all
}

// clipParts never change once a canvas has them.
type clipParts struct {
	exact  *Rect // what the box is rounded from, in a display list
	tilted []wire.Matrix
	shapes []clipShape
	err    error
}

func (k *clip) parts() clipParts {
	if k.more == nil {
		return clipParts{}
	}
	return *k.more
}

// Canvas returns a canvas that covers t, one unit to a pixel.
func (t *Texture) Canvas() *Canvas {
	cv := t.canvas()
	return &cv
}

//go:noinline
func (t *Texture) canvas() Canvas {
	return Canvas{target: t.resource(), bounds: t.Bounds(), matrix: Transform{}.matrix(), opacity: 1}
}

func (cv *Canvas) transform() Transform { return Transform{cv.matrix, true} }

// Transform returns a canvas that applies t to what is drawn, before cv's own transform.
func (cv *Canvas) Transform(t Transform) *Canvas {
	next := cv.transformed(t)
	return &next
}

// transformed is a separate function so that Transform is inlined, and its result stays on the caller's stack.
func (cv *Canvas) transformed(t Transform) Canvas {
	cv = cv.orPlaceholder()
	return Canvas{cv.target, cv.bounds, t.Then(cv.transform()).m, cv.clip, cv.opacity}
}

// Opacity returns a canvas on which each draw is fainter by a factor from 0 to 1.
func (cv *Canvas) Opacity(factor float32) *Canvas {
	if cv == nil {
		return nil
	}
	next := *cv
	if !(factor >= 1) {
		next.opacity = 0
	}
	if factor > 0 && factor < 1 {
		next.opacity = cv.opacity * factor
	}
	return &next
}

// Clip returns a canvas that draws only inside r, as well as inside cv's own clip. An upright clip is rounded to whole
// pixels; a tilted one is anti-aliased.
func (cv *Canvas) Clip(r Rect) *Canvas {
	next := cv.clipped(r)
	return &next
}

//go:noinline
func (cv *Canvas) clipped(r Rect) Canvas {
	cv = cv.orPlaceholder()
	return Canvas{cv.target, cv.bounds, cv.matrix, cv.narrowed(r), cv.opacity}
}

// area is the pixels that a draw can change.
func (cv *Canvas) area() image.Rectangle {
	if cv.clip.set {
		return cv.clip.box.Rectangle()
	}
	return cv.bounds
}

func (cv *Canvas) narrowed(r Rect) clip {
	k := clip{set: true, more: cv.clip.more}
	r = cv.visible(r)
	if r.empty() {
		if k.more != nil || cv.target.builder != nil {
			k.more = &clipParts{exact: new(Rect), err: k.parts().err}
		}
		return k
	}
	b := cv.transform().bounds(r)
	if sum := b.Min.X + b.Min.Y + b.Max.X + b.Max.Y; math.IsNaN(float64(sum)) {
		return clip{set: true, more: &clipParts{err: wire.Errorf(ErrInvalid, "a clip, or the transform that applies to it, is not a number")}}
	}
	if m := &cv.matrix; (m[1] != 0 || m[2] != 0) && (m[0] != 0 || m[3] != 0) {
		var shape wire.Matrix
		place(&shape, m, r.Min, r.Size())
		k.more = new(k.parts())
		k.more.tilted = append(slices.Clip(k.more.tilted), shape)
		k.more.err = cmp.Or(k.more.err, wire.CheckLimit("tilted clips", int64(len(k.more.tilted)), wire.MaxRotatedClips))
		b = Rect{Point{b.Min.X - 1, b.Min.Y - 1}, Point{b.Max.X + 1, b.Max.Y + 1}}
	} else if cv.target.builder != nil {
		k.more = new(k.parts())
		if k.more.exact != nil {
			b = b.intersect(*k.more.exact)
		}
		k.more.exact = new(b)
	}
	round := func(v float32) int { return int(min(max(v, 0), wire.MaxSide) + 0.5) }
	k.box = wire.RectOf(cv.area().Intersect(image.Rect(round(b.Min.X), round(b.Min.Y), round(b.Max.X), round(b.Max.Y))))
	return k
}

// hugeSide is the length from which a corner and a size in single precision cannot place an edge to a pixel.
const hugeSide = 1 << 15

// visible cuts a huge rectangle down to about the target's size: see hugeSide.
func (cv *Canvas) visible(r Rect) Rect {
	if r.Max.X-r.Min.X < hugeSide && r.Max.Y-r.Min.Y < hugeSide {
		return r
	}
	back, ok := cv.transform().inverse()
	if !ok {
		return Rect{}
	}
	b := cv.bounds.Inset(-2)
	return r.intersect(back.bounds(Rect{Point{float32(b.Min.X), float32(b.Min.Y)}, Point{float32(b.Max.X), float32(b.Max.Y)}}))
}

// Clear replaces every pixel inside the clip with c, whatever the transform and opacity. A nil colour is transparent.
func (cv *Canvas) Clear(c color.Color) {
	cv = cv.orPlaceholder()
	conn, value := cv.target.conn, color16(c)
	conn.mu.Lock()
	defer conn.mu.Unlock()
	if err := cv.prepare(0); err != nil {
		cv.target.deferDrawError(err)
		return
	}
	conn.list.add(wire.Command{Op: wire.DrawClear})
	*extend[wire.Color](&conn.list) = value
}

// FillRect draws r in one colour.
func (cv *Canvas) FillRect(r Rect, c color.Color) {
	cv = cv.orPlaceholder()
	r = cv.visible(r)
	if r.empty() {
		return
	}
	conn, tint := cv.target.conn, color8(c, cv.opacity)
	conn.mu.Lock()
	defer conn.mu.Unlock()
	if q := cv.recordQuad(wire.Command{Op: wire.DrawQuads}); q != nil {
		*q = wire.Quad{Source: wire.Rect{X1: 1, Y1: 1}, Color: tint}
		place(&q.Matrix, &cv.matrix, r.Min, r.Size())
	}
}

func (cv *Canvas) orPlaceholder() *Canvas {
	if cv == nil || cv.target == nil {
		return nilCanvas()
	}
	return cv
}

// deferDrawError defers the error of a draw into r, if there is one. If the draw used something lost, r does
// not have the pixels that were meant, so r is lost too. The caller holds mu.
func (r *resource) deferDrawError(err error) {
	switch {
	case err == nil:
		return
	case !errors.Is(err, ErrLost):
	case r.builder != nil:
		r.builder.loss = err
		return // Whoever ends the list reports the loss.
	case r.frame == nil:
		r.loseByDraw(err)
	case r.frame.dropped != nil:
		return // The application has not read the RecoveredEvent yet.
	default:
		r.frame.loss = err
	}
	r.conn.deferError(err)
}

// loseByDraw loses r, which was to be written with something that is lost. The caller holds mu.
func (r *resource) loseByDraw(missing error) {
	if r.checkUsable(r.conn) == nil {
		r.changed()
		r.conn.handles.Lose(r.handle, fmt.Errorf("a draw into it was left out: %w", missing))
	}
}

// nilCanvas is a separate function so that orPlaceholder is inlined in each draw.
//
//go:noinline
func nilCanvas() *Canvas { return &Canvas{target: nilResource("canvas")} }
