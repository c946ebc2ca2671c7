package resources

import (
	"errors"
	"testing"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestEqualItemsAreOneAndKeepTheirParts(t *testing.T) {
	c, frees := newCatalog(1<<20), 0
	listing := Listing{Kind: KindPath, Key: dedupe.Key{1}, Free: func() { frees++ }}
	part := intern(c, new(Entry), listing)
	check.Equal(t, "an equal item is the first", intern(c, new(Entry), listing) == part, true)
	whole := intern(c, new(Entry), Listing{Kind: KindList, Parts: []Item{part}})
	c.Release(part)
	c.Release(part)
	check.Equal(t, "frees, while the whole keeps the part", frees, 1)
	c.Release(whole)
	check.Equal(t, "frees afterwards", frees, 2)
	check.Equal(t, "bytes and keys left", int(c.bytes.Load())+len(c.byKey), 0)
}

func TestHoldersOfAnItemFormOneSet(t *testing.T) {
	c := newCatalog(1 << 20)
	a, b := newItemAccount(nil, newClientTag(), c, newQuota(1<<20, 0)), newItemAccount(nil, newClientTag(), c, newQuota(1<<20, 0))
	item := intern(c, new(Entry), Listing{Kind: KindPath, Bytes: 1000})
	check.OK(t, errors.Join(a.Hold(item), a.Hold(item), b.Hold(item)))
	check.Equal(t, "the charge for two holds", a.ItemBytes(KindPath), item.Bytes)
	check.Equal(t, "sets and members", [2]int{len(c.holders.byTag), len(c.holders.membersOf(item))}, [2]int{1, 2})
	a.Drop(item)
	a.Drop(item)
	b.Drop(item)
	check.Equal(t, "sets and charges left", len(c.holders.byTag)+int(a.total.logical.Load()), 0)
}
