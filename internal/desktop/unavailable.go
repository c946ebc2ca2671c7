package desktop

import (
	"fmt"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Unavailable returns a desktop whose methods fail with an error that wraps cause.
func Unavailable(cause error) Desktop {
	return unavailable{fmt.Errorf("the server can show no windows: %w (start it inside the desktop session, or with --headless for offscreen windows)", cause)}
}

type unavailable struct{ err error }

func (u unavailable) CheckDisplay(_, _ string) error                 { return u.err }
func (unavailable) Visual() uint32                                   { return 0 }
func (unavailable) Scale() float32                                   { return 1 }
func (u unavailable) Open(Options, func(wire.Event)) (Window, error) { return nil, u.err }
func (u unavailable) Clipboard() (string, error)                     { return "", u.err }
func (u unavailable) SetClipboard(string) error                      { return u.err }
