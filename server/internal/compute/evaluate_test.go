package compute

import (
	"errors"
	"math"
	"testing"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/server/internal/compute/kernel"
)

// Only a file of over 8 GiB has such a sum, so the test gives the partial sums itself.
func TestASumBeyond64Bits(t *testing.T) {
	f := newFold(kernel.Accumulator{Kind: kernel.IntegerSum, Elem: protocol.ElemInt32})
	for range 4 {
		f.add(shm.Bytes([]int64{1 << 62}))
	}
	_, narrow := f.value()
	_, wide := f.wideSum()
	if !errors.Is(narrow, protocol.CodeOverflow) || !errors.Is(wide, protocol.CodeOverflow) {
		t.Errorf("a sum of 2⁶⁴ gave the errors %v and %v", narrow, wide)
	}
	f.add(shm.Bytes([]int64{math.MinInt64}))
	f.add(shm.Bytes([]int64{math.MinInt64, 7}))
	if got, err := f.value(); err != nil || got != valueOf(int32(7)) {
		t.Errorf("a sum that came back to 7 gave %v and %v", got, err)
	}
}
