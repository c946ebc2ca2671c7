package resources

import (
	"math"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Box is the least and greatest x and y.
type Box struct{ X0, Y0, X1, Y1 float32 }

// InfiniteBox is the box that holds all others.
func InfiniteBox() Box {
	return Box{-math.MaxFloat32, -math.MaxFloat32, math.MaxFloat32, math.MaxFloat32}
}

// EmptyBox is the box that adds nothing to a union.
func EmptyBox() Box { return Box{math.MaxFloat32, math.MaxFloat32, -math.MaxFloat32, -math.MaxFloat32} }

// Empty reports whether b holds no point.
func (b Box) Empty() bool { return b.X0 > b.X1 || b.Y0 > b.Y1 }

// Union returns the smallest box around both.
func (b Box) Union(o Box) Box {
	return Box{min(b.X0, o.X0), min(b.Y0, o.Y0), max(b.X1, o.X1), max(b.Y1, o.Y1)}
}

// Within returns what is in both or, if they do not meet, the edge of o that is
// nearest to b: once they are rounded to pixels, they may meet there after all.
func (b Box) Within(o Box) Box {
	if b.Empty() {
		return EmptyBox()
	}
	return Box{min(max(b.X0, o.X0), o.X1), min(max(b.Y0, o.Y0), o.Y1), min(max(b.X1, o.X0), o.X1), min(max(b.Y1, o.Y0), o.Y1)}
}

// Under returns the box around what m makes of b, or InfiniteBox if that cannot be told.
func (b Box) Under(m *wire.Matrix) Box {
	if b.Empty() {
		return EmptyBox()
	}
	span := func(a, c, origin float32) (float32, float32) {
		return origin + min(a*b.X0, a*b.X1) + min(c*b.Y0, c*b.Y1), origin + max(a*b.X0, a*b.X1) + max(c*b.Y0, c*b.Y1)
	}
	var to Box
	to.X0, to.X1 = span(m[0], m[2], m[4])
	to.Y0, to.Y1 = span(m[1], m[3], m[5])
	const most = 1 << 60
	if !(max(-to.X0, -to.Y0, to.X1, to.Y1) < most) {
		return InfiniteBox()
	}
	return to
}
