package resources

import (
	"sync"

	"github.com/gpusrv/gpusrv/internal/shrink"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// holdings are the items that a client can reach, each with the number of ways.
type holdings struct {
	mu    sync.Mutex
	peak  int // of items
	items map[Item]int32
	bytes int64 // of host memory that they take
	text  int64 // bytes of text in them, of which bytes has only the whole pages

	// The device's thread takes this lock, and so cannot be kept waiting by a large Hold.
	contentMu sync.Mutex
	contents  map[*content]holding
	pinned    map[*content]struct{} // those of them that are
}

// holding is how a client holds some content. A pin is charged for it only while no handle is.
type holding struct {
	handles int32
	pinned  bool
}

func (h holding) pinCharge(c *content) int64 {
	return int64(flag(h.pinned && h.handles == 0)) * c.logical
}

func (h *holdings) of(c *content) holding {
	h.contentMu.Lock()
	defer h.contentMu.Unlock()
	return h.contents[c]
}

// holds reports whether c has a handle or a pin for t.
func (c *Client) holds(t *content) bool { return c.holdings.of(t) != holding{} }

func (h *holdings) pinCharges() (bytes int64) {
	h.contentMu.Lock()
	defer h.contentMu.Unlock()
	for t := range h.pinned {
		bytes += h.contents[t].pinCharge(t)
	}
	return bytes
}

func (c *Client) changeHolding(t *content, change func(holding) holding) {
	h := &c.holdings
	h.contentMu.Lock()
	defer h.contentMu.Unlock()
	now := h.contents[t]
	before, pinned := now.pinCharge(t), now.pinned
	now = change(now)
	if now.pinned {
		h.pinned[t] = struct{}{}
	} else if pinned {
		delete(h.pinned, t)
	}
	h.contents[t] = now
	if now == (holding{}) {
		delete(h.contents, t)
	}
	c.logical.Add(now.pinCharge(t) - before)
}

// checkParting refuses a copy of t for the last handle that spares a pin its charge.
func (c *Client) checkParting(t *content) error {
	if t.pins == 0 || c.holdings.of(t) != (holding{handles: 1, pinned: true}) {
		return nil
	}
	return c.checkQuota(t.logical)
}

// reach is what has come within a client's reach, less what has gone out of it.
type reach struct {
	bytes, pinned, text int64
	pins                []*Pin
}

// Hold charges the client for an item and its parts, each once however often it is
// held, or refuses. The limits are judged without the items that it replaces, which the
// caller goes on to Drop, or else this one. Any goroutine may call it, and Drop.
func (c *Client) Hold(item Item, replaced ...Item) error {
	h := &c.holdings
	h.mu.Lock()
	defer h.mu.Unlock()
	var more reach
	c.addItem(item, 1, &more)
	if c.checkReach(more) != nil {
		net := reach{bytes: more.bytes, pinned: more.pinned, text: more.text}
		for _, old := range replaced {
			c.addItem(old, -1, &net)
		}
		for _, old := range replaced {
			c.addItem(old, 1, new(reach))
		}
		if err := c.checkReach(net); err != nil {
			c.addItem(item, -1, new(reach))
			return err
		}
	}
	c.charge(more)
	return nil
}

// Drop undoes a Hold.
func (c *Client) Drop(item Item) {
	c.holdings.mu.Lock()
	defer c.holdings.mu.Unlock()
	var less reach
	c.addItem(item, -1, &less)
	c.charge(less)
}

// checkReach leaves half of the memory for items to other clients. The catalog has counted
// what is new already.
func (c *Client) checkReach(r reach) error {
	text := c.holdings.textPages(r)
	r.bytes += text
	if more := r.bytes + r.pinned; more > 0 {
		if err := c.checkQuota(more); err != nil {
			return err
		}
	}
	if r.bytes <= 0 {
		return nil
	}
	most := c.store.config.Items
	if err := wire.CheckLimit(wire.LimitClientItems, c.holdings.bytes+r.bytes, most/2); err != nil {
		return err
	}
	return wire.CheckLimit(wire.LimitItems, c.store.catalog.bytes.Load()+text, most)
}

// textPages returns the bytes by which r changes the whole pages of text.
func (h *holdings) textPages(r reach) int64 { return WholePages(h.text+r.text) - WholePages(h.text) }

func (c *Client) charge(r reach) {
	if text := c.holdings.textPages(r); text != 0 {
		r.bytes += text
		c.store.catalog.addText(text)
		c.store.circles.addText(c, text)
	}
	c.holdings.text += r.text
	c.holdings.bytes += r.bytes
	c.logical.Add(r.bytes)
	for _, pin := range r.pins {
		c.changeHolding(pin.content, func(h holding) holding { return holding{handles: h.handles, pinned: c.holdings.items[pin] > 0} })
	}
}

func (c *Client) addItem(item Item, step int32, r *reach) {
	h := &c.holdings
	before := h.items[item]
	if before+step == 0 {
		delete(h.items, item)
		h.items = shrink.Map(h.items, &h.peak)
	} else {
		h.items[item] = before + step
		if before != 0 {
			return
		}
	}
	e := item.entry()
	c.store.circles.change(e, c, step)
	r.bytes += int64(step) * (e.Bytes + e.Elsewhere)
	r.text += int64(step) * e.Text
	if pin, ok := item.(*Pin); ok {
		r.pins = append(r.pins, pin)
		r.pinned += int64(step) * holding{h.of(pin.content).handles, true}.pinCharge(pin.content)
	}
	for _, part := range e.Parts {
		c.addItem(part, step, r)
	}
}
