package apps

import (
	"image"
	"testing"
)

func demo() program { return program{fyneVersion, "fyne_demo", "Fyne Demo"} }

// A page is one of the demo's.
type page struct {
	name   string
	keys   string          // that lead to it from the one before
	moving image.Rectangle // the part that goes by the clock
	random image.Rectangle // the part that is in the order of a Go map
}

// demoPages follows the demo's tree, from the page after the first round to the first.
func demoPages() []page {
	const next, into, top = "key Down space", "key Right space", "key --delay 4 --repeat 40 Up key space"
	return []page{
		{name: "canvas", keys: next, moving: image.Rect(283, 208, 374, 299)},
		{name: "animations", keys: next, moving: image.Rect(188, 113, 600, 255)},
		{name: "icons", keys: next},
		{name: "widgets", keys: next},
		{name: "accordion", keys: into},
		{name: "activity", keys: next, moving: image.Rect(570, 330, 602, 362)},
		{name: "button", keys: next},
		{name: "card", keys: next},
		{name: "entry", keys: next},
		{name: "form", keys: next},
		{name: "input", keys: next},
		{name: "progress", keys: next, moving: image.Rect(188, 150, 900, 350)},
		{name: "text", keys: next},
		{name: "toolbar", keys: next},
		{name: "collections", keys: next},
		{name: "list", keys: into},
		{name: "table", keys: next},
		{name: "tree", keys: next},
		{name: "gridwrap", keys: next},
		{name: "containers", keys: next},
		{name: "apptabs", keys: into},
		{name: "border", keys: next},
		{name: "box", keys: next},
		{name: "center", keys: next},
		{name: "doctabs", keys: next},
		{name: "grid", keys: next},
		{name: "scroll", keys: next},
		{name: "split", keys: next},
		{name: "innerwindow", keys: next},
		{name: "dialogs", keys: next},
		{name: "windows", keys: next},
		{name: "binding", keys: next, random: image.Rect(545, 318, 900, 440)},
		{name: "advanced", keys: next},
		{name: "welcome", keys: top},
	}
}

// A pair is the demo in both builds, each on a desktop of its own.
type pair struct{ stock, ours *app }

func openPair(t testing.TB, stock, ours build) pair {
	t.Helper()
	open := func(b build) *app {
		d := newDesktop(t, b, image.Pt(1280, 900))
		d.serve()
		return d.open(demo())
	}
	return pair{open(stock), open(ours)}
}

func (p pair) both() []*app { return []*app{p.stock, p.ours} }

// change runs xdotool commands on both apps, and waits until a part of each window
// is no longer what it was.
func (p pair) change(what, commands string, part image.Rectangle) {
	var before []*image.RGBA
	for _, a := range p.both() {
		before = append(before, a.part(part))
		a.do(commands)
	}
	for i, a := range p.both() {
		a.t.Helper()
		await(a.t, what+" from "+a.build.String(), func() bool { return !same(before[i], a.part(part), part) })
	}
}

// closeNotice clicks the button of the notice with which the demo opens.
const closeNotice = "mousemove --window WINDOW 320 279 click 1"

func (p pair) dismiss() {
	p.change("the notice to go", closeNotice, image.Rect(10, 100, 100, 110))
}

// enlarge makes room for every page, and gives the tree the keyboard.
func (p pair) enlarge() {
	for _, a := range p.both() {
		a.do("windowmove WINDOW 0 0 windowsize WINDOW 900 700")
		await(a.t, "a larger picture", func() bool {
			a.locate()
			return a.place.Size() == image.Pt(900, 700) && a.place.Min.X < 10 && !blank(a.part(image.Rect(0, 660, 150, 700)))
		})
		// The pointer stays in the window, or stock Fyne would leave a row hovered, and reuse it anywhere.
		a.do("mousemove --window WINDOW 90 55 click 1 mousemove --window WINDOW 800 14")
	}
}

// turn goes to the next page, and waits for its title.
func (p pair) turn(to page) {
	p.change("the page "+to.name, to.keys, title())
}

func title() image.Rectangle { return image.Rect(195, 40, 330, 60) }
