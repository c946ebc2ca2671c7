package x11

import (
	"fmt"
	"image"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/test/xtest"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const patience = 20 * time.Second

// onMain runs functions on the main thread, so that each test has a Run of its own.
var onMain = make(chan func())

func init() { runtime.LockOSThread() }

func TestMain(m *testing.M) {
	go func() {
		m.Run()
		close(onMain)
	}()
	for f := range onMain {
		f()
	}
}

// rig is a desktop on a display of its own.
type rig struct {
	*testing.T
	desktop.Desktop
	x *xtest.Display
}

func newRig(t *testing.T, opts xtest.Options) *rig {
	t.Helper()
	x, err := xtest.Start(opts)
	ok(t, err)
	t.Cleanup(x.Close)
	t.Setenv("DISPLAY", x.Name)
	t.Setenv("XMODIFIERS", "")
	t.Setenv("LC_ALL", "C")
	r := &rig{T: t, x: x}
	started, ended := make(chan error), make(chan error)
	onMain <- func() {
		ended <- Run(func(d desktop.Desktop, unavailable error) error {
			r.Desktop = d
			started <- unavailable
			<-t.Context().Done()
			return nil
		})
	}
	t.Cleanup(func() { ok(t, <-ended) })
	ok(t, <-started)
	return r
}

// withAndWithoutManager runs a test on both kinds of display.
func withAndWithoutManager(t *testing.T, test func(r *rig, managed bool)) {
	for name, managed := range map[string]bool{"bare": false, "openbox": true} {
		t.Run(name, func(t *testing.T) { test(newRig(t, xtest.Options{WindowManager: managed}), managed) })
	}
}

// do runs a line of xdotool, without its pause after each click.
func (r *rig) do(words ...string) string {
	r.Helper()
	return r.x.Run(r.T, "xdotool", strings.Fields(strings.ReplaceAll(strings.Join(words, " "), "click", "click --delay 0"))...)
}

func (r *rig) until(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("waited in vain for %s", what)
		}
	}
}

// freeze stops a child of this process, which can still be killed.
func (r *rig) freeze(pid int) (thaw func()) {
	r.Helper()
	ok(r.T, syscall.Kill(pid, syscall.SIGSTOP))
	r.until("the process to stop", func() bool {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		return strings.Contains(string(status), "(stopped)")
	})
	return func() { ok(r.T, syscall.Kill(pid, syscall.SIGCONT)) }
}

// probe is a window and what it has reported.
type probe struct {
	desktop.Window
	r  *rig
	id string

	mu     sync.Mutex
	events []wire.Event
	seen   map[wire.EventKind]int // how many of events have been looked at, for each kind
}

func (r *rig) open(opts desktop.Options) *probe {
	r.Helper()
	p := &probe{r: r, seen: map[wire.EventKind]int{}}
	var err error
	p.Window, err = r.Open(opts, func(e wire.Event) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.events = append(p.events, e)
	})
	ok(r.T, err)
	p.id = fmt.Sprint(p.ID())
	return p
}

// focused opens a window and waits until it has the keyboard.
func (r *rig) focused() *probe {
	r.Helper()
	p := r.open(desktop.Options{Size: image.Pt(300, 200)})
	p.await(visible(true), focus(true))
	return p
}

func (p *probe) log() []wire.Event {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.events)
}

// await waits for each event, passing over others of its kind.
func (p *probe) await(events ...wire.Event) {
	p.r.Helper()
	for _, want := range events {
		deadline := time.Now().Add(patience)
		for got := p.next(want); got != want; got = p.next(want) {
			if time.Now().After(deadline) { // a held key repeats for ever
				p.r.Fatalf("got %+v, want %+v", got, want)
			}
		}
	}
}

// expect demands that each event be the next of its kind.
func (p *probe) expect(events ...wire.Event) {
	p.r.Helper()
	for _, want := range events {
		equal(p.r.T, p.next(want), want)
	}
}

func (p *probe) next(like wire.Event) (e wire.Event) {
	p.r.Helper()
	p.r.until(fmt.Sprintf("%+v", like), func() bool {
		rest := p.log()[p.seen[like.Kind]:]
		i := slices.IndexFunc(rest, func(e wire.Event) bool { return e.Kind == like.Kind })
		if i >= 0 {
			e = rest[i]
			p.seen[like.Kind] += i + 1
		}
		return i >= 0
	})
	return e
}

func (p *probe) property(name string) string {
	p.r.Helper()
	return p.r.x.Run(p.r.T, "xprop", "-id", p.id, name)
}

func visible(on bool) wire.Event { return wire.Event{Kind: wire.EventVisible, On: on} }
func focus(on bool) wire.Event   { return wire.Event{Kind: wire.EventFocus, On: on} }

func sized(width, height int) wire.Event {
	return wire.Event{Kind: wire.EventResize, Width: width, Height: height, Scale: 1}
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[V comparable](t *testing.T, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q is not in %q", part, text)
	}
}

func descriptors(t *testing.T) int {
	entries, err := os.ReadDir("/proc/self/fd")
	ok(t, err)
	return len(entries)
}
