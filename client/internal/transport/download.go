package client

import (
	"cmp"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// download brings bulk bytes back from the server. It keeps a few parts on their way, so that the
// server reads one while the last is copied out. Conn.mu is held throughout, so no other
// goroutine's write falls between two parts.
type download struct {
	c    *Conn
	sent []downloadPart
	err  error
}

// downloadPart keeps its chunk of staging taken until its bytes have been copied out.
type downloadPart struct {
	room  []byte
	chunk *chunk
	reply *pending
	take  func([]byte)
}

// add asks for n bytes, at most chunkBytes, and reports whether it is worth going on.
func (d *download) add(n int, request func(into wire.Span) wire.Message, take func([]byte)) bool {
	const ahead = 8
	if len(d.sent) == ahead {
		d.takeOldest()
	}
	room, span, err := d.c.stage(n)
	d.err = cmp.Or(d.err, err)
	if d.err != nil {
		return false
	}
	k := &d.c.staging.chunks[d.c.staging.current]
	k.reading++
	d.sent = append(d.sent, downloadPart{room, k, d.c.ask(request(span), nil), take})
	return true
}

func (d *download) takeOldest() {
	p := d.sent[0]
	d.err = cmp.Or(d.err, p.reply.wait())
	if d.err == nil {
		p.take(p.room)
	}
	p.chunk.reading--
	d.sent = d.sent[1:]
}

// finish waits for the rest, and returns the first error.
func (d *download) finish() error {
	for len(d.sent) > 0 {
		d.takeOldest()
	}
	return d.err
}

// downloadBytes fills dst. It asks even for an empty one, since the reply carries errors too.
func (c *Conn) downloadBytes(dst []byte, request func(at int, into wire.Span) wire.Message) error {
	d := download{c: c}
	for at := 0; at == 0 || at < len(dst); at += chunkBytes {
		part := dst[at:min(at+chunkBytes, len(dst))]
		if !d.add(len(part), func(into wire.Span) wire.Message { return request(at, into) }, func(room []byte) { copy(part, room) }) {
			break
		}
	}
	return d.finish()
}
