package resources

import (
	"testing"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// note is a kind of content that needs no device. It can be spilled and hashed again.
type note struct {
	header
	text    string
	spilled bool
	frees   int
}

var _ spillable = (*note)(nil)

func newNote(text string) *note {
	return &note{header: header{kind: "note", logical: 100}, text: text}
}

func (n *note) free() { n.frees++ }

func (n *note) residency() residency {
	if n.spilled {
		return residency{host: n.logical}
	}
	return residency{device: n.logical}
}

func (n *note) relocate(m move) error {
	n.spilled = !m.restoring
	return nil
}

func (n *note) leafCount() int      { return 1 }
func (n *note) readLeaf(int) []byte { return []byte(n.text) }
func (n *note) rekey() dedupe.Key   { return n.leaves[0] }

func newTestIndex() *contentIndex {
	return newContentIndex(newClock(true, func(int64) {}), Config{Dedup: true, Cache: 1 << 20, OnMaintenanceDue: func() {}})
}

func TestContentIsFreedOnceWhenNothingKeepsIt(t *testing.T) {
	x, plain, named := newTestIndex(), newNote("a"), newNote("b")
	x.add(plain)
	x.add(named)
	x.keys.AddKey(named.entry, dedupe.Key{1})
	x.setLeaves(named, make([]dedupe.Key, 3))
	busy := x.markBusy(plain)
	x.release(plain)
	x.release(named)
	check.Equal(t, "frees of busy and of cached content", [2]int{plain.frees, named.frees}, [2]int{0, 0})
	busy.end()
	x.evictAll()
	check.Equal(t, "frees afterwards", [2]int{plain.frees, named.frees}, [2]int{1, 1})
	check.Equal(t, "records and leaves left", len(x.all)+int(x.leafKeys), 0)
}

func TestOnlyOtherHoldersKeepContentFromBeingExclusive(t *testing.T) {
	x, n := newTestIndex(), newNote("a")
	x.add(n)
	defer x.markBusy(n).end()
	check.Equal(t, "while it is busy", x.isExclusive(n), true)
	x.retain(n)
	n.pins++
	check.Equal(t, "while it is pinned", x.isExclusive(n), false)
	x.retirePin(n)
	check.Equal(t, "once the pin is retired", x.isExclusive(n), true)
}
