package wire

import "math"

// A draw list is a run of commands in staging memory, each a Command followed
// by its records. All are laid out as the structs below are on a little-endian
// machine, with no padding. Every list starts unclipped.

// DrawOp says what a Command does, and which records follow it.
type DrawOp uint16

// The draw commands.
const (
	// DrawClear replaces the pixels inside the clip: one Color follows.
	DrawClear DrawOp = 1 + iota
	// DrawClip replaces the clip with the intersection of the Rect that follows and Count parallelograms, each a Matrix
	// applied to the unit square. A display list has no pixels of its own, so its Rects here and its Visibles are
	// ignored, and a parallelogram that turns out axis-aligned is rounded to pixels.
	DrawClip
	// DrawQuads blends Count Quads over the target, in order.
	DrawQuads
	// DrawMeshes blends the geometry Object over the target once for each of Count Quads.
	DrawMeshes
	// DrawText lays out and draws a paragraph: a TextRun and its text follow.
	DrawText
	// DrawGlyphs draws glyphs that are placed already: a TextRun and its Glyphs follow.
	DrawGlyphs
	// DrawShape fills or strokes a path, which is Object if that is set: a Shape follows.
	DrawShape
	// DrawClipShape narrows the clip to a Shape, until the next DrawClip.
	DrawClipShape
	// DrawList draws the display list Object, inside the clip: a Replay follows.
	DrawList
	// DrawPass draws with pipelines, whatever the clip: a Pass and its Steps follow.
	DrawPass
	// DrawScene draws the scene Object: a Replay follows. A display list cannot hold a DrawScene or a DrawPass.
	DrawScene
)

// DrawFlags modify a command.
type DrawFlags uint16

// The flags.
const (
	DrawNearest DrawFlags = 1 << iota // take the nearest texel rather than filtering
	DrawPainted                       // the Shape has a Paint
	DrawLayer                         // draw the list on its own, and then blend the result
)

// Command is the head of one draw command.
type Command struct {
	Op     DrawOp
	Flags  DrawFlags
	Count  uint32
	Object Handle
}

// Matrix maps (x, y) to (m[0]x + m[2]y + m[4], m[1]x + m[3]y + m[5]).
type Matrix [6]float32

// Color is premultiplied sRGB and alpha, each from 0 to 65535.
type Color [4]uint16

// Quad is one rectangle or image, or one instance of a mesh.
type Quad struct {
	// Matrix maps to the target's pixels from texels, counted from Source's corner, or from a mesh's vertices.
	Matrix Matrix
	// Source is the part of Texture that is sampled; nothing outside it shows.
	// With no texture it only gives the rectangle's size.
	Source  Rect
	Color   [4]uint8 // premultiplied RGBA, which multiplies the texture
	Texture Handle   // 0 is opaque white
}

// Abs is math.Abs for a float32, without the two conversions.
func Abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
