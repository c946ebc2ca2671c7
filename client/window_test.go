package client_test

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func sameEvents(t *testing.T, got []client.Event, want ...client.Event) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got events %#v, want %#v", got, want)
	}
}

// beforeFrame returns the events up to the next frame, and that.
func beforeFrame(t *testing.T, win *client.Window) (before []client.Event, frame client.FrameEvent) {
	t.Helper()
	events := check.Until(t, win, func(ev client.Event) (ok bool) {
		frame, ok = ev.(client.FrameEvent)
		return ok
	})
	return events[:len(events)-1], frame
}

func TestEveryEventReachesItsWindowOnly(t *testing.T) {
	c, other := gpusrvtest.Connect(t), gpusrvtest.Connect(t)
	win := check.OpenWindow(t, c, client.WindowOptions{Title: t.Name(), KeepOpen: true})
	sibling, stranger := check.OpenWindow(t, c, client.WindowOptions{}), check.OpenWindow(t, other, client.WindowOptions{})
	at := client.Pt(3.5, 7)
	events := []client.Event{
		client.FocusEvent{Focused: true},
		client.HoverEvent{Pos: at, Inside: true},
		client.MoveEvent{Pos: at, Mods: client.ModShift},
		client.ButtonEvent{Pos: at, Button: client.ButtonRight, Down: true, Mods: client.ModAlt},
		client.ButtonEvent{Pos: at, Button: client.ButtonRight},
		client.ScrollEvent{Pos: at, Delta: client.Pt(-1, 2), Mods: client.ModControl},
		client.KeyEvent{Key: "é", Code: 3, Down: true, Repeat: true, Mods: client.ModSuper},
		client.KeyEvent{Key: client.KeyEscape, Code: 1},
		client.TextEvent{Text: "é🙂"},
		client.CloseEvent{},
		client.VisibleEvent{},
		client.ResizeEvent{Size: client.Pt(50, 60), Scale: 1},
	}
	for _, ev := range events {
		check.OK(t, win.Inject(ev))
	}
	sameEvents(t, check.Pending(t, win), events...)
	for _, ev := range events[:10] { // the last two would change nothing
		check.OK(t, other.Inject(t.Name(), ev))
	}
	sameEvents(t, check.Pending(t, win), events[:10]...)
	sameEvents(t, check.Pending(t, sibling))
	sameEvents(t, check.Pending(t, stranger))
}

func TestFramesComeOnlyWhenAskedShownOrResized(t *testing.T) {
	c := gpusrvtest.Connect(t)
	win := check.Must(c.NewWindow(client.WindowOptions{Hidden: true, MinSize: image.Pt(20, 20)}))
	only := func(want ...client.Event) {
		t.Helper()
		check.Refreshes(t, c, 2)
		sameEvents(t, check.Pending(t, win), want...)
	}
	oneFrame := func(size image.Point, want ...client.Event) {
		t.Helper()
		before, frame := beforeFrame(t, win)
		sameEvents(t, before, want...)
		check.Equal(t, "pixels", frame.Pixels, size)
		check.OK(t, win.Present())
		only()
	}
	resized := func(w, h float32) client.Event { return client.ResizeEvent{Size: client.Pt(w, h), Scale: 1} }

	win.RequestFrame()
	only(resized(800, 600))
	win.SetHidden(false)
	oneFrame(image.Pt(800, 600), client.VisibleEvent{Visible: true})
	win.RequestFrame()
	oneFrame(image.Pt(800, 600))
	win.SetSize(image.Pt(64, 1))
	oneFrame(image.Pt(64, 20), resized(64, 20))
	win.SetFullscreen(true)
	oneFrame(image.Pt(1920, 1080), resized(1920, 1080))
	win.SetFullscreen(false)
	oneFrame(image.Pt(64, 20), resized(64, 20))

	win.SetSize(image.Pt(64, 20))
	win.SetHidden(false)
	win.SetTitle("another")
	win.SetCursor(client.CursorHand)
	check.OK(t, win.Inject(client.MoveEvent{}))
	only(client.MoveEvent{})
	check.OK(t, c.Sync())
}

// Load can only make frames later, so these bounds hold on any machine.
func TestFramesAreNeverFasterThanTheRefresh(t *testing.T) {
	const period = time.Second / 60
	c, start := gpusrvtest.Connect(t), time.Now()
	win := check.OpenWindow(t, c, client.WindowOptions{})
	var last time.Duration
	for i := range 20 {
		win.RequestFrame()
		frame := check.NextFrame(t, win)
		if elapsed := time.Since(start); frame.Time-last < period || elapsed < frame.Time {
			t.Fatalf("frame %d is for %v, the last was for %v, and it came at %v", i, frame.Time, last, elapsed)
		}
		last = frame.Time
		if i%2 == 0 {
			check.OK(t, win.Present())
		}
	}
}

