package resources

import (
	"sync"

	"github.com/gpusrv/gpusrv/internal/shrink"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// itemAccount charges one client for the items that it can reach, each once however many ways lead
// to it. Any goroutine may use it.
type itemAccount struct {
	owner   *Client // only for statistics to name
	setTag  clientTag
	catalog *catalog
	total   *quota

	mu    sync.Mutex
	items map[Item]int32 // the number of ways to each
	peak  int            // the greatest length of items
	bytes int64          // of host memory that the items take
	text  int64          // bytes of text in the items, of which bytes includes only the whole pages

	byKind     map[Kind]int64
	textCharge int64 // the part of byKind that is text
}

func newItemAccount(owner *Client, tag clientTag, catalog *catalog, total *quota) itemAccount {
	return itemAccount{owner: owner, setTag: tag, catalog: catalog, total: total, items: make(map[Item]int32), byKind: make(map[Kind]int64)}
}

// itemDelta is what a client has begun to hold, less what it has ceased to hold.
type itemDelta struct {
	bytes, pinned, text int64
	installed           int64 // the part of bytes that is installed fonts
	pins                []*Pin
}

// Hold charges the client for an item and its parts, or refuses. It judges the limits without the
// replaced items. The caller then drops either those or the new item.
func (a *itemAccount) Hold(item Item, replaced ...Item) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	var more itemDelta
	a.addItem(item, 1, &more)
	if a.checkDelta(more) != nil {
		net := itemDelta{bytes: more.bytes, pinned: more.pinned, text: more.text, installed: more.installed}
		for _, old := range replaced {
			a.addItem(old, -1, &net)
		}
		for _, old := range replaced {
			a.addItem(old, 1, new(itemDelta))
		}
		if err := a.checkDelta(net); err != nil {
			a.addItem(item, -1, new(itemDelta))
			return err
		}
	}
	a.charge(more)
	return nil
}

// Drop undoes a Hold.
func (a *itemAccount) Drop(item Item) {
	a.mu.Lock()
	defer a.mu.Unlock()
	var less itemDelta
	a.addItem(item, -1, &less)
	a.charge(less)
}

// ItemBytes is what the client is charged for one kind of item.
func (a *itemAccount) ItemBytes(kind Kind) int64 {
	a.catalog.holders.mu.Lock()
	defer a.catalog.holders.mu.Unlock()
	return a.byKind[kind]
}

// checkDelta leaves half of the memory for items to other clients. The catalog has already counted new items.
func (a *itemAccount) checkDelta(d itemDelta) error {
	text := a.textPages(d)
	d.bytes += text
	if more := d.bytes + d.pinned; more > 0 {
		if err := a.total.check(more); err != nil {
			return err
		}
	}
	if d.bytes <= 0 {
		return nil
	}
	if err := wire.CheckLimit(wire.LimitClientItems, a.bytes+d.bytes, a.catalog.limit/2); err != nil || d.bytes <= d.installed {
		return err
	}
	return a.catalog.check(a.bytes+d.bytes, text)
}

// textPages returns the bytes by which d changes the whole pages of text.
func (a *itemAccount) textPages(d itemDelta) int64 {
	return WholePages(a.text+d.text) - WholePages(a.text)
}

func (a *itemAccount) charge(d itemDelta) {
	if text := a.textPages(d); text != 0 {
		d.bytes += text
		a.catalog.addText(a, text)
	}
	a.text += d.text
	a.bytes += d.bytes
	a.total.logical.Add(d.bytes)
	for _, pin := range d.pins {
		a.total.setPinned(pin.content.head(), a.items[pin] > 0)
	}
}

func (a *itemAccount) addItem(item Item, step int32, d *itemDelta) {
	before := a.items[item]
	if before+step == 0 {
		delete(a.items, item)
		a.items = shrink.Map(a.items, &a.peak)
	} else {
		a.items[item] = before + step
		if before != 0 {
			return
		}
	}
	e := item.entry()
	a.catalog.holders.update(e, a, step)
	d.bytes += int64(step) * (e.Bytes + e.Elsewhere)
	d.installed += int64(step*int32(btoi(e.Installed))) * (e.Bytes + e.Elsewhere)
	d.text += int64(step) * e.Text
	if pin, ok := item.(*Pin); ok {
		d.pins = append(d.pins, pin)
		d.pinned += int64(step) * contentHold{a.total.holdOf(pin.content).handles, true}.pinCharge(pin.content.head())
	}
	for _, part := range e.Parts {
		a.addItem(part, step, d)
	}
}
