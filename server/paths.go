package server

import (
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

func pathHandlers() []handler[*conn] {
	return servedBy(itemsOf, on(createPath), onRelease(wire.KindPath, (*itemTable).release))
}

func createPath(t *itemTable, _ uint64, m *wire.CreatePath) error {
	if err := m.Desc.Check(); err != nil {
		return err
	}
	return t.create(m.Handle, wire.KindPath, m.Data, m.Desc.Bytes(), func(data []byte) (resources.Item, error) {
		outline, err := glyph.NewOutline(m.Desc, data)
		if err != nil {
			return nil, err
		}
		key := outline.Key()
		if len(data) < resources.MinSharedBytes {
			key = t.client.Confine(key)
		}
		return resources.Intern(t.store, &render.Path{Outline: outline}, resources.Listing{Kind: resources.KindPath, Key: t.keyIfShared(key), Bytes: int64(cap(data))}), nil
	})
}
