package host

import (
	"sync/atomic"

	"fyne.io/fyne/v2"
)

// Lifecycle returns the app's hooks. They run on the main goroutine.
func (a *App) Lifecycle() fyne.Lifecycle { return &a.lifecycle }

// SetForeground says whether one of the app's windows has the focus, and runs the hook for that if it is news.
// The driver calls it on the main goroutine.
func (a *App) SetForeground(on bool) {
	l := &a.lifecycle
	if l.foreground == on {
		return
	}
	l.foreground = on
	if on {
		l.entered.fire()
	} else {
		l.exited.fire()
	}
}

type lifecycle struct {
	started, stopped, entered, exited hook
	foreground                        bool
}

func (l *lifecycle) SetOnStarted(f func())           { l.started.Store(&f) }
func (l *lifecycle) SetOnStopped(f func())           { l.stopped.Store(&f) }
func (l *lifecycle) SetOnEnteredForeground(f func()) { l.entered.Store(&f) }
func (l *lifecycle) SetOnExitedForeground(f func())  { l.exited.Store(&f) }

// hook is an optional function that any goroutine may set.
type hook struct{ atomic.Pointer[func()] }

func (h *hook) fire() {
	if f := h.Load(); f != nil && *f != nil {
		(*f)()
	}
}
