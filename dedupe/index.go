package dedupe

import (
	"container/list"
	"slices"

	"github.com/gpusrv/gpusrv/internal/shrink"
)

// maxKeys bounds the keys of one entry, since any number of files can decode to
// the same pixels.
const maxKeys = 64

// Index counts references to values, and finds them by key. A value that has a
// key from AddKey outlives its last reference, in a cache of bounded cost. An Index is not
// safe for concurrent use.
type Index[V any] struct {
	byKey    map[Key]*Entry[V]
	peak     int       // of byKey
	cache    list.List // of *Entry[V], the most recently released first
	cached   int64
	capacity int64
	free     func(V)
}

// Entry is a value's place in an Index.
type Entry[V any] struct {
	Value V
	refs  int
	cost  int64
	keys  []Key
	keep  bool          // it is cached after its last reference
	place *list.Element // in the cache, while refs is 0
}

// Refs is the number of references; 0 means that the value is cached or gone.
func (e *Entry[V]) Refs() int { return e.refs }

// Key returns the first key that e was given, if it has one.
func (e *Entry[V]) Key() (Key, bool) {
	if len(e.keys) == 0 {
		return Key{}, false
	}
	return e.keys[0], true
}

// NewIndex returns an index that caches values up to a total cost, and calls
// free once for each value that leaves. Free may release other entries.
func NewIndex[V any](capacity int64, free func(V)) *Index[V] {
	return &Index[V]{byKey: make(map[Key]*Entry[V]), capacity: capacity, free: free}
}

// Add enters a value with one reference and no key.
func (x *Index[V]) Add(value V, cost int64) *Entry[V] {
	return &Entry[V]{Value: value, refs: 1, cost: cost}
}

// Find returns the entry that has the key, or nil. It takes no reference.
func (x *Index[V]) Find(key Key) *Entry[V] { return x.byKey[key] }

// AddKey gives e a further key, unless that key is in use. An entry keeps its
// first key and its latest ones.
func (x *Index[V]) AddKey(e *Entry[V], key Key) {
	x.AddKeyWhileHeld(e, key)
	e.keep = e.keep || x.byKey[key] == e
}

// AddKeyWhileHeld is AddKey for a key that is no reason to cache e.
func (x *Index[V]) AddKeyWhileHeld(e *Entry[V], key Key) {
	if x.byKey[key] != nil {
		return
	}
	if len(e.keys) == maxKeys {
		delete(x.byKey, e.keys[1])
		e.keys = slices.Delete(e.keys, 1, 2)
	}
	e.keys = append(e.keys, key)
	x.byKey[key] = e
}

// DropKeys removes all of e's keys, as its holder must before changing the value.
// A value that was only cached is freed.
func (x *Index[V]) DropKeys(e *Entry[V]) {
	for _, key := range e.keys {
		delete(x.byKey, key)
		x.byKey = shrink.Map(x.byKey, &x.peak)
	}
	e.keys, e.keep = nil, false
	if x.uncache(e) {
		x.free(e.Value)
	}
}

// Retain takes a reference.
func (x *Index[V]) Retain(e *Entry[V]) {
	x.uncache(e)
	e.refs++
}

// Release drops a reference.
func (x *Index[V]) Release(e *Entry[V]) {
	e.refs--
	if e.refs > 0 {
		return
	}
	if !e.keep || e.cost > x.capacity {
		x.DropKeys(e)
		x.free(e.Value)
		return
	}
	e.place = x.cache.PushFront(e)
	x.cached += e.cost
	for x.cached > x.capacity {
		x.Evict()
	}
}

// Evict frees the value that has been cached the longest, if there is one.
func (x *Index[V]) Evict() bool {
	oldest := x.cache.Back()
	if oldest != nil {
		x.DropKeys(oldest.Value.(*Entry[V]))
	}
	return oldest != nil
}

// Bytes estimates the memory that keys take: each stands in its entry, and with
// a pointer in a map that is about two thirds full.
func (x *Index[V]) Bytes() int64 {
	const perKey = 32 + (32+8)*3/2
	return int64(len(x.byKey)) * perKey
}

func (x *Index[V]) uncache(e *Entry[V]) bool {
	if e.place == nil {
		return false
	}
	x.cache.Remove(e.place)
	x.cached -= e.cost
	e.place = nil
	return true
}
