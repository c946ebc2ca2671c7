package wire

import "github.com/gpusrv/gpusrv/protocol"

// FontAxis sets one axis of a variable font, such as "wdth".
type FontAxis struct {
	Tag   string  `msgpack:"tag"`
	Value float32 `msgpack:"value"`
}

// TextFlags are the boolean options of a TextStyle.
type TextFlags uint8

// The flags. Any other is refused.
const (
	TextFromBaseline TextFlags = 1 << iota // y counts from the first line's baseline, not from its top
	TextNoLigatures                        // apply only the ligatures that a script requires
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

// Cluster is one grapheme cluster, which a caret cannot enter.
type Cluster struct {
	Start, End uint32
	// Before and After are the caret's x on each side of the cluster. In right-to-left text Before is the greater.
	Before, After float32
}
