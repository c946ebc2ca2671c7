package resources

import (
	"iter"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// handleTable maps one client's handles to content. An occupied slot has either a reference to its
// content, for which the quota is charged, or the error that its creation met.
type handleTable struct {
	slots slotTable
	clock *clock
	// While a list draws its target into itself, drawSource is the target as it was before.
	drawSource slot
	scope
	quota      *quota
	merger     *merger
	page       glPage
	maintain   func()   // runs after an operation that may have freed content
	items      *catalog // which the records of handles count against
	handles    int
	filled     int // handles whose creation succeeded
	poisons    Poisons
	fileArrays int   // arrays in files
	fileBytes  int64 // their size
}

type slot struct {
	handle   wire.Handle
	target   bool  // the texture was made to be drawn into, and is not frozen
	recorded bool  // its creation succeeded, so it counts in filled
	patience uint8 // the ages for which a GLData must be unchanged before it is hashed
	content  content
	poison   error
	array    *Array // instead of content
	shown    *slot  // a window's last whole frame
}

// texture returns the content of a texture's or a window's slot, or nil.
func (sl *slot) texture() *texture {
	t, _ := sl.content.(*texture)
	return t
}

// contents yields all that sl holds.
func (sl *slot) contents(yield func(content) bool) {
	if sl.array != nil {
		for _, k := range sl.array.chunks {
			if k != nil && !yield(k) {
				return
			}
		}
	}
	if (sl.content == nil || yield(sl.content)) && sl.shown != nil {
		sl.shown.contents(yield)
	}
}

// Unbind says that the caller has finished with all that it has looked up: views, meshes,
// buffers, sampled textures and chunks. Those may now be spilled to make room for the next.
func (c *handleTable) Unbind() {
	c.clock.acting = c
	c.clock.now++
}

// Release frees a handle.
func (c *handleTable) Release(h wire.Handle) error {
	sl, err := c.slot(h)
	if err == nil {
		c.clearSlot(sl)
		c.maintain()
	}
	return err
}

// Abandon frees h if its creation failed.
func (c *handleTable) Abandon(h wire.Handle) {
	if sl, err := c.slot(h); err == nil && sl.poison != nil {
		c.clearSlot(sl)
	}
}

// Clone makes h another holder of source's content.
func (c *handleTable) Clone(h, source wire.Handle) error {
	kind := source.Kind()
	return c.create(h, kind, func(sl *slot) error {
		from, err := c.lookup(source, kind)
		switch {
		case err != nil:
			return err
		case kind.Unique():
			return handleError(source, "a "+kind.String()+" cannot be cloned")
		case from.array != nil:
			return c.cloneArray(sl, from.array)
		}
		sl.target = from.target
		return c.share(sl, from.content)
	})
}

// Poison occupies h with a failed creation, and returns the cause.
func (c *handleTable) Poison(h wire.Handle, cause error) error {
	return c.create(h, h.Kind(), func(*slot) error { return cause })
}

// create occupies h's slot, and poisons it if fill fails.
func (c *handleTable) create(h wire.Handle, want wire.Kind, fill func(*slot) error) error {
	defer c.maintain()
	c.Unbind()
	if h.Kind() != want || !want.OnDevice() {
		return handleError(h, "the handle is of the wrong kind")
	}
	if sl := c.slots.find(h.Slot()); sl != nil && sl.handle != 0 {
		return handleError(h, "the handle's slot is in use")
	}
	var sl slot
	err := c.checkRecords()
	if err == nil {
		err = fill(&sl)
	}
	if err != nil {
		cause := wire.AsError(err, h)
		sl.poison, err = c.poisons.Add(cause), cause
	} else {
		sl.recorded = true
		c.countRecord(1)
	}
	sl.handle = h
	*c.slots.open(h.Slot()) = sl
	c.handles++
	return err
}

// findOrStore is deduplication. It points sl at the content that has the digest, or else at what store
// makes. Nobody can find new content until it is whole, so another client may have published its equal by then.
func (c *handleTable) findOrStore(sl *slot, d Digest, logical int64, store func() (content, error)) error {
	if found := c.findDigest(d); found != nil {
		return c.shareSupplied(sl, found)
	}
	if err := c.quota.check(logical); err != nil {
		return err
	}
	made, err := store()
	if err != nil {
		return err
	}
	c.assign(sl, made)
	if d.leaves == nil {
		return nil
	}
	if found := c.findDigest(d); found != nil {
		c.index.retain(found)
		c.assign(sl, found)
	} else {
		c.publishDigest(made, d)
	}
	c.similar.add(sl.content)
	return nil
}

// copyOnWrite leaves sl with content that is about to change, and whose changes nobody else can see.
// writable returns either sl's content, which it may only if that is exclusive, or a reference to a copy.
// If copyOnWrite fails, nothing has changed.
func (c *handleTable) copyOnWrite(sl *slot, confined bool, writable func(exclusive bool) (content, error)) error {
	exclusive := c.index.isExclusive(sl.content)
	if err := c.quota.checkCopy(sl.content); err != nil {
		return err
	}
	next, err := writable(exclusive)
	if err != nil {
		return err
	}
	if next != sl.content {
		c.assign(sl, next)
	}
	c.beginChange(sl, confined)
	return nil
}

// beginChange withdraws a slot's exclusive content from sharing, and has it hashed again later if it can be.
func (c *handleTable) beginChange(sl *slot, confined bool) {
	h := sl.content.head()
	h.version++
	h.writer, h.confined = c, confined
	if sl.target {
		h.kind = kindTarget
	}
	c.index.dropKeys(sl.content)
	h.leaveSimilarityIndexes()
	if changed, ok := sl.content.(rehashable); ok {
		c.merger.schedule(changed)
	}
}

// share points an empty slot at existing content.
func (c *handleTable) share(sl *slot, to content) error {
	err := c.quota.check(to.head().logical)
	if err == nil {
		c.index.retain(to)
		c.assign(sl, to)
	}
	return err
}

// shareSupplied is share for content all of which the client has just supplied.
func (c *handleTable) shareSupplied(sl *slot, to content) error {
	err := c.share(sl, to)
	if err == nil {
		c.similar.add(to)
	}
	return err
}

// assign gives sl the caller's reference to some content, or none, and drops the reference that sl had.
func (c *handleTable) assign(sl *slot, to content) {
	old := sl.content
	sl.content = to
	if to != nil {
		c.quota.countHandle(to.head(), 1)
	}
	if old != nil {
		c.quota.countHandle(old.head(), -1)
		c.index.release(old)
	}
}

func (c *handleTable) clearSlot(sl *slot) {
	c.assign(sl, nil)
	if sl.shown != nil {
		c.assign(sl.shown, nil)
	}
	c.dropArray(sl)
	if sl.recorded {
		c.countRecord(-1)
	} else {
		c.poisons.Remove()
	}
	c.handles--
	*sl = slot{}
}

func (c *handleTable) slot(h wire.Handle) (*slot, error) {
	c.clock.acting = c
	if sl := c.slots.find(h.Slot()); h != 0 && sl != nil && sl.handle == h {
		return sl, nil
	}
	return nil, handleError(h, "no such handle on this connection")
}

// lookup returns h's slot if it has content of the wanted kind.
func (c *handleTable) lookup(h wire.Handle, want wire.Kind) (*slot, error) {
	sl, err := c.slot(h)
	if err != nil {
		return nil, err
	}
	if h.Kind() != want {
		return nil, handleError(h, "a "+want.String()+" is needed")
	}
	return sl, sl.poison
}

// lookupSource is lookup for something that a draw reads.
func (c *handleTable) lookupSource(h wire.Handle, want wire.Kind) (*slot, error) {
	if h == c.drawSource.handle && h != 0 {
		return &c.drawSource, nil
	}
	return c.lookup(h, want)
}

func handleError(h wire.Handle, message string) error {
	return &protocol.Error{Code: protocol.CodeHandle, Object: h.String(), Message: message}
}

const pageSlots = 64

// slotTable is in pages, since the client chooses the numbers: a client that skips many costs
// only a pointer for each page that it skips.
type slotTable []*[pageSlots]slot

// find returns nil if the slot's page has never been used.
func (t slotTable) find(i int) *slot {
	if page := uint(i) / pageSlots; page < uint(len(t)) && t[page] != nil {
		return &t[page][uint(i)%pageSlots]
	}
	return nil
}

func (t *slotTable) open(i int) *slot {
	page := i / pageSlots
	if missing := page + 1 - len(*t); missing > 0 {
		*t = append(*t, make(slotTable, missing)...)
	}
	if (*t)[page] == nil {
		(*t)[page] = new([pageSlots]slot)
	}
	return t.find(i)
}

// all yields the slots that are occupied.
func (t slotTable) all() iter.Seq[*slot] {
	return func(yield func(*slot) bool) {
		for _, page := range t {
			for i := 0; page != nil && i < pageSlots; i++ {
				if page[i].handle != 0 && !yield(&page[i]) {
					return
				}
			}
		}
	}
}
