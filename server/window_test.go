package server_test

import (
	"cmp"
	"image"
	"image/color"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

func grey(level uint8) color.RGBA { return color.RGBA{level, level, level, 0xff} }

// present fills a window's next frame.
func present(t *testing.T, win *client.Window, with color.Color) {
	t.Helper()
	check.Next[client.FrameEvent](t, win).Canvas.Clear(with)
	check.OK(t, win.Present())
}

func showsOnly(t *testing.T, win *client.Window, want color.RGBA) {
	t.Helper()
	m := check.Copy(check.Must(win.Image()))
	for y := range m.Rect.Dy() {
		for x := range m.Rect.Dx() {
			check.Equal(t, "a pixel", m.RGBAAt(x, y), want)
		}
	}
}

// windowsHold waits until windows hold these bytes and nothing else is allocated.
func (d *desktop) windowsHold(bytes int64) {
	d.t.Helper()
	check.Stats(d.t, d.watcher, func(s client.Stats) bool {
		k := s.Kinds["window"]
		return k.LogicalBytes == bytes && k.PhysicalBytes == bytes && s.Totals.PhysicalBytes == bytes
	})
}

func TestFramesAreShownWhole(t *testing.T) {
	const side, bytes = 16, 16 * 16 * 4
	d := newDesktop(t, server.Options{})
	c := d.app()
	win := check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(side, side), Background: grey(9)}))
	present(t, win, grey(1))
	rowByRow := func(with, meanwhile color.RGBA) {
		t.Helper()
		win.RequestFrame()
		cv := check.Next[client.FrameEvent](t, win).Canvas
		for y := range side {
			cv.FillRect(client.XYWH(0, float32(y), side, 1), with)
			showsOnly(t, win, meanwhile) // which sends the list
		}
	}
	rowByRow(grey(2), grey(1))
	check.OK(t, win.Present())
	showsOnly(t, win, grey(2))

	rowByRow(grey(3), grey(2))
	win.RequestFrame()
	check.Next[client.FrameEvent](t, win) // abandons it
	showsOnly(t, win, grey(2))
	check.OK(t, win.Present())
	showsOnly(t, win, grey(9))

	win.RequestFrame()
	cv := check.Next[client.FrameEvent](t, win).Canvas
	for i := range 2 * wire.MaxDrawList / int(unsafe.Sizeof(wire.Quad{})) {
		cv.FillRect(client.XYWH(float32(i%side), float32(i/side%side), 1, 1), grey(4))
	}
	showsOnly(t, win, grey(9))
	check.OK(t, win.Present())
	showsOnly(t, win, grey(4))
	check.Equal(t, "frames", d.stats().Counters.Frames, 4)
	check.Equal(t, "logical bytes", d.stats().Totals.LogicalBytes, bytes)

	rowByRow(grey(5), grey(4))
	win.SetHidden(true)
	check.Stats(t, c, func(s client.Stats) bool { return s.Totals.LogicalBytes == 0 })
	win.SetHidden(false)
	check.OK(t, win.Present())
	_, err := win.Image()
	check.Is(t, err, client.ErrInvalid)
	present(t, win, grey(6))
	showsOnly(t, win, grey(6))
}

func TestAWindowKeepsOneAccountedImage(t *testing.T) {
	d := newDesktop(t, server.Options{Quota: mib})
	c := d.app()
	win := check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(512, 512)}))
	d.windowsHold(0)
	for i := range 4 {
		check.Next[client.FrameEvent](t, win).Canvas.Clear(grey(1))
		if i%2 == 1 {
			check.OK(t, c.Flush()) // a frame in two lists needs a second image for a moment
		}
		check.OK(t, cmp.Or(win.Present(), c.Sync()))
		win.RequestFrame()
	}
	d.windowsHold(mib)
	row := d.stats().Clients[0]
	check.Equal(t, "the client's bytes", [3]int64{row.LogicalBytes, row.ExclusiveBytes, row.ShareBytes}, [3]int64{mib, mib, mib})

	win.SetSize(image.Pt(256, 512))
	check.Next[client.ResizeEvent](t, win)
	present(t, win, grey(2))
	d.windowsHold(mib / 2)
	win.Close()
	d.windowsHold(0)
}

