package server

import (
	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/wire"
	"github.com/gpusrv/gpusrv/protocol"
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

func (s *service) titled(title string) (found *window, err error) {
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
		return nil, wire.Errorf(protocol.CodeHandle, "%d windows have the title %q", matches, title)
	}
	return found, nil
}

// setTitle keeps track of windows for inject. A nil title forgets one.
func (s *service) setTitle(w *window, title *string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.titles, w); title != nil {
		s.titles[w] = *title
	}
}
