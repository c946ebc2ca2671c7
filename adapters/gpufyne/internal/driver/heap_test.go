package driver

import (
	"runtime"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestHeapIsFreedInProportion(t *testing.T) {
	var gauge heapGauge
	held := [][]byte{make([]byte, 64<<20)}
	runtime.GC()
	check.Equal(t, "at first", gauge.worthFreeing(), true)
	held = append(held, make([]byte, 5<<20))
	check.Equal(t, "after a little", gauge.worthFreeing(), false)
	held = append(held, make([]byte, 5<<20))
	check.Equal(t, "after as much again", gauge.worthFreeing(), true)
	runtime.KeepAlive(held)
}
