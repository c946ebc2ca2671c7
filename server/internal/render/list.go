// Package render checks draw lists, and turns them into draw calls.
//
// A List is built on a connection's goroutine, which replays display lists, lays out text and tessellates shapes. A
// Renderer draws it on the device's thread.
package render

import (
	"image"
	"math"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/drawlist"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/pipeline"
	"github.com/gpusrv/gpusrv/server/internal/working"
)

// List is a draw list whose structure and numbers have been checked. Handles of
// textures and meshes, and source rectangles, are checked as it is drawn.
type List struct {
	commands   []command
	textures   []wire.Handle    // one for each quad, of all commands
	replayed   []quad           // copies of display lists' quads
	pins       []*resources.Pin // the textures of the replayed quads
	sprites    []placedSprites
	streamed   sprites // backs the sprites that are not from display lists
	runs       []run
	paints     []paint
	clips      []clip
	tilted     []wire.Matrix // of all clips
	masks      []clipMask
	passes     []*pipeline.Pass // those from usedPasses on are empty, and kept for reuse
	usedPasses int

	// These buffers for drawAsQuads belong to the list, because other lists are drawn while it pauses.
	unpacked         []quad
	unpackedTextures []wire.Handle

	env             Env
	held            []resources.Item // references that keep the pins alive
	budget                           // the active budget
	otherBytes      int              // the part of size() that is charged to the inactive budget
	otherBudget     budget           // embedded subtrees' budget, or the client's own while one of those is added
	reserved        int              // the part of env.Memory that is for size()
	unreserved      int              // a bound on what the commands since the last reservation have added
	samplesTarget   bool
	calls, runCalls int64
	// Skipped is the first reason why a draw was left out of the list, or nil.
	Skipped error
}

// opSprites exists only in a List. On the wire, sprites are quads.
const opSprites wire.DrawOp = math.MaxUint8

// command is one step of a List. Its Op is DrawClear, DrawQuads, opSprites, DrawMeshes, DrawText (runs of glyphs and
// plain shapes), DrawShape (a painted shape), DrawList (a layer, whose commands follow), DrawPass or DrawScene (a
// SubView).
type command struct {
	wire.Command
	clip    int
	first   int // its first index in List.textures, List.runs or List.sprites
	quads   []quad
	pixels  float32        // the unclipped area of the quads; unused for instances of a mesh
	pinned  bool           // its texture handles are indices in List.pins, counted from 1
	mesh    *resources.Pin // the mesh of a pinned command
	color   wire.Color
	paint   int
	layer   layer
	custom  *pipeline.Pass
	subView SubView
	foreign bool // it is from another client's subtree, so its errors are not reported
}

// Env holds what a list needs from its connection.
type Env struct {
	ItemResolver ItemResolver
	Store        *resources.Store
	Rasterizer   *glyph.Rasterizer
	Memory       *working.Reservation // charged for the list as it grows
	// Scene adds a client's scene. It is nil if the client has none.
	Scene func(h wire.Handle, at Builder, toTarget wire.Matrix) error
}

// ItemResolver resolves the handles of fonts, paths, display lists and pipelines.
type ItemResolver interface {
	Item(h wire.Handle, want wire.Kind) (resources.Item, error)
}

func resolveItem[T resources.Item](names ItemResolver, h wire.Handle, want wire.Kind) (T, error) {
	item, err := names.Item(h, want)
	found, _ := item.(T)
	return found, err
}

// scope is the state in which commands are added: that of the list itself, or of a display list that is being replayed.
type scope struct {
	names   ItemResolver
	target  wire.Handle
	list    *DisplayList // the display list; if it is nil, the fields from matrix to outer are unused
	matrix  wire.Matrix
	opacity float32
	visible image.Rectangle
	outer   int // the clip that encloses the display list's own clips
	clip    int // the current clip
}

// Parse fills l from data, which l keeps and which no client may be able to change. Any goroutine may call it. The
// caller must call Close afterwards, even after an error.
func (l *List) Parse(data []byte, target wire.Handle, env Env) error {
	l.start(env)
	return l.parse(data, &scope{names: env.ItemResolver, target: target})
}

func (l *List) start(env Env) {
	l.env, l.glyphBatch.Rasterizer, l.glyphBatch.Memory = env, env.Rasterizer, env.Memory
	l.clips = append(l.clips, clip{box: image.Rect(0, 0, wire.MaxSide, wire.MaxSide)})
}

// Close releases the items that l holds, and empties l for another Parse.
func (l *List) Close() {
	for _, item := range l.held {
		l.env.Store.Release(item)
	}
	for _, p := range l.passes[:l.usedPasses] {
		p.Reset()
	}
	l.glyphBatch.Reset()
	l.otherBudget.glyphBatch.Reset()
	*l = List{
		budget: budget{glyphBatch: l.glyphBatch}, otherBudget: budget{glyphBatch: l.otherBudget.glyphBatch},
		commands: cleared(l.commands), pins: cleared(l.pins), runs: cleared(l.runs), paints: cleared(l.paints),
		masks: cleared(l.masks), held: cleared(l.held), clips: cleared(l.clips),
		sprites: cleared(l.sprites), streamed: sprites{blits: l.streamed.blits[:0], sourceIndex: l.streamed.sourceIndex[:0], sources: l.streamed.sources[:0]},
		unpacked: l.unpacked, unpackedTextures: l.unpackedTextures,
		textures: l.textures[:0], replayed: l.replayed[:0], tilted: l.tilted[:0], passes: l.passes,
	}
}

