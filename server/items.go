package server

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/shrink"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// itemTable maps one client's handles to items, such as fonts, paths, display lists and pipelines.
// Each entry holds one reference to its item, for which the client has been charged.
type itemTable struct {
	*requestPath
	entries map[wire.Handle]itemEntry
	peak    int // of entries
	poisons resources.Poisons
}

func itemsOf(c *conn) *itemTable { return &c.items }

// itemEntry is an item, or why it could not be created.
type itemEntry struct {
	item   resources.Item
	poison error
}

func (t *itemTable) lookUp(h wire.Handle, want wire.Kind) (resources.Item, error) {
	found, ok := t.entries[h]
	if !ok || h.Kind() != want {
		return nil, errNoSuch(h, want)
	}
	return found.item, found.poison
}

func (t *itemTable) checkVacant(h wire.Handle, want wire.Kind) error {
	if _, taken := t.entries[h]; taken || h.Kind() != want {
		return wire.Errorf(protocol.CodeHandle, "%v is in use, or is not for a %v", h, want)
	}
	return wire.CheckLimit("handles", int64(len(t.entries))+1, wire.MaxHandles)
}

// Hold charges the client for an item, and gives up the caller's reference if it cannot.
func (t *itemTable) Hold(item resources.Item, replaced ...resources.Item) error {
	err := t.client.Hold(item, replaced...)
	if errors.Is(err, protocol.CodeLimit) {
		t.jobs.queue.Drain() // earlier releases may still be on their way
		err = t.client.Hold(item, replaced...)
	}
	if err != nil {
		t.store.Release(item)
	}
	return err
}

// add gives a handle an item, and takes over the caller's reference.
func (t *itemTable) add(h wire.Handle, item resources.Item) error {
	if err := t.Hold(item); err != nil {
		return err
	}
	put(&t.entries, h, itemEntry{item: item})
	if h != 0 { // the default font is not the client's to release
		t.handleList.update(h, func(e *catalogEntry) { e.item = item })
	}
	return nil
}

// create gives h what build makes of a payload, or poisons it.
func (t *itemTable) create(h wire.Handle, kind wire.Kind, first wire.Span, size int, build func([]byte) (resources.Item, error)) error {
	occupied := t.checkVacant(h, kind)
	refuse := func(h wire.Handle, cause error) { t.poisonItem(h, kind, cause) }
	return t.in.withPayload(h, first, size, refuse, func(data []byte) (work, error) {
		if occupied != nil {
			return work{}, occupied
		}
		if err := t.in.memory.GrowForContent(int64(size)); err != nil { // for the copy
			return work{}, err
		}
		item, err := build(bytes.Clone(data))
		if err == nil {
			err = t.add(h, item)
		}
		return work{}, err
	})
}

// poisonItem leaves a handle that is in use as it is.
func (t *itemTable) poisonItem(h wire.Handle, kind wire.Kind, cause error) {
	if t.checkVacant(h, kind) == nil {
		put(&t.entries, h, itemEntry{poison: t.poisons.Add(wire.AsError(cause, h))})
	}
	t.jobs.refuse(h, cause)
}

func (t *itemTable) release(h wire.Handle) {
	found, ok := t.entries[h]
	if !ok {
		t.jobs.refuse(h, errNoSuch(h, h.Kind()))
		return
	}
	delete(t.entries, h)
	t.handleList.forget(h)
	t.entries = shrink.Map(t.entries, &t.peak)
	if found.item != nil {
		t.client.Drop(found.item)
		t.store.Release(found.item)
	} else {
		t.poisons.Remove()
	}
}

func (t *itemTable) close() {
	for _, h := range slices.Collect(maps.Keys(t.entries)) {
		t.release(h)
	}
}

func (t *itemTable) keyIfShared(key dedupe.Key) dedupe.Key {
	if t.shares(false) {
		return key
	}
	return dedupe.Key{}
}

func errNoSuch(h wire.Handle, want wire.Kind) error {
	return &protocol.Error{Code: protocol.CodeHandle, Object: h.String(), Message: "no such " + want.String() + " on this connection"}
}
