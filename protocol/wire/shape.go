package wire

import "github.com/gpusrv/gpusrv/protocol"

// A path in shared memory is its verbs, padded with zeros to a multiple of four
// bytes, and then the points that they take.

// Verb is one step of a path.
type Verb uint8

// The verbs. A path starts with VerbMove, and so does whatever follows VerbClose.
const (
	VerbMove  Verb = iota // one point, where a subpath starts
	VerbLine              // one point
	VerbQuad              // a control point and the end
	VerbCubic             // two control points and the end
	VerbClose             // none
)

// Point is a position.
type Point struct{ X, Y float32 }

// PathDesc is the size of a path.
type PathDesc struct {
	Verbs  uint32 `msgpack:"verbs"`
	Points uint32 `msgpack:"points"`
}

// Check refuses a path that is past the limit.
func (d PathDesc) Check() error {
	return CheckLimit("points in a path", int64(max(d.Points, d.Verbs)), MaxPathPoints)
}

// Bytes is the size of the verbs, their padding and the points.
func (d PathDesc) Bytes() int { return (int(d.Verbs)+3)&^3 + 8*int(d.Points) }

// ShapeStyle says how a path is filled or stroked. Its lengths are in the path's units.
type ShapeStyle struct {
	Width      float32 // of the stroke; 0 fills the path instead
	MiterLimit float32 // a longer miter, in widths, is a bevel
	DashOffset float32
	Blur       float32 // the standard deviation of a Gaussian blur; 0 for none
	Cap        protocol.Cap
	Join       protocol.Join
	EvenOdd    uint8 // 1 for the even-odd fill rule, 0 for non-zero
	Dashes     uint8 // the number of lengths, on and off in turn; 0 for a solid stroke
}

// Shape is the record of DrawShape and DrawClipShape. After it come Style.Dashes
// float32s; the path, unless the command names a stored one; and, with
// DrawPainted, a Paint and its Stops.
type Shape struct {
	Matrix  Matrix   // from the path's units
	Visible Rect     // as in TextRun
	Color   [4]uint8 // premultiplied RGBA, which multiplies any Paint
	Style   ShapeStyle
	Path    PathDesc
}

// Paint is a gradient or an image pattern.
type Paint struct {
	Matrix  Matrix // from the paint's own plane to the target's pixels
	Kind    PaintKind
	Extend  Extend
	Stops   uint16
	Focus   Point  // inside the unit circle
	Texture Handle // for PaintImage
}

// PaintKind says what fills a Paint's coordinate space.
type PaintKind uint8

// The kinds of paint.
const (
	PaintLinear PaintKind = iota // the gradient runs from x = 0 to x = 1
	PaintRadial                  // from Focus to the unit circle
	PaintImage                   // Texture, one unit to a texel
)

// Extend says how a gradient continues beyond its ends, or a pattern beyond its edges.
type Extend uint8

// The extend modes.
const (
	ExtendPad Extend = iota
	ExtendRepeat
	ExtendMirror
)

// Stop is a gradient's colour at an offset from 0 to 1. Offsets never decrease.
type Stop struct {
	Offset float32
	Color  Color
	_      uint32
}

// Replay is the record of DrawList.
type Replay struct {
	Matrix  Matrix
	Visible Rect               // as in TextRun
	Opacity float32            // of each draw or, with DrawLayer, of all together
	Blend   protocol.BlendMode // with DrawLayer
	_       [3]uint8
}