func TestScaleTurnsUnitsIntoPixels(t *testing.T) {
	c := gpusrvtest.Connect(t)
	win := check.OpenWindow(t, c, client.WindowOptions{Title: t.Name(), Background: color.Black})
	resize := client.ResizeEvent{Size: client.Pt(40, 30), Scale: 2}
	check.OK(t, win.Inject(resize))
	before, frame := beforeFrame(t, win)
	sameEvents(t, before, resize)
	check.Equal(t, "the frame", frame, client.FrameEvent{Canvas: frame.Canvas, Size: resize.Size, Pixels: image.Pt(80, 60), Scale: 2, Time: frame.Time})
	frame.Canvas.FillRect(client.XYWH(5, 10, 20.5, 10), check.White)
	check.OK(t, win.Present())
	want := check.Filled(80, 60, color.Black)
	check.Fill(want, image.Rect(10, 20, 51, 40), check.White)
	check.Equal(t, "the pixels are right", slices.Equal(check.Copy(check.Must(win.Image())).Pix, want.Pix), true)

	check.OK(t, win.Inject(client.MoveEvent{Pos: client.Pt(10, 6)}))
	check.OK(t, c.Inject(t.Name(), client.HoverEvent{Pos: client.Pt(10, 6)}))
	sameEvents(t, check.Pending(t, win), client.MoveEvent{Pos: client.Pt(10, 6)}, client.HoverEvent{Pos: client.Pt(5, 3)})
	win.SetSize(image.Pt(10, 10))
	check.Equal(t, "pixels", check.Next[client.FrameEvent](t, win).Pixels, image.Pt(20, 20))
}

func TestACloseEventClosesUnlessKeptOpen(t *testing.T) {
	c := gpusrvtest.Connect(t)
	kept, win := check.OpenWindow(t, c, client.WindowOptions{KeepOpen: true}), check.OpenWindow(t, c, client.WindowOptions{})
	check.OK(t, kept.Inject(client.CloseEvent{}))
	check.OK(t, win.Inject(client.CloseEvent{}))
	check.OK(t, win.Inject(client.TextEvent{Text: "too late"}))
	sameEvents(t, slices.Collect(win.Events()), client.CloseEvent{})
	sameEvents(t, check.Pending(t, kept), client.CloseEvent{})
	check.NextFrame(t, kept)
	check.OK(t, kept.Present())

	win.Close()
	win.RequestFrame()
	win.SetTitle("closed")
	check.OK(t, c.Sync())
	check.Is(t, win.Present(), client.ErrHandle)
	check.Is(t, win.Inject(client.CloseEvent{}), client.ErrHandle)
	_, err := win.Image()
	check.Is(t, err, client.ErrHandle)
}

func TestCloseFromAnotherGoroutineEndsEvents(t *testing.T) {
	c := alone(t)
	var loops sync.WaitGroup
	var windows []*client.Window
	for i := range 6 {
		win, running := check.OpenWindow(t, c, client.WindowOptions{}), make(chan struct{})
		windows = append(windows, win)
		started := sync.OnceFunc(func() { close(running) })
		win.RequestFrame()
		loops.Go(func() {
			for ev := range win.Events() {
				if frame, ok := ev.(client.FrameEvent); ok && i%2 == 0 { // the others sleep
					frame.Canvas.Clear(color.Black)
					win.RequestFrame()
					_ = win.Present() // Close may come first
				}
				started()
			}
		})
		<-running
	}
	for _, win := range windows {
		win.Close()
	}
	loops.Wait()
	check.OK(t, c.Err())
	check.Empty(t, c)

	win := check.Must(c.NewWindow(client.WindowOptions{Hidden: true}))
	for range win.Events() {
		loops.Go(func() { _ = c.Close() })
	}
	loops.Wait()
	check.Is(t, c.Err(), client.ErrClosed)
}

func TestEventsCoalesceForAReaderThatIsBehind(t *testing.T) {
	c := gpusrvtest.Connect(t)
	win := check.OpenWindow(t, c, client.WindowOptions{})
	click := client.ButtonEvent{Button: client.ButtonLeft, Down: true}
	for i := range 100 {
		check.OK(t, win.Inject(client.MoveEvent{Pos: client.Pt(float32(i), 0)}))
		if i == 49 {
			check.OK(t, win.Inject(click))
		}
	}
	for range 50 {
		check.OK(t, win.Inject(client.ScrollEvent{Delta: client.Pt(-1, 2)}))
	}
	sameEvents(t, check.Pending(t, win),
		client.MoveEvent{Pos: client.Pt(49, 0)}, click, client.MoveEvent{Pos: client.Pt(99, 0)}, client.ScrollEvent{Delta: client.Pt(-50, 100)})

	for range 3 {
		win.RequestFrame()
		check.Refreshes(t, c, 2)
	}
	check.Equal(t, "frames that wait", len(check.Pending(t, win)), 1)
}

