package client_test

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// spy is an offscreen desktop that keeps what its latest window has been given.
type spy struct {
	desktop.Offscreen
	mu     sync.Mutex
	latest given
}

type given struct {
	desktop.Options
	report       func(wire.Event)
	icon, cursor *image.RGBA
	hot          image.Point
}

type spiedWindow struct {
	desktop.Window
	spy *spy
}

func spied(t *testing.T) (*relay, *spy) {
	s := new(spy)
	srv, _ := softServer(t, server.Options{Desktop: s})
	return newRelay(t, srv, client.Options{}), s
}

func (s *spy) note(change func(*given)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.latest)
}

// after returns what has been given once c's requests are done.
func (s *spy) after(t *testing.T, c *client.Conn) (latest given) {
	t.Helper()
	check.OK(t, c.Sync())
	s.note(func(g *given) { latest = *g })
	return latest
}

func (*spy) Scale() float32 { return 1.5 }

func (s *spy) Open(opts desktop.Options, report func(wire.Event)) (desktop.Window, error) {
	s.note(func(g *given) { *g = given{Options: opts, report: report} })
	w, err := s.Offscreen.Open(opts, report)
	return spiedWindow{w, s}, err
}

func (w spiedWindow) SetIcon(m *image.RGBA)     { w.spy.note(func(g *given) { g.icon = m }) }
func (w spiedWindow) SetCursor(protocol.Cursor) { w.SetCursorImage(nil, image.Point{}) }
func (w spiedWindow) SetCursorImage(m *image.RGBA, hot image.Point) {
	w.spy.note(func(g *given) { g.cursor, g.hot = m, hot })
}

func samePicture(t *testing.T, got, want *image.RGBA) {
	t.Helper()
	if got == nil || got.Rect != want.Rect || !slices.Equal(got.Pix, want.Pix) {
		t.Fatalf("got the picture %v, want %v", got, want)
	}
}

func TestScaleIsKnownBeforeAWindow(t *testing.T) {
	r, _ := spied(t)
	check.Equal(t, "the desktop's", r.Info().Scale, 1.5)
	check.Equal(t, "a headless one's", gpusrvtest.Connect(t).Info().Scale, 1)
}

func TestAnIconIsTheTextureAsItWas(t *testing.T) {
	r, s := spied(t)
	win, picture := check.OpenWindow(t, r.Conn, client.WindowOptions{}), check.Noise(1, 9, 5)
	tex := check.Texture(r.Conn, picture)
	win.SetIcon(tex)
	tex.Canvas().Clear(check.Red)
	tex.Release()
	samePicture(t, s.after(t, r.Conn).icon, picture)

	win.SetIcon(tex)
	check.Is(t, r.Sync(), client.ErrHandle)
	samePicture(t, s.after(t, r.Conn).icon, picture)

	win.SetSize(image.Point{}) // a mistake that must neither be lost nor stop the icon
	win.SetIcon(check.TextureOf(t, r.Conn, check.Filled(2, 2, check.Lime), client.TextureOptions{}))
	check.Is(t, r.Sync(), client.ErrInvalid)
	check.Equal(t, "the next icon", s.after(t, r.Conn).icon.Rect, image.Rect(0, 0, 2, 2))

	win.SetIcon(nil)
	check.Equal(t, "no icon", s.after(t, r.Conn).icon, nil)
}

func TestAnIconPastTheLimitIsAveraged(t *testing.T) {
	const side = wire.MaxIconSide
	r, s := spied(t)
	win, stripes := check.OpenWindow(t, r.Conn, client.WindowOptions{}), image.NewGray(image.Rect(0, 0, 8*side, 4*side))
	for i := 0; i < len(stripes.Pix); i += 8 {
		stripes.SetGray(i%stripes.Stride, i/stripes.Stride, color.Gray{0xff})
	}
	tex := check.TextureOf(t, r.Conn, stripes, client.TextureOptions{})
	check.OK(t, r.Sync())
	held := check.Held(r.Conn)
	win.SetCursorImage(tex, image.Pt(80, 1<<40))
	got := s.after(t, r.Conn)
	check.Equal(t, "bounds", got.cursor.Rect, image.Rect(0, 0, side, side/2))
	check.Equal(t, "hot spot", got.hot, image.Pt(10, side/2-1))
	for x := range side {
		if c := got.cursor.RGBAAt(x, 9); c.R < 31 || c.R > 33 || c.A != 0xff {
			t.Fatalf("pixel %d is %v, and not an eighth of white", x, c)
		}
	}
	check.Equal(t, "bytes held", check.Held(r.Conn), held)

	win.SetIcon(check.TextureOf(t, r.Conn, check.Filled(1, 30*side, check.Red), client.TextureOptions{}))
	check.Equal(t, "a thin one", s.after(t, r.Conn).icon.Rect, image.Rect(0, 0, 1, side))
}

