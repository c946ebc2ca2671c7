package server

import (
	"bytes"
	"math"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/glyph"
	"github.com/gpusrv/gpusrv/internal/render"
	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/internal/text"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
)

// typesetter sets the text of one draw list, on the connection's goroutine. It
// implements render.Typesetter.
type typesetter struct {
	*conn
	glyph.Setter
}

func (t *typesetter) Atlas() *resources.GlyphAtlas { return t.press().atlas }

func (t *typesetter) SetText(record *protocol.TextRun, utf8 []byte) ([]glyph.Placed, protocol.Matrix, error) {
	layout, err := t.layout(&record.Style, utf8)
	if err != nil {
		return nil, protocol.Matrix{}, err
	}
	t.Cache = &t.press().pictures
	return t.Set(record, layout, layout.Glyphs)
}

func (t *typesetter) SetGlyphs(record *protocol.TextRun, glyphs []protocol.Glyph) ([]glyph.Placed, protocol.Matrix, error) {
	font, err := t.styleFont(&record.Style)
	if err != nil {
		return nil, protocol.Matrix{}, err
	}
	face, run := font.Face(), make([]text.Glyph, len(glyphs))
	for i, g := range glyphs {
		if int64(g.ID) >= int64(face.Glyphs()) {
			return nil, protocol.Matrix{}, protocol.Errorf(protocol.CodeInvalid, "there is no glyph %d in a font of %d", g.ID, face.Glyphs())
		}
		if !inRange(g.X, -protocol.MaxCoordinate) || !inRange(g.Y, -protocol.MaxCoordinate) {
			return nil, protocol.Matrix{}, protocol.Errorf(protocol.CodeInvalid, "a glyph's position is not a number within ±%d", protocol.MaxCoordinate)
		}
		run[i] = text.Glyph{Face: face, ID: g.ID, X: g.X, Y: g.Y}
	}
	t.Cache = &t.press().pictures
	return t.Set(record, nil, run)
}

func inRange(v, least float32) bool { return v >= least && v <= protocol.MaxCoordinate }

// styleFont checks a style, and returns its font.
func (c *conn) styleFont(s *protocol.TextStyle) (*text.Font, error) {
	if !inRange(s.Size, math.SmallestNonzeroFloat32) || !inRange(s.Width, 0) || !inRange(s.LineHeight, 0) || s.Align > protocol.AlignRight {
		return nil, protocol.Errorf(protocol.CodeInvalid, "text cannot have size %v, width %v, line height %v and alignment %d", s.Size, s.Width, s.LineHeight, s.Align)
	}
	if err := protocol.CheckLimit("text size", int64(math.Ceil(float64(s.Size))), protocol.MaxTextSize); err != nil {
		return nil, err
	}
	return c.font(s.Font)
}

func (c *conn) layout(s *protocol.TextStyle, utf8 []byte) (*text.Layout, error) {
	if err := protocol.CheckLimit("text bytes", int64(len(utf8)), protocol.MaxTextBytes); err != nil {
		return nil, err
	}
	font, err := c.styleFont(s)
	if err != nil {
		return nil, err
	}
	// The library copies the text if it keeps it.
	layout, err := c.press().library.Layout(font, unsafe.String(unsafe.SliceData(utf8), len(utf8)), text.Style{
		Size: s.Size, Width: s.Width, LineHeight: s.LineHeight, MaxLines: int(s.MaxLines),
		Language: string(bytes.TrimRight(s.Language[:], "\x00")),
		Align: [...]text.Align{
			protocol.AlignStart: text.AlignStart, protocol.AlignCenter: text.AlignCenter, protocol.AlignEnd: text.AlignEnd,
			protocol.AlignLeft: text.AlignLeft, protocol.AlignRight: text.AlignRight,
		}[s.Align],
	})
	if err != nil {
		return nil, protocol.Errorf(protocol.CodeFont, "%v", err)
	}
	return layout, nil
}

func (c *conn) measureText(seq uint64, m *protocol.MeasureText) error {
	texts, err := c.span(m.Texts)
	if err != nil {
		return err
	}
	var reply protocol.Measured
	if err = protocol.CheckLimit("bytes to measure", int64(len(texts)), protocol.MaxMeasure); err == nil {
		reply.Texts, err = c.measureAll(bytes.Clone(texts))
	}
	c.reply(seq, &reply, err)
	return nil
}

func (c *conn) measureAll(data []byte) ([]protocol.MeasuredText, error) {
	const styleBytes = int(unsafe.Sizeof(protocol.TextStyle{}))
	var all []protocol.MeasuredText
	for len(data) > 0 {
		var style protocol.TextStyle
		var utf8 []byte
		ok := copy(unsafe.Slice((*byte)(unsafe.Pointer(&style)), styleBytes), data) == styleBytes
		if ok {
			data = data[styleBytes:]
			utf8, ok = render.TakeText(&data, style.Length)
		}
		if !ok {
			return nil, protocol.Errorf(protocol.CodeInvalid, "the texts to measure end inside one")
		}
		layout, err := c.layout(&style, utf8)
		if err != nil {
			return nil, err
		}
		all = append(all, measured(layout))
	}
	return all, nil
}

func measured(layout *text.Layout) protocol.MeasuredText {
	var lines []protocol.Line
	var clusters []protocol.Cluster
	for _, l := range layout.Lines {
		lines = append(lines, protocol.Line{
			Start: uint32(l.Start), End: uint32(l.End), Clusters: uint32(len(l.Clusters)),
			Top: l.Top, Baseline: l.Baseline, Bottom: l.Bottom, Left: l.Left, Right: l.Right,
		})
		for _, k := range l.Clusters {
			before, after := k.Left, k.Right
			if k.RTL {
				before, after = after, before
			}
			clusters = append(clusters, protocol.Cluster{Start: uint32(k.Start), End: uint32(k.End), Before: before, After: after})
		}
	}
	return protocol.MeasuredText{Width: layout.Width, Height: layout.Height, Truncated: layout.Truncated, Lines: shm.Bytes(lines), Clusters: shm.Bytes(clusters)}
}
