package server

import (
	"bytes"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

func listHandlers() []handler[*conn] {
	return servedBy(func(c *conn) *resolver { return newResolver(&c.fonts) },
		on((*resolver).createList), onRelease(wire.KindList, (*resolver).release))
}

// resolver finds what handles stand for during one request. It implements scene.Resolver.
type resolver struct {
	*itemTable
	fonts *fontSet
	pins  map[render.Use]*resources.Pin
}

func newResolver(fonts *fontSet) *resolver { return &resolver{itemTable: fonts.items, fonts: fonts} }

// Resolve returns items that last until close. What is on the device is pinned as it is
// once all earlier requests have been processed.
func (r *resolver) Resolve(uses []render.Use) (items []resources.Item, err error) {
	items = make([]resources.Item, len(uses))
	var unpinned []int
	for i, use := range uses {
		if !use.Kind.OnDevice() {
			items[i], err = r.fonts.Item(use.Handle, use.Kind)
			if err != nil {
				return nil, err
			}
		} else if pin := r.pins[use]; pin != nil {
			items[i] = pin
		} else {
			unpinned = append(unpinned, i)
		}
	}
	if len(unpinned) == 0 {
		return items, nil
	}
	r.jobs.queue.Call(func() {
		for _, i := range unpinned {
			if r.pins[uses[i]] == nil {
				var pin *resources.Pin
				pin, err = r.client.Pin(uses[i].Handle, uses[i].Kind)
				if err != nil {
					return
				}
				put(&r.pins, uses[i], pin)
			}
			items[i] = r.pins[uses[i]]
		}
	})
	return items, err
}

func (r *resolver) close() {
	for _, pin := range r.pins {
		r.store.Release(pin)
	}
}

func (r *resolver) Record(data []byte) (*render.DisplayList, error) {
	return r.record(bytes.Clone(data), render.ShareOwn)
}

// record returns a display list, which keeps data.
func (r *resolver) record(data []byte, sharing render.Sharing) (*render.DisplayList, error) {
	const bytesPerByte = 4 // for its handles, its sprites and its glyphs
	need := bytesPerByte * int64(len(data))
	if err := r.in.memory.Grow(need); err != nil {
		return nil, err
	}
	defer r.in.memory.Shrink(need)
	uses, err := render.Renumber(data)
	if err != nil {
		return nil, err
	}
	parts, err := r.Resolve(uses)
	if err != nil {
		return nil, err
	}
	return render.NewDisplayList(r.client, render.Env{Store: r.store, Rasterizer: r.fonts.rasterizer(), Memory: r.in.memory}, data, parts, sharing)
}

func (r *resolver) createList(_ uint64, m *wire.CreateList) error {
	if _, err := r.in.span(m.List); err != nil {
		return err
	}
	if err := wire.CheckLimit("draw list bytes", int64(m.List.Length), wire.MaxDrawList); err != nil {
		r.poisonItem(m.Handle, wire.KindList, err)
		return nil
	}
	return r.create(m.Handle, wire.KindList, m.List, m.List.Length, func(data []byte) (resources.Item, error) {
		defer r.close()
		if r.shares(false) {
			return r.record(data, render.ShareIfSafe)
		}
		return r.record(data, render.ShareNone)
	})
}
