package server

import (
	"bytes"

	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

// resolver finds what handles stand for during one request. It implements scene.Resolver.
type resolver struct {
	*conn
	pins map[render.Use]*resources.Pin
}

// Resolve returns items that last until close. What is on the device is pinned as it is
// once all earlier requests have been processed.
func (r *resolver) Resolve(uses []render.Use) (items []resources.Item, err error) {
	items = make([]resources.Item, len(uses))
	var unpinned []int
	for i, use := range uses {
		if !resources.OnDevice(use.Kind) {
			items[i], err = r.Item(use.Handle, use.Kind)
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
	if r.pins == nil {
		r.pins = make(map[render.Use]*resources.Pin)
	}
	r.queue.call(func() {
		for _, i := range unpinned {
			pin := r.pins[uses[i]]
			if pin == nil {
				pin, err = r.client.Pin(uses[i].Handle, uses[i].Kind)
				if err != nil {
					return
				}
			}
			items[i], r.pins[uses[i]] = pin, pin
		}
	})
	return items, err
}

func (r *resolver) close() {
	for _, pin := range r.pins {
		r.store.Release(pin)
	}
}

func (r *resolver) Hold(item resources.Item, replaced ...resources.Item) error {
	return r.hold(item, replaced...)
}

func (r *resolver) Record(data []byte) (*render.Recording, error) {
	return r.record(bytes.Clone(data), render.ShareOwn)
}

// record keeps data.
func (r *resolver) record(data []byte, sharing render.Sharing) (*render.Recording, error) {
	uses, err := render.Renumber(data)
	if err != nil {
		return nil, err
	}
	parts, err := r.Resolve(uses)
	if err != nil {
		return nil, err
	}
	return render.Record(r.client, r.store, r.rasterizer(), data, parts, sharing)
}
