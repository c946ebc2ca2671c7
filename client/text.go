package client

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Align is where lines lie within a paragraph's width.
type Align = protocol.Align

// These are the alignments. Start and end follow the direction of the text.
const (
	AlignStart  = protocol.AlignStart
	AlignCenter = protocol.AlignCenter
	AlignEnd    = protocol.AlignEnd
	AlignLeft   = protocol.AlignLeft
	AlignRight  = protocol.AlignRight
)

// TextOptions say how text is laid out and drawn.
type TextOptions struct {
	_ struct{}

	At    Point       // where the paragraph's top left corner goes
	Color color.Color // nil for black
	Font  *Font       // nil for the installed sans-serif
	Size  float32     // of the em; 0 for 16

	Width      float32 // to wrap at and align within; 0 for the widest line's
	Align      Align
	MaxLines   int     // the last ends in an ellipsis if there is more; 0 for all
	LineHeight float32 // as a multiple of Size, up to 100; 0 for the font's own
	Language   string  // a BCP 47 tag, which chooses among forms of the same characters

	// FromBaseline puts the first line's baseline at At, in place of its top. MeasureText then counts from there too.
	FromBaseline bool
	// NoLigatures keeps letters such as "fi" apart, unless their script requires otherwise.
	NoLigatures bool
}

// Glyph is one glyph of a font, for an application that shapes text itself.
type Glyph struct {
	ID  uint32 // its index in the font
	Pos Point  // of its origin, on the baseline
}

// textStyle checks what the client can of opts. The caller holds mu.
func textStyle(c *Conn, opts *TextOptions, length int) (wire.TextStyle, error) {
	s := wire.TextStyle{
		Size: cmp.Or(opts.Size, 16), Width: opts.Width, LineHeight: opts.LineHeight, Align: opts.Align,
		MaxLines: uint16(min(max(opts.MaxLines, 0), math.MaxUint16)), Length: uint32(length),
	}
	if opts.FromBaseline {
		s.Flags |= wire.TextFromBaseline
	}
	if opts.NoLigatures {
		s.Flags |= wire.TextNoLigatures
	}
	language := opts.Language
	for len(language) > len(s.Language) { // the later subtags matter least
		language = language[:max(strings.LastIndexAny(language, "-_"), 0)]
	}
	copy(s.Language[:], language)
	if opts.Font != nil {
		if err := opts.Font.resource().checkUsable(c); err != nil {
			return s, err
		}
		s.Font = opts.Font.res.handle
	}
	return s, wire.CheckLimit("text bytes", int64(length), wire.MaxTextBytes)
}

// DrawText draws a paragraph, of at most 64 KiB. The server shapes it, in any script and direction. Bytes that are not
// UTF-8 show as replacement characters, and a character that no font has as a box.
func (cv *Canvas) DrawText(text string, opts TextOptions) {
	cv.drawRun(wire.DrawText, len(text), unsafe.Slice(unsafe.StringData(text), len(text)), &opts)
}

// DrawGlyphs draws glyphs of opts.Font, at positions counted from opts.At. Of the
// other options only Color and Size apply.
func (cv *Canvas) DrawGlyphs(glyphs []Glyph, opts TextOptions) {
	for part := range slices.Chunk(glyphs, wire.MaxTextBytes/int(unsafe.Sizeof(Glyph{}))) {
		cv.drawRun(wire.DrawGlyphs, len(part), shm.Bytes(part), &opts)
	}
}

func (cv *Canvas) drawRun(op wire.DrawOp, length int, data []byte, opts *TextOptions) {
	cv = cv.orPlaceholder()
	conn, record := cv.target.conn, cv.textRun(opts)
	conn.mu.Lock()
	defer conn.mu.Unlock()
	style, err := textStyle(conn, opts, length)
	record.Style = style
	if err == nil {
		err = cv.prepare(int(unsafe.Sizeof(record)) + padded(len(data)))
	}
	if err != nil {
		cv.target.deferDrawError(err)
		return
	}
	l := &conn.list
	l.add(wire.Command{Op: op})
	*extend[wire.TextRun](l) = record
	l.addPadded(data)
}

// textRun returns the record of a run but for its style. The caller does not hold mu.
func (cv *Canvas) textRun(opts *TextOptions) wire.TextRun {
	record := wire.TextRun{Visible: wire.RectOf(cv.area()), Color: color8(orBlack(opts.Color), cv.opacity)}
	place(&record.Matrix, &cv.matrix, opts.At, Point{1, 1})
	return record
}

func padded(n int) int { return (n + 3) &^ 3 }
