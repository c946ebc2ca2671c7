package client

import (
	"math"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Vec3 is a point or a direction in space, which is right-handed. See [protocol.Vec3] for its methods.
type Vec3 = protocol.Vec3

// V3 returns the vector (x, y, z).
func V3(x, y, z float32) Vec3 { return Vec3{X: x, Y: y, Z: z} }

// Mat4 is a 4×4 matrix, column by column, as GLSL and glTF have them. See [protocol.Mat4] for its methods.
type Mat4 = protocol.Mat4

// Identity returns the matrix that changes nothing.
func Identity() Mat4 { return wire.Identity() }

// Translate3D returns the matrix that moves by v.
func Translate3D(v Vec3) Mat4 { return wire.Translation(v) }

// Scale3D returns the matrix that stretches along each axis.
func Scale3D(v Vec3) Mat4 { return wire.Scaling(v) }

// Rotate3D returns the matrix that turns about an axis, by the right-hand rule.
func Rotate3D(axis Vec3, radians float64) Mat4 { return wire.Rotation(axis, radians) }

// LookAt returns the view of an eye that looks at a point, along its own -z.
func LookAt(eye, at, up Vec3) Mat4 {
	z := eye.Sub(at).Unit()
	x := up.Cross(z).Unit()
	y := z.Cross(x)
	return Mat4{x.X, y.X, z.X, 0, x.Y, y.Y, z.Y, 0, x.Z, y.Z, z.Z, 0, -x.Dot(eye), -y.Dot(eye), -z.Dot(eye), 1}
}

// Perspective returns a projection with a vertical field of view, a width over height,
// and the nearest and furthest distances that show. The furthest may be infinite.
func Perspective(radians float64, aspect, near, far float32) Mat4 {
	zoom := float32(1 / math.Tan(radians/2))
	stretch := 1 / (near/far - 1)
	return Mat4{0: zoom / aspect, 5: zoom, 10: 2*stretch + 1, -1, 14: 2 * near * stretch}
}

// Orthographic returns a projection with no perspective, which shows a width and height.
func Orthographic(size Point, near, far float32) Mat4 {
	return Mat4{0: 2 / size.X, 5: 2 / size.Y, 10: 2 / (near - far), 14: (far + near) / (near - far), 1}
}
