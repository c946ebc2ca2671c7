package client

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/protocol"
)

// Canvas draws into a texture, each draw over the ones before. Edges of
// rectangles and images are anti-aliased.
//
// A Canvas never changes: Transform, Clip and Opacity return a new one, so there
// is nothing to save or restore. Its methods return no errors; see Conn.Sync.
type Canvas struct {
	target  *Texture
	matrix  protocol.Matrix
	clip    *clip // nil for none
	opacity float32
}

// clip is the intersection of a rectangle and some parallelograms.
type clip struct {
	box    image.Rectangle
	tilted []protocol.Matrix
	err    error
}

// Canvas returns a canvas that covers t, one unit to a pixel.
func (t *Texture) Canvas() *Canvas {
	return &Canvas{target: t, matrix: Transform{}.matrix(), opacity: 1}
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

func (cv *Canvas) narrowed(r Rect) *clip {
	k := clip{box: cv.target.Bounds()}
	if cv.clip != nil {
		k = *cv.clip
	}
	if r = cv.visible(r); r.empty() {
		return &clip{err: k.err}
	}
	b := cv.transform().bounds(r)
	if sum := b.Min.X + b.Min.Y + b.Max.X + b.Max.Y; math.IsNaN(float64(sum)) {
		return &clip{err: protocol.Errorf(ErrInvalid, "a clip, or the transform that applies to it, is not a number")}
	}
	if m := &cv.matrix; (m[1] != 0 || m[2] != 0) && (m[0] != 0 || m[3] != 0) {
		var shape protocol.Matrix
		place(&shape, m, r.Min, Point{r.Max.X - r.Min.X, r.Max.Y - r.Min.Y})
		k.tilted = append(slices.Clip(k.tilted), shape)
		if k.err == nil {
			k.err = protocol.CheckLimit("tilted clips", int64(len(k.tilted)), protocol.MaxTiltedClips)
		}
		b = Rect{Point{b.Min.X - 1, b.Min.Y - 1}, Point{b.Max.X + 1, b.Max.Y + 1}}
	}
	round := func(v float32) int { return int(min(max(v, 0), protocol.MaxSide) + 0.5) }
	k.box = k.box.Intersect(image.Rect(round(b.Min.X), round(b.Min.Y), round(b.Max.X), round(b.Max.Y)))
	return &k
}

// visible cuts a vast rectangle down to about the target. A corner and a size
// in single precision cannot place its far edge to within a pixel otherwise.
func (cv *Canvas) visible(r Rect) Rect {
	const vast = 1 << 15
	if r.Max.X-r.Min.X < vast && r.Max.Y-r.Min.Y < vast {
		return r
	}
	back, ok := cv.transform().inverse()
	if !ok {
		return Rect{}
	}
	size := cv.target.Size()
	v := back.bounds(XYWH(-2, -2, float32(size.X+4), float32(size.Y+4)))
	return Rect{Point{max(r.Min.X, v.Min.X), max(r.Min.Y, v.Min.Y)}, Point{min(r.Max.X, v.Max.X), min(r.Max.Y, v.Max.Y)}}
}

// ImageOptions place a texture on a canvas.
type ImageOptions struct {
	At      Point           // where the top left corner goes
	Size    Point           // how large it is drawn; zero for the size of Source
	Source  image.Rectangle // the part to draw, which nothing around it bleeds into; zero for all
	Tint    color.Color     // multiplies the texture; nil for white
	Nearest bool            // show texels as squares rather than filtering them
}

// Sprite is one of the images of a DrawImages call.
type Sprite struct {
	Texture *Texture
	ImageOptions
}

// MeshOptions say how a mesh is painted.
type MeshOptions struct {
	Texture *Texture        // nil for white
	Source  image.Rectangle // the part of Texture that UV spans; zero for all
	Tint    color.Color     // multiplies the texture and the vertices' colours; nil for white
	Nearest bool            // as in ImageOptions
}

// Clear replaces every pixel inside the clip with c, whatever the transform and
// opacity. A nil colour is transparent.
func (cv *Canvas) Clear(c color.Color) {
	var value protocol.Color
	if c != nil {
		r, g, b, a := c.RGBA()
		value = protocol.Color{uint16(r), uint16(g), uint16(b), uint16(a)}
	}
	conn := cv.target.res.conn
	conn.mu.Lock()
	defer conn.mu.Unlock()
	conn.keep(conn.recordClear(cv, value))
}

// FillRect draws r in one colour.
func (cv *Canvas) FillRect(r Rect, c color.Color) {
	if r = cv.visible(r); r.empty() {
		return
	}
	conn := cv.target.res.conn
	conn.mu.Lock()
	defer conn.mu.Unlock()
	if q := conn.recordQuad(cv, protocol.Command{Op: protocol.DrawQuads}); q != nil {
		*q = protocol.Quad{Source: protocol.Rect{X1: 1, Y1: 1}, Color: paint(c, cv.opacity)}
		place(&q.Matrix, &cv.matrix, r.Min, Point{r.Max.X - r.Min.X, r.Max.Y - r.Min.Y})
	}
}

// DrawImage draws t. A texture drawn into itself shows as it was before.
func (cv *Canvas) DrawImage(t *Texture, opts ImageOptions) {
	conn := cv.target.res.conn
	conn.mu.Lock()
	defer conn.mu.Unlock()
	cv.drawImage(conn, t, &opts)
}

// DrawImages is DrawImage for each sprite in turn, at less cost for each.
func (cv *Canvas) DrawImages(sprites []Sprite) {
	conn := cv.target.res.conn
	conn.mu.Lock()
	defer conn.mu.Unlock()
	for i := range sprites {
		cv.drawImage(conn, sprites[i].Texture, &sprites[i].ImageOptions)
	}
}

func (cv *Canvas) drawImage(conn *Conn, t *Texture, opts *ImageOptions) {
	part := &opts.Source
	if t == nil || t.res.conn != conn || t.res.released || t.res == cv.target.res || !whole(part) {
		if !conn.checkSource(cv, t, part) {
			return
		}
	}
	q := conn.recordQuad(cv, protocol.Command{Op: protocol.DrawQuads, Flags: filter(opts.Nearest)})
	if q == nil {
		return
	}
	size, scale := t.source(&q.Source, part), Point{1, 1}
	if opts.Size != (Point{}) {
		scale = Point{opts.Size.X / float32(size.X), opts.Size.Y / float32(size.Y)}
	}
	place(&q.Matrix, &cv.matrix, opts.At, scale)
	q.Color, q.Texture = paint(opts.Tint, cv.opacity), t.res.handle
}

// DrawMesh draws the triangles of g, in order. Their edges are not anti-aliased,
// so neighbours meet with no seam.
func (cv *Canvas) DrawMesh(g *Geometry, opts MeshOptions) {
	conn := cv.target.res.conn
	conn.mu.Lock()
	defer conn.mu.Unlock()
	if g == nil {
		conn.keep(protocol.Errorf(ErrHandle, "the geometry is nil"))
		return
	}
	if err := g.res.usable(conn); err != nil {
		conn.keep(err)
		return
	}
	instance := protocol.Quad{Matrix: cv.matrix, Source: protocol.Rect{X1: 1, Y1: 1}, Color: paint(opts.Tint, cv.opacity)}
	if opts.Texture != nil {
		if !conn.checkSource(cv, opts.Texture, &opts.Source) {
			return
		}
		opts.Texture.source(&instance.Source, &opts.Source)
		instance.Texture = opts.Texture.res.handle
	}
	head := protocol.Command{Op: protocol.DrawMeshes, Flags: filter(opts.Nearest), Geometry: g.res.handle}
	if q := conn.recordQuad(cv, head); q != nil {
		*q = instance
	}
}

// checkSource reports whether a part of t can be drawn, and keeps the error if not.
func (c *Conn) checkSource(cv *Canvas, t *Texture, part *image.Rectangle) bool {
	if t == nil {
		c.keep(protocol.Errorf(ErrHandle, "the texture is nil"))
		return false
	}
	err := t.res.usable(c)
	if err == nil && !whole(part) {
		err = t.desc.CheckRegion(*part)
	}
	if t.res == cv.target.res {
		c.endList() // a list samples its target as it was when the list began
	}
	c.keep(err)
	return err == nil
}

func whole(part *image.Rectangle) bool { return part.Min.X|part.Min.Y|part.Max.X|part.Max.Y == 0 }

// source sets dst to a checked part of t, and returns its size.
func (t *Texture) source(dst *protocol.Rect, part *image.Rectangle) image.Point {
	x0, y0, x1, y1 := part.Min.X, part.Min.Y, part.Max.X, part.Max.Y
	if x1 == 0 {
		x1, y1 = t.desc.Width, t.desc.Height
	}
	dst.X0, dst.Y0, dst.X1, dst.Y1 = int32(x0), int32(y0), int32(x1), int32(y1)
	return image.Point{X: x1 - x0, Y: y1 - y0}
}

func filter(nearest bool) protocol.DrawFlags {
	if nearest {
		return protocol.DrawNearest
	}
	return 0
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
