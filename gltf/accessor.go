package gltf

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// component is an accessor's componentType, which is a GL type code.
type component natural

const (
	signed8    component = 5120
	unsigned8  component = 5121
	signed16   component = 5122
	unsigned16 component = 5123
	unsigned32 component = 5125
	float      component = 5126
)

// size returns the bytes in one component, or 0 for an unknown code.
func (c component) size() int {
	switch c {
	case signed8, unsigned8:
		return 1
	case signed16, unsigned16:
		return 2
	case unsigned32, float:
		return 4
	}
	return 0
}

func (c component) isUnsigned() bool { return c == unsigned8 || c == unsigned16 || c == unsigned32 }

func (c component) unsigned(b []byte) uint32 {
	switch c.size() {
	case 1:
		return uint32(b[0])
	case 2:
		return uint32(binary.LittleEndian.Uint16(b))
	}
	return binary.LittleEndian.Uint32(b)
}

func (c component) number(b []byte, normalised bool) float32 {
	bits := c.unsigned(b)
	v, one := float32(bits), float32(uint64(1)<<(8*c.size())-1)
	switch c {
	case float:
		return math.Float32frombits(bits)
	case signed8:
		v, one = float32(int8(bits)), math.MaxInt8
	case signed16:
		v, one = float32(int16(bits)), math.MaxInt16
	}
	if normalised {
		return max(v/one, -1)
	}
	return v
}

// elements reads an accessor in place, in any order. All of its ranges have been checked.
type elements struct {
	component     component
	normalised    bool
	count         int
	rows, columns int
	column        int // the bytes from one column to the next

	data   []byte // nil for zeros
	stride int

	// A sparse accessor replaces the elements at some indices, which ascend.
	sparseCount           int
	sparseComponent       component
	sparseIndices, values []byte
}

func (e *elements) size() int { return e.columns * e.column }

func (e *elements) sparseIndex(n int) uint32 {
	return e.sparseComponent.unsigned(e.sparseIndices[n*e.sparseComponent.size():])
}

// bytes returns element i and what follows it, or nil if it is all zeros.
func (e *elements) bytes(i uint32) []byte {
	if e.sparseCount > 0 {
		if n, found := sort.Find(e.sparseCount, func(n int) int { return cmp.Compare(i, e.sparseIndex(n)) }); found {
			return e.values[n*e.size():]
		}
	}
	if e.data == nil {
		return nil
	}
	return e.data[int(i)*e.stride:]
}

// read puts element i at the start of dst, column by column.
func (e *elements) read(i uint32, dst []float32) {
	b, size := e.bytes(i), e.component.size()
	if b == nil {
		clear(dst[:e.rows*e.columns])
		return
	}
	for c := range e.columns {
		for r := range e.rows {
			dst[c*e.rows+r] = e.component.number(b[c*e.column+r*size:], e.normalised)
		}
	}
}

// index returns element i of an unsigned scalar accessor exactly, which a float32 could not.
func (e *elements) index(i uint32) uint32 {
	if b := e.bytes(i); b != nil {
		return e.component.unsigned(b)
	}
	return 0
}

// elements opens an accessor, which must have one of the types.
func (r *reader) elements(index natural, types ...string) (*elements, error) {
	a := &r.Accessors[index]
	if !slices.Contains(types, a.Type) {
		return nil, fmt.Errorf("accessor %d has the type %q, not %s", index, a.Type, strings.Join(types, " or "))
	}
	if r.accessorOf[index] == nil {
		e, err := r.open(a)
		if err != nil {
			return nil, fmt.Errorf("accessor %d: %w", index, err)
		}
		r.accessorOf[index] = e
	}
	return r.accessorOf[index], nil
}

// open checks the ranges of an accessor whose type is SCALAR, VEC2 to VEC4, or MAT2 to MAT4.
func (r *reader) open(a *accessor) (e *elements, err error) {
	e = &elements{component: component(a.ComponentType), normalised: a.Normalized, count: int(a.Count), rows: 1, columns: 1}
	if e.component.size() == 0 {
		return nil, fmt.Errorf("there is no componentType %d", a.ComponentType)
	}
	if err := wire.CheckLimit("elements in an accessor", int64(a.Count), wire.MaxIndices); err != nil {
		return nil, err
	}
	if a.Type != "SCALAR" {
		e.rows = int(a.Type[3] - '0')
	}
	e.column = e.rows * e.component.size()
	if strings.HasPrefix(a.Type, "MAT") {
		e.columns, e.column = e.rows, (e.column+3)&^3
	}
	if a.BufferView != nil {
		e.stride = cmp.Or(int(r.BufferViews[*a.BufferView].ByteStride), e.size())
		if e.stride < e.size() {
			return nil, fmt.Errorf("its elements have %d bytes, and buffer view %d has a byteStride of %d", e.size(), *a.BufferView, e.stride)
		}
		e.data, err = r.span(*a.BufferView, a.ByteOffset, max((e.count-1)*e.stride+e.size(), 0))
		if err != nil {
			return nil, err
		}
	}
	if a.Sparse != nil {
		err = r.openSparse(a, e)
	}
	return e, err
}

