package protocol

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

// LightKind is how a light falls.
type LightKind uint32

// The kinds of light.
const (
	LightDirectional LightKind = iota
	LightPoint
	LightAmbient
)

// AlphaMode is what a material's alpha means.
type AlphaMode uint8

// The alpha modes.
const (
	AlphaOpaque AlphaMode = iota
	AlphaMask
	AlphaBlend
)
