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

// Index records the canvas of each object that a layout pass has visited. [Index.Canvas] and [Index.Refreshed] are safe
// on any goroutine, since apps written before fyne.Do refresh from any.
type Index struct {
	mu      sync.Mutex
	entries map[fyne.CanvasObject]*entry
	sweeps  uint32
}

type entry struct {
	canvas    fyne.Canvas // the index's lock guards this and the next two
	refreshed bool
	sweep     uint32 // the last sweep that found the object

	pass     uint32 // the last layout pass in which the object was visible, or 0
	minSize  fyne.Size
	children int // the number of its children that were visible in that pass
}

// Canvas returns the canvas that an object is on, or nil.
func (x *Index) Canvas(o fyne.CanvasObject) fyne.Canvas {
	x.mu.Lock()
	defer x.mu.Unlock()
	if e := x.entries[o]; e != nil {
		return e.canvas
	}
	return nil
}

// Refreshed records that o's content may have changed, for the next layout pass.
func (x *Index) Refreshed(o fyne.CanvasObject) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if e := x.entries[o]; e != nil {
		e.refreshed = true
	}
}

// enter records that o is on c. It reports whether o is new there and whether it was refreshed, and clears that flag.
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

// Sweep forgets the objects that were under no root in both this sweep and the last. It also touches the renderers of
// the other objects, which keeps Fyne from expiring them.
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
		children, _ := Children(o)
		for _, child := range children {
			x.keep(child)
		}
	}
}

// Expire makes Fyne destroy the renderers, and drop the icons, that have not been used for a minute. Fyne's drivers use
// an internal package for that, which capturing a test canvas also calls.
func Expire() {
	c := test.NewCanvas()
	c.Resize(fyne.Size{})
	c.Capture()
}

// IconCacheClearer returns a function that empties Fyne's cache of icons, which have the colours of the theme that they
// were drawn in. Refreshing a theme override does that as a side effect.
func IconCacheClearer() func() {
	return container.NewThemeOverride(widget.NewSeparator(), theme.DefaultTheme()).Refresh
}
