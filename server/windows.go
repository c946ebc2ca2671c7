package server

import (
	"cmp"
	"image"
	"time"

	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/render"
	"github.com/gpusrv/gpusrv/protocol"
)

// maxWindowSide is the longest side of a frame, on a device that allows it.
func (s *Server) maxWindowSide() int { return min(s.welcome.MaxSide, protocol.MaxWindowSide) }

func (s *Server) checkWindowSize(size protocol.Size, least int) error {
	if size.Width < least || size.Height < least {
		return protocol.Errorf(protocol.CodeInvalid, "a window cannot be %d×%d", size.Width, size.Height)
	}
	return protocol.CheckLimit("window side", int64(max(size.Width, size.Height)), int64(s.maxWindowSide()))
}

func pointOf(s protocol.Size) image.Point { return image.Pt(s.Width, s.Height) }

// displayError gives a code to what the desktop has said, unless it has one.
func displayError(err error) error {
	if err == nil {
		return nil
	}
	coded := protocol.AsError(err, 0)
	if coded.Code == protocol.CodeDevice {
		coded.Code = protocol.CodeDisplay
	}
	return coded
}

func (c *conn) openWindow(seq uint64, m *protocol.OpenWindow) error {
	err := cmp.Or(
		protocol.CheckLimit("windows", int64(len(c.windows))+1, protocol.MaxWindows), protocol.CheckTitle(m.Title),
		c.checkWindowSize(m.Size, 1), c.checkWindowSize(m.MinSize, 0), displayError(c.desktop.Admit(m.Display, m.Wayland)),
		protocol.CheckLimit(protocol.LimitQuota, 4*int64(m.Size.Width)*int64(m.Size.Height), c.welcome.Quota),
	)
	if err == nil {
		c.queue.call(func() { err = c.client.OpenWindow(m.Handle) })
	}
	if err == nil {
		err = c.addWindow(m)
	}
	c.reply(seq, &protocol.Done{}, err)
	return nil
}

func (c *conn) addWindow(m *protocol.OpenWindow) error {
	w := &window{conn: c, handle: m.Handle, opened: time.Now(), chores: c.gpu.newQueue(), background: render.Convert(m.Background, protocol.SRGB)}
	native, err := c.desktop.Open(desktop.Options{
		App: c.name, Title: m.Title, Size: pointOf(m.Size), MinSize: pointOf(m.MinSize), Fixed: m.Fixed, Hidden: m.Hidden, Fullscreen: m.Fullscreen,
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

// setTitle keeps track of windows for inject. A nil title forgets one.
func (s *Server) setTitle(w *window, title *string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.titles, w); title != nil {
		s.titles[w] = *title
	}
}

func (c *conn) closeWindow(h protocol.Handle) {
	if w := c.windows[h]; w != nil {
		delete(c.windows, h)
		c.setTitle(w, nil)
		w.close()
	}
}

func (c *conn) window(h protocol.Handle) (*window, error) {
	if w := c.windows[h]; w != nil {
		return w, nil
	}
	return nil, &protocol.Error{Code: protocol.CodeHandle, Object: h, Message: "no such window on this connection"}
}

func (c *conn) setWindow(_ uint64, m *protocol.SetWindow) error {
	w, err := c.window(m.Handle)
	if err == nil && m.Title != nil {
		err = protocol.CheckTitle(*m.Title)
	}
	if err == nil && m.Size != nil {
		err = c.checkWindowSize(*m.Size, 1)
	}
	if err == nil && m.Cursor != nil && *m.Cursor > protocol.CursorNone {
		err = protocol.Errorf(protocol.CodeInvalid, "there is no cursor %d", *m.Cursor)
	}
	if err != nil {
		c.refuse(m.Handle, err)
		return nil
	}
	if m.Title != nil {
		w.native.SetTitle(*m.Title)
		c.setTitle(w, m.Title)
	}
	if m.Size != nil {
		w.native.SetSize(pointOf(*m.Size))
	}
	if m.Fullscreen != nil {
		w.native.SetFullscreen(*m.Fullscreen)
	}
	if m.Hidden != nil {
		w.native.SetHidden(*m.Hidden)
	}
	if m.Cursor != nil {
		w.native.SetCursor(*m.Cursor)
	}
	if m.Frame {
		w.wantFrame()
	}
	return nil
}

func (c *conn) inject(seq uint64, m *protocol.Inject) error {
	c.reply(seq, &protocol.Done{}, c.injectEvent(m))
	return nil
}

func (c *conn) injectEvent(m *protocol.Inject) error {
	e := m.Event
	if !c.welcome.Headless {
		return protocol.Errorf(protocol.CodeDisplay, "only a server started with --headless takes injected events")
	}
	if e.Kind == protocol.EventResize {
		if !(e.Scale >= 0.25 && e.Scale <= 16) {
			return protocol.Errorf(protocol.CodeInvalid, "a scale of %v is not from 0.25 to 16", e.Scale)
		}
		if err := c.checkWindowSize(protocol.Size{Width: e.Width, Height: e.Height}, 1); err != nil {
			return err
		}
	} else if e.Kind < protocol.EventVisible || e.Kind > protocol.EventText || e.Kind == protocol.EventGone {
		return protocol.Errorf(protocol.CodeInvalid, "an event of kind %d cannot be injected", e.Kind)
	}
	if err := m.Check(); err != nil {
		return err
	}
	w, err := c.window(e.Window)
	if e.Window == 0 {
		w, err = c.titled(m.Title)
	}
	if err == nil {
		w.native.(desktop.Injector).Inject(e)
	}
	return err
}

func (s *Server) titled(title string) (found *window, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	matches := 0
	for w, has := range s.titles {
		if has == title && !w.private {
			found = w
			matches++
		}
	}
	if matches != 1 {
		return nil, protocol.Errorf(protocol.CodeHandle, "%d windows have the title %q", matches, title)
	}
	return found, nil
}

// getClipboard works beside later requests, since the clipboard's owner may be slow.
func (c *conn) getClipboard(seq uint64, _ *protocol.GetClipboard) error {
	c.beside(func() {
		text, err := c.desktop.Clipboard()
		c.reply(seq, &protocol.Clipboard{Text: text}, displayError(err))
	})
	return nil
}

func (c *conn) setClipboard(_ uint64, m *protocol.SetClipboard) error {
	if err := protocol.CheckLimit("clipboard bytes", int64(m.Length), protocol.MaxClipboard); err != nil {
		return err
	}
	return c.withPayload(0, m.Data, int(m.Length), c.refuse, func(text []byte) (work, error) {
		return work{}, displayError(c.desktop.SetClipboard(string(text)))
	})
}
