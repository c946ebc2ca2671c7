// Package shuffle plans how to rearrange an array in place, with two small scratch buffers. A plan is a sequence of
// moves between a box of the array and a buffer. Offsets and sizes are in units, whose size the caller chooses.
package shuffle

import "iter"

// Box is a four-dimensional part of an array. Its offsets increase in row-major order.
type Box struct {
	Start        int64
	Size, Stride [4]int64
}

// LinearBox returns the box of n units in a row.
func LinearBox(start, n int64) Box { return Box{start, [4]int64{1, 1, 1, n}, [4]int64{3: 1}} }

// PackedBox returns the box that is all of a packed array.
func PackedBox(start int64, size [4]int64) Box { return Box{start, size, Packed(size)} }

// Packed returns the strides of row-major order.
func Packed(size [4]int64) [4]int64 {
	return [4]int64{size[1] * size[2] * size[3], size[2] * size[3], size[3], 1}
}

// Len is the number of units.
func (b Box) Len() int64 { return b.Size[0] * b.Size[1] * b.Size[2] * b.Size[3] }

// At returns the offset in the array of the box's i-th unit.
func (b Box) At(i int64) int64 {
	place := b.Start
	for d := 3; d >= 0; d-- {
		place, i = place+i%b.Size[d]*b.Stride[d], i/b.Size[d]
	}
	return place
}

// Part returns the box that has only n indices of one dimension, starting at from.
func (b Box) Part(dim int, from, n int64) Box {
	b.Start, b.Size[dim] = b.Start+from*b.Stride[dim], n
	return b
}

// Steps divides total into parts of at most each, and yields their starts and lengths.
func Steps(total, each int64) iter.Seq2[int64, int64] {
	return func(yield func(int64, int64) bool) {
		for at := int64(0); at < total && yield(at, min(each, total-at)); at += each {
			continue
		}
	}
}

// Split yields b in order, in parts of at most room units.
func (b Box) Split(room int64) iter.Seq[Box] {
	return func(yield func(Box) bool) {
		if b.Len() > 0 {
			b.split(0, room, yield)
		}
	}
}

func (b Box) split(dim int, room int64, yield func(Box) bool) bool {
	each := b.Len() / b.Size[dim]
	for from, n := range Steps(b.Size[dim], max(room/each, 1)) {
		if part := b.Part(dim, from, n); each <= room && !yield(part) || each > room && !part.split(dim+1, room, yield) {
			return false
		}
	}
	return true
}

// Move copies each unit of a box into a scratch buffer, or from it. A unit's offset in the buffer is Offset plus its
// coordinates times Strides, after Mode has changed one coordinate.
type Move struct {
	Box     Box
	Scratch int  // 0 or 1
	Store   bool // into the array
	Offset  int64
	Strides [4]int64

	Mode Mode
	// With a Mode, the box's second and third dimensions are rows and columns of an M×N
	// matrix, from Row and Column. G is the greatest common divisor of M and N.
	M, N, G, Row, Column int64
}

// Mode is a permutation within each column or each row.
type Mode uint8

// The modes are the three steps of Catanzaro, Keller and Garland's "A Decomposition for
// In-place Matrix Transposition". For row i and column j:
const (
	Plain   Mode = iota
	Rotate       // the row becomes (i + j/(N/G)) % M
	Scatter      // the column becomes ((i + j/(N/G)) % M + j*M) % N
	Gather       // the row becomes (i*N + j - i/(M/G)) % M
)

// Load returns the move that packs a box into a scratch buffer.
func Load(b Box, scratch int) Move { return Move{Box: b, Scratch: scratch, Strides: Packed(b.Size)} }

// Store returns the move that undoes Load.
func Store(b Box, scratch int) Move {
	m := Load(b, scratch)
	m.Store = true
	return m
}
