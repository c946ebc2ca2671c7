// Package menubar draws the row of menus at the top of a window, which each Fyne driver must supply.
package menubar

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const shadowDepth = 4

// Bar shows a main menu. While one of its menus is open it covers the canvas, and has the keyboard.
type Bar struct {
	widget.BaseWidget
	canvas   fyne.Canvas
	headings []*heading
	open     *heading
}

// New returns a bar for a main menu with at least one menu. It makes the first menu end in an item that calls quit.
func New(main *fyne.MainMenu, on fyne.Canvas, quit func()) *Bar {
	endWithQuit(main.Items[0], quit)
	b := &Bar{canvas: on}
	b.ExtendBaseWidget(b)
	for _, menu := range main.Items {
		b.headings = append(b.headings, newHeading(b, menu))
	}
	return b
}

func endWithQuit(menu *fyne.Menu, quit func()) {
	label := lang.L("Quit")
	if n := len(menu.Items); n == 0 || !menu.Items[n-1].IsQuit && menu.Items[n-1].Label != label {
		menu.Items = append(menu.Items, fyne.NewMenuItemSeparator(), fyne.NewMenuItem(label, nil))
	}
	menu.Items[len(menu.Items)-1].IsQuit = true
	for _, item := range menu.Items {
		if item.IsQuit && item.Action == nil {
			item.Action = quit
		}
	}
}

// Action returns the action of the menu item that has the shortcut, or nil.
func Action(menus []*fyne.Menu, shortcut fyne.Shortcut) func() {
	for _, menu := range menus {
		if menu == nil {
			continue
		}
		for _, item := range menu.Items {
			if item.Action != nil && item.Shortcut != nil && item.Shortcut.ShortcutName() == shortcut.ShortcutName() {
				return item.Action
			}
			if action := Action([]*fyne.Menu{item.ChildMenu}, shortcut); action != nil {
				return action
			}
		}
	}
	return nil
}

// IsOpen reports whether a menu is showing.
func (b *Bar) IsOpen() bool { return b.open != nil }

// Toggle opens the first menu, or closes the one that is open.
func (b *Bar) Toggle() { b.headings[0].Tapped(nil) }

// Close hides the menu that is open, if there is one.
func (b *Bar) Close() {
	if b.open != nil {
		b.canvas.Unfocus()
		b.show(nil)
	}
}

func (b *Bar) show(h *heading) {
	if b.open == h {
		return
	}
	if was := b.open; was != nil {
		was.menu.DeactivateChild()
		was.menu.Hide()
	}
	b.open = h
	if h != nil {
		h.menu.Show()
		h.menu.Resize(h.menu.MinSize())
	}
	b.Refresh()
}

// CreateRenderer implements [fyne.Widget].
func (b *Bar) CreateRenderer() fyne.WidgetRenderer {
	r := &barRenderer{bar: b, row: container.NewHBox(), scrim: &scrim{bar: b}}
	r.scrim.ExtendBaseWidget(r.scrim)
	r.objects = []fyne.CanvasObject{r.scrim, &r.shadow, &r.background, r.row}
	for _, h := range b.headings {
		r.row.Objects, r.objects = append(r.row.Objects, h), append(r.objects, h.menu)
	}
	r.colour()
	return r
}

type barRenderer struct {
	bar        *Bar
	scrim      *scrim
	shadow     canvas.LinearGradient
	background canvas.Rectangle
	row        *fyne.Container
	objects    []fyne.CanvasObject
}

func (r *barRenderer) Objects() []fyne.CanvasObject { return r.objects }
func (r *barRenderer) Destroy()                     {}

func (r *barRenderer) MinSize() fyne.Size {
	return r.row.MinSize().AddWidthHeight(2*theme.InnerPadding(), 0)
}

func (r *barRenderer) Layout(size fyne.Size) {
	margin := theme.InnerPadding()
	r.background.Resize(size)
	r.shadow.Move(fyne.NewPos(0, size.Height))
	r.shadow.Resize(fyne.NewSize(size.Width, shadowDepth))
	r.row.Move(fyne.NewPos(margin, 0))
	r.row.Resize(size.SubtractWidthHeight(2*margin, 0))
	var covered fyne.Size
	if h := r.bar.open; h != nil {
		covered = r.bar.canvas.Size()
		h.menu.Move(h.Position().AddXY(margin, h.Size().Height))
	}
	r.scrim.Resize(covered)
}

func (r *barRenderer) colour() {
	r.background.FillColor = theme.Color(theme.ColorNameBackground)
	r.shadow.StartColor, r.shadow.EndColor = theme.Color(theme.ColorNameShadow), color.Transparent
}

func (r *barRenderer) Refresh() {
	r.colour()
	r.row.Refresh()
	r.Layout(r.bar.Size())
	canvas.Refresh(r.bar)
}

// scrim covers the content while a menu is open, and receives its pointer events. A tap on it closes the menu.
type scrim struct {
	widget.BaseWidget
	bar *Bar
}

func (*scrim) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(&canvas.Rectangle{})
}

func (v *scrim) Tapped(*fyne.PointEvent)      { v.bar.Close() }
func (*scrim) MouseIn(*desktop.MouseEvent)    {}
func (*scrim) MouseMoved(*desktop.MouseEvent) {}
func (*scrim) MouseOut()                      {}
