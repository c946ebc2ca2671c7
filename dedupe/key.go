// Package dedupe names content by its hash, and counts references to it. It
// knows nothing of GPUs or sockets. It is one of the server's own parts, and may change in any release.
package dedupe

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"lukechampine.com/blake3"
)

// Key is a BLAKE3 hash. The zero Key stands for one that is not known.
type Key [32]byte

// Sum returns the key of a leaf: a run of bytes.
func Sum(data []byte) Key { return blake3.Sum256(data) }

// Root returns the key of content that has the given description and leaves.
// The description must fix the number of leaves and the meaning of each.
func Root(description []byte, leaves ...Key) Key {
	all := make([]Key, 0, 8)
	all = append(append(all, Sum(description)), leaves...)
	return Sum(unsafe.Slice(&all[0][0], len(all)*len(Key{})))
}

// Leaves hashes n leaves, on all processors if there are many. The leaf function
// returns the bytes of leaf i, and may gather them in scratch, which has the
// given size.
func Leaves(n, scratchBytes int, leaf func(i int, scratch []byte) []byte) []Key {
	const run = 16 // leaves that a worker takes at a time
	keys := make([]Key, n)
	var next atomic.Int64
	work := func() {
		scratch := make([]byte, scratchBytes)
		for {
			first := int(next.Add(run)) - run
			if first >= n {
				return
			}
			for i := first; i < min(first+run, n); i++ {
				keys[i] = Sum(leaf(i, scratch))
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), runtime.NumCPU(), n/run) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return keys
}
