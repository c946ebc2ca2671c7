package x11

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/internal/test/xtest"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// copy makes a new xclip the clipboard's owner.
func (r *rig) copy(target, data string) *os.Process {
	r.Helper()
	ok(r.T, r.SetClipboard(""))
	file := filepath.Join(r.TempDir(), "data")
	ok(r.T, os.WriteFile(file, []byte(data), 0o600))
	cmd := r.x.Command("xclip", "-quiet", "-selection", "clipboard", "-target", target, file)
	ok(r.T, cmd.Start())
	r.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	r.until("xclip to take the clipboard", func() bool {
		_, owned := r.Desktop.(*host).ownedText()
		return !owned
	})
	return cmd.Process
}

func (r *rig) holds(want string) {
	r.Helper()
	got, err := r.Clipboard()
	ok(r.T, err)
	if got != want {
		r.Fatalf("the clipboard holds %d bytes, %.20q; want %d, %.20q", len(got), got, len(want), want)
	}
}

func TestClipboard(t *testing.T) {
	r := newRig(t, xtest.Options{})
	paste := func(target string) string {
		return r.x.Run(t, "xclip", "-out", "-selection", "clipboard", "-target", target)
	}
	r.holds("")
	for _, text := range []string{strings.Repeat("fifteen bytes é", wire.MaxClipboard/16), "naïve ☃"} {
		r.copy("UTF8_STRING", text)
		r.holds(text)
		ok(t, r.SetClipboard(text))
		r.holds(text)
		equal(t, paste("UTF8_STRING") == text, true)
	}
	equal(t, paste("STRING"), "na\xefve ?")
	contains(t, paste("TARGETS"), "UTF8_STRING")

	r.copy("STRING", "caf\xe9")
	r.holds("café")
	r.copy("UTF8_STRING", "a\xff\x00b")
	r.holds("a\uFFFD\x00b")
	r.copy("image/png", "\x89PNG")
	r.holds("")

	tooLong := strings.Repeat("x", wire.MaxClipboard+1)
	equal(t, errors.Is(r.SetClipboard(tooLong), protocol.CodeLimit), true)
	r.copy("UTF8_STRING", tooLong)
	for range 2 { // the owner is left fit to answer again
		_, err := r.Clipboard()
		equal(t, errors.Is(err, protocol.CodeLimit), true)
	}
}

func TestFrozenClipboardOwner(t *testing.T) {
	r := newRig(t, xtest.Options{})
	p := r.focused()
	r.freeze(r.copy("UTF8_STRING", "slow").Pid)

	start, failures := time.Now(), make(chan error, 3)
	for range cap(failures) {
		go func() {
			_, err := r.Clipboard()
			failures <- err
		}()
	}
	r.do("key a")
	p.expect(text("a"))
	equal(t, len(failures), 0)
	for range cap(failures) {
		equal(t, <-failures, errNoReply)
	}
	if took := time.Since(start); took < replyTimeout || took > 5*replyTimeout/2 {
		t.Fatalf("giving up took %v", took)
	}
	r.copy("UTF8_STRING", "quick")
	r.holds("quick")
}
