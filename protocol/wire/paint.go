package wire

import "github.com/gpusrv/gpusrv/protocol"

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

// Paint is a colour that depends on the place.
type Paint struct {
	Matrix  Matrix // from the paint's own plane to the target's pixels
	Kind    PaintKind
	Extend  Extend
	Stops   uint16
	Focus   Point  // inside the unit circle
	Texture Handle // for PaintImage
}

// PaintKind says what lies in a Paint's plane.
type PaintKind uint8

// The kinds of paint.
const (
	PaintLinear PaintKind = iota // the gradient runs from x = 0 to x = 1
	PaintRadial                  // from Focus to the unit circle
	PaintImage                   // Texture, one unit to a texel
)

// Extend is what lies beyond the ends of a gradient or the edges of a pattern.
type Extend uint8

// The ways to extend.
const (
	ExtendPad Extend = iota
	ExtendRepeat
	ExtendMirror
)

// Stop is a gradient's colour at an offset from 0 to 1. Offsets never fall.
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
