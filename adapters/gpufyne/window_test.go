package gpufyne_test

import (
	"image"
	"image/color"
	"strconv"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu/fault"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/server"
)

func block(c color.Color, w, h float32) *canvas.Rectangle {
	r := canvas.NewRectangle(c)
	r.SetMinSize(fyne.NewSize(w, h))
	return r
}

func TestResizeAndScale(t *testing.T) {
	s := &spy{}
	s.ExtendBaseWidget(s)
	d := open(t, func(fyne.Window) fyne.CanvasObject { return container.NewBorder(block(red, 1, 20), nil, nil, nil, s) })
	d.user(client.ResizeEvent{Size: client.Pt(500, 200), Scale: 2})
	d.until("the size is in units", func() bool { return d.window.Canvas().Size() == fyne.NewSize(500, 200) })
	picture := d.capture()
	check.Equal(t, "pixels", picture.Rect.Max, image.Pt(1000, 400))
	check.Equal(t, "the block's last row", picture.RGBAAt(999, 39), red)
	check.Equal(t, "under it", picture.RGBAAt(999, 40) == red, false)
	d.click(100, 68)
	check.Equal(t, "a tap", s.take(), "in 50,10; tap 50,10")
}

func TestUserScale(t *testing.T) {
	t.Setenv("FYNE_SCALE", "1.5")
	s := &spy{}
	s.ExtendBaseWidget(s)
	d := open(t, func(fyne.Window) fyne.CanvasObject { return s })
	d.rest()
	check.Equal(t, "pixels", d.capture().Rect.Max, image.Pt(600, 450))
	d.click(300, 150)
	check.Equal(t, "a tap", s.take(), "in 200,100; tap 200,100")
}

func TestLayoutFollowsItsObjects(t *testing.T) {
	top, hidden, under := block(red, 10, 10), block(green, 10, 30), block(blue, 10, 10)
	hidden.Hide()
	d := open(t, func(fyne.Window) fyne.CanvasObject {
		return container.NewVBox(container.NewVBox(top, hidden), under)
	})
	lies := func(y float32) func() bool {
		return func() bool { return d.app.Driver().AbsolutePositionForObject(under).Y == y }
	}
	d.until("it is under the first", lies(14))
	fyne.Do(func() { hidden.Show(); hidden.Refresh() })
	d.until("it makes way", lies(48))
	fyne.Do(hidden.Hide)
	d.until("it goes back", lies(14))
	fyne.Do(func() { top.SetMinSize(fyne.NewSize(640, 10)); top.Refresh() })
	d.until("the window grows", func() bool { return d.window.Canvas().Size() == fyne.NewSize(640, 300) })
}

type roomy struct{ fyne.Theme }

func (r roomy) Size(name fyne.ThemeSizeName) float32 {
	if name == theme.SizeNamePadding {
		return 20
	}
	return r.Theme.Size(name)
}

func (r roomy) Color(name fyne.ThemeColorName, v fyne.ThemeVariant) color.Color {
	switch name {
	case theme.ColorNameBackground:
		return blue
	case theme.ColorNameForeground:
		return red
	}
	return r.Theme.Color(name, v)
}

func TestThemeOverrideKeepsItsPadding(t *testing.T) {
	top, under := block(red, 10, 10), block(blue, 10, 10)
	d := open(t, func(fyne.Window) fyne.CanvasObject {
		return container.NewThemeOverride(container.NewVBox(top, under), roomy{theme.DefaultTheme()})
	})
	fyne.Do(func() { top.SetMinSize(fyne.NewSize(10, 15)); top.Refresh() })
	d.until("the gap is the override's", func() bool { return under.Position().Y == 35 })
}

func TestThemeChange(t *testing.T) {
	d := open(t, func(fyne.Window) fyne.CanvasObject {
		return container.NewWithoutLayout(at(0, 0, 48, 48, widget.NewIcon(theme.MediaStopIcon())))
	})
	before := d.rest()
	check.Equal(t, "the icon is red already", d.capture().RGBAAt(24, 24) == red, false)
	fyne.DoAndWait(func() { d.app.Settings().SetTheme(roomy{theme.DefaultTheme()}) })
	check.Equal(t, "redrawn", d.rest() > before, true)
	picture := d.capture()
	check.Equal(t, "background", picture.RGBAAt(200, 200), blue)
	check.Equal(t, "icon", picture.RGBAAt(24, 24), red)
}

func TestOnlyAChangedWindowIsDrawn(t *testing.T) {
	changing := block(red, 10, 10)
	d := open(t, func(fyne.Window) fyne.CanvasObject { return changing })
	fyne.DoAndWait(func() {
		other := d.app.NewWindow("other")
		other.SetContent(widget.NewLabel("still"))
		other.Show()
	})
	before := d.rest()
	d.user(move(10, 10), move(20, 20))
	check.Equal(t, "frames after idle motion", d.rest(), before)
	fyne.DoAndWait(func() {
		changing.Refresh()
		changing.Refresh()
	})
	check.Equal(t, "frames after a change", d.rest(), before+1)
}

