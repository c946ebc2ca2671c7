// Package render checks draw lists, and turns them into draw calls.
//
// A List is made on a connection's goroutine, where display lists are replayed into
// it, text is set and shapes are tessellated. A Renderer draws it on the device's thread.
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
)

// List is a draw list whose structure and numbers have been checked. Handles of
// textures and meshes, and source rectangles, are checked as it is drawn.
type List struct {
	commands   []command
	textures   []wire.Handle    // one for each quad, of all commands
	replayed   []quad           // copies of display lists' quads
	pins       []*resources.Pin // their textures
	sprites    []placedSprites
	streamed   sprites // the memory of those that are not from display lists
	runs       []run
	paints     []paint
	clips      []clip
	tilted     []wire.Matrix // of all clips
	masks      []clipMask
	passes     []*pipeline.Pass // all but the used ones are empty
	usedPasses int

	// Room for drawAsQuads, which may pause.
	unpacked         []quad
	unpackedTextures []wire.Handle

	env             Env
	held            []resources.Item // what keeps its pins alive
	setter          glyph.Setter
	glyphs          int // in its runs
	pieces          int
	replayedBytes   int64
	notOwnBytes     int      // of its size, which count towards the other allowance
	others          spending // by other clients' subtrees
	samplesTarget   bool
	calls, runCalls int64
	// Skipped is why some draws in the list will not be made, if any.
	Skipped error
}

// opSprites is not on the wire, where they are quads.
const opSprites wire.DrawOp = math.MaxUint8

// command is DrawClear, DrawQuads, opSprites, DrawMeshes, DrawText for runs of glyphs and of
// plain shapes, DrawShape for a painted one, DrawList for a layer, whose own
// commands follow it, DrawPass, or DrawScene for an inset.
type command struct {
	wire.Command
	clip    int
	first   int // where its quads' textures, or its runs, start; or the place of its sprites
	quads   []quad
	pixels  float32        // that those cover, unclipped, unless they are instances of a mesh
	pinned  bool           // its textures count from 1 in List.pins
	mesh    *resources.Pin // if so
	color   wire.Color
	paint   int
	layer   layer
	custom  *pipeline.Pass
	inset   Inset
	foreign bool // another client's, whose errors are not this one's
}

// Env is what a list is made with.
type Env struct {
	Names      Names
	Store      *resources.Store
	Rasterizer *glyph.Rasterizer
	// Scene adds a client's scene. It is nil if the client has none.
	Scene func(h wire.Handle, at Placer, toTarget wire.Matrix) error
}

// Names resolves the handles of fonts, paths, display lists and pipelines.
type Names interface {
	Item(h wire.Handle, want wire.Kind) (resources.Item, error)
}

func named[T resources.Item](names Names, h wire.Handle, want wire.Kind) (T, error) {
	item, err := names.Item(h, want)
	found, _ := item.(T)
	return found, err
}

// scope is the place that commands are added in: the list itself, or a replay.
type scope struct {
	names   Names
	target  wire.Handle
	from    *Recording // nil outside a replay, where what follows does not apply
	matrix  wire.Matrix
	opacity float32
	visible image.Rectangle
	outer   int // the clip that its own are inside
	clip    int // the current one
}

// Parse makes l of data, which l goes on using and no client can change. It
// needs no device, so it can run on any goroutine. Whatever comes of it, Close follows.
func (l *List) Parse(data []byte, target wire.Handle, env Env) error {
	l.start(env)
	return l.parse(data, &scope{names: env.Names, target: target})
}

func (l *List) start(env Env) {
	l.env, l.setter.Rasterizer = env, env.Rasterizer
	l.clips = append(l.clips, clip{box: anyTarget()})
}

func anyTarget() image.Rectangle { return image.Rect(0, 0, wire.MaxSide, wire.MaxSide) }

// Close lets go of what l uses, and leaves it empty for another Parse.
func (l *List) Close() {
	for _, item := range l.held {
		l.env.Store.Release(item)
	}
	for _, p := range l.passes[:l.usedPasses] {
		p.Reset()
	}
	l.setter.Reset()
	l.others.setter.Reset()
	*l = List{
		setter: l.setter, others: spending{setter: l.others.setter},
		commands: emptied(l.commands), pins: emptied(l.pins), runs: emptied(l.runs), paints: emptied(l.paints),
		masks: emptied(l.masks), held: emptied(l.held), clips: emptied(l.clips),
		sprites: emptied(l.sprites), streamed: sprites{stamps: l.streamed.stamps[:0], which: l.streamed.which[:0], sheets: l.streamed.sheets[:0]},
		unpacked: l.unpacked, unpackedTextures: l.unpackedTextures,
		textures: l.textures[:0], replayed: l.replayed[:0], tilted: l.tilted[:0], passes: l.passes,
	}
}

// Bytes estimates the memory that l holds beyond its data. With replays and new
// pictures, that can be far more than the data is.
func (l *List) Bytes() int {
	return l.size() + int(l.setter.Made()+l.others.setter.Made())
}

// Calls is the number of draw calls that l has taken, less those that only take turns, and how
// many of them drew text or shapes.
func (l *List) Calls() (all, runs int64) { return l.calls, l.runCalls }

func (l *List) size() int {
	return sizeOf(l.commands) + sizeOf(l.replayed) + sizeOf(l.textures) + sizeOf(l.pins) + sizeOf(l.runs) + sizeOf(l.paints) +
		sizeOf(l.clips) + sizeOf(l.tilted) + sizeOf(l.masks) + sizeOf(l.sprites) + l.streamed.bytes()
}

// checkSize comes before each step that a short list can ask for millions of.
func (l *List) checkSize() error {
	return wire.CheckLimit("bytes that a draw list comes to", int64(l.size()-l.notOwnBytes), wire.MaxListMemory)
}

func sizeOf[T any](s []T) int {
	var element T
	return len(s) * int(unsafe.Sizeof(element))
}

func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

func (l *List) parse(data []byte, s *scope) error {
	var o drawlist.Op
	for len(data) > 0 {
		var err error
		data, err = o.Take(data)
		if err != nil {
			return err
		}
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

// place returns what m and a record's Visible come to on the target, and whether
// anything there can be drawn.
func (l *List) place(s *scope, m *wire.Matrix, visible wire.Rect) (wire.Matrix, image.Rectangle, bool) {
	placed, area := *m, visible.Rectangle()
	if s.from != nil {
		placed, area = compose(m, &s.matrix), s.visible
	}
	area = area.Intersect(l.clips[s.clip].box)
	return placed, area, l.finite(&placed) && !area.Empty()
}

func (s *scope) faded(c [4]uint8) [4]uint8 {
	if s.from != nil && s.opacity != 1 {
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

// finite reports whether m is in range, and notes it if not.
func (l *List) finite(m *wire.Matrix) bool {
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
