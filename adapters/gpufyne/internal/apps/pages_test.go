package apps

import (
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"path/filepath"
	"testing"
	"time"
)

// With -artifacts, this keeps each page's two pictures, stock on the left.
func TestDemoLooksLikeStock(t *testing.T) {
	stock, ours := buildBoth(t, demo())
	p := openPair(t, stock, ours)
	p.tour(t)
}

func (p pair) tour(t *testing.T) {
	p.compare(t, page{name: "notice"})
	p.dismiss()
	p.enlarge()
	for _, page := range demoPages() {
		p.turn(page)
		p.compare(t, page)
		if !page.moving.Empty() {
			before := p.ours.part(page.moving)
			await(t, page.name+" to move", func() bool { return !same(before, p.ours.part(page.moving), page.moving) })
		}
	}
	for _, g := range gestures() {
		p.change(g.name, g.commands, g.changes)
		p.compare(t, page{name: g.name})
	}
}

// A gesture is xdotool commands, and a part of the window that they must change.
type gesture struct {
	name, commands string
	changes        image.Rectangle
}

// gestures go on from a tour, which leaves the tree's branches open. None comes near a link.
func gestures() []gesture {
	at := func(x, y int) string { return fmt.Sprintf("mousemove --window WINDOW %d %d ", x, y) }
	field, lines := image.Rect(200, 124, 500, 142), image.Rect(200, 240, 500, 260)
	return []gesture{
		{"tap", at(90, 402) + "click 1", title()},
		{"typing", at(600, 133) + "click 1 type Typed,text", field},
		{"selection", "key shift+Left shift+Left shift+Left shift+Left", image.Rect(250, 124, 262, 142)},
		{"tab-and-paste", "key ctrl+c Tab Tab ctrl+v", image.Rect(210, 240, 500, 260)},
		{"context-menu", at(600, 270) + "click 3", lines.Add(image.Pt(400, 50))},
		{"menu-gone", at(600, 600) + "click 1", lines.Add(image.Pt(400, 50))},
		{"hover", at(90, 480), image.Rect(10, 465, 40, 495)},
		{"inputs", "click 1", title()},
		{"drag", at(259, 445) + "mousedown 1 " + at(400, 445) + at(600, 445), image.Rect(500, 435, 620, 455)},
		{"drop-down", "mouseup 1 " + at(600, 133) + "click 1", field.Add(image.Pt(0, 39))},
		{"choice", at(600, 205) + "click 1", field},
		{"wheel", at(90, 300) + "click --repeat 4 --delay 20 5", image.Rect(30, 40, 150, 100)},
		{"light-theme", at(137, 678) + "click 1", title()},
		{"main-menu", at(27, 14) + "click 1", image.Rect(10, 40, 150, 100)},
		{"submenu", at(60, 48), image.Rect(200, 40, 300, 120)},
	}
}

// compare waits until the two windows look alike, since either may need more frames.
func (p pair) compare(t *testing.T, page page) {
	t.Helper()
	deadline := time.Now().Add(patience)
	if t.Failed() { // one fault may show on every page
		deadline = time.Now().Add(time.Second)
	}
	for ; ; time.Sleep(20 * time.Millisecond) {
		p.stock.locate()
		p.ours.locate()
		stock, ours := p.stock.picture(), p.ours.picture()
		err := alike(stock, ours, page.moving.Union(page.random))
		if err != nil && time.Now().Before(deadline) {
			continue
		}
		name := filepath.Join(t.ArtifactDir(), page.name+".png")
		save(t, name, sideBySide(stock, ours), png.BestSpeed)
		if err != nil {
			t.Errorf("%s: %v; -artifacts keeps the pictures", page.name, err)
		}
		return
	}
}

func sideBySide(left, right *image.RGBA) *image.RGBA {
	moved := right.Rect.Add(image.Pt(left.Rect.Dx(), 0))
	m := image.NewRGBA(left.Rect.Union(moved))
	draw.Draw(m, left.Rect, left, image.Point{}, draw.Src)
	draw.Draw(m, moved, right, image.Point{}, draw.Src)
	return m
}
