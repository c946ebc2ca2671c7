package x11

import (
	"strings"
	"time"
	"unicode"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	pasteSilence = 2 * time.Second  // that an owner may keep
	pasteTime    = 10 * time.Second // for all of a text that keeps coming in pieces
)

var errFrozen = wire.Errorf(protocol.CodeDisplay, "the application that holds the clipboard does not answer")

// paste is one reading of another client's selection. It has a window of its own, so
// that a late answer cannot be taken for the answer to a later question.
type paste struct {
	*clipboard
	window   uint32
	answered chan uint32 // the property that holds the answer, or 0
	written  chan uint32 // a property has a new value
	silence  *time.Timer
	deadline time.Time
}

func (c *clipboard) Clipboard() (string, error) {
	c.link.inUse.RLock()
	defer c.link.inUse.RUnlock()
	if !c.link.alive() {
		return "", errLost
	}
	if text, ours := c.ours(); ours {
		return text, nil
	}
	p := &paste{
		clipboard: c, answered: make(chan uint32, 1), written: make(chan uint32, 1),
		silence: time.NewTimer(pasteSilence), deadline: time.Now().Add(pasteTime),
	}
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-p.silence.C:
		return "", errFrozen
	}
	p.window = c.link.newWindow(propertyChanges)
	defer c.link.destroyWindow(p.window)
	c.pasting.Store(p)
	defer c.pasting.Store(nil)

	for _, target := range []uint32{c.utf8, atomLatin1} {
		c.link.convert(p.window, c.selection, target)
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

func (p *paste) hear(n notice) {
	to := p.written
	if n.kind == noticeAnswer {
		to = p.answered
	}
	select {
	case to <- n.property:
	default:
	}
}

func (p *paste) await(news chan uint32) (uint32, error) {
	select {
	case property := <-news:
		return property, nil
	case <-p.silence.C:
		return 0, errFrozen
	case <-p.link.ended:
		return 0, errLost
	}
}

// receive returns "" for anything but text.
func (p *paste) receive(property uint32) (string, error) {
	kind, data, size := p.link.take(p.window, property, wire.MaxClipboard)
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

// receivePieces goes on to the end of what is too long to keep, because an owner that
// is left in the middle may never serve anyone again.
func (p *paste) receivePieces(property uint32) (kind uint32, data []byte, size int, err error) {
	for time.Now().Before(p.deadline) {
		if _, err := p.await(p.written); err != nil {
			return 0, nil, 0, err
		}
		pieceKind, piece, pieceSize := p.link.take(p.window, property, wire.MaxClipboard-size)
		if pieceKind == 0 {
			continue // old news
		}
		if pieceSize == 0 {
			return kind, data, size, nil
		}
		kind, size = pieceKind, size+pieceSize
		if size <= wire.MaxClipboard {
			data = append(data, piece...)
		}
		p.silence.Reset(pasteSilence)
	}
	return 0, nil, 0, errFrozen
}

func fromLatin1(data []byte) string {
	var text strings.Builder
	for _, b := range data {
		text.WriteRune(rune(b))
	}
	return text.String()
}
