package protocol

import "math"

// Vec3 is a point or a direction in space.
type Vec3 struct{ X, Y, Z float32 }

// Mat4 is a 4×4 matrix, column by column. A node's last row must be 0 0 0 1.
type Mat4 [16]float32

// Easing is how an animation's speed changes.
type Easing uint8

// The easings.
const (
	EaseLinear Easing = iota
	EaseIn
	EaseOut
	EaseInOut
)

// LightKind is the type of a light source.
type LightKind uint32

// The kinds of light.
const (
	LightDirectional LightKind = iota
	LightPoint
	LightAmbient
)

// AlphaMode says how a material's alpha is interpreted.
type AlphaMode uint8

// The alpha modes.
const (
	AlphaOpaque AlphaMode = iota
	AlphaMask
	AlphaBlend
)

// Add returns v + o.
func (v Vec3) Add(o Vec3) Vec3 { return Vec3{v.X + o.X, v.Y + o.Y, v.Z + o.Z} }

// Sub returns v - o.
func (v Vec3) Sub(o Vec3) Vec3 { return Vec3{v.X - o.X, v.Y - o.Y, v.Z - o.Z} }

// Mul returns v times a number.
func (v Vec3) Mul(k float32) Vec3 { return Vec3{v.X * k, v.Y * k, v.Z * k} }

// Dot returns the scalar product.
func (v Vec3) Dot(o Vec3) float32 { return v.X*o.X + v.Y*o.Y + v.Z*o.Z }

// Cross returns the vector product.
func (v Vec3) Cross(o Vec3) Vec3 {
	return Vec3{v.Y*o.Z - v.Z*o.Y, v.Z*o.X - v.X*o.Z, v.X*o.Y - v.Y*o.X}
}

// Len returns the length.
func (v Vec3) Len() float32 {
	return float32(math.Hypot(math.Hypot(float64(v.X), float64(v.Y)), float64(v.Z)))
}

// Unit returns v with length 1, unless it is zero.
func (v Vec3) Unit() Vec3 {
	if length := v.Len(); length > 0 {
		return Vec3{v.X / length, v.Y / length, v.Z / length}
	}
	return v
}

// Then returns the matrix that applies m and then next.
func (m Mat4) Then(next Mat4) (product Mat4) {
	for c := 0; c < 16; c += 4 {
		for r := range 4 {
			product[c+r] = next[r]*m[c] + next[4+r]*m[c+1] + next[8+r]*m[c+2] + next[12+r]*m[c+3]
		}
	}
	return product
}

// Apply transforms a point by m. It ignores the last row of m.
func (m Mat4) Apply(p Vec3) Vec3 {
	return Vec3{m[0]*p.X + m[4]*p.Y + m[8]*p.Z + m[12], m[1]*p.X + m[5]*p.Y + m[9]*p.Z + m[13], m[2]*p.X + m[6]*p.Y + m[10]*p.Z + m[14]}
}
