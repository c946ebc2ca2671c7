package resources

import "iter"

const pageSlots = 64

// slotTable is in pages, since the client chooses the numbers: one that skips many costs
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
