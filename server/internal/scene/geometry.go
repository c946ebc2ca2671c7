package scene

import (
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

type vec3 = protocol.Vec3

// affine is the first three rows of a Mat4, as the images of the three axes and of the origin.
type affine [4]vec3

func identity() affine { return affine{{X: 1}, {Y: 1}, {Z: 1}} }

// checkAffine refuses a matrix that affineOf would change by more than rounding does.
func checkAffine(what string, m *protocol.Mat4) error {
	for _, off := range [...]float32{m[3], m[7], m[11], m[15] - 1} {
		if max(off, -off) > 1e-3 {
			return wire.Errorf(protocol.CodeInvalid, "the last row of a %s must be 0 0 0 1, and is %v %v %v %v", what, m[3], m[7], m[11], m[15])
		}
	}
	return nil
}

func affineOf(m *protocol.Mat4) (a affine) {
	for i := range a {
		a[i] = vec3{X: m[4*i], Y: m[4*i+1], Z: m[4*i+2]}
	}
	return a
}

func (a *affine) linear(v vec3) vec3 { return a[0].Mul(v.X).Add(a[1].Mul(v.Y)).Add(a[2].Mul(v.Z)) }

func (a *affine) apply(p vec3) vec3 { return a.linear(p).Add(a[3]) }

func (a *affine) then(next *affine) affine {
	return affine{next.linear(a[0]), next.linear(a[1]), next.linear(a[2]), next.apply(a[3])}
}

// matrix2D returns a's effect on the xy plane, projected along z.
func (a *affine) matrix2D() *wire.Matrix {
	return &wire.Matrix{a[0].X, a[0].Y, a[1].X, a[1].Y, a[3].X, a[3].Y}
}

func (a *affine) mirrors() bool { return a[0].Cross(a[1]).Dot(a[2]) < 0 }

// box is the least and greatest of each coordinate.
type box struct{ min, max vec3 }

// unlimited is the coordinate of a side that has no bound. Its product with any valid coordinate is finite.
const unlimited = 1 << 60

func splat(v float32) vec3 { return vec3{X: v, Y: v, Z: v} }

func emptyBox() box    { return box{splat(unlimited), splat(-unlimited)} }
func infiniteBox() box { return box{splat(-unlimited), splat(unlimited)} }

func (b box) empty() bool { return b.min.X > b.max.X || b.min.Y > b.max.Y || b.min.Z > b.max.Z }

func minVec(a, b vec3) vec3 { return vec3{X: min(a.X, b.X), Y: min(a.Y, b.Y), Z: min(a.Z, b.Z)} }
func maxVec(a, b vec3) vec3 { return vec3{X: max(a.X, b.X), Y: max(a.Y, b.Y), Z: max(a.Z, b.Z)} }

func (b box) union(o box) box { return box{minVec(b.min, o.min), maxVec(b.max, o.max)} }

// clipped returns a box around what a flat clip leaves of b, from whichever side it is seen.
func (b box) clipped(clip box) box {
	if b.empty() || clip.empty() {
		return emptyBox()
	}
	if b.min.Z != 0 || b.max.Z != 0 {
		return clip
	}
	return box3D(b.box2D().Within(clip.box2D()))
}

func box3D(b resources.Box) box {
	if b.Empty() {
		return emptyBox()
	}
	return box{maxVec(vec3{X: b.X0, Y: b.Y0}, splat(-unlimited)), minVec(vec3{X: b.X1, Y: b.Y1}, splat(unlimited))}
}

func areaBox(a wire.Area) box {
	return box3D(resources.Box{X0: a.Min.X, Y0: a.Min.Y, X1: a.Max.X, Y1: a.Max.Y})
}

// box2D returns b projected along z.
func (b box) box2D() resources.Box {
	return resources.Box{X0: b.min.X, Y0: b.min.Y, X1: b.max.X, Y1: b.max.Y}
}

func (b box) bounded() bool {
	return max(-b.min.X, -b.min.Y, -b.min.Z, b.max.X, b.max.Y, b.max.Z) < unlimited
}

// transformed returns the box around b under a.
func (b box) transformed(a *affine) box {
	if b.empty() {
		return emptyBox()
	}
	to := box{a[3], a[3]}
	for i, ends := range [...][2]float32{{b.min.X, b.max.X}, {b.min.Y, b.max.Y}, {b.min.Z, b.max.Z}} {
		p, q := a[i].Mul(ends[0]), a[i].Mul(ends[1])
		to = box{to.min.Add(minVec(p, q)), to.max.Add(maxVec(p, q))}
	}
	if !b.bounded() || !to.bounded() {
		return infiniteBox()
	}
	return to
}
