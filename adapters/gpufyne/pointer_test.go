package gpufyne_test

import (
	"fmt"
	"image/color"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// spy writes down what the pointer does to it.
type spy struct {
	widget.BaseWidget
	seen []string
}

func (s *spy) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(canvas.NewRectangle(color.Black))
}

func (s *spy) note(what string, at fyne.Position) {
	s.seen = append(s.seen, fmt.Sprintf("%s %g,%g", what, at.X, at.Y))
}

func (s *spy) Tapped(e *fyne.PointEvent)          { s.note("tap", e.Position) }
func (s *spy) TappedSecondary(e *fyne.PointEvent) { s.note("menu", e.Position) }
func (s *spy) MouseIn(e *desktop.MouseEvent)      { s.note("in", e.Position) }
func (s *spy) MouseMoved(*desktop.MouseEvent)     {}
func (s *spy) MouseOut()                          { s.seen = append(s.seen, "out") }
func (s *spy) Dragged(e *fyne.DragEvent)          { s.note("drag", fyne.NewPos(e.Dragged.Components())) }
func (s *spy) DragEnd()                           { s.seen = append(s.seen, "drop") }

func (s *spy) take() string {
	return ask(func() string {
		seen := strings.Join(s.seen, "; ")
		s.seen = nil
		return seen
	})
}

type doubleSpy struct{ spy }

func (s *doubleSpy) DoubleTapped(e *fyne.PointEvent) { s.note("double", e.Position) }

func TestPointer(t *testing.T) {
	s := &spy{}
	s.ExtendBaseWidget(s)
	d := open(t, func(fyne.Window) fyne.CanvasObject { return container.NewWithoutLayout(at(100, 50, 80, 40, s)) })
	left := func(x, y float32, down bool) client.Event { return button(client.ButtonLeft, x, y, down) }
	for _, step := range []struct {
		name, want string
		events     []client.Event
	}{
		{"beside it", "", []client.Event{move(99, 60), left(99, 60, true), left(99, 60, false)}},
		{"a tap", "in 10,5; tap 10,5", []client.Event{move(110, 55), left(110, 55, true), left(110, 55, false)}},
		{"a shaky tap", "tap 11,5", []client.Event{left(110, 55, true), move(111, 55), left(111, 55, false)}},
		{"the other button", "menu 11,5", []client.Event{button(client.ButtonRight, 111, 55, true), button(client.ButtonRight, 111, 55, false)}},
		{"a drag out of it", "drag 100,-5; drop; out", []client.Event{left(111, 55, true), move(211, 50), left(211, 50, false)}},
		{"a press elsewhere", "in 1,1", []client.Event{left(211, 50, true), move(101, 51), left(101, 51, false)}},
		{"leaving the window", "out", []client.Event{client.HoverEvent{}}},
	} {
		d.user(step.events...)
		check.Equal(t, step.name, s.take(), step.want)
	}
}

func TestDoubleTap(t *testing.T) {
	s := &doubleSpy{}
	s.ExtendBaseWidget(s)
	d := open(t, func(fyne.Window) fyne.CanvasObject { return s })
	down, up := button(client.ButtonLeft, 5, 6, true), button(client.ButtonLeft, 5, 6, false)
	d.user(down, up)
	d.until("a lone tap comes after the delay", func() bool { return len(s.seen) > 0 })
	check.Equal(t, "one tap", s.take(), "tap 5,6")

	fyne.Do(func() { // so that all four are waiting, however slow the machine is
		for _, e := range []client.Event{down, up, down, up} {
			check.OK(t, d.conn.Inject(t.Name(), e))
		}
	})
	d.until("two taps have come", func() bool { return len(s.seen) > 0 })
	check.Equal(t, "two taps", s.take(), "double 5,6")
}

func TestScrollingClips(t *testing.T) {
	s := &spy{}
	s.ExtendBaseWidget(s)
	var scroll *container.Scroll
	d := open(t, func(fyne.Window) fyne.CanvasObject {
		tall := canvas.NewRectangle(red)
		tall.SetMinSize(fyne.NewSize(10, 1000))
		scroll = at(50, 50, 200, 100, container.NewVScroll(container.NewStack(s, tall)))
		return container.NewWithoutLayout(scroll)
	})
	d.user(client.ScrollEvent{Pos: client.Pt(100, 100), Delta: client.Pt(0, 2)})
	check.Equal(t, "offset", ask(func() float32 { return scroll.Offset.Y }), 50)
	picture := d.capture()
	check.Equal(t, "inside", picture.RGBAAt(100, 100), red)
	for _, y := range []int{49, 150} {
		check.Equal(t, "outside", picture.RGBAAt(100, y), picture.RGBAAt(0, 0))
		d.click(100, float32(y))
	}
	check.Equal(t, "taps on the hidden part", s.take(), "")
	d.click(100, 100)
	check.Equal(t, "a tap on the rest", s.take(), "in 50,100; tap 50,100")
}

func TestSelect(t *testing.T) {
	var choice *widget.Select
	d := open(t, func(fyne.Window) fyne.CanvasObject {
		choice = widget.NewSelect([]string{"one", "two"}, nil)
		return container.NewVBox(choice)
	})
	overlays := func() int { return len(d.window.Canvas().Overlays().List()) }
	d.click(50, 15)
	check.Equal(t, "overlays", ask(overlays), 1)
	d.click(390, 290)
	check.Equal(t, "overlays after a tap elsewhere", ask(overlays), 0)
	d.click(50, 15)
	d.click(50, 90)
	check.Equal(t, "chosen", ask(func() string { return choice.Selected }), "two")
}