func TestRecoverHowAWindowLooks(t *testing.T) {
	r, s := spied(t)
	win := check.OpenWindow(t, r.Conn, client.WindowOptions{Undecorated: true})
	picture := check.Noise(1, 8, 8)
	tex := check.Texture(r.Conn, picture)
	win.SetIcon(tex)
	win.SetCursorImage(tex, image.Pt(3, 4))
	tex.Release()
	win.SetMinSize(image.Pt(20, 10))
	win.SetMinSize(image.Pt(-1, 0))
	check.Is(t, r.Sync(), client.ErrInvalid)
	win.SetFixed(true)
	win.Center()
	check.OK(t, r.Sync())

	check.Equal(t, "lost", r.crash().Lost, 0)
	got := s.after(t, r.Conn)
	check.Equal(t, "options", got.Options, desktop.Options{
		App: got.App, Size: image.Pt(40, 30), MinSize: image.Pt(20, 10), Fixed: true, Undecorated: true, Centered: true,
	})
	samePicture(t, got.icon, picture)
	samePicture(t, got.cursor, picture)
	check.Equal(t, "hot spot", got.hot, image.Pt(3, 4))

	win.SetCursor(client.CursorHand)
	win.SetIcon(nil)
	r.crash()
	got = s.after(t, r.Conn)
	check.Equal(t, "no pictures", got.icon == nil && got.cursor == nil, true)
}

func TestSizeRulesAndFocusOffScreen(t *testing.T) {
	win := check.OpenWindow(t, gpusrvtest.Connect(t), client.WindowOptions{})
	resized := func(w, h float32) {
		t.Helper()
		check.Equal(t, "size", check.Next[client.ResizeEvent](t, win).Size, client.Pt(w, h))
	}
	win.SetMinSize(image.Pt(50, 10))
	resized(50, 30)
	win.SetMinSize(image.Point{}) // which does not shrink it
	win.SetFixed(true)
	win.SetSize(image.Pt(8, 9))
	resized(8, 9)

	win.SetHidden(true)
	check.Next[client.VisibleEvent](t, win)
	win.RequestFocus()
	sameEvents(t, check.Pending(t, win))
	win.SetHidden(false)
	win.RequestFocus()
	check.Equal(t, "focus", check.Next[client.FocusEvent](t, win).Focused, true)
}

func TestDropsAreBounded(t *testing.T) {
	win := check.OpenWindow(t, gpusrvtest.Connect(t), client.WindowOptions{})
	drop := func(i int) client.DropEvent {
		return client.DropEvent{Pos: client.Pt(float32(i), 2), Paths: []string{"/a b\n", "/\xff"}}
	}
	for i := range wire.MaxDrops + 1 {
		check.OK(t, win.Inject(drop(i)))
	}
	events := check.Pending(t, win)
	check.Equal(t, "drops", len(events), wire.MaxDrops)
	for i, ev := range events {
		check.Equal(t, "a drop", fmt.Sprintf("%#v", ev), fmt.Sprintf("%#v", drop(i)))
	}

	r, s := spied(t)
	win = check.OpenWindow(t, r.Conn, client.WindowOptions{})
	for _, length := range []int{wire.MaxDropBytes, wire.MaxDropBytes - 1} {
		s.after(t, r.Conn).report(wire.Event{Kind: wire.EventDrop, Text: strings.Repeat("/", length) + "\x00"})
	}
	check.Equal(t, "the longest path", len(check.Next[client.DropEvent](t, win).Paths[0]), wire.MaxDropBytes-1)
}
