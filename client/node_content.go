package client

import (
	"encoding/hex"
	"strings"
	"time"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// SetList makes n show a display list or, if l is nil, nothing.
func (n *Node) SetList(l *DisplayList) *Node {
	return n.change(func() error {
		if l == nil {
			return n.set(wire.EditDrawing)
		}
		if err := l.resource().checkUsable(n.scene.res.conn); err != nil {
			return err
		}
		return n.set(wire.EditDrawing, shm.BytesOf(&wire.Command{Op: wire.DrawList, Object: l.res.handle}),
			shm.BytesOf(&wire.Replay{Matrix: Transform{}.matrix(), Opacity: 1}))
	})
}

// SetDrawing records draw as [Conn.Record] does, and makes n show the list.
func (n *Node) SetDrawing(draw func(*Canvas)) *Node {
	n = n.orPlaceholder()
	l, err := n.scene.res.conn.Record(draw)
	if err != nil {
		return n.change(func() error { return err })
	}
	defer l.Release()
	return n.SetList(l)
}

// SetText makes n show a paragraph, as Canvas.DrawText would.
func (n *Node) SetText(text string, opts TextOptions) *Node {
	record := (&Canvas{matrix: Transform{}.matrix(), opacity: 1}).textRun(&opts)
	return n.change(func() (err error) {
		record.Style, err = textStyle(n.scene.res.conn, &opts, len(text))
		if err != nil {
			return err
		}
		return n.set(wire.EditDrawing, shm.BytesOf(&wire.Command{Op: wire.DrawText}), shm.BytesOf(&record), unsafe.Slice(unsafe.StringData(text), len(text)))
	})
}

// SetImage makes n show a texture, as Canvas.DrawImage would.
func (n *Node) SetImage(t *Texture, opts ImageOptions) *Node {
	tint := color8(opts.Tint, 1)
	return n.change(func() error {
		cv := Canvas{matrix: Transform{}.matrix(), opacity: 1}
		if err := checkSource(n.scene.res.conn, &cv, t, &opts.Source); err != nil {
			return err
		}
		var q wire.Quad
		cv.setQuad(&q, t, &opts, tint)
		return n.set(wire.EditDrawing, shm.BytesOf(&wire.Command{Op: wire.DrawQuads, Flags: filter(opts.Nearest), Count: 1}), shm.BytesOf(&q))
	})
}

// SetEmbed makes n show, live, the subtree that a token from [Node.Publish] stands for. Give n a clip, since the owner
// can draw anywhere. If the owner quits or withdraws it, n shows nothing and there is a WithdrawnEvent.
func (n *Node) SetEmbed(token string) *Node {
	return n.change(func() error {
		raw, err := hex.DecodeString(strings.TrimSpace(token))
		if err != nil || len(raw) != len(wire.Token{}) {
			return wire.Errorf(ErrInvalid, "a token is 32 hexadecimal digits")
		}
		c := n.scene.res.conn
		recovered := c.recovery.LastRecovery()
		if left := c.opts.Patience - time.Since(recovered); left > 0 && !recovered.IsZero() { // The owner may not have recovered yet.
			return n.set(wire.EditEmbed, raw, shm.BytesOf(new(milliseconds(left))))
		}
		return n.set(wire.EditEmbed, raw)
	})
}
