package server

import (
	"bytes"
	"cmp"
	"image"
	"time"

	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

func windowHandlers() []handler[*conn] {
	return servedBy(func(c *conn) *windowSet { return &c.windows },
		onQuery((*windowSet).open),
		onEachFrame((*windowSet).setWindow, func(m *wire.FrameMessages) *wire.SetWindow { return &m.SetWindow }),
		on((*windowSet).setIcon),
		on((*windowSet).getFrame),
		onQuery(func(set *windowSet, m *wire.Inject) (*wire.Done, error) { return &wire.Done{}, set.inject(m) }),
		onRelease(wire.KindWindow, (*windowSet).release),
	)
}

// windowSet is one client's windows. Each of them is also in the display's index, and has a handle
// in the client's content for its frames.
type windowSet struct {
	*requestPath
	display *display
	painter *painter
	windows map[wire.Handle]*window
}

func (set *windowSet) open(m *wire.OpenWindow) (*wire.Done, error) {
	err := cmp.Or(
		wire.CheckLimit("windows", int64(len(set.windows))+1, wire.MaxWindows), wire.CheckTitle(m.Title),
		set.display.checkSize(m.Size, 1), set.display.checkSize(m.MinSize, 0), displayError(set.display.desktop.CheckDisplay(m.Display, m.Wayland)),
		wire.CheckLimit(wire.LimitQuota, 4*int64(m.Size.Width)*int64(m.Size.Height), set.in.quota),
	)
	if err == nil {
		set.jobs.queue.Call(func() { err = set.client.OpenWindow(m.Handle) })
	}
	if err != nil {
		return nil, err
	}
	w := &window{painter: set.painter, display: set.display, handle: m.Handle, opened: time.Now(), queue: set.jobs.account.NewQueue(), background: render.Convert(m.Background, protocol.SRGB)}
	w.watcher.Changed = w.wantFrame
	native, err := set.display.desktop.Open(desktop.Options{
		App: set.client.Name, Title: m.Title, Size: pointOf(m.Size), MinSize: pointOf(m.MinSize), Fixed: m.Fixed, Hidden: m.Hidden, Fullscreen: m.Fullscreen,
		Undecorated: m.Undecorated, Centered: m.Centered,
	}, w.report)
	if err != nil {
		set.releaseContent(m.Handle)
		return nil, displayError(err)
	}
	w.update(func() { w.native = native })
	put(&set.windows, m.Handle, w)
	set.jobs.hasWindows = true
	set.display.index.setTitle(w, m.Title)
	return &wire.Done{}, nil
}

func (set *windowSet) release(h wire.Handle) {
	if w := set.windows[h]; w != nil {
		delete(set.windows, h)
		set.jobs.hasWindows = len(set.windows) > 0
		set.display.index.remove(w)
		w.close()
	}
	set.releaseContent(h)
}

func (set *windowSet) close() {
	for h := range set.windows {
		set.release(h)
	}
}

func (set *windowSet) lookUp(h wire.Handle) (*window, error) {
	if w := set.windows[h]; w != nil {
		return w, nil
	}
	return nil, errNoSuch(h, wire.KindWindow)
}

func (set *windowSet) setWindow(_ uint64, m *wire.SetWindow) error {
	w, err := set.lookUp(m.Handle)
	if err == nil && m.Title != nil {
		err = wire.CheckTitle(*m.Title)
	}
	if err == nil && m.Size != nil {
		err = set.display.checkSize(*m.Size, 1)
	}
	if err == nil && m.MinSize != nil {
		err = set.display.checkSize(*m.MinSize, 0)
	}
	if err == nil && m.Cursor != nil && *m.Cursor > protocol.CursorNone {
		err = wire.Errorf(protocol.CodeInvalid, "there is no cursor %d", *m.Cursor)
	}
	var shown shownScene
	if err == nil && m.Scene != nil && *m.Scene != 0 {
		shown = shownScene{handle: *m.Scene, rasterizer: set.painter.fonts.rasterizer()}
		shown.scene, err = set.painter.scenes.lookUp(*m.Scene)
	}
	if err != nil {
		set.jobs.refuse(m.Handle, err)
		return nil
	}
	if m.Scene != nil {
		w.update(func() { w.shown, w.wanted = shown, true })
	}
	if m.Title != nil {
		w.native.SetTitle(*m.Title)
		set.display.index.setTitle(w, *m.Title)
	}
	if m.MinSize != nil {
		w.native.SetMinSize(pointOf(*m.MinSize))
	}
	if m.Fixed != nil {
		w.native.SetFixed(*m.Fixed)
	}
	if m.Size != nil {
		w.native.SetSize(pointOf(*m.Size))
	}
	if m.Fullscreen != nil {
		w.native.SetFullscreen(*m.Fullscreen)
	}
	if m.Center {
		w.native.Center()
	}
	if m.Hidden != nil {
		w.native.SetHidden(*m.Hidden)
	}
	if m.Focus {
		w.native.RequestFocus()
	}
	if m.Cursor != nil {
		w.native.SetCursor(*m.Cursor)
	}
	if m.Frame {
		w.wantFrame()
	}
	return nil
}

func (set *windowSet) getFrame(seq uint64, m *wire.GetFrame) error {
	set.jobs.do(0, func() error {
		size, err := set.client.ShownSize(m.Handle)
		set.out.reply(seq, &wire.FrameInfo{Size: size}, err)
		return nil
	})
	return nil
}

// setIcon has no work for the GPU's thread.
func (set *windowSet) setIcon(_ uint64, m *wire.SetIcon) error {
	bounds, hot := image.Rectangle{Max: pointOf(m.Size)}, image.Pt(m.HotX, m.HotY)
	if bounds.Empty() && m.Size != (wire.Size{}) {
		return wire.Errorf(protocol.CodeInvalid, "an icon cannot be %d×%d", m.Size.Width, m.Size.Height)
	}
	if err := wire.CheckLimit("icon side", int64(max(m.Size.Width, m.Size.Height)), wire.MaxIconSide); err != nil {
		return err
	}
	stride := 4 * m.Size.Width
	return set.in.withPayload(m.Handle, m.Data, stride*m.Size.Height, set.jobs.refuse, func(pixels []byte) (work, error) {
		w, err := set.lookUp(m.Handle)
		if err != nil {
			return work{}, err
		}
		var picture *image.RGBA
		if !bounds.Empty() {
			picture = &image.RGBA{Pix: bytes.Clone(pixels), Stride: stride, Rect: bounds}
		}
		switch {
		case !m.Cursor:
			w.native.SetIcon(picture)
		case picture == nil:
			w.native.SetCursor(protocol.CursorArrow)
		case hot.In(bounds):
			w.native.SetCursorImage(picture, hot)
		default:
			err = wire.Errorf(protocol.CodeInvalid, "the hot spot %v is outside the %d×%d cursor", hot, m.Size.Width, m.Size.Height)
		}
		return work{}, err
	})
}

func (set *windowSet) inject(m *wire.Inject) error {
	e := m.Event
	if !set.display.headless {
		return wire.Errorf(protocol.CodeDisplay, "only a server started with --headless takes injected events")
	}
	if e.Kind == wire.EventResize {
		if !(e.Scale >= 0.25 && e.Scale <= 16) {
			return wire.Errorf(protocol.CodeInvalid, "a scale of %v is not from 0.25 to 16", e.Scale)
		}
		if err := set.display.checkSize(wire.Size{Width: e.Width, Height: e.Height}, 1); err != nil {
			return err
		}
	} else if e.Kind < wire.EventVisible || e.Kind > wire.EventText && e.Kind != wire.EventDrop || e.Kind == wire.EventGone {
		return wire.Errorf(protocol.CodeInvalid, "an event of kind %d cannot be injected", e.Kind)
	}
	if err := m.Check(); err != nil {
		return err
	}
	w, err := set.lookUp(e.Window)
	if e.Window == 0 {
		w, err = set.titled(m.Title)
	}
	if err == nil {
		w.native.(desktop.Injector).Inject(e)
	}
	return err
}

// titled finds one of the client's windows or, if the server allows it, one of any client that is not private.
func (set *windowSet) titled(title string) (*window, error) {
	anyones := set.display.allowInject && !set.client.Sandboxed
	found := set.display.index.find(func(owner *resources.Client, has string) bool {
		return (owner == set.client || anyones && !owner.Private) && has == title
	})
	if len(found) == 0 && !anyones {
		return nil, wire.Errorf(protocol.CodeDenied, "none of your windows has the title %q, and events for another application's need a server with --allow-inject, and no sandbox", title)
	}
	if len(found) != 1 {
		return nil, wire.Errorf(protocol.CodeHandle, "%d windows have the title %q", len(found), title)
	}
	return found[0], nil
}
