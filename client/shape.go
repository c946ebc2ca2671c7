package client

import (
	"cmp"
	"image"
	"image/color"
	"slices"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Shape is a [Rect], a [RoundedRect], an [Ellipse], a *[Path] or a *[StoredPath].
type Shape interface{ isShape() }

func (Rect) isShape()        {}
func (RoundedRect) isShape() {}
func (Ellipse) isShape()     {}
func (*Path) isShape()       {}
func (*StoredPath) isShape() {}

// RoundedRect is a rectangle with round corners. Radii that do not fit shrink together.
type RoundedRect struct {
	Rect  Rect
	Radii [4]float32 // clockwise from the top left
}

// Rounded returns r with the same radius at each corner.
func (r Rect) Rounded(radius float32) RoundedRect {
	return RoundedRect{r, [4]float32{radius, radius, radius, radius}}
}

func (r RoundedRect) radii() (fitted [4]float32) {
	size, fit := r.Rect.Size(), float32(1)
	for i, radius := range r.Radii {
		fitted[i] = min(max(radius, 0), wire.MaxCoordinate)
	}
	for i, side := range [...]float32{size.X, size.Y, size.X, size.Y} {
		if both := fitted[i] + fitted[(i+1)%4]; both > side {
			fit = min(fit, side/both)
		}
	}
	for i := range fitted {
		fitted[i] *= fit
	}
	return fitted
}

// Ellipse is the upright ellipse that fills a rectangle.
type Ellipse Rect

// Circle returns a round Ellipse.
func Circle(center Point, radius float32) Ellipse {
	return Ellipse(XYWH(center.X-radius, center.Y-radius, 2*radius, 2*radius))
}

// FillOptions say how a shape is coloured.
type FillOptions struct {
	_ struct{}

	Color color.Color // nil for black; with a Paint it is a tint, and nil for none
	Paint Paint
}

// Cap is the shape of the ends of a stroke and of its dashes.
type Cap = protocol.Cap

// Join is the shape of a stroke's corners.
type Join = protocol.Join

// These are the caps and joins, as in SVG.
const (
	CapButt   = protocol.CapButt
	CapRound  = protocol.CapRound
	CapSquare = protocol.CapSquare

	JoinMiter = protocol.JoinMiter
	JoinRound = protocol.JoinRound
	JoinBevel = protocol.JoinBevel
)

// StrokeOptions say how a shape's outline is drawn.
type StrokeOptions struct {
	_ struct{}

	Color color.Color // nil for black; with a Paint it is a tint, and nil for none
	Paint Paint

	Width      float32 // 0 for 1
	Cap        Cap
	Join       Join
	MiterLimit float32   // a longer miter, in widths, is a bevel; 0 for 4
	Dashes     []float32 // lengths that are drawn and left out, in turn
	DashOffset float32   // how far into them the stroke starts
}

// ShadowOptions say how a shape's shadow is drawn.
type ShadowOptions struct {
	_ struct{}

	Color  color.Color // nil for black
	Offset Point       // from the shape
	Blur   float32     // the radius, as in CSS: twice the standard deviation
}

// Fill draws the inside of s.
func (cv *Canvas) Fill(s Shape, opts FillOptions) {
	cv.drawShape(s, &shapeStyle{color: opts.Color, paint: opts.Paint})
}

// Stroke draws along the outline of s, as far to one side as to the other.
func (cv *Canvas) Stroke(s Shape, opts StrokeOptions) {
	cv.drawShape(s, &shapeStyle{color: opts.Color, paint: opts.Paint, dashes: opts.Dashes, style: wire.ShapeStyle{
		Width: cmp.Or(opts.Width, 1), Cap: opts.Cap, Join: opts.Join, MiterLimit: opts.MiterLimit, DashOffset: opts.DashOffset,
	}})
}

// Shadow draws s blurred. The shape itself usually follows.
func (cv *Canvas) Shadow(s Shape, opts ShadowOptions) {
	cv.drawShape(s, &shapeStyle{color: opts.Color, offset: opts.Offset, style: wire.ShapeStyle{Blur: opts.Blur / 2}})
}

// shapeStyle is all the arguments of a draw but its shape.
type shapeStyle struct {
	color  color.Color
	paint  Paint
	offset Point
	style  wire.ShapeStyle
	dashes []float32
}

// outline is a shape that is ready to record: a path, or a stored one.
type outline struct {
	path    *Path
	stored  *resource
	at      Point // where its origin goes
	evenOdd bool
}

// maxInlinePath is the most bytes of a path that go in a draw list.
const maxInlinePath = 8 << 10

// outlineOf builds the simple shapes at the origin, so that one tessellation serves for any position. The
// result is valid while the caller holds mu.
func outlineOf(c *Conn, s Shape) (outline, error) {
	p := &c.scratch
	p.Reset()
	switch s := s.(type) {
	case Rect:
		return outlineOf(c, RoundedRect{Rect: s})
	case RoundedRect:
		at, r := s.Rect.atOrigin()
		p.AddRoundedRect(RoundedRect{r, s.Radii})
		return outline{path: p, at: at}, nil
	case Ellipse:
		at, r := Rect(s).atOrigin()
		p.AddEllipse(Ellipse(r))
		return outline{path: p, at: at}, nil
	case *Path:
		if s != nil {
			return outline{path: s, evenOdd: s.EvenOdd}, nil
		}
	case *StoredPath:
		if s != nil {
			return outline{stored: s.res, evenOdd: s.evenOdd}, s.resource().checkUsable(c)
		}
	}
	return outline{}, wire.Errorf(ErrInvalid, "the shape is nil, or is a pointer to a Rect, RoundedRect or Ellipse")
}

// atOrigin returns r's corner, and r moved to the origin. It does not move a huge rectangle: see hugeSide.
func (r Rect) atOrigin() (corner Point, moved Rect) {
	if size := r.Size(); size.X < hugeSide && size.Y < hugeSide {
		return r.Min, Rect{Max: size}
	}
	return Point{}, r
}

func (cv *Canvas) drawShape(s Shape, k *shapeStyle) {
	cv = cv.orPlaceholder()
	c, err := cv.target.conn, wire.CheckLimit("dash lengths", int64(len(k.dashes)), wire.MaxDashes)
	var with shapePaint
	if k.paint == nil {
		k.color = orBlack(k.color)
	} else if err == nil {
		room := orZero(c.spareStops.Swap(nil))
		defer c.spareStops.Store(room)
		err = with.describe(cv, k.paint, (*room)[:0])
		*room = with.stops
	}
	tint := color8(k.color, cv.opacity)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		err = cv.recordShape(s, k, tint, &with)
	}
	cv.target.deferDrawError(err)
}

