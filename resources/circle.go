package resources

import (
	"math/rand/v2"
	"slices"
	"sync"
)

// circle is a set of clients, with the items that they hold and nobody else does. A scene has
// too many items to visit for each sample, but they fall into few circles.
type circle struct {
	tag     tag
	members []*Client // never changed
	items   int
	bytes   int64
}

// tag is random for a client. A circle's is the exclusive or of its members'.
type tag [2]uint64

func newTag() tag { return tag{rand.Uint64(), rand.Uint64()} }

// circles is who holds each item. Any goroutine may use it.
type circles struct {
	mu    sync.Mutex // guards Entry.circle, Client.itemBytes and Client.textBytes too
	byTag map[tag]*circle
}

// change has c begin to hold an item, for a step of 1, or cease to.
func (all *circles) change(e *Entry, c *Client, step int32) {
	all.mu.Lock()
	defer all.mu.Unlock()
	c.itemBytes[e.Kind] += int64(step) * (e.Bytes + e.Elsewhere)
	next, members := c.tag, []*Client(nil)
	if old := e.circle; old != nil {
		next, members = tag{next[0] ^ old.tag[0], next[1] ^ old.tag[1]}, old.members
		old.items, old.bytes = old.items-1, old.bytes-e.Bytes
		if old.items == 0 {
			delete(all.byTag, old.tag)
		}
	}
	e.circle = nil
	if len(members)+int(step) == 0 {
		return
	}
	e.circle = all.byTag[next]
	if e.circle == nil {
		members = slices.DeleteFunc(slices.Clone(members), func(m *Client) bool { return m == c })
		if step > 0 {
			members = append(members, c)
		}
		e.circle = &circle{tag: next, members: members}
		all.byTag[next] = e.circle
	}
	e.circle.items++
	e.circle.bytes += e.Bytes
}

// addText charges c for whole pages of text, which it shares with nobody.
func (all *circles) addText(c *Client, bytes int64) {
	all.mu.Lock()
	defer all.mu.Unlock()
	c.itemBytes[KindList] += bytes
	c.textBytes += bytes
}
