package x11

import (
	"fmt"
	"image"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/test/xtest"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

var gone = wire.Event{Kind: wire.EventGone}

func TestOpenAndClose(t *testing.T) {
	withAndWithoutManager(t, func(r *rig, managed bool) {
		p := r.open(desktop.Options{App: "notes", Title: "Café (1)", Size: image.Pt(300, 200)})
		equal(r.T, p.log()[0], sized(300, 200))
		equal(r.T, p.Period(), time.Second/60)
		contains(r.T, r.x.Run(r.T, "xwininfo", "-id", p.id), fmt.Sprintf("Visual: %#x\n", r.Visual()))
		p.expect(visible(true), focus(true), wire.Event{Kind: desktop.EventDamage})
		equal(r.T, r.x.Find(r.T, "Café (1)"), p.id)
		contains(r.T, p.property("WM_CLASS"), `"notes", "notes"`)
		equal(r.T, r.x.Screenshot(r.T, p.id).Bounds(), image.Rect(0, 0, 300, 200))
		if managed {
			r.do("key alt+F4")
			p.expect(wire.Event{Kind: wire.EventClose})
		}

		p.Close()
		count := len(p.log())
		r.until("the window to go", func() bool { return r.x.Command("xwininfo", "-id", p.id).Run() != nil })
		p.Close()
		equal(r.T, len(p.log()), count)
	})
}

func TestVisibility(t *testing.T) {
	withAndWithoutManager(t, func(r *rig, managed bool) {
		p := r.open(desktop.Options{Size: image.Pt(300, 200), Hidden: true})
		contains(r.T, r.x.Run(r.T, "xwininfo", "-id", p.id), "IsUnMapped")
		p.SetHidden(false)
		p.expect(visible(true))
		xdotool := func(words ...string) func() { return func() { r.do(words...) } }
		hide, show := func() { p.SetHidden(true) }, func() { p.SetHidden(false) }
		ways := [][2]func(){
			{hide, show},
			{xdotool("windowunmap", p.id), xdotool("windowmap", p.id)},
			{xdotool("windowunmap", p.id), show},
		}
		if managed {
			frame := func() string {
				_, rest, _ := strings.Cut(r.x.Run(r.T, "xwininfo", "-children", "-id", p.id), "Parent window id: ")
				return strings.Fields(rest)[0]
			}
			ways = append(ways,
				[2]func(){xdotool("set_desktop 1"), xdotool("set_desktop 0")},
				[2]func(){func() { r.do("windowunmap", frame()) }, xdotool("set_desktop 1 set_desktop 0")},
				[2]func(){xdotool("windowminimize", p.id), xdotool("windowactivate", p.id)},
				[2]func(){xdotool("windowminimize", p.id), show},
			)
		}
		for _, way := range ways {
			way[0]()
			p.expect(visible(false))
			way[1]()
			p.expect(visible(true))
		}

		r.do("windowclose", p.id)
		p.expect(gone)
		p.SetTitle("too late")
		p.Close()
		r.focused()
		equal(r.T, p.log()[len(p.log())-1], gone)
	})
}

func TestSizes(t *testing.T) {
	withAndWithoutManager(t, func(r *rig, _ bool) {
		p := r.open(desktop.Options{Size: image.Pt(300, 200), MinSize: image.Pt(150, 100)})
		p.await(visible(true))
		r.do("windowsize", p.id, "400 250")
		p.await(sized(400, 250))
		p.SetSize(image.Pt(300, 200))
		p.await(sized(300, 200))
		p.SetSize(image.Pt(-5, 120))
		p.await(sized(150, 120))

		fixed := r.open(desktop.Options{Size: image.Pt(300, 200), Fixed: true})
		fixed.await(visible(true))
		fixed.SetSize(image.Pt(320, 240))
		fixed.await(sized(320, 240))
		contains(r.T, fixed.property("WM_NORMAL_HINTS"), "maximum size: 320 by 240")
	})
}

func TestFullscreen(t *testing.T) {
	withAndWithoutManager(t, func(r *rig, _ bool) {
		p := r.focused()
		r.do("windowmove", p.id, "70 90 windowsize", p.id, "310 210")
		p.await(sized(310, 210))
		before := r.do("getwindowgeometry", p.id)
		p.SetFullscreen(true)
		p.await(sized(1280, 800))
		r.focused().Close() // which must not iconify it
		p.SetFullscreen(false)
		p.await(sized(310, 210))
		r.until("the old geometry", func() bool { return r.do("getwindowgeometry", p.id) == before })

		q := r.open(desktop.Options{Size: image.Pt(300, 200), Fixed: true, Fullscreen: true})
		q.await(visible(true), sized(1280, 800))
		q.SetHidden(true)
		q.await(visible(false))
		q.SetHidden(false)
		q.await(visible(true))
		r.until("full screen again", func() bool { return strings.Contains(r.do("getwindowgeometry", q.id), "1280x800") })
		q.SetSize(image.Pt(200, 100))
		q.SetFullscreen(false)
		q.await(sized(200, 100))
	})
}

func TestScale(t *testing.T) {
	r := newRig(t, xtest.Options{DPI: 192})
	p := r.open(desktop.Options{Size: image.Pt(300, 200), MinSize: image.Pt(50, 40)})
	p.expect(wire.Event{Kind: wire.EventResize, Width: 600, Height: 400, Scale: 2}, visible(true))
	contains(t, p.property("WM_NORMAL_HINTS"), "minimum size: 100 by 80")
	r.do("mousemove --window", p.id, "500 300")
	p.await(wire.Event{Kind: wire.EventMove, X: 500, Y: 300})
	p.SetSize(image.Pt(100, 50))
	p.expect(wire.Event{Kind: wire.EventResize, Width: 200, Height: 100, Scale: 2})
}

func TestOddArguments(t *testing.T) {
	r := newRig(t, xtest.Options{})
	p := r.open(desktop.Options{App: "a\x00" + strings.Repeat("é", 300), Title: "a\x00b\xff", Size: image.Pt(math.MaxInt, math.MinInt)})
	p.expect(sized(maxSide, 1))
	contains(t, p.property("_NET_WM_NAME"), "\"a b\uFFFD\"")
	contains(t, p.property("WM_CLASS"), `"a `)
	for shape := range protocol.CursorNone + 2 {
		p.SetCursor(shape)
		p.SetSize(image.Pt(10+int(shape), 0))
		p.await(sized(10+int(shape), 1))
	}
	p.SetTitle(strings.Repeat("x", 1<<20))
	r.until("the title", func() bool { return len(r.do("getwindowname", p.id)) == wire.MaxTitle })
	contains(t, r.open(desktop.Options{}).property("WM_CLASS"), `"gpusrv"`)
}

func TestSettersInATightLoop(t *testing.T) {
	withAndWithoutManager(t, func(r *rig, _ bool) {
		busy, calm := r.focused(), r.focused()
		var stop, wild atomic.Bool
		var flood sync.WaitGroup
		defer flood.Wait()
		defer stop.Store(true)
		flood.Go(func() {
			for i := 0; !stop.Load(); i++ {
				busy.SetTitle(fmt.Sprint(i))
				busy.SetSize(image.Pt(100+i%50, 100))
				busy.SetCursor(protocol.Cursor(i % 7))
				if wild.Load() {
					busy.SetHidden(i%2 == 0)
					busy.SetFullscreen(i%3 == 0)
				}
			}
		})
		for range 3 {
			r.do("mousemove --window", calm.id, "250 150 click 1 key a")
			calm.expect(button(protocol.ButtonLeft, 250, 150, 0, true), button(protocol.ButtonLeft, 250, 150, 0, false), text("a"))
		}
		wild.Store(true)
		for range 5 {
			busy.await(visible(false), visible(true))
		}
		stop.Store(true)
		flood.Wait()

		busy.SetFullscreen(false)
		busy.SetHidden(false)
		busy.SetSize(image.Pt(222, 111))
		busy.SetTitle("at rest")
		r.x.Find(r.T, "at rest")
		r.until("the last size", func() bool { return strings.Contains(r.do("getwindowgeometry", busy.id), "222x111") })
	})
}

func TestFrozenWindowManager(t *testing.T) {
	r := newRig(t, xtest.Options{WindowManager: true})
	p := r.focused()
	var pid int
	_, err := fmt.Sscanf(r.x.Run(t, "xprop", "-root", "_OPENBOX_PID"), "_OPENBOX_PID(CARDINAL) = %d", &pid)
	ok(t, err)
	thaw := r.freeze(pid)
	late := r.open(desktop.Options{Size: image.Pt(300, 200), Fullscreen: true})
	for i := range 10 {
		late.SetTitle(fmt.Sprint(i))
		r.open(desktop.Options{Hidden: true}).Close()
	}
	late.SetTitle("last")
	r.do("key a")
	p.expect(text("a"))
	thaw()
	late.await(visible(true), sized(1280, 800))
	r.x.Find(t, "last")
}

func TestMonitorUnderAWindow(t *testing.T) {
	left, right := monitor{image.Rect(0, 0, 100, 100), periodOf(math.NaN())}, monitor{image.Rect(100, 0, 200, 100), periodOf(125)}
	m := monitors{list: []monitor{left, right}}
	equal(t, m.under(image.Rect(70, 0, 120, 50)).period, time.Second/60)
	equal(t, m.under(image.Rect(80, 0, 130, 50)).period, 8*time.Millisecond)
	equal(t, m.under(image.Rect(500, 0, 600, 50)), left)
}
