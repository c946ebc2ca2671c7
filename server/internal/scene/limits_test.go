package scene

import (
	"math"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// These start just short of limits that take seconds to reach.

func prepending() []byte {
	return slices.Concat(shm.Bytes([]wire.Edit{{Op: wire.EditInsert, PathBytes: 1}}), make([]byte, 4))
}

func TestTheLimitOnShifts(t *testing.T) {
	s := &Scene{registry: &Registry{itemLimit: 1 << 40}, owner: &Owner{quota: math.MaxInt64}, committed: new(node), shifts: wire.MaxEditShifts}
	check.OK(t, s.Edit(slices.Repeat(prepending(), 3), nil)) // each run starts afresh
	s.shifts = wire.MaxEditShifts - 3
	check.OK(t, s.apply(prepending(), nil))
	check.Equal(t, "the excess", check.Past(t, s.apply(prepending(), nil), wire.MaxEditShifts), 4)
}

func TestTheLimitOnDrafts(t *testing.T) {
	const others = (wire.MaxDraftNodes - 2) * newNodeCost
	s := &Scene{registry: &Registry{itemLimit: 1 << 40}, owner: &Owner{quota: math.MaxInt64, draftCost: others}, committed: new(node)}
	insert := prepending()
	check.OK(t, s.Edit(insert, nil)) // which changes the root too
	check.JustPast(t, s.Edit(insert, nil), wire.MaxDraftNodes)
	check.Equal(t, "the weight that is left", s.owner.draftCost, others)
}

func TestTheLimitOnNodesInSight(t *testing.T) {
	f := Frame{visits: wire.MaxVisibleNodes - 1}
	visit := func() error {
		_, _, _, err := f.evaluate(&node{properties: groupProperties()}, new(identity()), func(box, affine) bool { return true })
		return err
	}
	check.OK(t, visit())
	check.JustPast(t, visit(), wire.MaxVisibleNodes)
}
