package x11

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

const limitClipboard = "the clipboard's bytes"

// clipboard implements the CLIPBOARD selection on the XCB connection. GLFW's clipboard would block the main thread on
// other clients, both to paste and to hand over to a clipboard manager at exit.
type clipboard struct {
	xcb *xcbConn

	selection, targets, incremental, utf8, mime uint32 // atoms

	mu   sync.Mutex
	text string // what this process offers, while it owns the selection

	pasteLock chan struct{} // held for a paste, since many owners serve only one at a time
	pasting   atomic.Pointer[paste]
}

func newClipboard(l *xcbConn) *clipboard {
	return &clipboard{
		xcb: l, pasteLock: make(chan struct{}, 1),
		selection: l.atom("CLIPBOARD"), targets: l.atom("TARGETS"), incremental: l.atom("INCR"),
		utf8: l.atom("UTF8_STRING"), mime: l.atom("text/plain;charset=utf-8"),
	}
}

func (c *clipboard) SetClipboard(text string) error {
	c.xcb.inUse.RLock()
	defer c.xcb.inUse.RUnlock()
	if !c.xcb.roundTrip() {
		return errLost
	}
	text = strings.ToValidUTF8(text, string(unicode.ReplacementChar))
	if err := wire.CheckLimit(limitClipboard, int64(len(text)), int64(min(wire.MaxClipboard, c.xcb.maxPropertyBytes()))); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.text = text
	c.xcb.own(c.selection)
	if !c.xcb.roundTrip() { // after the round trip, other clients see the new owner
		return errLost
	}
	return nil
}

// ownedText returns the text if this process still owns the selection, and otherwise frees the text.
func (c *clipboard) ownedText() (string, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	owned := c.xcb.owner(c.selection) == c.xcb.helper
	if !owned {
		c.text = ""
	}
	return c.text, owned
}

func (c *clipboard) handle(n xcbEvent) {
	switch n.kind {
	case eventRequest:
		c.serveRequest(n)
	case eventSelectionLost:
		c.ownedText()
	default:
		if p := c.pasting.Load(); p != nil && p.window == n.window {
			p.handle(n)
		}
	}
}

// serveRequest sends the text in one piece, so that no state is kept for a requestor that stalls.
func (c *clipboard) serveRequest(request xcbEvent) {
	request.property = cmp.Or(request.property, request.target) // as the ICCCM asks for old clients
	targets := []uint32{c.targets, c.utf8, c.mime, atomLatin1}
	switch text, owned := c.ownedText(); {
	case !owned || !slices.Contains(targets, request.target):
		request.property = 0
	case request.target == c.targets:
		setProperty(c.xcb, request.window, request.property, atomAtom, targets)
	case request.target == atomLatin1:
		setProperty(c.xcb, request.window, request.property, atomLatin1, toLatin1(text))
	default:
		setProperty(c.xcb, request.window, request.property, request.target, []byte(text))
	}
	c.xcb.answer(c.selection, request)
}

func toLatin1(text string) []byte {
	data := make([]byte, 0, len(text))
	for _, r := range text {
		if r > unicode.MaxLatin1 {
			r = '?'
		}
		data = append(data, byte(r))
	}
	return data
}
