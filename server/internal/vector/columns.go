package vector

import (
	"math/bits"
	"slices"
)

// columnSet is a set of column numbers. Draining it takes time in proportion to its members, not to its range.
type columnSet struct {
	words []uint64
	used  []int32 // the words that are not zero
}

func (c *columnSet) reset(n int) { c.words, c.used = zeroed(c.words, n/64+1), c.used[:0] }

func (c *columnSet) add(x int) {
	if c.words[x>>6] == 0 {
		c.used = append(c.used, int32(x>>6))
	}
	c.words[x>>6] |= 1 << (x & 63)
}

// drain empties the set into the memory of dst, in order.
func (c *columnSet) drain(dst []int32) []int32 {
	dst = dst[:0]
	slices.Sort(c.used)
	for _, i := range c.used {
		for w := c.words[i]; w != 0; w &= w - 1 {
			dst = append(dst, i<<6+int32(bits.TrailingZeros64(w)))
		}
		c.words[i] = 0
	}
	c.used = c.used[:0]
	return dst
}
