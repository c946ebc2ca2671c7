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

// ShapeStyle says which area a path stands for. Its lengths are in the path's units.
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