func TestWaitingEventsAreBounded(t *testing.T) {
	win := check.OpenWindow(t, gpusrvtest.Connect(t), client.WindowOptions{})
	var want []client.Event
	for i := range wire.MaxEvents + 1 {
		want = append(want, client.TextEvent{Text: strconv.Itoa(i)})
		check.OK(t, win.Inject(want[i]))
	}
	for _, ev := range []client.Event{
		client.KeyEvent{Key: "a", Down: true}, client.KeyEvent{Key: "b"}, client.FocusEvent{Focused: true}, client.FocusEvent{}, client.CloseEvent{},
	} {
		check.OK(t, win.Inject(ev))
	}
	sameEvents(t, slices.Collect(win.Events()), append(want[:wire.MaxEvents], client.KeyEvent{Key: "b"}, client.FocusEvent{}, client.CloseEvent{})...)
}

func TestTheClipboardOutlastsItsWriter(t *testing.T) {
	reader := gpusrvtest.Connect(t)
	longest := strings.Repeat("x", wire.MaxClipboard)
	for _, text := range [][2]string{{"東京\n\x00", "東京\n\x00"}, {longest, longest}, {"a\xffb", "a\uFFFDb"}, {"", ""}} {
		writer := gpusrvtest.Connect(t)
		check.OK(t, writer.SetClipboard(text[0]))
		check.Is(t, writer.SetClipboard(longest+"x"), client.ErrLimit)
		check.OK(t, writer.Close())
		if got := check.Must(reader.Clipboard()); got != text[1] {
			t.Errorf("got %.20q, want %.20q", got, text[1])
		}
	}
}

func TestWindowLimitsHoldAtTheirEdge(t *testing.T) {
	c := gpusrvtest.Connect(t)
	side, title := min(c.Info().TextureSide, wire.MaxWindowSide), strings.Repeat("x", wire.MaxTitle)
	refused := func(want error, opts client.WindowOptions) {
		t.Helper()
		_, err := c.NewWindow(opts)
		check.Is(t, err, want)
	}
	refused(client.ErrLimit, client.WindowOptions{Title: title + "x"})
	refused(client.ErrLimit, client.WindowOptions{Size: image.Pt(1, side+1)})
	refused(client.ErrLimit, client.WindowOptions{MinSize: image.Pt(side+1, 1)})
	refused(client.ErrLimit, client.WindowOptions{Size: image.Pt(math.MaxInt, math.MaxInt)})
	refused(client.ErrInvalid, client.WindowOptions{Size: image.Pt(10, 0)})
	refused(client.ErrInvalid, client.WindowOptions{MinSize: image.Pt(-1, 0)})

	win := check.Must(c.NewWindow(client.WindowOptions{Title: title, Size: image.Pt(side, 1)}))
	check.Next[client.FrameEvent](t, win)
	check.OK(t, win.Present())
	check.Equal(t, "the size", check.Must(win.Image()).Bounds().Size(), image.Pt(side, 1))
	win.SetTitle(title + "x")
	check.Is(t, c.Sync(), client.ErrLimit)
	win.SetSize(image.Pt(side+1, 1))
	check.Is(t, c.Sync(), client.ErrLimit)
	win.SetSize(image.Point{})
	check.Is(t, c.Sync(), client.ErrInvalid)
	win.SetCursor(client.CursorNone + 1)
	check.Is(t, c.Sync(), client.ErrInvalid)

	check.OK(t, win.Inject(client.TextEvent{Text: title}))
	check.Is(t, win.Inject(client.TextEvent{Text: title + "x"}), client.ErrLimit)
	check.Is(t, win.Inject(client.TextEvent{Text: strings.Repeat("x", wire.MaxRequest)}), client.ErrLimit)
	check.Is(t, win.Inject(client.FrameEvent{}), client.ErrInvalid)
	check.Is(t, win.Inject(client.ResizeEvent{Size: client.Pt(float32(side+1), 1)}), client.ErrLimit)
	for _, scale := range []float32{0.24, 16.01, float32(math.NaN())} {
		check.Is(t, win.Inject(client.ResizeEvent{Size: client.Pt(8, 8), Scale: scale}), client.ErrInvalid)
	}

	for range wire.MaxWindows - 1 {
		check.Must(c.NewWindow(client.WindowOptions{Hidden: true}))
	}
	refused(client.ErrLimit, client.WindowOptions{})
	win.Close()
	check.Must(c.NewWindow(client.WindowOptions{Hidden: true}))
	check.OK(t, c.Sync())
}

func TestACanvasEndsWithItsFrame(t *testing.T) {
	c := gpusrvtest.Connect(t)
	win := check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(8, 8)}))
	check.Is(t, win.Present(), client.ErrInvalid)
	_, err := win.Image()
	check.Is(t, err, client.ErrInvalid)

	abandoned := check.Next[client.FrameEvent](t, win)
	abandoned.Canvas.Clear(color.Black)
	presented := check.NextFrame(t, win)
	check.OK(t, win.Present())
	check.Is(t, win.Present(), client.ErrInvalid)
	for _, frame := range []client.FrameEvent{abandoned, presented} {
		frame.Canvas.Clear(color.Black)
		check.Is(t, c.Sync(), client.ErrHandle)
	}
	check.Equal(t, "a pixel", check.Copy(check.Must(win.Image())).RGBAAt(4, 4), check.White)
}
