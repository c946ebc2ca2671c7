package driver

import (
	"image"
	"image/color"
	"math"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/menubar"
	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/paint"
	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/tree"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol"
)

// maxLayoutPasses bounds the layout passes before one frame, for a layout that never becomes stable.
const maxLayoutPasses = 4

// surface implements [fyne.Canvas]. It draws a window's content, then its menu bar, and then its overlays.
type surface struct {
	fyne.ShortcutHandler
	window   *window
	painter  *paint.Painter
	layouter tree.Layouter
	dirty    atomic.Bool // a frame has been asked for
	drawn    bool

	content, menu tree.Layer
	bar           *menubar.Bar
	overlays      overlays

	size, least fyne.Size
	padded      bool

	onRune                    func(rune)
	onKey, onKeyDown, onKeyUp func(*fyne.KeyEvent)
}

var _ desktop.Canvas = (*surface)(nil)

func newSurface(d *Driver, w *window) *surface {
	c := &surface{window: w, painter: paint.New(d.conn, d.fonts)}
	c.layouter = tree.Layouter{Index: &d.index, Canvas: c, Stale: c.painter.Stale}
	c.content.Root, c.overlays.canvas = &canvas.Rectangle{}, c
	return c
}

func (c *surface) Content() fyne.CanvasObject                  { return c.content.Root }
func (c *surface) Size() fyne.Size                             { return c.size }
func (c *surface) Scale() float32                              { return c.window.scale() }
func (c *surface) Overlays() fyne.OverlayStack                 { return &c.overlays }
func (c *surface) InteractiveArea() (fyne.Position, fyne.Size) { return fyne.Position{}, c.size }

func (c *surface) OnTypedRune() func(rune)              { return c.onRune }
func (c *surface) OnTypedKey() func(*fyne.KeyEvent)     { return c.onKey }
func (c *surface) OnKeyDown() func(*fyne.KeyEvent)      { return c.onKeyDown }
func (c *surface) OnKeyUp() func(*fyne.KeyEvent)        { return c.onKeyUp }
func (c *surface) SetOnTypedRune(f func(rune))          { c.onRune = f }
func (c *surface) SetOnTypedKey(f func(*fyne.KeyEvent)) { c.onKey = f }
func (c *surface) SetOnKeyDown(f func(*fyne.KeyEvent))  { c.onKeyDown = f }
func (c *surface) SetOnKeyUp(f func(*fyne.KeyEvent))    { c.onKeyUp = f }

func (c *surface) PixelCoordinateForPosition(p fyne.Position) (x, y int) {
	return int(math.Round(float64(p.X * c.Scale()))), int(math.Round(float64(p.Y * c.Scale())))
}

func (c *surface) SetContent(content fyne.CanvasObject) {
	if content == nil {
		content = &canvas.Rectangle{}
	}
	content.Resize(content.MinSize()) // text that wraps knows its height only once it has a width
	c.content.SetRoot(content)
	c.window.fit()
}

func (c *surface) setBar(bar *menubar.Bar) {
	c.bar, c.menu = bar, tree.Layer{}
	if bar != nil {
		c.menu.Root = bar
	}
}

// Refresh may be called from any goroutine.
func (c *surface) Refresh(o fyne.CanvasObject) {
	c.layouter.Index.Refreshed(o)
	c.SetDirty()
}

// SetDirty may be called from any goroutine. Fyne finds it by a type assertion, when an object moves or is hidden.
func (c *surface) SetDirty() {
	if !c.dirty.Swap(true) {
		c.window.withRemote((*client.Window).RequestFrame)
	}
}

// roots returns the root of each layer, in the order of drawing.
func (c *surface) roots() []fyne.CanvasObject {
	roots := append(make([]fyne.CanvasObject, 0, 4), c.content.Root)
	if c.bar != nil {
		roots = append(roots, c.bar)
	}
	return append(roots, c.overlays.List()...)
}

// margins returns the padding around the content, and the height of the menu bar.
func (c *surface) margins() (padding, bar float32) {
	if c.padded {
		padding = theme.Padding()
	}
	if c.bar != nil {
		bar = c.bar.MinSize().Height
	}
	return padding, bar
}

func (c *surface) minSize() fyne.Size {
	padding, bar := c.margins()
	return c.content.Root.MinSize().AddWidthHeight(2*padding, 2*padding+bar)
}

func (c *surface) resize(size fyne.Size) {
	c.size = fyne.NewSize(float32(math.Ceil(float64(size.Width))), float32(math.Ceil(float64(size.Height))))
	padding, bar := c.margins()
	c.content.Root.Resize(c.size.SubtractWidthHeight(2*padding, 2*padding+bar))
	c.content.Root.Move(fyne.NewPos(padding, padding+bar))
	if c.bar != nil {
		c.bar.Resize(fyne.NewSize(c.size.Width, bar))
		c.bar.Refresh()
	}
	for _, overlay := range c.overlays.List() {
		if tree.Is[*widget.PopUp](overlay) { // A PopUp's Resize would resize its content.
			overlay.Refresh()
		} else {
			overlay.Resize(c.size)
		}
	}
	c.SetDirty()
}

// updateLayout updates the layout, and reports whether it has become stable.
func (c *surface) updateLayout() bool {
	for range maxLayoutPasses {
		moved := c.layouter.Pass(c.roots())
		if least := c.minSize(); least != c.least {
			c.least, moved = least, true
			c.window.fit()
		}
		if !moved {
			return true
		}
	}
	return false
}

// paint draws the canvas on cv, whose unit is a pixel. If filled is not nil, cv is already cleared to that colour.
func (c *surface) paint(cv *client.Canvas, pixels image.Point, filled color.Color) {
	if background := theme.Color(theme.ColorNameBackground); filled == nil || color.RGBA64Model.Convert(background) != color.RGBA64Model.Convert(filled) {
		cv.Clear(background)
	}
	c.painter.Paint(cv, pixels, c.Scale(), c.roots())
}

// Capture draws the canvas again, so it works for a window that is hidden or was never shown.
func (c *surface) Capture() image.Image {
	c.updateLayout()
	side := func(v float32) int { return min(max(int(math.Ceil(float64(v*c.Scale()))), 1), protocol.MaxWindowSide) }
	pixels := image.Pt(side(c.size.Width), side(c.size.Height))
	target, err := c.window.driver.conn.NewTarget(pixels, client.TargetOptions{})
	if err == nil {
		defer target.Release()
		c.paint(target.Canvas(), pixels, nil)
		var picture image.Image
		picture, err = target.Image()
		if err == nil {
			return picture
		}
	}
	report("capture a canvas", err)
	return image.NewRGBA(image.Rectangle{})
}
