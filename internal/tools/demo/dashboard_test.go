package demo

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

func colourAt(m image.Image, x, y int) rgb {
	c := color.RGBAModel.Convert(m.At(x, y)).(color.RGBA)
	return rgb(c.R)<<16 | rgb(c.G)<<8 | rgb(c.B)
}

func TestDashboardLooksTheSameInAWindow(t *testing.T) {
	c := gpusrvtest.Connect(t)
	d := check.Must(NewDashboard(c))
	still := check.Copy(firstFrame(t, c, d))
	check.Equal(t, "the size", still.Rect.Size(), d.Size())
	check.Equal(t, "the sidebar, the paper and a card", [3]rgb{colourAt(still, 4, 4), colourAt(still, 1036, 4), colourAt(still, 900, 380)}, [3]rgb{night, paper, white})
	for _, icon := range []rgb{blue, teal, amber} {
		check.Equal(t, "a gauge is missing", extent(still, color.RGBAModel.Convert(icon).(color.RGBA)).Empty(), false)
	}

	win := check.Must(c.NewWindow(client.WindowOptions{Size: d.Size()}))
	d.Draw(check.Next[client.FrameEvent](t, win).Canvas, 0)
	must(t, win.Present())
	check.Equal(t, "the pixels are equal", slices.Equal(check.Copy(check.Must(win.Image())).Pix, still.Pix), true)
}

func TestDashboardResponds(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{})
	d := check.Must(NewDashboard(c))
	win := check.Must(c.NewWindow(client.WindowOptions{Size: d.Size()}))
	give := func(events ...client.Event) {
		for _, ev := range events {
			d.Handle(win, ev)
		}
	}
	key := func(k client.Key, mods client.Modifiers) client.Event {
		return client.KeyEvent{Key: k, Mods: mods, Down: true}
	}
	// settle draws until a fade is over.
	settle := func() image.Image {
		win.RequestFrame()
		check.Until(t, win, func(ev client.Event) bool {
			d.Handle(win, ev)
			frame, ok := ev.(client.FrameEvent)
			if ok {
				d.Draw(frame.Canvas, 0)
				must(t, win.Present())
			}
			return ok && d.now-d.chosenAt >= fadeTime
		})
		return check.Must(win.Image())
	}
	const rowX, secondRowY = 180, 124 + rowHeight + 8

	check.Equal(t, "the second row", colourAt(settle(), rowX, secondRowY), night)
	give(client.ButtonEvent{Pos: client.Pt(rowX, secondRowY), Button: client.ButtonLeft, Down: true}, key("c", client.ModControl))
	check.Equal(t, "the second row is lit", colourAt(settle(), rowX, secondRowY) != night, true)
	check.Equal(t, "the clipboard", check.Must(c.Clipboard()), "Cairo (القاهرة): 36 °C")

	must(t, c.SetClipboard("東\nsecond line"))
	give(key("v", client.ModControl), client.TextEvent{Text: "é京"}, key(client.KeyLeft, 0), key(client.KeyBackspace, 0), key(client.KeyEnter, 0))
	check.Equal(t, "the query", d.query, "東京")
	check.Equal(t, "the second row", colourAt(settle(), rowX, secondRowY), night)
	must(t, c.Inject("Tokyo", client.FocusEvent{})) // the title follows the city

	give(key(client.KeyEscape, 0), key(client.KeyEnd, 0))
	check.Equal(t, "the last city", d.rowAt(client.Pt(rowX, 630)), len(d.cities)-1)

	handles := check.Must(c.Stats()).Totals.Handles
	must(t, win.Inject(client.ResizeEvent{Size: client.Pt(300, 50), Scale: 2}))
	give(check.Next[client.ResizeEvent](t, win))
	small := settle()
	check.Equal(t, "the sidebar's edge", [2]rgb{colourAt(small, 2*sidebarWidth-1, 4), colourAt(small, 2*sidebarWidth, 4)}, [2]rgb{night, paper})
	check.Equal(t, "an icon", d.icons["sun"].Size(), image.Pt(2*iconSide, 2*iconSide))
	check.Equal(t, "handles", check.Must(c.Stats()).Totals.Handles, handles)
}