func (cv *Canvas) recordShape(s Shape, k *shapeStyle, tint [4]uint8, with *shapePaint) error {
	c, head := cv.target.conn, wire.Command{Op: wire.DrawShape}
	o, err := outlineOf(c, s)
	if err == nil && o.path != nil && o.path.desc().Bytes() > maxInlinePath {
		o.stored, err = storePath(c, o.path, cv.target.isRetained())
		if err == nil {
			defer o.stored.releaseLocked()
		}
	}
	if err == nil && with.record.Kind == wire.PaintImage {
		err = checkSource(c, cv, with.texture, new(image.Rectangle))
	}
	if err != nil {
		return err
	}
	if k.paint != nil {
		head.Flags = wire.DrawPainted | filter(with.nearest)
	}
	if err := cv.prepare(o.bytes() + 4*len(k.dashes) + int(unsafe.Sizeof(with.record)) + len(shm.Bytes(with.stops))); err != nil {
		return err
	}
	record := wire.Shape{Visible: wire.RectOf(cv.area()), Color: tint, Style: k.style}
	place(&record.Matrix, &cv.matrix, Point{o.at.X + k.offset.X, o.at.Y + k.offset.Y}, Point{1, 1})
	l := &c.list
	l.addShape(head, &record, k.dashes, &o)
	if k.paint != nil {
		*extend[wire.Paint](l) = with.record
		l.used += copy(l.room[l.used:], shm.Bytes(with.stops))
	}
	return nil
}

// bytes is the size of a command for o, but for dashes and paint.
func (o *outline) bytes() int {
	n := commandBytes + int(unsafe.Sizeof(wire.Shape{}))
	if o.stored == nil {
		n += o.path.desc().Bytes()
	}
	return n
}

func (l *drawList) addShape(head wire.Command, record *wire.Shape, dashes []float32, o *outline) {
	if o.stored != nil {
		head.Object = o.stored.handle
	} else {
		record.Path = o.path.desc()
	}
	record.Style.Dashes = uint8(len(dashes))
	if o.evenOdd && record.Style.Width == 0 {
		record.Style.EvenOdd = 1
	}
	l.add(head)
	*extend[wire.Shape](l) = *record
	l.used += copy(l.room[l.used:], shm.Bytes(dashes))
	if o.stored == nil {
		o.path.put(l.room[l.used:])
		l.used += record.Path.Bytes()
	}
}

// clipShape is a shape in a clip.
type clipShape struct {
	outline
	matrix wire.Matrix
}

// ClipShape returns a canvas that draws only inside s, with a soft edge, as well as inside cv's own clip. A StoredPath
// must last as long as that canvas is used; any other shape is copied.
func (cv *Canvas) ClipShape(s Shape) *Canvas {
	cv = cv.orPlaceholder()
	c, next, k := cv.target.conn, *cv, cv.clip.parts()
	next.clip = clip{wire.RectOf(cv.area()), true, &k}
	k.err = cmp.Or(k.err, wire.CheckLimit("shape clips", int64(len(k.shapes))+1, wire.MaxPathClips))
	if k.err != nil {
		return &next
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var o outline
	switch o, k.err = outlineOf(c, s); {
	case k.err != nil || o.stored != nil:
	case o.path.desc().Bytes() > maxInlinePath:
		o.stored, k.err = storePath(c, o.path, true)
		if k.err == nil {
			o.stored.releaseWhenCollected()
		}
	default:
		o.path = o.path.clone()
	}
	shape := clipShape{outline: o}
	place(&shape.matrix, &cv.matrix, o.at, Point{1, 1})
	k.shapes = append(slices.Clip(k.shapes), shape)
	return &next
}
