package resources

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestABlockIsReusedOnlyForItsOwnSize(t *testing.T) {
	p := newBlockPool(newTestMemory(openDevice(t), 4096), func() {})
	defer p.timer.Stop()
	first := check.Must(p.take(2000, false, allocation{}))
	p.put(first)
	check.Equal(t, "an equal size gets the block", check.Must(p.take(2048, false, allocation{})) == first, true)
	p.put(first)
	check.Equal(t, "a smaller size gets its own", check.Must(p.take(1, false, allocation{})).Size, 256)
	check.Equal(t, "bytes pooled", p.pooled, 2048)
	check.Must(p.take(3072, false, allocation{}))
	check.Equal(t, "bytes pooled and used, once the budget needed the room", [2]int64{p.pooled, p.memory.used}, [2]int64{0, 3328})
}
