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

// clipboard is the CLIPBOARD selection, over the link. GLFW's would wait for other
// clients on the main thread, both to read and, for a clipboard manager, to terminate.
type clipboard struct {
	link *link

	selection, targets, incremental, utf8, mime uint32 // atoms

	mu   sync.Mutex
	text string // what we offer, while the selection is ours

	turn    chan struct{} // held for a paste, since many owners serve only one at a time
	pasting atomic.Pointer[paste]
}

func newClipboard(l *link) *clipboard {
	return &clipboard{
		link: l, turn: make(chan struct{}, 1),
		selection: l.atom("CLIPBOARD"), targets: l.atom("TARGETS"), incremental: l.atom("INCR"),
		utf8: l.atom("UTF8_STRING"), mime: l.atom("text/plain;charset=utf-8"),
	}
}

func (c *clipboard) SetClipboard(text string) error {
	c.link.inUse.RLock()
	defer c.link.inUse.RUnlock()
	if !c.link.alive() {
		return errLost
	}
	text = strings.ToValidUTF8(text, string(unicode.ReplacementChar))
	if err := wire.CheckLimit(limitClipboard, int64(len(text)), int64(min(wire.MaxClipboard, c.link.room()))); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.text = text
	c.link.own(c.selection)
	if !c.link.alive() { // the round trip means that other clients now find it
		return errLost
	}
	return nil
}

// ours returns the text, if the selection is still ours, and otherwise frees it.
func (c *clipboard) ours() (string, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ours := c.link.owner(c.selection) == c.link.helper
	if !ours {
		c.text = ""
	}
	return c.text, ours
}

func (c *clipboard) hear(n notice) {
	switch n.kind {
	case noticeRequest:
		c.offer(n)
	case noticeDisowned:
		c.ours()
	default:
		if p := c.pasting.Load(); p != nil && p.window == n.window {
			p.hear(n)
		}
	}
}

// offer sends the text in one piece, which leaves nothing to keep for a requestor
// that stalls.
func (c *clipboard) offer(request notice) {
	request.property = cmp.Or(request.property, request.target) // as the ICCCM asks for old clients
	targets := []uint32{c.targets, c.utf8, c.mime, atomLatin1}
	switch text, ours := c.ours(); {
	case !ours || !slices.Contains(targets, request.target):
		request.property = 0
	case request.target == c.targets:
		put(c.link, request.window, request.property, atomAtom, targets)
	case request.target == atomLatin1:
		put(c.link, request.window, request.property, atomLatin1, toLatin1(text))
	default:
		put(c.link, request.window, request.property, request.target, []byte(text))
	}
	c.link.answer(c.selection, request)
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
