package tree

import (
	"maps"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Index knows the canvas of each object that has been surveyed. [Index.Canvas] and
// [Index.Refreshed] are safe on any goroutine, since apps from before fyne.Do refresh from there.
type Index struct {
	mu      sync.Mutex
	entries map[fyne.CanvasObject]*entry
	sweeps  uint32
}

type entry struct {
	canvas    fyne.Canvas // the index's lock guards this and the next two
	refreshed bool
	sweep     uint32 // the last one that found it

	pass     uint32 // the last of its canvas's in which it was visible; 0 if there has been none
	minSize  fyne.Size
	children int // that were visible then
}

// Canvas returns nil for an object that is on none.
func (x *Index) Canvas(o fyne.CanvasObject) fyne.Canvas {
	x.mu.Lock()
	defer x.mu.Unlock()
	if e := x.entries[o]; e != nil {
		return e.canvas
	}
	return nil
}

// Refreshed notes that o's content may have changed, for the next survey.
func (x *Index) Refreshed(o fyne.CanvasObject) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if e := x.entries[o]; e != nil {
		e.refreshed = true
	}
}

// enter puts o on c. It reports whether it has just arrived, and takes the note of a refresh.
func (x *Index) enter(o fyne.CanvasObject, c fyne.Canvas) (e *entry, arrived, refreshed bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	e = x.entries[o]
	if e == nil || e.canvas != c {
		if x.entries == nil {
			x.entries = map[fyne.CanvasObject]*entry{}
		}
		e, arrived = &entry{canvas: c}, true
		x.entries[o] = e
	}
	refreshed, e.refreshed, e.sweep = e.refreshed, false, x.sweeps
	return e, arrived, refreshed
}

// Sweep forgets the objects that are no longer under any root, and were not there at the sweep
// before. On its way it uses the renderer of each of the others, which keeps Fyne from expiring it.
func (x *Index) Sweep(roots []fyne.CanvasObject) {
	for _, root := range roots {
		x.keep(root)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	maps.DeleteFunc(x.entries, func(_ fyne.CanvasObject, e *entry) bool { return e.sweep != x.sweeps })
	x.sweeps++
}

func (x *Index) keep(o fyne.CanvasObject) {
	x.mu.Lock()
	e := x.entries[o]
	if e != nil {
		e.sweep = x.sweeps
	}
	x.mu.Unlock()
	// A widget that has never shown has no renderer, and does not need one yet.
	if Shown(o) || e != nil && e.pass != 0 {
		children, _ := Open(o)
		for _, child := range children {
			x.keep(child)
		}
	}
}

// Expire has Fyne destroy the renderers, and drop the icons, that have not been used for a
// minute. Its drivers do that through an internal package, which capturing a test canvas also calls.
func Expire() {
	c := test.NewCanvas()
	c.Resize(fyne.Size{})
	c.Capture()
}

// ForgetThemed returns a function that empties Fyne's cache of icons, which have the colours of
// the theme that they were drawn in. Overriding a widget's theme does that in passing.
func ForgetThemed() func() {
	return container.NewThemeOverride(widget.NewSeparator(), theme.DefaultTheme()).Refresh
}
