package menubar

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// heading is a menu's name in the bar. It has the keyboard while its menu is open.
type heading struct {
	widget.BaseWidget
	bar        *Bar
	menu       *widget.Menu
	hovered    bool
	label      canvas.Text
	background canvas.Rectangle
	padded     *fyne.Container
}

func newHeading(bar *Bar, menu *fyne.Menu) *heading {
	h := &heading{bar: bar, menu: widget.NewMenu(menu), label: canvas.Text{Text: menu.Label}}
	h.ExtendBaseWidget(h)
	h.menu.Hide()
	h.menu.OnDismiss = bar.Close
	h.padded = container.NewWithoutLayout(&h.label)
	h.style()
	return h
}

func (h *heading) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewStack(&h.background, h.padded))
}

func (h *heading) Refresh() {
	h.style()
	h.BaseWidget.Refresh()
}

func (h *heading) style() {
	pad := theme.InnerPadding()
	h.padded.Layout = layout.NewCustomPaddedLayout(pad/2, pad/2, pad, pad)
	h.label.Color, h.label.TextSize = theme.Color(theme.ColorNameForeground), theme.TextSize()
	h.background.FillColor, h.background.CornerRadius = nil, theme.SelectionRadiusSize()
	switch {
	case h.bar.open == h:
		h.background.FillColor = theme.Color(theme.ColorNameFocus)
	case h.hovered && !h.bar.IsOpen():
		h.background.FillColor = theme.Color(theme.ColorNameHover)
	}
}

func (h *heading) Tapped(*fyne.PointEvent) {
	if h.bar.IsOpen() {
		h.bar.Close()
		return
	}
	h.bar.show(h)
	h.bar.canvas.Focus(h)
}

func (h *heading) MouseIn(e *desktop.MouseEvent) {
	h.hovered = true
	h.Refresh()
	h.MouseMoved(e)
}

func (h *heading) MouseMoved(*desktop.MouseEvent) {
	if h.bar.IsOpen() {
		h.bar.canvas.Focus(h)
	}
}

func (h *heading) MouseOut() {
	h.hovered = false
	h.Refresh()
}

func (h *heading) FocusGained() {
	if h.bar.IsOpen() {
		h.bar.show(h)
	}
}

func (h *heading) FocusLost()     {}
func (h *heading) TypedRune(rune) {}

func (h *heading) TypedKey(e *fyne.KeyEvent) {
	switch e.Name {
	case fyne.KeyUp:
		h.menu.ActivatePrevious()
	case fyne.KeyDown:
		h.menu.ActivateNext()
	case fyne.KeyLeft:
		if !h.menu.DeactivateLastSubmenu() {
			h.bar.canvas.FocusPrevious()
		}
	case fyne.KeyRight:
		if !h.menu.ActivateLastSubmenu() {
			h.bar.canvas.FocusNext()
		}
	case fyne.KeyReturn, fyne.KeyEnter, fyne.KeySpace:
		h.menu.TriggerLast()
	}
}
