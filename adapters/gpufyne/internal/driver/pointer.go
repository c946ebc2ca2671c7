package driver

import (
	"image"
	"reflect"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/tree"
	"github.com/gpusrv/gpusrv/client"
)

const (
	dragThreshold = 2  // units along either axis
	notch         = 25 // the units that one notch of the wheel scrolls
)

// pointer turns a window's motion and button events into hovers, taps and drags.
type pointer struct {
	window  *window
	at      fyne.Position
	held    desktop.MouseButton
	cursor  desktop.Cursor // nil for the arrow
	hovered fyne.CanvasObject
	pressed fyne.CanvasObject
	drag    drag
	first   *firstTap
}

// drag begins with a press on something that can be dragged.
type drag struct {
	object fyne.CanvasObject
	moving bool
	last   fyne.Position // the pointer's position at the last drag event
	corner fyne.Position // the object's position on the canvas, at the press
	place  fyne.Position // the object's position in its parent, at the press
}

// firstTap is a tap that is delayed, in case a second one makes it a double tap.
type firstTap struct {
	object fyne.CanvasObject
	event  fyne.PointEvent
	timer  *time.Timer
}

// dragged returns the object that is being dragged, or nil until the pointer has moved far enough.
func (p *pointer) dragged() fyne.CanvasObject {
	if !p.drag.moving {
		return nil
	}
	return p.drag.object
}

func (p *pointer) point(hit tree.Hit) fyne.PointEvent {
	return fyne.PointEvent{Position: hit.At, AbsolutePosition: p.at}
}

func (p *pointer) move(to fyne.Position, modifiers fyne.KeyModifier) {
	p.at = to
	d := &p.drag
	step := fyne.NewDelta(to.X-d.last.X, to.Y-d.last.Y)
	d.moving = d.moving || d.object != nil && max(step.DX, -step.DX, step.DY, -step.DY) >= dragThreshold

	hits := p.window.canvas.hitTest(to)
	p.setCursor(hits.Front(tree.Is[desktop.Cursorable]).Object)
	p.hover(hits.Front(tree.Is[desktop.Hoverable]), modifiers)
	if d.moving {
		d.last = to
		inside := to.Subtract(d.corner).Subtract(d.object.Position().Subtract(d.place))
		d.object.(fyne.Draggable).Dragged(&fyne.DragEvent{PointEvent: p.point(tree.Hit{At: inside}), Dragged: step})
	}
}

// hover sends the hover events for a hit. It does not change the hover state of the object that is being dragged.
func (p *pointer) hover(hit tree.Hit, modifiers fyne.KeyModifier) {
	event := &desktop.MouseEvent{PointEvent: p.point(hit), Button: p.held, Modifier: modifiers}
	switch hit.Object {
	case nil, p.dragged():
		p.leave()
	case p.hovered:
		hit.Object.(desktop.Hoverable).MouseMoved(event)
	default:
		p.unhover()
		p.hovered = hit.Object
		hit.Object.(desktop.Hoverable).MouseIn(event)
	}
}

func (p *pointer) leave() {
	if p.hovered != p.dragged() {
		p.unhover()
	}
}

func (p *pointer) unhover() {
	if was := p.hovered; was != nil {
		p.hovered = nil
		was.(desktop.Hoverable).MouseOut()
	}
}

// setCursor sets the cursor that o asks for, or the default cursor if o is nil.
func (p *pointer) setCursor(o fyne.CanvasObject) {
	var cursor desktop.Cursor
	if o != nil {
		cursor = o.(desktop.Cursorable).Cursor()
	}
	if cursor == desktop.DefaultCursor {
		cursor = nil
	}
	if reflect.DeepEqual(cursor, p.cursor) { // an app's cursor need not be comparable
		return
	}
	p.cursor = cursor
	p.window.withRemote(func(remote *client.Window) {
		if cursor != nil {
			if picture, x, y := cursor.Image(); picture != nil {
				texture, err := p.window.driver.conn.NewTexture(picture, client.TextureOptions{})
				report("make a cursor", err)
				if err == nil {
					defer texture.Release()
					remote.SetCursorImage(texture, image.Pt(x, y))
				}
				return
			}
		}
		standard, _ := cursor.(desktop.StandardCursor)
		remote.SetCursor(map[desktop.StandardCursor]client.Cursor{
			desktop.TextCursor: client.CursorText, desktop.CrosshairCursor: client.CursorCrosshair,
			desktop.PointerCursor: client.CursorHand, desktop.HiddenCursor: client.CursorNone,
			desktop.HResizeCursor: client.CursorResizeX, desktop.VResizeCursor: client.CursorResizeY,
		}[standard])
	})
}

