package x11

import (
	"strings"
	"time"
	"unicode"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	replyTimeout = 2 * time.Second  // the longest wait for one reply from the selection's owner
	pasteTimeout = 10 * time.Second // the longest wait for a whole incremental transfer
)

var errNoReply = wire.Errorf(protocol.CodeDisplay, "the application that holds the clipboard does not answer")

// paste is one read of another client's selection. It has its own window, so that a late reply cannot be mistaken for
// the reply to a later request.
type paste struct {
	*clipboard
	window     uint32
	answered   chan uint32 // the property that holds the answer, or 0
	written    chan uint32 // a property has a new value
	replyTimer *time.Timer
	deadline   time.Time
}

func (c *clipboard) Clipboard() (string, error) {
	c.xcb.inUse.RLock()
	defer c.xcb.inUse.RUnlock()
	if !c.xcb.roundTrip() {
		return "", errLost
	}
	if text, owned := c.ownedText(); owned {
		return text, nil
	}
	p := &paste{
		clipboard: c, answered: make(chan uint32, 1), written: make(chan uint32, 1),
		replyTimer: time.NewTimer(replyTimeout), deadline: time.Now().Add(pasteTimeout),
	}
	select {
	case c.pasteLock <- struct{}{}:
		defer func() { <-c.pasteLock }()
	case <-p.replyTimer.C:
		return "", errNoReply
	}
	p.window = c.xcb.newWindow(propertyChanges)
	defer c.xcb.destroyWindow(p.window)
	c.pasting.Store(p)
	defer c.pasting.Store(nil)

	for _, target := range []uint32{c.utf8, atomLatin1} {
		c.xcb.convert(p.window, c.selection, target)
		property, err := p.await(p.answered)
		if err != nil {
			return "", err
		}
		if property != 0 {
			if text, err := p.receive(property); text != "" || err != nil {
				return text, err
			}
		}
	}
	return "", nil
}

func (p *paste) handle(n xcbEvent) {
	to := p.written
	if n.kind == eventAnswer {
		to = p.answered
	}
	select {
	case to <- n.property:
	default:
	}
}

func (p *paste) await(replies chan uint32) (uint32, error) {
	select {
	case property := <-replies:
		return property, nil
	case <-p.replyTimer.C:
		return 0, errNoReply
	case <-p.xcb.ended:
		return 0, errLost
	}
}

// receive returns "" for anything but text.
func (p *paste) receive(property uint32) (string, error) {
	kind, data, size := p.xcb.getProperty(p.window, property, wire.MaxClipboard, true)
	if kind == p.incremental {
		var err error
		kind, data, size, err = p.receivePieces(property)
		if err != nil {
			return "", err
		}
	}
	var text string
	switch {
	case kind != p.utf8 && kind != p.mime && kind != atomLatin1:
		return "", nil
	case size > wire.MaxClipboard:
	case kind == atomLatin1:
		text = fromLatin1(data)
	default:
		text = strings.ToValidUTF8(string(data), string(unicode.ReplacementChar))
	}
	if err := wire.CheckLimit(limitClipboard, int64(max(size, len(text))), wire.MaxClipboard); err != nil {
		return "", err
	}
	return text, nil
}

// receivePieces reads an incremental transfer to its end even if it is too long to keep, because an owner whose
// transfer is abandoned may never serve anyone again.
func (p *paste) receivePieces(property uint32) (kind uint32, data []byte, size int, err error) {
	for time.Now().Before(p.deadline) {
		if _, err := p.await(p.written); err != nil {
			return 0, nil, 0, err
		}
		pieceKind, piece, pieceSize := p.xcb.getProperty(p.window, property, wire.MaxClipboard-size, true)
		if pieceKind == 0 {
			continue // the event was for a piece that has already been read
		}
		if pieceSize == 0 {
			return kind, data, size, nil
		}
		kind, size = pieceKind, size+pieceSize
		if size <= wire.MaxClipboard {
			data = append(data, piece...)
		}
		p.replyTimer.Reset(replyTimeout)
	}
	return 0, nil, 0, errNoReply
}

func fromLatin1(data []byte) string {
	var text strings.Builder
	for _, b := range data {
		text.WriteRune(rune(b))
	}
	return text.String()
}
