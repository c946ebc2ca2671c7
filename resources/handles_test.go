package resources

import (
	"testing"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func newTestMerger() *merger { return newMerger(newTestIndex(), new(protocol.Counters), func() {}) }

func newTestTable(m *merger) *handleTable {
	return &handleTable{
		scope: scope{tag: newClientTag(), index: m.index, counters: m.counters},
		clock: m.index.clock, quota: newQuota(1000, 0), merger: m, maintain: func() {}, items: newCatalog(1 << 20),
	}
}

// createNote supplies a note, as small content or not, and returns its slot.
func createNote(t *testing.T, c *handleTable, text string, small bool) *slot {
	h, key := wire.NewHandle(wire.KindBuffer, 0, c.handles), dedupe.Sum([]byte(text))
	check.OK(t, c.create(h, h.Kind(), func(sl *slot) error {
		return c.findOrStore(sl, Digest{key, []dedupe.Key{key}, small}, 100, func() (content, error) { return c.index.add(newNote(text)), nil })
	}))
	return c.slots.find(h.Slot())
}

func writeNote(t *testing.T, c *handleTable, sl *slot, text string, confined bool) {
	check.OK(t, c.copyOnWrite(sl, confined, func(exclusive bool) (content, error) {
		if exclusive {
			return sl.content, nil
		}
		return c.index.add(newNote("")), nil
	}))
	sl.content.(*note).text = text
	c.index.setLeaves(sl.content, nil)
}

func TestSmallContentIsSharedOnlyWithinAClient(t *testing.T) {
	m := newTestMerger()
	a, b := newTestTable(m), newTestTable(m)
	small := createNote(t, a, "small", true).content
	check.Equal(t, "small content, within a client", createNote(t, a, "small", true).content == small, true)
	check.Equal(t, "small content, between clients", createNote(t, b, "small", true).content == small, false)
	check.Equal(t, "large content, between clients", createNote(t, a, "large", false).content == createNote(t, b, "large", false).content, true)
}

func TestAWriteCopiesOnlySharedContent(t *testing.T) {
	c := newTestTable(newTestMerger())
	first, second := createNote(t, c, "a", false), createNote(t, c, "a", false)
	original := first.content
	writeNote(t, c, first, "b", false)
	check.Equal(t, "the other holder's text", second.content.(*note).text, "a")
	writeNote(t, c, second, "c", false)
	check.Equal(t, "the last holder writes in place", second.content == original, true)
	check.Equal(t, "the old key is gone", createNote(t, c, "a", false).content == original, false)
}
