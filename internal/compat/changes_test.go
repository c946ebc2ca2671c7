package compat_test

import (
	"bytes"

	"github.com/gpusrv/gpusrv/internal/shm"
)

// changes returns the runs of bytes in which the memories are not as they were. A run has no byte
// that is unchanged, since that one may be the other side's to write.
func changes(now []shm.Memory, before [][]byte) (found []change) {
	const page = 4096
	for i, was := range before {
		for start := 0; start < len(was); start += page {
			end := min(start+page, len(was))
			if bytes.Equal(now[i][start:end], was[start:end]) {
				continue
			}
			for at := start; at < end; at++ {
				b := now[i][at]
				if b == was[at] {
					continue
				}
				if n := len(found) - 1; n >= 0 && found[n].Memory == i && found[n].Offset+len(found[n].Bytes) == at {
					found[n].Bytes = append(found[n].Bytes, b)
				} else {
					found = append(found, change{i, at, []byte{b}})
				}
			}
		}
	}
	return found
}

// joined returns the same with small gaps filled in from the memories, which is far shorter to store.
func joined(runs []change, memories [][]byte) (found []change) {
	const gap = 256
	for _, r := range runs {
		if n := len(found) - 1; n >= 0 && found[n].Memory == r.Memory && r.Offset-found[n].Offset-len(found[n].Bytes) < gap {
			found[n].Bytes = memories[r.Memory][found[n].Offset : r.Offset+len(r.Bytes)]
		} else {
			found = append(found, r)
		}
	}
	for i := range found {
		found[i].Bytes = bytes.Clone(found[i].Bytes)
	}
	return found
}
