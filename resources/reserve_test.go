package resources

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestOneProcessGetsAThirdOfTheReserveWithAnyNumberOfConnections(t *testing.T) {
	g := reserveGate{size: 24 << 20, clock: new(clock), clients: make(map[*Client]struct{})}
	openWindows := func(pid int) (opened int) {
		for range 100 {
			c := &Client{handleTable: handleTable{quota: &quota{pid: pid}}}
			g.clients[c], g.clock.acting = struct{}{}, &c.handleTable
			if g.admit(allocation{bytes: 1 << 20, purpose: forWindow}) {
				c.quota.windows += 1 << 20
				opened++
			}
		}
		return opened
	}
	check.Equal(t, "windows of two processes", [2]int{openWindows(1), openWindows(2)}, [2]int{8, 8})
	for c := range g.clients {
		c.quota.windows = 0
	}
	check.Equal(t, "windows once those have closed", openWindows(1), 8)
}
