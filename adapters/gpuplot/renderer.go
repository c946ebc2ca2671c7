// Package gpuplot draws gonum/plot's plots through gpusrv: into a window, a target or a
// display list.
//
//	plots := gpuplot.New(conn)
//	defer plots.Release()
//	...
//	canvas := plots.Canvas(frame.Canvas, frame.Size, gpuplot.Options{})
//	p.Draw(draw.New(canvas))
//
// Lines and fills go to the server as paths, and text as strings in fonts that all
// applications share. docs/gonum-plot.md lists what differs from package vgimg.
package gpuplot

import (
	"bytes"
	"fmt"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	plotfont "gonum.org/v1/plot/font"

	"github.com/gpusrv/gpusrv/client"
)

// maxFonts bounds the fonts that a Renderer keeps, for a program that parses its fonts repeatedly.
const maxFonts = 64

// Renderer makes canvases on one connection, and keeps the fonts that they use from one
// frame to the next. It is safe for concurrent use.
type Renderer struct {
	conn *client.Conn

	mu    sync.Mutex
	fonts map[*sfnt.Font]*client.Font
}

// New returns a Renderer that holds nothing yet.
func New(c *client.Conn) *Renderer {
	return &Renderer{conn: c, fonts: map[*sfnt.Font]*client.Font{}}
}

// Release releases the fonts. What has been drawn or recorded is not affected, and further text loads them again.
func (r *Renderer) Release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.releaseFonts()
}

func (r *Renderer) releaseFonts() {
	for _, f := range r.fonts {
		f.Release()
	}
	clear(r.fonts)
}

// withFont calls use with a face's font, which is not released meanwhile.
func (r *Renderer) withFont(face plotfont.Face, use func(*client.Font)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	f := r.fonts[face.Face]
	if f == nil {
		var err error
		f, err = r.open(face)
		if err != nil {
			return err
		}
		if len(r.fonts) == maxFonts {
			r.releaseFonts()
		}
		r.fonts[face.Face] = f
	}
	use(f)
	return nil
}

func (r *Renderer) open(face plotfont.Face) (*client.Font, error) {
	if face.Face == nil {
		return nil, fmt.Errorf("the font %s is not in gonum's font cache", face.Name())
	}
	var file bytes.Buffer
	if _, err := face.Face.WriteSourceTo(nil, &file); err == nil {
		return r.conn.LoadFont(client.Reader(face.Name(), &file), client.FontOptions{})
	}
	// Package sfnt does not give back a face of a collection, but that is usually an installed one.
	family, err := face.Face.Name(nil, sfnt.NameIDFamily)
	if err != nil {
		return nil, fmt.Errorf("the font %s gives neither its bytes nor its family: %w", face.Name(), err)
	}
	return r.conn.FindFont(client.FontOptions{
		Family: family, Weight: 400 + 100*float32(face.Font.Weight), Italic: face.Font.Style != font.StyleNormal,
	})
}
