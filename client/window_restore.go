package client

import (
	"fmt"
	"time"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// note keeps what a request sets, unless the server will refuse it. The caller holds mu.
func (w *Window) note(m *wire.SetWindow) {
	if m.Title != nil {
		w.state.Title = *m.Title
	}
	if m.Hidden != nil {
		w.state.Hidden = *m.Hidden
	}
	if m.Cursor != nil && *m.Cursor <= protocol.CursorNone {
		w.cursor, w.cursorImage = *m.Cursor, nil
	}
	if m.Fixed != nil {
		w.state.Fixed = *m.Fixed
	}
	w.state.Centered = w.state.Centered || m.Center
	if w.allows(m.MinSize, 0) {
		w.state.MinSize = *m.MinSize
	}
	if w.allows(m.Size, 1) {
		w.res.conn.replies.with(func() { w.inbox.size = *m.Size })
	}
	if m.Fullscreen != nil && *m.Fullscreen != w.state.Fullscreen {
		w.res.conn.replies.with(func() { // the monitor's size is not the one to come back to
			w.state.Fullscreen = *m.Fullscreen
			if *m.Fullscreen {
				w.state.Size = w.inbox.size
			} else {
				w.inbox.size = w.state.Size
			}
		})
	}
}

func (w *Window) allows(s *wire.Size, least int) bool {
	return s != nil && min(s.Width, s.Height) >= least && max(s.Width, s.Height) <= min(wire.MaxWindowSide, w.res.conn.Info().TextureSide)
}

// dropFrame has the server ignore the rest of a frame in the making, as it does any that it
// has not seen begin. The caller holds mu.
func (w *Window) dropFrame(why error) {
	w.flaw = why
	if w.drawing != nil {
		w.drawing.frame.begun, w.drawing.frame.dropped = true, why
	}
}

// restoreWindows opens each again. One that cannot be gets its last event.
func (r *restorer) restoreWindows() {
	c := r.conn
	opened := make(map[*Window]*pending)
	for h, w := range c.windows {
		if c.handles.lost(h) == nil {
			m := w.state
			c.replies.with(func() {
				w.inbox.earlier = time.Since(w.inbox.opened)
				if !m.Fullscreen {
					m.Size = w.inbox.size
				}
			})
			opened[w] = c.ask(&m, nil)
		}
	}
	for w, outcome := range opened {
		h, err := w.res.handle, outcome.wait()
		if r.interrupted() {
			return
		}
		if err != nil {
			r.lose(h, fmt.Errorf("%w, and it cannot be opened again: %w", r.why, err))
			c.handles.at(h).absent = true
			c.replies.with(func() { w.inbox.events.Add(wire.Event{Kind: wire.EventGone}) })
			continue
		}
		w.dress()
	}
}

// dress sets what OpenWindow has no field for. A failure is the link's.
func (w *Window) dress() {
	c := w.res.conn
	m := wire.SetWindow{Handle: w.res.handle, Cursor: &w.cursor}
	if s := w.scene; s != nil && !s.res.released && !c.handles.at(s.res.handle).absent {
		m.Scene = &s.res.handle
	} else if s != nil { // a scene that has ended leaves the background
		if empty, err := c.createLocked(wire.KindScene, func(h wire.Handle) error { return c.send(&wire.CreateScene{Handle: h}) }); err == nil {
			m.Scene = &empty.handle
			defer empty.releaseLocked()
		}
	}
	_ = c.send(&m)
	for _, kept := range [...]*icon{w.icon, w.cursorImage} {
		if kept != nil {
			_ = kept.send(c)
		}
	}
}
