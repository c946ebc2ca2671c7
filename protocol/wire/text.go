package wire

import "github.com/gpusrv/gpusrv/protocol"

// OpenFont makes a font: the installed one that matches best or, if a descriptor
// comes with it, one in that regular file. The reply is FontInfo; after an Error
// the handle is still free.
type OpenFont struct {
	Handle Handle     `msgpack:"handle"`
	Family string     `msgpack:"family,omitempty"`
	Index  int        `msgpack:"index,omitempty"`  // of the face in a collection
	Weight float32    `msgpack:"weight,omitempty"` // 0 is 400
	Italic bool       `msgpack:"italic,omitempty"`
	Axes   []FontAxis `msgpack:"axes,omitempty"`
	// Fallback are fonts for the characters that this one lacks, each followed by its own.
	Fallback []Handle `msgpack:"fallback,omitempty"`
}

// FontAxis sets one axis of a variable font, such as "wdth".
type FontAxis struct {
	Tag   string  `msgpack:"tag"`
	Value float32 `msgpack:"value"`
}

// FontInfo describes the font that was opened.
type FontInfo struct {
	Family string   `msgpack:"family"`
	Sum    Checksum `msgpack:"sum,omitempty"` // of the file's bytes, if one came
}

// TextFlags are the choices of a TextStyle that are yes or no.
type TextFlags uint8

// The flags. Any other is refused.
const (
	TextFromBaseline TextFlags = 1 << iota // y counts from the first line's baseline, not from its top
	TextNoLigatures                        // none but those that a script requires
)

// TextStyle is all that a text's layout depends on. In shared memory it is
// followed by the text, in UTF-8, padded to a multiple of four bytes.
type TextStyle struct {
	Font       Handle  // 0 is the installed sans-serif
	Size       float32 // of the em
	Width      float32 // to wrap at; 0 for none
	LineHeight float32 // as a multiple of Size; 0 for the font's own
	MaxLines   uint16  // the last ends in an ellipsis; 0 for all
	Align      protocol.Align
	Flags      TextFlags
	Language   [12]byte // a BCP 47 tag, padded with zeros
	Length     uint32   // of the text in bytes, or the number of Glyphs
}

// TextRun is the record of DrawText and DrawGlyphs.
type TextRun struct {
	Matrix  Matrix   // from the paragraph's top left, or the glyphs' positions
	Visible Rect     // the target's pixels that can change; glyphs elsewhere are skipped
	Color   [4]uint8 // premultiplied RGBA; colour glyphs take only its alpha
	Style   TextStyle
}

// Glyph is one glyph of a font, with its origin on the baseline at (X, Y).
type Glyph struct {
	ID   uint32
	X, Y float32
}

// MeasureText lays texts out without drawing them. Texts is a run of TextStyles,
// each with its text, of at most MaxMeasure bytes. The reply is Measured.
type MeasureText struct {
	Texts Span `msgpack:"texts"`
}

// Measured gives the layout of each text, in order.
type Measured struct {
	Texts []MeasuredText `msgpack:"texts"`
}

// MeasuredText is one paragraph's layout.
type MeasuredText struct {
	Width     float32 `msgpack:"w"`
	Height    float32 `msgpack:"h"`
	Truncated bool    `msgpack:"truncated,omitempty"`
	Lines     []byte  `msgpack:"lines"`    // packed Lines, from the top
	Clusters  []byte  `msgpack:"clusters"` // packed Clusters, line by line from the left
}

// Line is one line of a paragraph: bytes of the text, and their box.
type Line struct {
	Start, End                         uint32
	Top, Baseline, Bottom, Left, Right float32
	Clusters                           uint32 // how many are its own
}

// Cluster is one character as a reader sees it, which a caret cannot enter.
type Cluster struct {
	Start, End uint32
	// The edges where the caret stands before and after it. In right-to-left text
	// Before is the greater.
	Before, After float32
}

// Op implements Message.
func (*OpenFont) Op() Op { return OpOpenFont }

// Op implements Message.
func (*FontInfo) Op() Op { return OpFontInfo }

// Op implements Message.
func (*MeasureText) Op() Op { return OpMeasureText }

// Op implements Message.
func (*Measured) Op() Op { return OpMeasured }
