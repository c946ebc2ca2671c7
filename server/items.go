package server

import (
	"bytes"
	"errors"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/shrink"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

// held is what a handle of a font, path, display list or pipeline leads to. Unlike
// textures, these are known to the connection's goroutine.
type held struct {
	item   resources.Item
	poison error
}

func isItem(kind wire.Kind) bool {
	return kind == wire.KindFont || kind == wire.KindPath || kind == wire.KindList || kind == wire.KindPipeline
}

// Item implements render.Names. Font 0 is the default one.
func (c *conn) Item(h wire.Handle, want wire.Kind) (resources.Item, error) {
	if h == 0 && want == wire.KindFont {
		return c.defaultFont()
	}
	found, ok := c.items[h]
	if !ok || h.Kind() != want {
		return nil, &protocol.Error{Code: protocol.CodeHandle, Object: h.String(), Message: "no such " + want.String() + " on this connection"}
	}
	return found.item, found.poison
}

func (c *conn) checkVacant(h wire.Handle, want wire.Kind) error {
	if _, taken := c.items[h]; taken || h.Kind() != want {
		return wire.Errorf(protocol.CodeHandle, "%v is in use, or is not for a %v", h, want)
	}
	return wire.CheckLimit("handles", int64(len(c.items))+1, wire.MaxHandles)
}

// hold charges the client for an item, and gives up the caller's reference if it cannot.
func (c *conn) hold(item resources.Item, replaced ...resources.Item) error {
	err := c.client.Hold(item, replaced...)
	if errors.Is(err, protocol.CodeLimit) {
		c.queue.call(func() {}) // earlier releases may still be on their way
		err = c.client.Hold(item, replaced...)
	}
	if err != nil {
		c.store.Release(item)
	}
	return err
}

// keep gives a handle an item that is held.
func (c *conn) keep(h wire.Handle, item resources.Item) {
	c.items[h] = (held{item: item})
	if h != 0 { // the default font is not the client's to release
		c.register.change(h, func(e *registered) { e.item = item })
	}
}

func (c *conn) drop(item resources.Item) {
	if item != nil {
		c.client.Drop(item)
		c.store.Release(item)
	}
}

// createItem gives h what build makes of a payload, or poisons it.
func (c *conn) createItem(h wire.Handle, kind wire.Kind, first wire.Span, size int, build func([]byte) (resources.Item, error)) error {
	occupied := c.checkVacant(h, kind)
	refuse := func(h wire.Handle, cause error) { c.poisonItem(h, kind, cause) }
	return c.withPayload(h, first, size, refuse, func(data []byte) (work, error) {
		if occupied != nil {
			return work{}, occupied
		}
		item, err := build(bytes.Clone(data))
		if err == nil {
			err = c.hold(item)
			if err == nil {
				c.keep(h, item)
			}
		}
		return work{}, err
	})
}

// poisonItem leaves a handle that is in use as it is.
func (c *conn) poisonItem(h wire.Handle, kind wire.Kind, cause error) {
	if c.checkVacant(h, kind) == nil {
		c.items[h] = held{poison: wire.AsError(cause, h)}
	}
	c.refuse(h, cause)
}

func (c *conn) releaseItem(h wire.Handle) {
	found, ok := c.items[h]
	if !ok {
		_, err := c.Item(h, h.Kind())
		c.refuse(h, err)
		return
	}
	delete(c.items, h)
	c.register.forget(h)
	c.items = shrink.Map(c.items, &c.itemsPeak)
	if h.Kind() == wire.KindFont {
		c.fonts--
	}
	c.drop(found.item)
}

func (c *conn) createPath(_ uint64, m *wire.CreatePath) error {
	if err := m.Desc.Check(); err != nil {
		return err
	}
	return c.createItem(m.Handle, wire.KindPath, m.Data, m.Desc.Bytes(), func(data []byte) (resources.Item, error) {
		outline, err := glyph.NewOutline(m.Desc, data)
		if err != nil {
			return nil, err
		}
		key := outline.Key()
		if len(data) < resources.MinSharedBytes {
			key = c.client.Confine(key)
		}
		return resources.Intern(c.store, &render.Path{Outline: outline}, resources.Listing{Kind: resources.KindPath, Key: c.ifShared(key), Bytes: int64(cap(data))}), nil
	})
}

func (c *conn) ifShared(key dedupe.Key) dedupe.Key {
	if c.shares(false) {
		return key
	}
	return dedupe.Key{}
}

func (c *conn) createList(_ uint64, m *wire.CreateList) error {
	if _, err := c.span(m.List); err != nil {
		return err
	}
	if err := wire.CheckLimit("draw list bytes", int64(m.List.Length), wire.MaxDrawList); err != nil {
		c.poisonItem(m.Handle, wire.KindList, err)
		return nil
	}
	return c.createItem(m.Handle, wire.KindList, m.List, m.List.Length, func(data []byte) (resources.Item, error) {
		from := resolver{conn: c}
		defer from.close()
		if !c.shares(false) {
			return from.record(data, render.ShareNone)
		}
		return from.record(data, render.ShareIfSafe)
	})
}
