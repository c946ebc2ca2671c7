package resources

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/protocol"
)

// MinSharedBytes is the least that a client must supply at once for connections to share it.
// Files, fonts and programs are shared at any size.
const MinSharedBytes = 64 << 10

// clientTag is a random secret of one client.
type clientTag [2]uint64

func newClientTag() clientTag { return clientTag{rand.Uint64(), rand.Uint64()} }

// scope decides which content one client may find by its bytes.
//
// A client can tell from time and statistics whether what it supplies was stored already, so
// sharing lets it test a guess at another client's content. Content that is small enough to
// guess is therefore confined: it has a key that only its own connection can make. Content
// that a small write or a draw has changed is confined too, since the rest of it may be known.
type scope struct {
	tag          clientTag
	index        *contentIndex
	counters     *protocol.Counters
	similar      similarityIndex
	smallUploads int64 // bytes that counters leaves out
}

// Confine returns the key under which only this client finds some content. Any goroutine may call it.
func (s *scope) Confine(key dedupe.Key) dedupe.Key {
	for i, word := range s.tag {
		binary.LittleEndian.PutUint64(key[8*i:], binary.LittleEndian.Uint64(key[8*i:])^word)
	}
	return key
}

// find returns the content with a key that the client may share, or nil. That is the client's own
// confined content, and anybody's other content unless the key is of something confined.
func (s *scope) find(key dedupe.Key, confined bool) content {
	found := s.index.keys.Find(s.Confine(key))
	if found == nil && !confined {
		found = s.index.keys.Find(key)
	}
	if found == nil {
		return nil
	}
	return found.Value
}

// findDigest is find for supplied content, and counts a hit.
func (s *scope) findDigest(d Digest) content {
	if d.leaves == nil {
		return nil
	}
	found := s.find(d.key, d.small)
	s.counters.Hits += int64(btoi(found != nil))
	return found
}

// publish gives a key to content that the client has made. Confined content is not cached: it is
// quick to make again, and nobody could find it once the client has gone.
func (s *scope) publish(c content, key dedupe.Key) {
	h := c.head()
	h.writer = nil
	if h.confined {
		s.index.keys.AddKeyWhileHeld(h.entry, s.Confine(key))
	} else {
		s.index.keys.AddKey(h.entry, key)
	}
}

// publishDigest is publish for supplied content, and counts a miss.
func (s *scope) publishDigest(c content, d Digest) {
	s.counters.Misses++
	c.head().confined = d.small
	s.publish(c, d.key)
}

// countUpload counts bytes that the client has sent to the device. A small number may be the
// width of a picture of text, so only the client itself is told of it.
func (s *scope) countUpload(bytes int, small bool) {
	if small {
		s.smallUploads += int64(bytes)
	} else {
		s.counters.UploadedBytes += int64(bytes)
	}
}
