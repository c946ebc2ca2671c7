package resources

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/shrink"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Item is content in host memory that never changes, such as a path or a display list. It is a struct
// that embeds Entry. An item may be made of others, and keeps them alive.
type Item interface{ entry() *Entry }

// Entry is an item's place in the catalog.
type Entry struct {
	Listing
	id      uint64
	refs    atomic.Int64
	holders *holderSet // nil if no client holds the item
	private bool       // the item shows private content
	gone    bool       // guarded by catalog.mu
}

// Listing describes an item.
type Listing struct {
	Kind Kind
	Key  dedupe.Key // zero if the item is not to be shared
	// Bytes is the host memory that the item takes. Elsewhere is the host memory that it
	// keeps alive outside the catalog, and counts against the limits too.
	Bytes, Elsewhere int64
	// Text is the bytes of text that the item has besides. A client is charged for the whole pages of
	// all its text, so that no figure gives a text's length. Such an item is one client's alone.
	Text int64
	// Installed is set for one of the system's fonts. Its memory is there whoever holds it, so it is never
	// refused for what other clients hold.
	Installed bool
	Parts     []Item
	Free      func() // if set, called once the item is gone or has proved to be a duplicate
}

func (e *Entry) entry() *Entry { return e }

// AppendID appends an item's identity to what a key is made from. Equal items that
// may be shared are one item, so their identities are equal too.
func AppendID(b []byte, item Item) []byte {
	return binary.LittleEndian.AppendUint64(b, item.entry().id)
}

// catalog counts the references to items, and has at most one item for each key. Any goroutine may use it.
type catalog struct {
	limit   int64
	bytes   atomic.Int64 // of all items, with what they keep alive elsewhere
	records atomic.Int64 // bytes of the records of all clients' handles, beyond freeHandles for each
	holders holderSets

	mu     sync.Mutex
	byKey  map[dedupe.Key]Item
	peak   int // the greatest length of byKey
	lastID uint64
	kinds  map[Kind]tally
}

type tally struct{ count, bytes int64 }

func newCatalog(limit int64) *catalog {
	return &catalog{
		limit: limit, holders: holderSets{byTag: make(map[clientTag]*holderSet)},
		byKey: make(map[dedupe.Key]Item), kinds: make(map[Kind]tally),
	}
}

// Intern returns a reference to the item that has the listing's key, which is fresh
// if there was none. Items of different types never have equal keys.
func Intern[T Item](s *Store, fresh T, listing Listing) T { return intern(s.catalog, fresh, listing) }

func intern[T Item](c *catalog, fresh T, listing Listing) T {
	c.mu.Lock()
	if found, ok := c.byKey[listing.Key].(T); ok {
		c.Retain(found)
		c.mu.Unlock()
		if listing.Free != nil {
			listing.Free()
		}
		return found
	}
	defer c.mu.Unlock()
	const overhead = 256 // the entry, its key, and a holder's record of it
	e := fresh.entry()
	c.lastID++
	e.Listing, e.id = listing, c.lastID
	e.Bytes += overhead + 16*int64(len(e.Parts))
	e.refs.Store(1)
	for _, part := range e.Parts {
		c.Retain(part)
		e.private = e.private || part.entry().private
	}
	if e.Key != (dedupe.Key{}) {
		c.byKey[e.Key] = fresh
	}
	c.count(e.Kind, 1, e.Bytes, e.Elsewhere)
	return fresh
}

// count needs mu to be held.
func (c *catalog) count(kind Kind, items, bytes, elsewhere int64) {
	c.bytes.Add(bytes + elsewhere)
	t := c.kinds[kind]
	c.kinds[kind] = tally{t.count + items, t.bytes + bytes}
}

// Retain takes a further reference to an item.
func (*catalog) Retain(item Item) { item.entry().refs.Add(1) }

// Release drops a reference to an item.
func (c *catalog) Release(item Item) {
	e := item.entry()
	if e.refs.Add(-1) > 0 {
		return
	}
	c.mu.Lock()
	last := e.refs.Load() == 0 && !e.gone // intern may have found the item meanwhile
	if last {
		e.gone = true
		delete(c.byKey, e.Key)
		c.byKey = shrink.Map(c.byKey, &c.peak)
		c.count(e.Kind, -1, -e.Bytes, -e.Elsewhere)
	}
	c.mu.Unlock()
	if !last {
		return
	}
	for _, part := range e.Parts {
		c.Release(part)
	}
	if e.Free != nil {
		e.Free()
	}
}

// addText counts whole pages of one client's text as display lists, which the client shares with nobody.
func (c *catalog) addText(a *itemAccount, bytes int64) {
	c.mu.Lock()
	c.count(KindList, 0, bytes, 0)
	c.mu.Unlock()
	c.holders.mu.Lock()
	defer c.holders.mu.Unlock()
	a.byKind[KindList] += bytes
	a.textCharge += bytes
}

// check refuses a client that would hold some bytes, of which more are not in c.bytes. The last eighth
// of the limit is kept for clients that hold little.
func (c *catalog) check(held, more int64) error {
	if held > c.limit/16 {
		more += c.limit / 8
	}
	return wire.CheckLimit(wire.LimitItems, c.bytes.Load()+c.records.Load()+more, c.limit)
}

// holderSet is a set of clients, with the items that they hold and nobody else does. A scene has
// too many items to visit for each sample of statistics, but the items fall into few sets.
type holderSet struct {
	tag     clientTag      // the exclusive or of the members' tags
	members []*itemAccount // never changed
	items   int
	bytes   int64
}

// holderSets records which clients hold each item. Any goroutine may use it.
type holderSets struct {
	mu    sync.Mutex // also guards Entry.holders, itemAccount.byKind and itemAccount.textCharge
	byTag map[clientTag]*holderSet
}

// update adds a to the holders of an item, or for a step of -1 removes it.
func (all *holderSets) update(e *Entry, a *itemAccount, step int32) {
	all.mu.Lock()
	defer all.mu.Unlock()
	a.byKind[e.Kind] += int64(step) * (e.Bytes + e.Elsewhere)
	next, members := a.setTag, []*itemAccount(nil)
	if old := e.holders; old != nil {
		next, members = clientTag{next[0] ^ old.tag[0], next[1] ^ old.tag[1]}, old.members
		old.items, old.bytes = old.items-1, old.bytes-e.Bytes
		if old.items == 0 {
			delete(all.byTag, old.tag)
		}
	}
	e.holders = nil
	if len(members)+int(step) == 0 {
		return
	}
	e.holders = all.byTag[next]
	if e.holders == nil {
		members = slices.DeleteFunc(slices.Clone(members), func(m *itemAccount) bool { return m == a })
		if step > 0 {
			members = append(members, a)
		}
		e.holders = &holderSet{tag: next, members: members}
		all.byTag[next] = e.holders
	}
	e.holders.items++
	e.holders.bytes += e.Bytes
}

func (all *holderSets) membersOf(e *Entry) []*itemAccount {
	all.mu.Lock()
	defer all.mu.Unlock()
	if e.holders == nil {
		return nil
	}
	return e.holders.members
}
