package x11

import (
	"regexp"
	"strings"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// CheckDisplay only compares names: an application must not be able to make the server
// connect anywhere.
func (h *host) CheckDisplay(display, wayland string) error {
	switch {
	case display == "" && wayland != "":
		return wire.Errorf(protocol.CodeDisplay, "the application has only the Wayland display %.80q, and windows need XWayland: set DISPLAY to the server's, %q", wayland, h.name)
	case display == "":
		return wire.Errorf(protocol.CodeDisplay, "the application has no display: set DISPLAY to the server's, %q", h.name)
	case normalise(display) != normalise(h.name):
		return wire.Errorf(protocol.CodeDisplay, "the application is on the display %.80q, but this server's windows appear on %q: start another server there, on a socket of its own", display, h.name)
	}
	return nil
}

// displayName matches [protocol/][host]:number[.screen], and captures the numbers without leading zeros.
var displayName = regexp.MustCompile(`^(?:([a-z6]+)/)?([^/]*):0*(\d+)(?:\.0*(\d+))?$`)

// normalise returns the same string for all names of one screen.
func normalise(display string) string {
	parts := displayName.FindStringSubmatch(strings.ToLower(display))
	if parts == nil {
		return display
	}
	transport, machine, number, screen := parts[1], parts[2], parts[3], parts[4]
	switch {
	case transport == "unix" || machine == "unix":
		machine = ""
	case transport != "" && machine == "":
		machine = "localhost"
	}
	if screen == "" {
		screen = "0"
	}
	return machine + ":" + number + "." + screen
}
