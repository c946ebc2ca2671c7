// Package text finds, parses, shapes and rasterises text. It knows nothing of
// GPUs or sockets, and all of it is safe for concurrent use.
//
//	library := text.NewLibrary(text.NewSystem(text.Options{}))
//	font, err := library.Find(text.Query{Family: "serif"})
//	layout, err := library.Layout(font, "Hello", text.Style{Size: 16})
//	for _, g := range layout.Glyphs {
//		bitmap, err := g.Face.Rasterise(g.ID, 16, 0, clip)
//	}
//
// A Library owns font files. A Font is one holder's claim on a file, with what
// that holder wants of fallback fonts. A Face is immutable and belongs to the
// garbage collector, so it outlives the Font and the Library's record of it.
package text

import (
	"errors"
	"fmt"

	"github.com/gpusrv/gpusrv/internal/wire"
)

var errNoFonts = errors.New("no usable fonts are installed: install some, such as the package fonts-dejavu-core")

func checkSize(size float32) error {
	if size > 0 && size <= wire.MaxTextSize {
		return nil
	}
	return fmt.Errorf("text size is %v: it must be above 0 and at most %d", size, wire.MaxTextSize)
}

// survive is deferred around typesetting, which trusts the indices in a font.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("broken font: %v", cause)
	}
}
