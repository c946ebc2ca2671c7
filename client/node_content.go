package client

import (
	"encoding/hex"
	"strings"
	"time"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// SetList has n show a display list or, if that is nil, nothing.
func (n *Node) SetList(l *DisplayList) *Node {
	return n.change(func() error {
		if l == nil {
			return n.set(wire.EditDrawing)
		}
		if err := l.res.usable(n.scene.res.conn); err != nil {
			return err
		}
		return n.set(wire.EditDrawing, shm.BytesOf(&wire.Command{Op: wire.DrawList, Object: l.res.handle}),
			shm.BytesOf(&wire.Replay{Matrix: Transform{}.matrix(), Opacity: 1}))
	})
}

// SetDrawing is SetList of what [Conn.Record] makes of draw.
func (n *Node) SetDrawing(draw func(*Canvas)) *Node {
	n = n.orPlaceholder()
	l, err := n.scene.res.conn.Record(draw)
	if err != nil {
		return n.change(func() error { return err })
	}
	defer l.Release()
	return n.SetList(l)
}

// SetText has n show a paragraph, as Canvas.DrawText would.
func (n *Node) SetText(text string, opts TextOptions) *Node {
	return n.change(func() error {
		record, err := n.scene.res.conn.textRun(&Canvas{matrix: Transform{}.matrix(), opacity: 1}, &opts, len(text))
		if err != nil {
			return err
		}
		return n.set(wire.EditDrawing, shm.BytesOf(&wire.Command{Op: wire.DrawText}), shm.BytesOf(&record), unsafe.Slice(unsafe.StringData(text), len(text)))
	})
}

// SetImage has n show a texture, as Canvas.DrawImage would.
func (n *Node) SetImage(t *Texture, opts ImageOptions) *Node {
	return n.change(func() error {
		cv := Canvas{matrix: Transform{}.matrix(), opacity: 1}
		if err := n.scene.res.conn.checkSource(&cv, t, &opts.Source); err != nil {
			return err
		}
		var q wire.Quad
		cv.setQuad(&q, t, &opts)
		return n.set(wire.EditDrawing, shm.BytesOf(&wire.Command{Op: wire.DrawQuads, Flags: filter(opts.Nearest), Count: 1}), shm.BytesOf(&q))
	})
}

// SetEmbed has n show, live, the subtree that a token from [Node.Publish] stands for. Give
// n a clip, since the owner can draw anywhere. If the owner quits or withdraws it, n shows
// nothing and there is a WithdrawnEvent.
func (n *Node) SetEmbed(token string) *Node {
	return n.change(func() error {
		raw, err := hex.DecodeString(strings.TrimSpace(token))
		if err != nil || len(raw) != len(wire.Token{}) {
			return wire.Errorf(ErrInvalid, "a token is 32 hexadecimal digits")
		}
		c := n.scene.res.conn
		if left := c.opts.Patience - time.Since(c.returned); left > 0 && !c.returned.IsZero() { // its owner may not be back yet
			return n.set(wire.EditEmbed, raw, shm.BytesOf(new(milliseconds(left))))
		}
		return n.set(wire.EditEmbed, raw)
	})
}
