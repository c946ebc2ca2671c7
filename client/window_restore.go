package client

import (
	"fmt"

	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/client/internal/recovery"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// recordState records what a request sets, unless the server will refuse it. The caller holds mu.
func (w *Window) recordState(m *wire.SetWindow) {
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
	if w.isValidSize(m.MinSize, 0) {
		w.state.MinSize = *m.MinSize
	}
	if w.isValidSize(m.Size, 1) {
		w.queue.SetSize(*m.Size)
	}
	if m.Fullscreen != nil && *m.Fullscreen != w.state.Fullscreen {
		w.state.Fullscreen = *m.Fullscreen
		if *m.Fullscreen { // This keeps the size to return to, which the monitor's will replace in the queue.
			w.state.Size = w.queue.Size()
		} else {
			w.queue.SetSize(w.state.Size)
		}
	}
}

func (w *Window) isValidSize(s *wire.Size, least int) bool {
	return s != nil && min(s.Width, s.Height) >= least && max(s.Width, s.Height) <= min(wire.MaxWindowSide, w.res.conn.Info().TextureSide)
}

// dropFrame makes the server ignore the rest of the frame that is being drawn, as it does any frame that it
// has not seen begin. The caller holds mu.
func (w *Window) dropFrame(cause error) {
	w.loss = handle.LostError("window's frame", cause)
	if w.drawing != nil {
		w.drawing.frame.begun, w.drawing.frame.dropped = true, w.loss
	}
}

// windowRecovery is a window's recovery.Participant. It keeps Recover out of the methods of Window.
type windowRecovery struct{ w *Window }

// Recover drops the frame that is being drawn, and has the window opened again.
func (p windowRecovery) Recover(r *recovery.Restorer) {
	p.w.dropFrame(r.Cause)
	r.Schedule(recovery.StageDisplay, func() func() { return p.w.reopen(r) })
}

// reopen is a recovery.Step. A window that cannot be opened gets its last event.
func (w *Window) reopen(r *recovery.Restorer) (wait func()) {
	c, h, m := w.res.conn, w.res.handle, w.state
	if c.handles.Lost(h) != nil {
		return nil
	}
	w.queue.ContinueClock()
	if !m.Fullscreen {
		m.Size = w.queue.Size()
	}
	opened := c.out.Ask(&m, nil)
	return func() {
		switch err := opened.Wait(); {
		case r.Interrupted():
		case err != nil:
			r.Lose(h, fmt.Errorf("%w, and it cannot be opened again: %w", r.Cause, err))
			c.handles.At(h).Absent = true
			w.queue.Add(wire.Event{Kind: wire.EventGone})
		default:
			w.restoreAppearance()
		}
	}
}

// restoreAppearance sends the scene, the cursor and the icon, for which OpenWindow has no field. The link
// keeps a failure.
func (w *Window) restoreAppearance() {
	c := w.res.conn
	m := wire.SetWindow{Handle: w.res.handle, Cursor: &w.cursor}
	if s := w.scene; s != nil && !s.res.released && !c.handles.At(s.res.handle).Absent {
		m.Scene = &s.res.handle
	} else if s != nil { // a scene that has ended leaves the background
		if empty, err := createLocked(c, wire.KindScene, func(h wire.Handle) error { return c.out.Send(&wire.CreateScene{Handle: h}) }); err == nil {
			m.Scene = &empty.handle
			defer empty.releaseLocked()
		}
	}
	_ = c.out.Send(&m)
	for _, kept := range [...]*icon{w.icon, w.cursorImage} {
		if kept != nil {
			_ = kept.send(c)
		}
	}
}
