package wire

import (
	"math"

	"github.com/gpusrv/gpusrv/protocol"
)

// Token lets its holder embed a subtree of a scene.
type Token [16]byte

// Edit is the head of one change. The path to its node follows: the index of a child at each level from the root, each
// an unsigned varint, padded with zeros to a multiple of four bytes. The edit's record comes last.
type Edit struct {
	Op        EditOp
	PathBytes uint16 // without the padding
	Bytes     uint32 // of the record, a multiple of four
}

// EditOp says what an Edit does, and what its record is.
type EditOp uint16

// The edits. A record may be absent where its comment says "none".
const (
	EditInsert    EditOp = 1 + iota // none: inserts an empty group at the path
	EditRemove                      // none
	EditMove                        // uint32s: the path that it has afterwards
	EditEmpty                       // none: removes the node's children
	EditTransform                   // a Mat4
	EditOpacity                     // a float32
	EditClip                        // an Area, or none
	EditMotion                      // a Motion, or none
	EditFade                        // a Fade, or none

	// A node has one of these at most, which is drawn before its children.
	EditDrawing // a draw list, as for CreateList, or none for nothing
	EditMesh    // a Mesh
	EditCamera  // a Camera
	EditLight   // a Light
	EditEmbed   // a Token, or an PendingEmbed

	EditPlace    // a Token of the scene's, which from now on stands for the node at the path
	EditWithdraw // a Token of the scene's, which ends at the commit; the path is empty
)

// PendingEmbed embeds a token that may not have been published yet, as after a restart. A token that is not published within
// Milliseconds counts as withdrawn.
type PendingEmbed struct {
	Token        Token
	Milliseconds uint32
}

// Area is a rectangle in a node's coordinates.
type Area struct{ Min, Max Point }

// Timing is the schedule of an animation, which starts at the commit.
type Timing struct {
	Delay, Duration float32 // in seconds; with a negative delay it starts partway
	Repeat          int32   // further runs; negative for no end
	Easing          protocol.Easing
	Alternate       uint8 // 1 if every other run goes backwards
	_               uint16
}

// Motion animates a transform that applies before the node's own. It scales and rotates about Pivot, and then
// translates.
type Motion struct {
	Timing      Timing
	From, To    Pose
	Pivot, Axis protocol.Vec3
}

// Pose is one end of a Motion.
type Pose struct {
	Move, Scale protocol.Vec3
	Angle       float32 // in radians
}

// Fade animates a factor on the node's opacity.
type Fade struct {
	Timing   Timing
	From, To float32
}

// Camera shows the meshes among its node's descendants, in a rectangle.
type Camera struct {
	Viewport         Area
	View, Projection protocol.Mat4 // to clip space as in GL: y is up, and z runs from -1 to 1
}

// Light lights the meshes under the nearest camera above it.
type Light struct {
	Kind   protocol.LightKind
	Color  protocol.Vec3 // linear, times its intensity
	Vector protocol.Vec3 // the light's direction, or a point light's position
}

// Mesh is geometry with a material.
type Mesh struct {
	Buffer            Handle // Indices uint32s, then Vertices of Vertex3
	Indices, Vertices uint32
	Min, Max          protocol.Vec3 // around the vertices, for culling
	Material          Material
	Topology          protocol.Topology
	Colored           uint8 // 1 if the vertices' colours apply
	_                 uint16
}

// Vertex3 is one corner of a Mesh.
type Vertex3 struct {
	Pos, Normal protocol.Vec3 // with a zero normal, each triangle is flat
	UV          [2]Point
	Color       [4]uint16 // linear, and not premultiplied
}

// Material is glTF's metallic-roughness model. Its colours are linear.
type Material struct {
	Color                            [4]float32
	Emissive                         protocol.Vec3
	Metallic, Roughness              float32
	NormalScale, Occlusion, CutBelow float32
	Maps                             [MapCount]Map
	Alpha                            protocol.AlphaMode
	DoubleSided, Unlit               uint8 // 1 for true
	_                                uint8
}

// A material's maps, by index.
const (
	MapColor = iota
	MapMetallicRoughness
	MapNormal
	MapOcclusion
	MapEmissive
	MapCount
)

// Map is one of a material's textures.
type Map struct {
	Texture Handle // 0 for none
	Sampler protocol.Sampler
	Matrix  Matrix // from the vertex's coordinates
	UV      uint32 // the index of the vertex's UV set
}

// Identity returns the matrix that changes nothing.
func Identity() protocol.Mat4 { return protocol.Mat4{0: 1, 5: 1, 10: 1, 15: 1} }

// Translation returns the matrix that moves by v.
func Translation(v protocol.Vec3) protocol.Mat4 {
	return protocol.Mat4{0: 1, 5: 1, 10: 1, 12: v.X, v.Y, v.Z, 1}
}

// Scaling returns the matrix that stretches along each axis.
func Scaling(v protocol.Vec3) protocol.Mat4 { return protocol.Mat4{0: v.X, 5: v.Y, 10: v.Z, 15: 1} }

// Rotation returns the matrix that rotates about an axis, by the right-hand rule.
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

// Mat4 returns m as a 3D transform that leaves z unchanged.
func (m Matrix) Mat4() protocol.Mat4 {
	return protocol.Mat4{m[0], m[1], 4: m[2], m[3], 10: 1, 12: m[4], m[5], 0, 1}
}