// Bytes estimates the memory that l holds besides its data. Replays and new glyphs can make it far larger than the
// data.
func (l *List) Bytes() int {
	return l.size() + int(l.glyphBatch.Bytes()+l.otherBudget.glyphBatch.Bytes())
}

// Calls returns how many draw calls l has made, not counting those added by time slicing, and how many drew text or
// shapes.
func (l *List) Calls() (all, runs int64) { return l.calls, l.runCalls }

func (l *List) size() int {
	return sizeOf(l.commands) + sizeOf(l.replayed) + sizeOf(l.textures) + sizeOf(l.pins) + sizeOf(l.runs) + sizeOf(l.paints) +
		sizeOf(l.clips) + sizeOf(l.tilted) + sizeOf(l.masks) + sizeOf(l.sprites) + l.streamed.bytes()
}

// checkSize must precede each step that a short list can repeat millions of times.
func (l *List) checkSize() error {
	if err := wire.CheckLimit("bytes that a draw list comes to", int64(l.size()-l.otherBytes), wire.MaxListMemory); err != nil {
		return err
	}
	return l.reserveFor(0)
}

// reserveFor precedes a command of some bytes. Once in a while it reserves memory for the list so far
// and for the next commands. The slices have up to twice the capacity that they need.
func (l *List) reserveFor(bytes int) error {
	const commandBytes, every = 512, 32 << 10
	l.unreserved += commandBytes + bytes
	if l.unreserved < every {
		return nil
	}
	more := max(2*(l.size()+bytes+every)-l.reserved, 0)
	if err := l.env.Memory.Grow(int64(more)); err != nil {
		return err
	}
	l.reserved, l.unreserved = l.reserved+more, 0
	return nil
}

func sizeOf[T any](s []T) int {
	var element T
	return len(s) * int(unsafe.Sizeof(element))
}

func cleared[T any](s []T) []T {
	clear(s)
	return s[:0]
}

func (l *List) parse(data []byte, s *scope) error {
	var o drawlist.Op
	for len(data) > 0 {
		rest, err := o.Take(data)
		if err == nil {
			err = l.reserveFor(len(data) - len(rest))
		}
		if err != nil {
			return err
		}
		data = rest
		switch o.Op {
		case wire.DrawClear:
			l.commands = append(l.commands, command{Command: *o.Command, clip: s.clip, color: *o.Color})
		case wire.DrawClip:
			err = l.setClip(&o, s)
		case wire.DrawClipShape:
			err = l.clipToShape(&o, s)
		case wire.DrawQuads, wire.DrawMeshes:
			l.addQuads(&o, s)
		case wire.DrawText, wire.DrawGlyphs:
			err = l.addText(&o, s)
		case wire.DrawShape:
			err = l.addShape(&o, s)
		case wire.DrawList:
			err = l.addReplay(&o, s)
		case wire.DrawPass:
			l.addPass(&o, s)
		case wire.DrawScene:
			err = l.addScene(&o, s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// last returns the command that a draw in s may join, if any.
func (l *List) last(s *scope) *command {
	if n := len(l.commands); n > 0 && l.commands[n-1].clip == s.clip {
		return &l.commands[n-1]
	}
	return nil
}

// locate returns a record's matrix and visible area in the target's pixels, and whether anything can be drawn there.
func (l *List) locate(s *scope, m *wire.Matrix, visible wire.Rect) (wire.Matrix, image.Rectangle, bool) {
	placed, area := *m, visible.Rectangle()
	if s.list != nil {
		placed, area = compose(m, &s.matrix), s.visible
	}
	area = area.Intersect(l.clips[s.clip].box)
	return placed, area, l.checkMatrix(&placed) && !area.Empty()
}

func (s *scope) faded(c [4]uint8) [4]uint8 {
	if s.list != nil && s.opacity != 1 {
		for i, v := range c {
			c[i] = uint8(float32(v)*s.opacity + 0.5)
		}
	}
	return c
}

// magnitude orders floats by their absolute value, with NaN last.
func magnitude(v float32) uint32 { return math.Float32bits(v) << 1 }

func inRange(m *wire.Matrix) bool {
	return max(magnitude(m[0]), magnitude(m[1]), magnitude(m[2]), magnitude(m[3]), magnitude(m[4]), magnitude(m[5])) <= magnitude(wire.MaxCoordinate)
}

// checkMatrix reports whether m is in range, and records an error if it is not.
func (l *List) checkMatrix(m *wire.Matrix) bool {
	if inRange(m) {
		return true
	}
	l.skip(wire.Errorf(protocol.CodeInvalid, "a draw has a position, size or transform that is not a number within ±%d", wire.MaxCoordinate))
	return false
}

func (l *List) skip(why error) {
	if l.Skipped == nil {
		l.Skipped = why
	}
}
