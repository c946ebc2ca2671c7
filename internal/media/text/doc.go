// Package text finds, parses, shapes and rasterises text. It knows nothing of
// GPUs or sockets, and all of it is safe for concurrent use.
//
//	library := text.NewLibrary(text.NewSystem(text.Options{}))
//	font, err := library.Find(text.Query{Family: "serif"})
//	typesetter := text.NewTypesetter(library)
//	layout, err := typesetter.Layout(font, "Hello", text.Style{Size: 16})
//	for _, g := range layout.Glyphs {
//		bitmap, err := typesetter.Rasterise(g.Face, g.ID, 16, 0, clip)
//	}
//
// A Library owns font files. A Font is a counted reference to a file, with its holder's fallback settings. A Face is
// immutable and garbage-collected, so it outlives the Font and the Library's record of it. Connections share these
// three types, and each connection has its own Typesetter.
package text

import (
	"fmt"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

func checkSize(size float32) error {
	if size > 0 && size <= wire.MaxTextSize {
		return nil
	}
	return fmt.Errorf("text size is %v: it must be above 0 and at most %d", size, wire.MaxTextSize)
}

// recoverFontError turns a panic into an error. It is deferred around calls of go-text, which trusts the indices in a font.
func recoverFontError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("broken font: %v", cause)
	}
}
