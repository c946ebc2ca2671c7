package resources

import (
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
)

func TestTheLeastRecentlyUsedIsSpilledFirst(t *testing.T) {
	index := newTestIndex()
	s := &spiller{memory: newTestMemory(nil, 1000), index: index, clock: index.clock, counters: new(protocol.Counters)}
	for _, text := range []string{"locked", "busy", "old", "new"} {
		s.clock.endOperation()
		n := index.add(newNote(text))
		switch text {
		case "locked":
			defer index.lockOnDevice(n).end()
		case "busy":
			defer index.markBusy(n).end()
		}
	}
	chosen, freed := s.choose(1000, 1000)
	var order []string
	for _, v := range chosen {
		order = append(order, v.contents[0].(*note).text)
		check.OK(t, s.spill(v.contents[0], noPause))
	}
	check.Equal(t, "the order", strings.Join(order, " "), "old new busy")
	check.OK(t, s.restore(chosen[0].contents[0], false, noPause))
	check.Equal(t, "bytes freed, spilled and restored", [3]int64{freed, s.counters.SpilledBytes, s.counters.RestoredBytes}, [3]int64{300, 300, 100})
}
