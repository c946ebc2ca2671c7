package resources

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

func rehashAll(m *merger) {
	for m.age(1) {
		for stale := m.rehash(nil); stale != nil; stale = m.rehash(stale) {
			new(Hasher).StaleLeaves(stale)
		}
	}
}

func TestConfinedContentDoesNotMergeWithAnotherClients(t *testing.T) {
	for _, confined := range []bool{false, true} {
		m := newTestMerger()
		writer := newTestTable(m)
		theirs, written := createNote(t, newTestTable(m), "a", false), createNote(t, writer, "b", false)
		writeNote(t, writer, written, "a", confined)
		rehashAll(m)
		check.Equal(t, "merged", written.content == theirs.content, !confined)
	}
}

func TestAHashFromBeforeAWriteIsNotUsed(t *testing.T) {
	m := newTestMerger()
	c := newTestTable(m)
	other, written := createNote(t, c, "a", false), createNote(t, c, "b", false)
	writeNote(t, c, written, "a", false)
	m.age(1)
	m.age(1)
	stale := m.rehash(nil)
	new(Hasher).StaleLeaves(stale)
	writeNote(t, c, written, "c", false)
	m.rehash(stale)
	rehashAll(m)
	check.Equal(t, "merged with what it was", written.content == other.content, false)
	check.Equal(t, "found by what it is", createNote(t, c, "c", false).content == written.content, true)
}
