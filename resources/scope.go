package resources

import (
	"encoding/binary"

	"github.com/gpusrv/gpusrv/dedupe"
)

// A client can tell from time and statistics whether what it supplies was stored already, so
// sharing lets it test a guess at another client's content. Content that is small enough to
// guess is therefore confined: it has a key that only its own connection can make. So is
// content that a small write or a draw has changed, since the rest of it may be known.

// MinSharedBytes is the least that a client must supply at once for connections to share it.
// Files, fonts and programs are shared at any size.
const MinSharedBytes = 64 << 10

// Confine returns the key under which c alone finds some content. Any goroutine may call it.
func (c *Client) Confine(key dedupe.Key) dedupe.Key {
	for i, word := range c.tag {
		binary.LittleEndian.PutUint64(key[8*i:], binary.LittleEndian.Uint64(key[8*i:])^word)
	}
	return key
}

// find returns the content with a key that c may share, or nil. That is its own confined content,
// and anybody's other content unless the key is of something confined.
func (c *Client) find(key dedupe.Key, confined bool) *content {
	found := c.store.index.Find(c.Confine(key))
	if found == nil && !confined {
		found = c.store.index.Find(key)
	}
	if found == nil {
		return nil
	}
	return found.Value
}

// publish gives t, which c has made, its key. Confined content is not cached: it is quick to
// make again, and nobody could find it once c has gone.
func (c *Client) publish(t *content, key dedupe.Key) {
	t.writer = nil
	if t.confined {
		c.store.index.NameWhileHeld(t.entry, c.Confine(key))
	} else {
		c.store.index.Name(t.entry, key)
	}
}

// countUpload counts bytes that c has sent to the device. If there are few, their number may
// be the width of a picture of text, so only c is told.
func (c *Client) countUpload(bytes int, small bool) {
	if small {
		c.smallUploads += int64(bytes)
	} else {
		c.store.counters.UploadedBytes += int64(bytes)
	}
}
