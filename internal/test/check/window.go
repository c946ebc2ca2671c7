package check

import (
	"image"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// Until returns a window's events up to and including the first that last accepts.
func Until(t T, win *client.Window, last func(client.Event) bool) (events []client.Event) {
	t.Helper()
	defer time.AfterFunc(time.Minute, win.Close).Stop()
	for ev := range win.Events() {
		events = append(events, ev)
		if last(ev) {
			return events
		}
	}
	t.Fatalf("the expected event never came; the last were %+v", events[max(len(events)-10, 0):])
	return nil
}

// Next returns a window's next event of one type, and passes over the others.
func Next[E client.Event](t T, win *client.Window) (next E) {
	t.Helper()
	Until(t, win, func(ev client.Event) (ok bool) {
		next, ok = ev.(E)
		return ok
	})
	return next
}

// Pending returns the events that an offscreen window has been sent so far.
func Pending(t T, win *client.Window) []client.Event {
	t.Helper()
	var mark client.Event = client.TextEvent{Text: "the end of what is pending"}
	OK(t, win.Inject(mark))
	events := Until(t, win, func(ev client.Event) bool { return ev == mark })
	return events[:len(events)-1]
}

// Refreshes returns once the monitor has refreshed n times, which is time enough for
// a frame event that is owed to another window.
func Refreshes(t T, c *client.Conn, n int) {
	t.Helper()
	clock, err := c.NewWindow(client.WindowOptions{Size: image.Pt(1, 1)})
	OK(t, err)
	defer clock.Close()
	for range n + 1 {
		Next[client.FrameEvent](t, clock)
		clock.RequestFrame()
	}
}

// IsFrameEvent reports whether e is a FrameEvent.
func IsFrameEvent(e client.Event) bool {
	_, ok := e.(client.FrameEvent)
	return ok
}

// OpenWindow returns a 40×30 window that has presented its first frame.
func OpenWindow(t *testing.T, c *client.Conn, opts client.WindowOptions) *client.Window {
	t.Helper()
	opts.Size = image.Pt(40, 30)
	win := Must(c.NewWindow(opts))
	t.Cleanup(func() {
		win.Close()
		_ = c.Sync() // frees the title for the next test
	})
	Next[client.FrameEvent](t, win)
	OK(t, win.Present())
	return win
}

// NextFrame requests a frame, and returns its event.
func NextFrame(t *testing.T, win *client.Window) client.FrameEvent {
	t.Helper()
	win.RequestFrame()
	return Next[client.FrameEvent](t, win)
}
