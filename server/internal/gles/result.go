package gles

import (
	"math"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol/shm"
)

// result is the answer to a query, as the values of its output parameters in their order.
type result struct {
	ring    []byte // in staging memory, so it is never read
	size    int    // of the part that is in the ring
	rest    []byte // that has not fitted; it refers to memory that is charged to an object
	lasting bool   // the library may remember it, as the table's "answers" says
}

func (r *result) reset() { *r = result{ring: r.ring} }

// bytes adds bytes that do not change. Only the last part of a result may be larger than the ring.
func (r *result) bytes(data []byte) {
	n := copy(r.ring[r.size:], data)
	r.size += n
	if n < len(data) {
		r.rest = data[n:]
	}
}

// grow returns the next bytes of the ring, for the caller to fill.
func (r *result) grow(bytes int) []byte {
	r.size += bytes
	return r.ring[r.size-bytes : r.size]
}

func (r *result) integers(values ...int) {
	for _, v := range values {
		shm.View[int32](r.grow(4))[0] = int32(v)
	}
}

func (r *result) booleans(values ...bool) {
	for _, v := range values {
		r.grow(1)[0] = byte(btoi(v))
	}
}

// text adds the length of as much of a text as fits in room bytes with a terminator, some integers, and that part of the
// text. The library adds the terminator.
func (r *result) text(text string, room int, between ...int) {
	text = text[:min(len(text), max(room-1, 0))]
	r.integers(len(text))
	r.integers(between...)
	r.bytes(unsafe.Slice(unsafe.StringData(text), len(text)))
}

// terminated returns the bytes of a text with its terminator, or 0 for no text.
func terminated(text string) int { return len(text) + min(len(text), 1) }

func (s *Session) moreResult() {
	rest := s.result.rest
	s.result.reset()
	s.result.bytes(rest)
}

// value is a piece of state, which each of the Get commands converts in its own way. A float64 holds any of it exactly.
type value struct {
	numbers    []float64
	normalized bool // as an integer, 1.0 is the greatest one
}

type number interface {
	~int | ~int32 | ~uint32 | ~float32 | ~float64
}

func valueOf[T number](numbers ...T) value {
	v := value{numbers: make([]float64, len(numbers))}
	for i, n := range numbers {
		v.numbers[i] = float64(n)
	}
	return v
}

func normalized(numbers ...float32) value { return value{valueOf(numbers...).numbers, true} }

func truth(flags ...bool) (v value) {
	for _, on := range flags {
		v.numbers = append(v.numbers, float64(btoi(on)))
	}
	return v
}

// round returns the nearest integer that has at most some bits, the sign included. NaN becomes 0.
func round(x float64, bits int) int {
	switch limit := math.Ldexp(1, bits-1); {
	case math.IsNaN(x):
		return 0
	case x >= limit-0.5:
		return 1<<(bits-1) - 1
	case x <= -limit:
		return -1 << (bits - 1)
	}
	return int(math.Round(x))
}

func (v value) integer(i, bits int) int {
	if v.normalized {
		return round(v.numbers[i]*math.MaxInt32, 32)
	}
	return round(v.numbers[i], bits)
}

func (r *result) asIntegers(v value) {
	for i := range v.numbers {
		r.integers(v.integer(i, 32))
	}
}

func (r *result) asLongs(v value) {
	for i := range v.numbers {
		shm.View[int64](r.grow(8))[0] = int64(v.integer(i, 64))
	}
}

func (r *result) asFloats(v value) {
	for _, n := range v.numbers {
		shm.View[float32](r.grow(4))[0] = float32(n)
	}
}

func (r *result) asBooleans(v value) {
	for _, n := range v.numbers {
		r.booleans(n != 0)
	}
}
