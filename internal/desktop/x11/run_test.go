package x11

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/test/xtest"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func TestNoDisplay(t *testing.T) {
	for name, reason := range map[string]string{"": "DISPLAY was not set", filepath.Join(t.TempDir(), "none"): "cannot open"} {
		t.Setenv("DISPLAY", name)
		result := make(chan error)
		onMain <- func() {
			result <- Run(func(d desktop.Desktop, unavailable error) error { return fmt.Errorf("%v, %w", d, unavailable) })
		}
		got := (<-result).Error()
		contains(t, got, "<nil>, ")
		contains(t, got, reason)
	}
}

func TestRunLeavesNothing(t *testing.T) {
	var r *rig
	var p *probe
	session := func(t *testing.T) {
		r = newRig(t, xtest.Options{})
		p = r.focused()
		ok(t, r.SetClipboard("text"))
	}
	t.Run("first", session) // the runtime opens some descriptors once
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent(), goleak.IgnoreAnyFunction("github.com/gpusrv/gpusrv/internal/window.TestMain"))
	before := descriptors(t)
	t.Run("second", session)
	equal(t, descriptors(t), before)

	p.SetTitle("too late")
	p.Close()
	r.refusesAll(t)
}

func TestMainThreadSleeps(t *testing.T) {
	r := newRig(t, xtest.Options{WindowManager: true})
	r.focused()
	activity := func() string {
		status, err := os.ReadFile(fmt.Sprintf("/proc/self/task/%d/status", os.Getpid()))
		ok(t, err)
		contains(t, string(status), "ctxt_switches")
		_, switches, _ := strings.Cut(string(status), "ctxt_switches")
		return fmt.Sprint(strings.Contains(string(status), "(sleeping)"), switches)
	}
	r.until("a quiet spell", func() bool {
		before := activity()
		time.Sleep(200 * time.Millisecond)
		return strings.HasPrefix(before, "true") && activity() == before
	})
}

func (r *rig) refusesAll(t *testing.T) {
	t.Helper()
	_, openErr := r.Open(desktop.Options{}, func(wire.Event) {})
	_, pasteErr := r.Clipboard()
	for _, err := range []error{openErr, pasteErr, r.SetClipboard("text")} {
		if !errors.Is(err, errLost) {
			t.Fatalf("got error %v, want %v", err, errLost)
		}
	}
}

func TestLosingTheConnection(t *testing.T) {
	r := newRig(t, xtest.Options{})
	windows := []*probe{r.focused()}
	for range 800 { // more requests to destroy them than Xlib's buffer holds
		windows = append(windows, r.open(desktop.Options{Hidden: true}))
	}
	r.do("windowkill", windows[0].id)
	for _, p := range windows {
		p.expect(gone)
	}

	p := r.focused()
	r.do("key a")
	p.expect(text("a"))
	r.x.Close()
	p.expect(gone)
	p.Close()
	r.refusesAll(t)
}

func TestAdmit(t *testing.T) {
	for _, c := range []struct{ owned, display, wayland, reason string }{
		{":0", ":0", "wayland-0", ""},
		{":0", ":0.0", "", ""},
		{":0.0", "unix:0", "", ""},
		{":10", "unix/:010", "", ""},
		{"localhost:10.0", "tcp/LOCALHOST:10", "", ""},
		{":0", ":1", "", "appear on"},
		{":0", ":0.1", "", "appear on"},
		{":10", "localhost:10.0", "", "appear on"},
		{":0", "\x00\xff", "", "appear on"},
		{":0", "", "", "no display"},
		{":0", "", "wayland-0", "XWayland"},
	} {
		if err := (&host{name: c.owned}).CheckDisplay(c.display, c.wayland); c.reason == "" {
			ok(t, err)
		} else {
			contains(t, fmt.Sprint(err), c.reason)
		}
	}
}
