package resources

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/shrink"
)

// The catalog is the part of a store that any goroutine may use. It has content
// that lies in host memory and never changes, such as paths and display lists. An
// item may be made of others, and keeps them alive.

// Item is a struct that embeds Entry.
type Item interface{ entry() *Entry }

// Entry is an item's place in the catalog.
type Entry struct {
	Listing
	id      uint64
	refs    atomic.Int64
	circle  *circle // nil if no client holds it
	private bool    // it shows private content
	gone    bool    // guarded by the catalog's mu
}

// Listing describes an item.
type Listing struct {
	Kind Kind
	Key  dedupe.Key // zero if it is not to be shared
	// Bytes is the host memory that it takes. Elsewhere is the host memory that it
	// keeps alive outside the catalog, and counts against the limits too.
	Bytes, Elsewhere int64
	// Text is the bytes of text that it has besides. A client is charged for the whole pages of
	// all its text, so that no figure gives a text's length. Such an item is one client's alone.
	Text  int64
	Parts []Item
	Free  func() // if set, called once the item is gone or has proved to be a duplicate
}

func (e *Entry) entry() *Entry { return e }

// AppendID appends an item's identity to what a key is made from. Equal items that
// may be shared are one item, so their identities are equal too.
func AppendID(b []byte, item Item) []byte {
	return binary.LittleEndian.AppendUint64(b, item.entry().id)
}

type catalog struct {
	mu     sync.Mutex
	byKey  map[dedupe.Key]Item
	peak   int    // of byKey
	last   uint64 // id
	kinds  map[Kind]tally
	bytes  atomic.Int64 // of all items, with what they keep alive elsewhere
	unpins []*Pin       // for the device's thread to finish
}

type tally struct{ count, bytes int64 }

// Intern returns a reference to the item that has the listing's key, which is fresh
// if there was none. Keys of different types of item never meet.
func Intern[T Item](s *Store, fresh T, listing Listing) T {
	c := &s.catalog
	c.mu.Lock()
	if found, ok := c.byKey[listing.Key].(T); ok {
		found.entry().refs.Add(1)
		c.mu.Unlock()
		if listing.Free != nil {
			listing.Free()
		}
		return found
	}
	defer c.mu.Unlock()
	const overhead = 256 // the entry, its key, and a holder's record of it
	e := fresh.entry()
	c.last++
	e.Listing, e.id = listing, c.last
	e.Bytes += overhead + 16*int64(len(e.Parts))
	e.refs.Store(1)
	for _, part := range e.Parts {
		s.Retain(part)
		e.private = e.private || part.entry().private
	}
	if e.Key != (dedupe.Key{}) {
		c.byKey[e.Key] = fresh
	}
	c.count(e, 1)
	return fresh
}

func (c *catalog) count(e *Entry, sign int64) {
	c.bytes.Add(sign * (e.Bytes + e.Elsewhere))
	t := c.kinds[e.Kind]
	c.kinds[e.Kind] = tally{t.count + sign, t.bytes + sign*e.Bytes}
}

// addText counts whole pages of text as display lists.
func (c *catalog) addText(bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bytes.Add(bytes)
	t := c.kinds[KindList]
	c.kinds[KindList] = tally{t.count, t.bytes + bytes}
}

// Retain takes a further reference to an item.
func (*Store) Retain(item Item) { item.entry().refs.Add(1) }

// Release drops a reference to an item.
func (s *Store) Release(item Item) {
	c, e := &s.catalog, item.entry()
	if e.refs.Add(-1) > 0 {
		return
	}
	c.mu.Lock()
	last := e.refs.Load() == 0 && !e.gone // Intern may have found it meanwhile
	if last {
		e.gone = true
		delete(c.byKey, e.Key)
		c.byKey = shrink.Map(c.byKey, &c.peak)
		c.count(e, -1)
	}
	c.mu.Unlock()
	if !last {
		return
	}
	for _, part := range e.Parts {
		s.Release(part)
	}
	if e.Free != nil {
		e.Free()
	}
}
