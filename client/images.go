package client

import (
	"image"
	"image/color"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// ImageOptions place a texture on a canvas.
type ImageOptions struct {
	_ struct{}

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

// DrawGeometryOptions say how a [Geometry] is painted.
type DrawGeometryOptions struct {
	_ struct{}

	Texture *Texture        // nil for white
	Source  image.Rectangle // the part of Texture that UV spans; zero for all
	Tint    color.Color     // multiplies the texture and the vertices' colours; nil for white
	Nearest bool            // show texels as squares rather than filtering them
}

// DrawImage draws t. A texture drawn into itself shows as it was before.
func (cv *Canvas) DrawImage(t *Texture, opts ImageOptions) {
	cv = cv.orPlaceholder()
	conn, tint := cv.target.conn, color8(opts.Tint, cv.opacity)
	conn.mu.Lock()
	defer conn.mu.Unlock()
	cv.drawImage(conn, t, &opts, tint)
}

// DrawImages draws the sprites in order, as DrawImage would, at less cost for each.
func (cv *Canvas) DrawImages(sprites []Sprite) {
	cv = cv.orPlaceholder()
	for len(sprites) > 0 {
		sprites = cv.drawSprites(sprites)
	}
}

// drawSprites draws at least one sprite under one hold of mu. It returns those from the next custom tint on.
func (cv *Canvas) drawSprites(sprites []Sprite) []Sprite {
	conn, tint := cv.target.conn, color8(sprites[0].Tint, cv.opacity)
	conn.mu.Lock()
	defer conn.mu.Unlock()
	for {
		cv.drawImage(conn, sprites[0].Texture, &sprites[0].ImageOptions, tint)
		sprites = sprites[1+cv.extendRun(conn, sprites[1:]):]
		if len(sprites) == 0 || isCustomColor(sprites[0].Tint) {
			return sprites
		}
		tint = color8(sprites[0].Tint, cv.opacity)
	}
}

// extendRun adds sprites to the open run of quads for as long as they need nothing
// but arithmetic, and returns how many. It is drawImage with the rest hoisted out.
func (cv *Canvas) extendRun(conn *Conn, sprites []Sprite) (n int) {
	l, target := &conn.list, cv.target
	if l.target != target || l.clip != cv.clip || l.last == nil || l.last.Op != wire.DrawQuads {
		return 0
	}
	quads, nearest := shm.View[wire.Quad](l.room[l.used:]), l.last.Flags == wire.DrawNearest
	white, m := color8(nil, cv.opacity), cv.matrix
	for ; n < len(sprites) && n < len(quads); n++ {
		s, q := &sprites[n], &quads[n]
		t := s.Texture
		if t == nil || !t.res.isUsable(conn) || t.res == target || s.Nearest != nearest || s.Tint != nil || !isZeroRect(&s.Source) {
			break
		}
		scale := Point{1, 1}
		if s.Size != (Point{}) {
			scale = Point{s.Size.X / float32(t.desc.Width), s.Size.Y / float32(t.desc.Height)}
		}
		place(&q.Matrix, &m, s.At, scale)
		q.Source, q.Color, q.Texture = wire.Rect{X1: int32(t.desc.Width), Y1: int32(t.desc.Height)}, white, t.res.handle
	}
	l.used += n * quadBytes
	l.last.Count += uint32(n)
	return n
}

func (cv *Canvas) drawImage(conn *Conn, t *Texture, opts *ImageOptions, tint [4]uint8) {
	part := &opts.Source
	if t == nil || !t.res.isUsable(conn) || t.res == cv.target || !isZeroRect(part) {
		if err := checkSource(conn, cv, t, part); err != nil {
			cv.target.deferDrawError(err)
			return
		}
	}
	if q := cv.recordQuad(wire.Command{Op: wire.DrawQuads, Flags: filter(opts.Nearest)}); q != nil {
		cv.setQuad(q, t, opts, tint)
	}
}

func (cv *Canvas) setQuad(q *wire.Quad, t *Texture, opts *ImageOptions, tint [4]uint8) {
	size, scale := t.source(&q.Source, &opts.Source), Point{1, 1}
	if opts.Size != (Point{}) {
		scale = Point{opts.Size.X / float32(size.X), opts.Size.Y / float32(size.Y)}
	}
	place(&q.Matrix, &cv.matrix, opts.At, scale)
	q.Color, q.Texture = tint, t.res.handle
}

// DrawGeometry draws the triangles of g, in order. Their edges are not anti-aliased, so neighbours meet with no seam.
func (cv *Canvas) DrawGeometry(g *Geometry, opts DrawGeometryOptions) {
	cv = cv.orPlaceholder()
	conn, tint := cv.target.conn, color8(opts.Tint, cv.opacity)
	conn.mu.Lock()
	defer conn.mu.Unlock()
	err := g.resource().checkUsable(conn)
	if err == nil && opts.Texture != nil {
		err = checkSource(conn, cv, opts.Texture, &opts.Source)
	}
	if err != nil {
		cv.target.deferDrawError(err)
		return
	}
	instance := wire.Quad{Matrix: cv.matrix, Source: wire.Rect{X1: 1, Y1: 1}, Color: tint}
	if opts.Texture != nil {
		opts.Texture.source(&instance.Source, &opts.Source)
		instance.Texture = opts.Texture.res.handle
	}
	head := wire.Command{Op: wire.DrawMeshes, Flags: filter(opts.Nearest), Object: g.res.handle}
	if q := cv.recordQuad(head); q != nil {
		*q = instance
	}
}

// checkSource refuses a part of t that cannot be drawn.
func checkSource(c *Conn, cv *Canvas, t *Texture, part *image.Rectangle) error {
	err := t.sampled().checkUsable(c)
	if err == nil && !isZeroRect(part) {
		err = t.desc.CheckRegion(*part)
	}
	if err == nil && t.res == cv.target {
		err = c.endList() // a list samples its target as it was when the list began
	}
	return err
}

func isZeroRect(part *image.Rectangle) bool { return part.Min.X|part.Min.Y|part.Max.X|part.Max.Y == 0 }

// source sets dst to a checked part of t, and returns its size.
func (t *Texture) source(dst *wire.Rect, part *image.Rectangle) image.Point {
	x0, y0, x1, y1 := part.Min.X, part.Min.Y, part.Max.X, part.Max.Y
	if x1 == 0 {
		x1, y1 = t.desc.Width, t.desc.Height
	}
	dst.X0, dst.Y0, dst.X1, dst.Y1 = int32(x0), int32(y0), int32(x1), int32(y1)
	return image.Point{X: x1 - x0, Y: y1 - y0}
}

func filter(nearest bool) wire.DrawFlags {
	if nearest {
		return wire.DrawNearest
	}
	return 0
}
