package wire

import (
	"math"

	"github.com/gpusrv/gpusrv/protocol"
)

// Identity returns the matrix that changes nothing.
func Identity() protocol.Mat4 { return protocol.Mat4{0: 1, 5: 1, 10: 1, 15: 1} }

// Translation returns the matrix that moves by v.
func Translation(v protocol.Vec3) protocol.Mat4 {
	return protocol.Mat4{0: 1, 5: 1, 10: 1, 12: v.X, v.Y, v.Z, 1}
}

// Scaling returns the matrix that stretches along each axis.
func Scaling(v protocol.Vec3) protocol.Mat4 { return protocol.Mat4{0: v.X, 5: v.Y, 10: v.Z, 15: 1} }

// Rotation returns the matrix that turns about an axis, by the right-hand rule.
func Rotation(axis protocol.Vec3, radians float64) protocol.Mat4 {
	sin, cos := math.Sincos(radians)
	u := axis.Unit()
	s, c, k := u.Mul(float32(sin)), float32(cos), u.Mul(float32(1-cos))
	return protocol.Mat4{
		k.X*u.X + c, k.X*u.Y + s.Z, k.X*u.Z - s.Y, 0,
		k.Y*u.X - s.Z, k.Y*u.Y + c, k.Y*u.Z + s.X, 0,
		k.Z*u.X + s.Y, k.Z*u.Y - s.X, k.Z*u.Z + c, 0,
		0, 0, 0, 1,
	}
}

// Mat4 returns m as a map of space that leaves z alone.
func (m Matrix) Mat4() protocol.Mat4 {
	return protocol.Mat4{m[0], m[1], 4: m[2], m[3], 10: 1, 12: m[4], m[5], 0, 1}
}