func TestAnimation(t *testing.T) {
	r := block(red, 10, 10)
	d := open(t, func(fyne.Window) fyne.CanvasObject { return container.NewWithoutLayout(r) })
	before := d.rest()
	canvas.NewPositionAnimation(fyne.Position{}, fyne.NewPos(100, 0), 50*time.Millisecond, r.Move).Start()
	d.until("it arrives", func() bool { return r.Position().X == 100 })
	check.Equal(t, "it was drawn, and came to rest", d.rest() > before, true)
}

func TestClosing(t *testing.T) {
	var asked, closed int
	d := open(t, func(w fyne.Window) fyne.CanvasObject {
		w.SetCloseIntercept(func() { asked++ })
		w.SetOnClosed(func() { closed++ })
		return widget.NewLabel("first")
	})
	d.user(client.CloseEvent{})
	check.Equal(t, "asked and closed", ask(func() [2]int { return [2]int{asked, closed} }), [2]int{1, 0})

	fyne.DoAndWait(func() {
		d.window.Close()
		d.window.Close()
		d.app.NewWindow("second").Show()
	})
	check.Equal(t, "windows", ask(func() int { return len(d.app.Driver().AllWindows()) }), 1)
	check.OK(t, d.conn.Inject("second", client.CloseEvent{}))
	<-d.ended
	check.Equal(t, "closed", closed, 1)
}

func TestPagesThatHaveGoneAreReleased(t *testing.T) {
	d := open(t, func(fyne.Window) fyne.CanvasObject { return widget.NewLabel("start") })
	d.rest()
	before := d.stats().Handles
	var last *canvas.Image
	for i := range 10 {
		last = canvas.NewImageFromImage(check.Noise(i, 32, 32))
		fyne.DoAndWait(func() { d.window.SetContent(container.NewStack(last, widget.NewLabel(strconv.Itoa(i)))) })
		d.capture()
	}
	check.Equal(t, "it holds textures", d.stats().Handles > before, true)
	fyne.DoAndWait(func() { d.window.SetContent(widget.NewLabel("end")) })
	d.until("all are released, and forgotten", func() bool {
		return d.stats().Handles == before && d.app.Driver().CanvasForObject(last) == nil
	})
}

func TestRecovery(t *testing.T) {
	var faults fault.Injector
	conn := servertest.NewServer(t, server.Options{Wrap: &faults}).Connect(t, client.Options{})
	d := openOn(t, conn, func(fyne.Window) fyne.CanvasObject {
		return container.NewStack(canvas.NewImageFromImage(check.Noise(1, 40, 30)), widget.NewLabel("Back again 🙂"))
	})
	d.rest()
	want := d.capture()
	faults.Lose()
	fyne.Do(d.window.Content().Refresh)
	d.until("the context has been replaced", func() bool { return faults.Opened() == 2 && conn.Sync() == nil })
	d.rest()
	check.Equal(t, "difference", difference(d.capture(), want), 0)
}

func TestRefusedSize(t *testing.T) {
	d := open(t, func(fyne.Window) fyne.CanvasObject { return block(red, 10, 10) })
	fills := func() bool { return d.window.Canvas().Size() == fyne.NewSize(1920, 1080) }
	d.window.SetFullScreen(true)
	d.until("it fills the screen", fills)
	d.window.Resize(fyne.NewSize(500, 400))
	d.rest()
	d.until("it still fills the screen", fills)
}

func TestThemeChangeKeepsTheSize(t *testing.T) {
	t.Setenv("FYNE_SCALE", "1.5")
	d := open(t, func(fyne.Window) fyne.CanvasObject { return block(red, 10, 10) })
	d.user(client.ResizeEvent{Size: client.Pt(604, 454), Scale: 1}) // no whole number of Fyne's units
	d.rest()
	before := d.stats().LogicalBytes
	fyne.DoAndWait(func() { d.app.Settings().SetTheme(roomy{theme.DefaultTheme()}) })
	d.rest()
	check.Equal(t, "bytes of the window's image", d.stats().LogicalBytes, before)
}

func TestShowingAgainPlacesNewContent(t *testing.T) {
	d := open(t, func(fyne.Window) fyne.CanvasObject { return block(red, 10, 10) })
	check.Equal(t, "its canvas", ask(func() fyne.Canvas {
		fresh := widget.NewLabel("fresh")
		d.window.Hide()
		d.window.SetContent(fresh)
		d.window.Show()
		return d.app.Driver().CanvasForObject(fresh)
	}), d.window.Canvas())
}

func TestWindowsFromAnotherGoroutine(t *testing.T) {
	d := open(t, func(fyne.Window) fyne.CanvasObject { return widget.NewLabel("first") })
	for i := range 5 {
		w := d.app.NewWindow("other")
		w.SetContent(canvas.NewImageFromImage(check.Noise(i, 8, 8)))
		w.Show()
		w.Resize(fyne.NewSize(100, 100))
		w.SetTitle("renamed")
		check.Equal(t, "the last window", d.app.Driver().AllWindows()[1], w)
		w.Close()
	}
	// Only the loop's own goroutine keeps what it posts from running.
	var overtaken bool
	d.window.SetOnClosed(func() {
		ran := make(chan struct{})
		fyne.Do(func() { close(ran) })
		select {
		case <-ran:
			overtaken = true
		case <-time.After(50 * time.Millisecond):
		}
	})
	d.app.Quit()
	<-d.ended
	check.Equal(t, "the loop went on during a callback", overtaken, false)
}