func (r *reader) span(view, offset natural, size int) ([]byte, error) {
	data := r.view(view)
	if end := int(offset) + size; end > len(data) {
		return nil, fmt.Errorf("it is out of range: it ends at byte %d, and buffer view %d has %d", end, view, len(data))
	}
	return data[offset:][:size], nil
}

func (r *reader) openSparse(a *accessor, e *elements) (err error) {
	indices, values := a.Sparse.Indices, a.Sparse.Values
	e.sparseCount, e.sparseComponent = int(a.Sparse.Count), component(indices.ComponentType)
	if indices.BufferView == nil || values.BufferView == nil || !e.sparseComponent.isUnsigned() {
		return errors.New("sparse needs unsigned indices and values, each in a buffer view")
	}
	e.sparseIndices, err = r.span(*indices.BufferView, indices.ByteOffset, e.sparseCount*e.sparseComponent.size())
	if err != nil {
		return fmt.Errorf("sparse.indices: %w", err)
	}
	e.values, err = r.span(*values.BufferView, values.ByteOffset, e.sparseCount*e.size())
	if err != nil {
		return fmt.Errorf("sparse.values: %w", err)
	}
	if err := r.spendElements(e.sparseCount); err != nil {
		return err
	}
	for n := range e.sparseCount {
		if int(e.sparseIndex(n)) >= e.count {
			return fmt.Errorf("sparse index %d is out of range for %d elements", e.sparseIndex(n), e.count)
		}
		if n > 0 && e.sparseIndex(n) <= e.sparseIndex(n-1) {
			return fmt.Errorf("sparse index %d follows %d, and they must ascend", e.sparseIndex(n), e.sparseIndex(n-1))
		}
	}
	return nil
}

func (r *reader) spendElements(count int) error {
	return spend(&r.spent.elements, "elements read from a model's accessors", int64(count), wire.MaxModelElements)
}

// readBuffers fetches every buffer, and checks that every view lies within its own.
func (r *reader) readBuffers(binary []byte) error {
	r.data = make([][]byte, len(r.Buffers))
	for i := range r.Buffers {
		if err := r.readBuffer(i, binary); err != nil {
			return fmt.Errorf("buffer %d: %w", i, err)
		}
	}
	for i, v := range r.BufferViews {
		const maxStride = 252
		if end, size := v.ByteOffset+v.ByteLength, r.Buffers[v.Buffer].ByteLength; end > size {
			return fmt.Errorf("buffer view %d is out of range: it ends at byte %d, and buffer %d has %d", i, end, v.Buffer, size)
		}
		if v.ByteStride > maxStride {
			return fmt.Errorf("buffer view %d: byteStride %d is more than %d", i, v.ByteStride, maxStride)
		}
	}
	return nil
}

func (r *reader) readBuffer(i int, binary []byte) error {
	uri, size := r.Buffers[i].URI, int64(r.Buffers[i].ByteLength)
	err := spend(&r.spent.buffers, "bytes in a model's buffers", size, wire.MaxModelBytes)
	switch {
	case err != nil:
	case uri != "":
		r.data[i], err = r.folder.read(uri, size)
	case i == 0 && binary != nil:
		r.data[i] = binary
	default:
		err = errors.New("it has no uri, and is not a GLB file's binary chunk")
	}
	if err == nil && int64(len(r.data[i])) < size {
		if uri == "" || isData(uri) {
			uri = "it"
		}
		err = fmt.Errorf("%s is cut short: it has %d bytes of %d", uri, len(r.data[i]), size)
	}
	return err
}

func (r *reader) view(index natural) []byte {
	v := r.BufferViews[index]
	return r.data[v.Buffer][v.ByteOffset : v.ByteOffset+v.ByteLength]
}
