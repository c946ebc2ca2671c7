package paint

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"

	"github.com/gpusrv/gpusrv/client"
)

// keptFonts is how many fonts Trim keeps.
const keptFonts = 32

// Fonts are an app's fonts in the server. The app itself parses none. Any goroutine may measure.
type Fonts struct {
	conn *client.Conn
	seed maphash.Seed

	mu     sync.Mutex
	chosen map[choice]*face // caches the theme's answers, since a theme may read a file for each
	faces  map[faceKey]*face
	clock  int
}

// choice holds everything that determines a text's font.
type choice struct {
	theme  fyne.Theme // the theme of an override; nil for the app's theme
	source fyne.Resource
	style  fyne.TextStyle
	emoji  bool
}

// faceKey identifies a font by content, since a theme may return a new resource for each call.
type faceKey struct {
	file     uint64
	fallback *client.Font
}

type face struct {
	font   *client.Font // nil if the file is not a font
	chosen int          // the value of Fonts.clock when the font was last used
}

// NewFonts returns an empty set.
func NewFonts(conn *client.Conn) *Fonts {
	return &Fonts{conn: conn, seed: maphash.MakeSeed(), chosen: map[choice]*face{}, faces: map[faceKey]*face{}}
}

// Forget clears the cache of the theme's fonts.
func (f *Fonts) Forget() {
	f.mu.Lock()
	defer f.mu.Unlock()
	clear(f.chosen)
}

// Trim releases all but the fonts that were chosen last, for an app that goes through many.
func (f *Fonts) Trim() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.faces) <= keptFonts && len(f.chosen) <= 4*keptFonts {
		return
	}
	clear(f.chosen)
	newest := slices.SortedFunc(maps.Keys(f.faces), func(a, b faceKey) int { return f.faces[b].chosen - f.faces[a].chosen })
	for _, key := range newest[min(keptFonts, len(newest)):] {
		if font := f.faces[key].font; font != nil {
			font.Release()
		}
		delete(f.faces, key)
	}
}

// font returns the font for a text. If none can be loaded it returns nil, which selects the installed sans-serif.
func (f *Fonts) font(t *canvas.Text, override fyne.Theme) *client.Font {
	c := choice{theme: override, source: t.FontSource, style: t.TextStyle, emoji: mayHaveEmoji(t.Text)}
	c.style.TabWidth, c.style.Underline = 0, false
	f.mu.Lock()
	found := f.chosen[c]
	f.mu.Unlock()
	if found != nil {
		return found.font
	}

	file, bundled := c.source, theme.DefaultTheme().Font(c.style)
	if file == nil {
		file = cmp.Or(override, theme.Current()).Font(c.style) // This is the app's code, so it runs outside the lock.
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	var emoji *client.Font
	if resource := theme.DefaultEmojiFont(); c.emoji && resource != nil {
		emoji = f.load(resource, nil).font
	}
	found = f.load(bundled, emoji)
	if file != nil && !bytes.Equal(file.Content(), bundled.Content()) {
		if own := f.load(file, found.font); own.font != nil {
			found = own
		}
	}
	f.chosen[c] = found
	return found.font
}

// mayHaveEmoji reports whether a text may need the emoji font, which takes 4 MiB and is loaded only on demand.
func mayHaveEmoji(text string) bool {
	for _, r := range text {
		if r >= '\u203c' && r <= '\u3299' || r >= '\U0001f000' && r <= '\U0001faff' {
			return true
		}
	}
	return false
}

func (f *Fonts) load(file fyne.Resource, fallback *client.Font) *face {
	key := faceKey{maphash.Bytes(f.seed, file.Content()), fallback}
	found := f.faces[key]
	if found == nil {
		var opts client.FontOptions
		if fallback != nil {
			opts.Fallback = []*client.Font{fallback}
		}
		font, err := f.conn.LoadFont(client.FS(resourceFS{file}, file.Name()), opts)
		if err != nil {
			fyne.LogError("Failed to load a font", err)
		}
		found = &face{font: font}
		f.faces[key] = found
	}
	f.clock++
	found.chosen = f.clock
	return found
}

// resourceFS serves one resource under any name. Given a reader instead, the client would keep a copy for recovery.
type resourceFS struct{ fyne.Resource }

func (r resourceFS) Open(string) (fs.File, error) {
	return resourceFile{io.NopCloser(bytes.NewReader(r.Content()))}, nil
}

type resourceFile struct{ io.ReadCloser }

func (resourceFile) Stat() (fs.FileInfo, error) { return nil, fs.ErrInvalid }
