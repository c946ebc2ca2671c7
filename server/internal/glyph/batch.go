package glyph

import (
	"bytes"
	"cmp"
	"math"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/vector"
	"github.com/gpusrv/gpusrv/server/internal/working"
)

// Batch rasterises and places the text and shapes of one draw list, and enforces the list's limits on them.
type Batch struct {
	Rasterizer *Rasterizer
	Memory     *working.Reservation // of the list
	// rasterized is the bytes of its new pictures, which the list keeps alive even if the caches drop them.
	rasterized int64
	meter      vector.Meter
	// textBytes counts a paragraph whether or not its layout is cached, so that a list
	// passes or fails whatever was drawn before it.
	textBytes int64
	refusal   error // of memory

	// These buffers are reused by the next list.
	resolved []text.Glyph
	placed   []Placed
	lookup   *lookupTable
}

// Reset ends a list. What Text and Glyphs have returned is no longer valid.
func (s *Batch) Reset() {
	clear(s.placed)
	clear(s.resolved)
	s.lookup.reset()
	*s = Batch{resolved: s.resolved, placed: s.placed[:0], lookup: s.lookup}
}

// charge counts new pictures. Their memory has just been reserved as that of the call that made them.
func (s *Batch) charge(bytes int64) error {
	s.rasterized += bytes
	s.Rasterizer.noteGrowth(bytes)
	s.keep(bytes)
	return s.Err()
}

// keep reserves memory that lasts as long as the list. A refusal fails the list.
func (s *Batch) keep(bytes int64) {
	if s.refusal == nil {
		s.refusal = s.Memory.Grow(bytes)
	}
}

// Bytes returns the size of the pictures that the batch has rasterised.
func (s *Batch) Bytes() int64 { return s.rasterized }

// Err returns an error once the list has passed a limit.
func (s *Batch) Err() error {
	return cmp.Or(
		s.refusal,
		wire.CheckLimit("bytes of new glyphs and shapes in a draw list", s.rasterized, wire.MaxListGlyphBytes),
		wire.CheckLimit("steps to draw the shapes of a draw list", s.meter.Steps, wire.MaxListSteps),
		wire.CheckLimit("bytes of text in a draw list", s.textBytes, wire.MaxListTextBytes),
	)
}

// Text returns the pictures of a paragraph, and the map from their raster to the target.
func (s *Batch) Text(record *wire.TextRun, font *text.Font, utf8 []byte) ([]Placed, wire.Matrix, error) {
	s.textBytes += int64(len(utf8))
	if err := s.Err(); err != nil {
		return nil, wire.Matrix{}, err
	}
	layout, err := s.Rasterizer.Layout(s.Memory, &record.Style, font, utf8)
	if err != nil {
		return nil, wire.Matrix{}, err
	}
	return s.placeRun(record, textKey{layout: layout}, func() ([]text.Glyph, resources.Box, error) {
		top, width := layout.Lines[0].Top, layout.Width // a long word overhangs on either side
		return layout.Glyphs, resources.Box{X0: -width, Y0: top, X1: max(width, record.Style.Width) + width, Y1: top + layout.Height}, nil
	})
}

// Glyphs is like Text, for glyphs that the client has positioned.
func (s *Batch) Glyphs(record *wire.TextRun, font *text.Font, glyphs []wire.Glyph) ([]Placed, wire.Matrix, error) {
	if err := checkStyle(&record.Style); err != nil {
		return nil, wire.Matrix{}, err
	}
	w := textKey{face: font.Face(), size: record.Style.Size, glyphs: unsafeString(shm.Bytes(glyphs))}
	return s.placeRun(record, w, func() (run []text.Glyph, box resources.Box, err error) {
		run, box, err = Resolve(s.resolved[:0], &record.Style, font, glyphs)
		s.resolved = run
		return run, box, err
	})
}

// Resolve checks glyphs that a client has placed, appends them to run, and returns a box around their origins.
func Resolve(run []text.Glyph, style *wire.TextStyle, font *text.Font, glyphs []wire.Glyph) ([]text.Glyph, resources.Box, error) {
	face, box := font.Face(), resources.EmptyBox()
	count := int64(face.Glyphs())
	for _, g := range glyphs {
		if int64(g.ID) >= count {
			return nil, box, wire.Errorf(protocol.CodeInvalid, "there is no glyph %d in a font of %d", g.ID, count)
		}
		if !inRange(g.X, -wire.MaxCoordinate) || !inRange(g.Y, -wire.MaxCoordinate) {
			return nil, box, wire.Errorf(protocol.CodeInvalid, "a glyph's position is not a number within ±%d", wire.MaxCoordinate)
		}
		run = append(run, text.Glyph{Face: face, ID: g.ID, X: g.X, Y: g.Y})
		box = resources.Box{X0: min(box.X0, g.X), Y0: min(box.Y0, g.Y), X1: max(box.X1, g.X), Y1: max(box.Y1, g.Y)}
	}
	return run, box, checkStyle(style)
}

func inRange(v, least float32) bool { return v >= least && v <= wire.MaxCoordinate }

func checkStyle(s *wire.TextStyle) error {
	if !inRange(s.Size, math.SmallestNonzeroFloat32) || !inRange(s.Width, 0) || !inRange(s.LineHeight, 0) || s.Align > protocol.AlignRight {
		return wire.Errorf(protocol.CodeInvalid, "text cannot have size %v, width %v, line height %v and alignment %d", s.Size, s.Width, s.LineHeight, s.Align)
	}
	if s.Flags&^(wire.TextFromBaseline|wire.TextNoLigatures) != 0 {
		return wire.Errorf(protocol.CodeInvalid, "text cannot have the flags %#x", s.Flags)
	}
	return cmp.Or(
		wire.CheckLimit("text size", roundUp(s.Size), wire.MaxTextSize),
		wire.CheckLimit("text width", roundUp(s.Width), wire.MaxTextWidth),
		wire.CheckLimit("line height", roundUp(s.LineHeight), wire.MaxLineHeight),
	)
}

func roundUp(v float32) int64 { return int64(math.Ceil(float64(v))) }

// Layout checks a style, and lays a paragraph out in it.
func (p *Rasterizer) Layout(memory *working.Reservation, s *wire.TextStyle, font *text.Font, utf8 []byte) (*text.Layout, error) {
	if err := wire.CheckLimit("text bytes", int64(len(utf8)), wire.MaxTextBytes); err != nil {
		return nil, err
	}
	if err := checkStyle(s); err != nil {
		return nil, err
	}
	p.startAging()
	style := text.Style{
		Size: s.Size, Width: s.Width, LineHeight: s.LineHeight, MaxLines: int(s.MaxLines),
		FromBaseline: s.Flags&wire.TextFromBaseline != 0, NoLigatures: s.Flags&wire.TextNoLigatures != 0,
		Language: string(bytes.TrimRight(s.Language[:], "\x00")), Align: s.Align,
	}
	paragraph := unsafeString(utf8) // the typesetter copies the text if it keeps it
	need := p.Typesetter.LayoutMemory(font, paragraph, style)
	if err := memory.Grow(need); err != nil {
		return nil, err
	}
	layout, err := p.Typesetter.Layout(font, paragraph, style)
	memory.Shrink(need)
	p.noteGrowth(need/4 + entryBytes) // a layout is smaller than the memory that it is made in
	if err != nil {
		return nil, wire.Errorf(protocol.CodeFont, "%v", err)
	}
	return layout, nil
}