func takesButtons(o fyne.CanvasObject) bool {
	switch o.(type) {
	case fyne.Tappable, fyne.SecondaryTappable, fyne.DoubleTappable, fyne.Focusable, desktop.Mouseable:
		return true
	}
	return false
}

func (p *pointer) button(e client.ButtonEvent) {
	var button desktop.MouseButton
	switch e.Button {
	case client.ButtonLeft:
		button = desktop.MouseButtonPrimary
	case client.ButtonRight:
		button = desktop.MouseButtonSecondary
	case client.ButtonMiddle:
		button = desktop.MouseButtonTertiary
	default:
		return // Fyne has no name for it
	}
	p.at = p.window.toFyne(e.Pos)
	p.window.keyboard.loneKey = ""
	hits := p.window.canvas.hitTest(p.at)
	hit := hits.Front(takesButtons)
	event := &desktop.MouseEvent{PointEvent: p.point(hit), Button: button, Modifier: modifiersOf(e.Mods)}
	if e.Down {
		p.press(hits, hit.Object, event)
	} else {
		p.release(hit.Object, event)
	}
}

func (p *pointer) press(hits tree.Hits, o fyne.CanvasObject, e *desktop.MouseEvent) {
	if p.first != nil && p.first.object != o {
		p.singleTap(p.first)
	}
	p.held, p.pressed = p.held|e.Button, o
	if hit := hits.Front(tree.Is[fyne.Draggable]); hit.Object != nil && e.Button != desktop.MouseButtonSecondary && !p.drag.moving {
		p.drag = drag{object: hit.Object, last: p.at, corner: p.at.Subtract(hit.At), place: hit.Object.Position()}
	}
	if hits.Front(tree.Is[fyne.Focusable]).Object == nil {
		p.window.canvas.Unfocus()
	}
	if target, ok := o.(desktop.Mouseable); ok {
		target.MouseDown(e)
	}
}

func (p *pointer) release(o fyne.CanvasObject, e *desktop.MouseEvent) {
	p.held &^= e.Button
	pressed, dragged := p.pressed, p.dragged()
	if target, ok := dragged.(desktop.Mouseable); ok {
		e.Position = p.at.Subtract(p.drag.corner)
		target.MouseUp(e)
	} else if target, ok := o.(desktop.Mouseable); ok {
		target.MouseUp(e)
	}
	p.pressed, p.drag = nil, drag{}
	switch {
	case dragged != nil:
		dragged.(fyne.Draggable).DragEnd()
		p.move(p.at, e.Modifier)
	case o == nil || o != pressed:
	case e.Button == desktop.MouseButtonPrimary:
		p.tap(o, e.PointEvent)
	case e.Button == desktop.MouseButtonSecondary:
		if target, ok := o.(fyne.SecondaryTappable); ok {
			target.TappedSecondary(&e.PointEvent)
		}
	}
}

// tap delivers a tap. For an object that takes double taps, it first waits for a second tap.
func (p *pointer) tap(o fyne.CanvasObject, e fyne.PointEvent) {
	target, doubles := o.(fyne.DoubleTappable)
	if first := p.first; doubles && first != nil && first.object == o {
		first.timer.Stop()
		p.first = nil
		target.DoubleTapped(&first.event)
		return
	}
	tap := &firstTap{object: o, event: e}
	p.first = tap
	if doubles {
		tap.timer = time.AfterFunc(doubleTapDelay, func() { p.window.driver.loop.Post(func() { p.singleTap(tap) }) })
	} else {
		p.singleTap(tap)
	}
}

func (p *pointer) singleTap(tap *firstTap) {
	if p.first != tap || p.window.closed {
		return
	}
	p.first = nil
	if target, ok := tap.object.(fyne.Tappable); ok {
		target.Tapped(&tap.event)
	}
}

// cancel ends a press or a drag whose release will never arrive.
func (p *pointer) cancel() {
	dragged := p.dragged()
	p.held, p.pressed, p.drag = 0, nil, drag{}
	if dragged != nil {
		dragged.(fyne.Draggable).DragEnd()
	}
}

func (p *pointer) scroll(at fyne.Position, notches client.Point) {
	p.at = at
	if hit := p.window.canvas.hitTest(at).Front(tree.Is[fyne.Scrollable]); hit.Object != nil {
		hit.Object.(fyne.Scrollable).Scrolled(&fyne.ScrollEvent{
			PointEvent: p.point(hit), Scrolled: fyne.NewDelta(-notches.X*notch, -notches.Y*notch),
		})
	}
}