func TestNineOfTenLargeWindowsAreHidden(t *testing.T) {
	const bytes = 3840 * 2160 * 4
	d := newDesktop(t, server.Options{})
	c := d.app()
	var windows [10]*client.Window
	for i := range windows {
		windows[i] = check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(3840, 2160)}))
		check.Next[client.FrameEvent](t, windows[i])
		check.OK(t, windows[i].Present())
	}
	d.windowsHold(10 * bytes)
	for _, win := range windows[1:] {
		check.OK(t, win.Inject(client.VisibleEvent{}))
		check.Next[client.VisibleEvent](t, win)
		win.RequestFrame()
	}
	d.windowsHold(bytes)
	for range 3 {
		windows[0].RequestFrame()
		present(t, windows[0], grey(1))
	}
	for _, win := range windows[1:] {
		check.Equal(t, "a hidden window's events", len(check.Pending(t, win)), 0)
	}
	windows[9].SetHidden(false)
	present(t, windows[9], grey(2))
	d.windowsHold(2 * bytes)
}

func TestAnAnimationDoesNotRunAheadOfTheGPU(t *testing.T) {
	d := newDesktop(t, server.Options{})
	c := d.app()
	win := check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(8, 8)}))
	slow := keep(t, check.Target(c, 1024, 1024)).Canvas()
	for range 100 {
		slow.FillRect(client.XYWH(0, 0, 1024, 1024), color.Alpha{0x80})
		slow.FillRect(client.XYWH(0, 0, 8, 8), color.Black)
		check.OK(t, c.Flush())
		keep(t, check.Target(c, 1, 1)).Canvas().FillRect(client.XYWH(0, 0, 1, 1), color.Black) // a software device waits at a new target
	}
	for presented := range int64(8) {
		check.Next[client.FrameEvent](t, win)
		if shown := d.stats().Counters.Frames; presented-shown > 1 {
			t.Fatalf("another frame is wanted with %d presented and %d shown", presented, shown)
		}
		win.RequestFrame()
		check.OK(t, win.Present())
	}
}

func TestAFailedFrameIsReportedOnceAndTheLastStays(t *testing.T) {
	d := newDesktop(t, server.Options{Quota: mib})
	c := d.app()
	_, err := c.NewWindow(client.WindowOptions{Size: image.Pt(513, 512)})
	check.Is(t, err, client.ErrLimit)
	win := check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(512, 512)}))
	present(t, win, grey(1))

	win.SetSize(image.Pt(513, 512))
	check.Next[client.FrameEvent](t, win)
	check.Is(t, cmp.Or(win.Present(), c.Sync()), client.ErrLimit)
	check.OK(t, c.Sync())
	d.windowsHold(mib)

	// An application that never calls Sync hears of it from Present.
	for frames := 0; err == nil || frames == 0; frames++ {
		check.Equal(t, "it is reported soon", frames < 100, true)
		win.RequestFrame()
		check.Next[client.FrameEvent](t, win)
		err = win.Present()
	}
	check.Is(t, err, client.ErrLimit)
	_ = c.Sync() // the frames since have failed too
	win.SetSize(image.Pt(16, 16))
	present(t, win, grey(2))
	showsOnly(t, win, grey(2))
}

// window opens a 4×4 window, whose events the caller must read.
func (p *peer) window(title string) wire.Handle {
	h := wire.NewHandle(wire.KindWindow, 0, 0)
	p.send(&wire.OpenWindow{Handle: h, Title: title, Size: wire.Size{Width: 4, Height: 4}}, 0)
	for p.event().Kind != wire.EventFrame {
		continue
	}
	check.OK(p.t, p.sync())
	return h
}

