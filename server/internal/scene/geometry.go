package scene

import (
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

type vec3 = protocol.Vec3

// affine is the first three rows of a Mat4: where the axes go, and then the origin.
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

func (a *affine) turn(v vec3) vec3 { return a[0].Mul(v.X).Add(a[1].Mul(v.Y)).Add(a[2].Mul(v.Z)) }

func (a *affine) apply(p vec3) vec3 { return a.turn(p).Add(a[3]) }

func (a *affine) then(next *affine) affine {
	return affine{next.turn(a[0]), next.turn(a[1]), next.turn(a[2]), next.apply(a[3])}
}

// plane is what a does to a flat drawing, seen along z.
func (a *affine) plane() *wire.Matrix {
	return &wire.Matrix{a[0].X, a[0].Y, a[1].X, a[1].Y, a[3].X, a[3].Y}
}

func (a *affine) mirrors() bool { return a[0].Cross(a[1]).Dot(a[2]) < 0 }

// box is the least and greatest of each coordinate.
type box struct{ min, max vec3 }

// far stands for no bound. Times any coordinate it is still a number.
const far = 1 << 60

func all(v float32) vec3 { return vec3{X: v, Y: v, Z: v} }

func nowhere() box    { return box{all(far), all(-far)} }
func everywhere() box { return box{all(-far), all(far)} }

func (b box) empty() bool { return b.min.X > b.max.X || b.min.Y > b.max.Y || b.min.Z > b.max.Z }

func lower(a, b vec3) vec3 { return vec3{X: min(a.X, b.X), Y: min(a.Y, b.Y), Z: min(a.Z, b.Z)} }
func upper(a, b vec3) vec3 { return vec3{X: max(a.X, b.X), Y: max(a.Y, b.Y), Z: max(a.Z, b.Z)} }

func (b box) union(o box) box { return box{lower(b.min, o.min), upper(b.max, o.max)} }

// within returns a box around what a flat clip leaves of b, from whichever side it is seen.
func (b box) within(clip box) box {
	if b.empty() || clip.empty() {
		return nowhere()
	}
	if b.min.Z != 0 || b.max.Z != 0 {
		return clip
	}
	return flat(b.shadow().Within(clip.shadow()))
}

func flat(b resources.Box) box {
	if b.Empty() {
		return nowhere()
	}
	return box{upper(vec3{X: b.X0, Y: b.Y0}, all(-far)), lower(vec3{X: b.X1, Y: b.Y1}, all(far))}
}

func areaBox(a wire.Area) box {
	return flat(resources.Box{X0: a.Min.X, Y0: a.Min.Y, X1: a.Max.X, Y1: a.Max.Y})
}

// shadow is b seen along z.
func (b box) shadow() resources.Box {
	return resources.Box{X0: b.min.X, Y0: b.min.Y, X1: b.max.X, Y1: b.max.Y}
}

func (b box) bounded() bool {
	return max(-b.min.X, -b.min.Y, -b.min.Z, b.max.X, b.max.Y, b.max.Z) < far
}

// under returns the box around what a makes of b.
func (b box) under(a *affine) box {
	if b.empty() {
		return nowhere()
	}
	to := box{a[3], a[3]}
	for i, ends := range [...][2]float32{{b.min.X, b.max.X}, {b.min.Y, b.max.Y}, {b.min.Z, b.max.Z}} {
		p, q := a[i].Mul(ends[0]), a[i].Mul(ends[1])
		to = box{to.min.Add(lower(p, q)), to.max.Add(upper(p, q))}
	}
	if !b.bounded() || !to.bounded() {
		return everywhere()
	}
	return to
}
