package server

import (
	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func (c *conn) inject(seq uint64, m *wire.Inject) error {
	c.reply(seq, &wire.Done{}, c.injectEvent(m))
	return nil
}

func (c *conn) injectEvent(m *wire.Inject) error {
	e := m.Event
	if !c.welcome.Headless {
		return wire.Errorf(protocol.CodeDisplay, "only a server started with --headless takes injected events")
	}
	if e.Kind == wire.EventResize {
		if !(e.Scale >= 0.25 && e.Scale <= 16) {
			return wire.Errorf(protocol.CodeInvalid, "a scale of %v is not from 0.25 to 16", e.Scale)
		}
		if err := c.checkWindowSize(wire.Size{Width: e.Width, Height: e.Height}, 1); err != nil {
			return err
		}
	} else if e.Kind < wire.EventVisible || e.Kind > wire.EventText && e.Kind != wire.EventDrop || e.Kind == wire.EventGone {
		return wire.Errorf(protocol.CodeInvalid, "an event of kind %d cannot be injected", e.Kind)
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

// titled finds one of c's windows or, if the server allows it, one of any client that is not private.
func (c *conn) titled(title string) (found *window, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	anyones, matches := c.allowInject && !c.sandboxed, 0
	for w, has := range c.titles {
		if (w.conn == c || anyones && !w.private) && has == title {
			found = w
			matches++
		}
	}
	if matches == 0 && !anyones {
		return nil, wire.Errorf(protocol.CodeDenied, "none of your windows has the title %q, and events for another application's need a server with --allow-inject, and no sandbox", title)
	}
	if matches != 1 {
		return nil, wire.Errorf(protocol.CodeHandle, "%d windows have the title %q", matches, title)
	}
	return found, nil
}

// setTitle keeps track of windows for inject. A nil title forgets one.
func (s *service) setTitle(w *window, title *string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.titles, w)
	if title != nil {
		s.titles[w] = *title
	}
}