func (p *peer) event() (e wire.Event) {
	check.Equal(p.t, "the next message", check.Must(p.in.Next()).Op, wire.OpFor[wire.Event]())
	check.OK(p.t, p.in.Decode(&e))
	return e
}

func TestARefusedListDropsItsWholeFrame(t *testing.T) {
	d := newDesktop(t, server.Options{})
	p := d.greeted(t)
	h, size, truncated := p.window(""), wire.Size{Width: 4, Height: 4}, wire.Span{Length: 3}
	p.send(&wire.Draw{Target: h, Begin: size, Present: true}, 0)
	for _, lists := range [][]wire.Draw{
		{{Begin: size, List: truncated, Present: true}},
		{{Begin: size}, {List: truncated}, {Present: true}},
		{{Begin: size}, {List: truncated, Present: true}},
	} {
		for _, m := range lists {
			m.Target = h
			p.send(&m, 0)
		}
		check.Is(t, p.sync(), protocol.CodeInvalid)
		check.Equal(t, "frames", d.stats().Counters.Frames, 1)
		check.Equal(t, "logical bytes", d.stats().Totals.LogicalBytes, 4*4*4)
	}
	p.send(&wire.SetWindow{Handle: h, Frame: true}, 0)
	check.Equal(t, "the next event", p.event().Kind, wire.EventFrame)
}

func TestAClientThatReadsNothingHoldsFewEvents(t *testing.T) {
	const sent = 2 * wire.MaxEvents
	d := newDesktop(t, server.Options{AllowInject: true})
	p := d.greeted(t)
	p.window("asleep")
	padding := string(make([]byte, 256)) // so that the socket holds few of them
	for i := range sent {
		check.OK(t, d.watcher.Inject("asleep", client.KeyEvent{Key: client.Key(padding + strconv.Itoa(i)), Code: i, Down: true}))
	}
	check.OK(t, d.watcher.Inject("asleep", client.CloseEvent{}))
	got := 0
	for e := p.event(); e.Kind != wire.EventClose; e = p.event() {
		check.Equal(t, "the next key", e.Code, got)
		got++
	}
	if got < wire.MaxEvents || got == sent {
		t.Errorf("%d of %d events were kept", got, sent)
	}
}

func TestInjectingByTitleNeedsOnePublicWindow(t *testing.T) {
	d := newDesktop(t, server.Options{AllowInject: true})
	open := func(opts client.Options) *client.Window {
		return check.Must(d.Connect(t, opts).NewWindow(client.WindowOptions{Title: "a", Hidden: true}))
	}
	ev := client.FocusEvent{Focused: true}
	open(client.Options{Private: true})
	check.Is(t, d.watcher.Inject("a", ev), client.ErrHandle)
	first, second := open(client.Options{}), open(client.Options{})
	check.Is(t, d.watcher.Inject("a", ev), client.ErrHandle)
	second.SetTitle("b")
	check.Pending(t, second)
	for title, win := range map[string]*client.Window{"a": first, "b": second} {
		check.OK(t, d.watcher.Inject(title, ev))
		check.Equal(t, "the event", check.Next[client.FocusEvent](t, win), ev)
	}
}

func TestAnAppInjectsOnlyIntoItsOwnWindows(t *testing.T) {
	d := newDesktop(t, server.Options{})
	owner, other := d.app(), d.app()
	win := check.Must(owner.NewWindow(client.WindowOptions{Title: "login", Hidden: true}))
	check.Pending(t, win)
	typed := client.TextEvent{Text: "x"}
	present, absent := other.Inject("login", typed), other.Inject("logix", typed)
	check.Is(t, present, client.ErrDenied)
	check.Equal(t, "the error for a title that nobody has", strings.Replace(absent.Error(), "logix", "login", 1), present.Error())
	check.Equal(t, "events", len(check.Pending(t, win)), 0)

	check.Must(other.NewWindow(client.WindowOptions{Title: "login", Hidden: true}))
	check.OK(t, owner.Inject("login", typed))
	check.Equal(t, "the event", check.Next[client.TextEvent](t, win), typed)
}
