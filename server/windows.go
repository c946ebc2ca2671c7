package server

import (
	"cmp"
	"image"
	"maps"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

// maxWindowSide is the longest side of a frame, on a device that allows it.
func (s *service) maxWindowSide() int { return min(s.welcome.MaxSide, wire.MaxWindowSide) }

func (s *service) checkWindowSize(size wire.Size, least int) error {
	if size.Width < least || size.Height < least {
		return wire.Errorf(protocol.CodeInvalid, "a window cannot be %d×%d", size.Width, size.Height)
	}
	return wire.CheckLimit("window side", int64(max(size.Width, size.Height)), int64(s.maxWindowSide()))
}

func pointOf(s wire.Size) image.Point { return image.Pt(s.Width, s.Height) }

// displayError gives a code to what the desktop has said, unless it has one.
func displayError(err error) error {
	if err == nil {
		return nil
	}
	coded := wire.AsError(err, 0)
	if coded.Code == protocol.CodeDevice {
		coded.Code = protocol.CodeDisplay
	}
	return coded
}

func (c *conn) openWindow(seq uint64, m *wire.OpenWindow) error {
	err := cmp.Or(
		wire.CheckLimit("windows", int64(len(c.windows))+1, wire.MaxWindows), wire.CheckTitle(m.Title),
		c.checkWindowSize(m.Size, 1), c.checkWindowSize(m.MinSize, 0), displayError(c.desktop.Admit(m.Display, m.Wayland)),
		wire.CheckLimit(wire.LimitQuota, 4*int64(m.Size.Width)*int64(m.Size.Height), c.welcome.Quota),
	)
	if err == nil {
		c.queue.call(func() { err = c.client.OpenWindow(m.Handle) })
	}
	if err == nil {
		err = c.addWindow(m)
	}
	c.reply(seq, &wire.Done{}, err)
	return nil
}

func (c *conn) addWindow(m *wire.OpenWindow) error {
	w := &window{conn: c, handle: m.Handle, opened: time.Now(), chores: c.gpu.newQueue(c.share), background: render.Convert(m.Background, protocol.SRGB)}
	w.watcher.Changed = w.wantFrame
	native, err := c.desktop.Open(desktop.Options{
		App: c.name, Title: m.Title, Size: pointOf(m.Size), MinSize: pointOf(m.MinSize), Fixed: m.Fixed, Hidden: m.Hidden, Fullscreen: m.Fullscreen,
		Undecorated: m.Undecorated, Centered: m.Centered,
	}, w.report)
	if err != nil {
		c.do(m.Handle, func() error { return c.client.Release(m.Handle) })
		return displayError(err)
	}
	w.adopt(native)
	c.windows[m.Handle] = w
	c.setTitle(w, &m.Title)
	return nil
}

func (c *conn) closeWindow(h wire.Handle) {
	if w := c.windows[h]; w != nil {
		delete(c.windows, h)
		c.setTitle(w, nil)
		w.close()
	}
}

func (c *conn) window(h wire.Handle) (*window, error) {
	if w := c.windows[h]; w != nil {
		return w, nil
	}
	return nil, &protocol.Error{Code: protocol.CodeHandle, Object: h.String(), Message: "no such window on this connection"}
}

func (c *conn) setWindow(_ uint64, m *wire.SetWindow) error {
	w, err := c.window(m.Handle)
	if err == nil && m.Title != nil {
		err = wire.CheckTitle(*m.Title)
	}
	if err == nil && m.Size != nil {
		err = c.checkWindowSize(*m.Size, 1)
	}
	if err == nil && m.MinSize != nil {
		err = c.checkWindowSize(*m.MinSize, 0)
	}
	if err == nil && m.Cursor != nil && *m.Cursor > protocol.CursorNone {
		err = wire.Errorf(protocol.CodeInvalid, "there is no cursor %d", *m.Cursor)
	}
	var shown shownScene
	if err == nil && m.Scene != nil && *m.Scene != 0 {
		shown = shownScene{handle: *m.Scene, rasterizer: c.rasterizer()}
		shown.scene, err = c.scene(*m.Scene)
	}
	if err != nil {
		c.refuse(m.Handle, err)
		return nil
	}
	if m.Scene != nil {
		w.repace(func() { w.shown, w.wanted = shown, true })
	}
	if m.Title != nil {
		w.native.SetTitle(*m.Title)
		c.setTitle(w, m.Title)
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

func (c *conn) getFrame(seq uint64, m *wire.GetFrame) error {
	c.do(0, func() error {
		size, err := c.client.ShownSize(m.Handle)
		c.reply(seq, &wire.FrameInfo{Size: size}, err)
		return nil
	})
	return nil
}

func (s *service) allWindows() []*window {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.titles))
}
