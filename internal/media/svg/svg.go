// Package svg draws static SVG files.
//
//	d, err := svg.Open(data, image.Pt(48, 0))
//	// Refuse the file if d.Width*d.Height or d.Memory is too much, then:
//	pix, err := d.Draw()
//
// Package freetype/raster rasterises and package rasterx strokes. This package
// reads the document for them, because the SVG readers that come with such
// libraries draw ordinary icons wrongly without saying so.
//
// Nothing that a file names is ever opened. An error is a refusal past a limit, or
// else the predicate of a sentence about the file, such as "is cut short".
// docs/drawing.md lists what is drawn and what is refused.
package svg

import (
	"errors"
	"fmt"
	"image"
	"math"
	"strings"
)

// A Drawing is a file laid out at one size.
type Drawing struct {
	Width, Height int
	Memory        int // upper estimate of the bytes that Open and Draw hold, besides the result

	scene *item
}

// Open lays a file out. A zero size is the file's own, and one zero side keeps
// its aspect ratio. It allocates no pixels.
func Open(data []byte, size image.Point) (*Drawing, error) { return OpenWithin(data, size, 0) }

// OpenWithin is Open with a limit on memory that is lower than wire.MaxSVGMemory, unless it is 0.
func OpenWithin(data []byte, size image.Point, memory int) (*Drawing, error) {
	if size.X < 0 || size.Y < 0 {
		return nil, fmt.Errorf("cannot be drawn at %dx%d", size.X, size.Y)
	}
	l := newLayout()
	l.memoryLimit = memory
	root := l.parse(data)
	if l.err != nil {
		return nil, l.err
	}
	view, size := l.measure(root, size)
	return l.drawing(root, size, frame{
		matrix: l.fit(root, view, box{max: point{float64(size.X), float64(size.Y)}}), viewport: view.size(),
	})
}

// drawing places e on a canvas of the given size.
func (l *layout) drawing(e *element, size image.Point, f frame) (*Drawing, error) {
	l.canvas = image.Rectangle{Max: size}
	scene, _ := l.place(e, f)
	if l.err != nil {
		return nil, l.err
	}
	return &Drawing{size.X, size.Y, l.memory + l.drawingMemory(), scene}, nil
}

// measure returns the part of user space that is shown, and its size in pixels.
func (l *layout) measure(root *element, asked image.Point) (view box, size image.Point) {
	side := func(name string) float64 {
		if v := root.attrs[name]; v == "" || v == "auto" || strings.HasSuffix(v, "%") {
			return 0
		}
		n := l.length(root, name, "", 0)
		if n <= 0 {
			l.fail(damaged("its " + name + " is not positive"))
		}
		return n
	}
	own, want := point{side("width"), side("height")}, point{float64(asked.X), float64(asked.Y)}
	view, ok := l.viewBox(root)
	switch {
	case ok:
		own = own.completed(view.size())
	case own.x > 0 && own.y > 0:
		view.max = own
	case want.x > 0 && want.y > 0:
		view.max = want
	default:
		l.fail(errors.New("has no size: it needs a viewBox, or a width and a height"))
	}
	if !view.hasArea() {
		l.fail(damaged("its viewBox is empty"))
	}
	want = want.completed(own)
	if !(max(want.x, want.y) <= math.MaxInt32) {
		l.fail(fmt.Errorf("is too large to decode (%.4gx%.4g)", want.x, want.y))
		return view, size
	}
	return view, image.Pt(max(1, int(want.x+0.5)), max(1, int(want.y+0.5)))
}
