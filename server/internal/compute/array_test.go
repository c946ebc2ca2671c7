package compute_test

import (
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// forTypes takes one generic test as it is for each type, in the order of Number.
func forTypes(t *testing.T, tests ...func(*testing.T, *client.Conn)) {
	for i, test := range tests {
		t.Run(client.Elem(i).String(), func(t *testing.T) { test(t, gpusrvtest.Connect(t)) })
	}
}

// drained returns the elements of an array that has just been made, and releases it.
func drained[T client.Number](a *client.Array[T], err error) []T {
	defer check.Must(a, err).Release()
	return check.Must(a.Values())
}

// widened is exact for every type.
func widened[T client.Number](v T) complex128 {
	switch data := shm.Bytes([]T{v}); client.TypeOf[T]() {
	case protocol.ElemFloat32:
		return complex(float64(shm.View[float32](data)[0]), 0)
	case protocol.ElemFloat64:
		return complex(shm.View[float64](data)[0], 0)
	case protocol.ElemComplex64:
		return complex128(shm.View[complex64](data)[0])
	case protocol.ElemComplex128:
		return shm.View[complex128](data)[0]
	case protocol.ElemInt32:
		return complex(float64(shm.View[int32](data)[0]), 0)
	case protocol.ElemUint32:
		return complex(float64(shm.View[uint32](data)[0]), 0)
	default:
		return complex(float64(data[0]), 0)
	}
}

// narrowed rounds to a float, and wraps to a whole number.
func narrowed[T client.Number](z complex128) T {
	v := make([]T, 1)
	switch data := shm.Bytes(v); client.TypeOf[T]() {
	case protocol.ElemFloat32:
		shm.View[float32](data)[0] = float32(real(z))
	case protocol.ElemFloat64:
		shm.View[float64](data)[0] = real(z)
	case protocol.ElemComplex64:
		shm.View[complex64](data)[0] = complex64(z)
	case protocol.ElemComplex128:
		shm.View[complex128](data)[0] = z
	default:
		copy(data, shm.Bytes([]int64{int64(real(z))}))
	}
	return v[0]
}

// anyBits includes NaNs with payloads, which whatever only moves elements must keep.
func anyBits[T client.Number](seed, n int) []T {
	data := make([]T, n)
	copy(shm.Bytes(data), check.Bytes(seed, len(shm.Bytes(data))))
	return data
}

// smallWholes have exact sums and products in any order. None is negative for an unsigned type.
func smallWholes[T client.Number](r *rand.Rand, n int) []T {
	data := make([]T, n)
	for i := range data {
		data[i] = narrowed[T](complex(float64(r.IntN(15)-choose(isUnsigned[T](), 0, 7)), float64(r.IntN(15)-7)))
	}
	return data
}

func isUnsigned[T client.Number]() bool {
	return client.TypeOf[T]() == client.ElemUint32 || client.TypeOf[T]() == client.ElemUint8
}

// someShapes have up to four dimensions, with primes, ones and empties among them.
func someShapes(r *rand.Rand, n int) []client.Dims {
	shapes := []client.Dims{{}, {0}, {1}, {1031}, {3, 0, 5}, {1, 1, 1, 1}, {2, 3, 5, 7}}
	lengths := []int{0, 1, 1, 2, 3, 4, 5, 6, 7, 8, 12, 13, 16, 31, 67, 257}
	for len(shapes) < n {
		dims := make(client.Dims, 1+r.IntN(4))
		for i := range dims {
			dims[i] = lengths[r.IntN(len(lengths))]
		}
		if dims.Len() < 20000 {
			shapes = append(shapes, dims)
		}
	}
	return shapes
}

func TestArraysHoldWhatIsWritten(t *testing.T) {
	forTypes(t, holds[float32], holds[float64], holds[complex64], holds[complex128], holds[int32], holds[uint32], holds[uint8])
}

func holds[T client.Number](t *testing.T, c *client.Conn) {
	r := check.Seeded(1)
	for seed, dims := range someShapes(r, 16) {
		n, what := dims.Len(), dims.String()
		check.SameBits(t, what+" new", check.Must(check.ZeroArray[T](t, c, dims...).Values()), make([]T, n))
		first := anyBits[T](seed, n)
		a, want := check.ArrayOf(t, c, dims, first), slices.Clone(first)
		check.Equal(t, "shape", a.Dims().String(), what)
		clone := check.Must(a.Clone())

		from := r.IntN(n + 1)
		part := anyBits[T](seed+100, r.IntN(n-from+1))
		copy(want[from:], part)
		check.OK(t, a.Write(from, part))
		check.SameBits(t, what+" written", check.Must(a.Values()), want)
		check.SameBits(t, what+" clone", drained(clone, nil), first)

		from = r.IntN(n + 1)
		part = make([]T, r.IntN(n-from+1))
		check.OK(t, a.Read(from, part))
		check.SameBits(t, what+" part", part, want[from:][:len(part)])
	}
}

func TestCopiesBetweenArrays(t *testing.T) {
	forTypes(t, copies[float32], copies[float64], copies[complex64], copies[complex128], copies[int32], copies[uint32], copies[uint8])
}

func copies[T client.Number](t *testing.T, c *client.Conn) {
	const n = 1009
	r, arrays, want := check.Seeded(2), []*client.Array[T]{}, [][]T{}
	for i := range 4 {
		a := check.ZeroArray[T](t, c, n)
		if i >= 2 {
			a = check.Must(client.NewHostArray[T](c, client.Dims{n}))
			defer a.Release()
		}
		arrays, want = append(arrays, a), append(want, anyBits[T](i, n))
		check.OK(t, a.Write(0, want[i]))
	}
	var transfers []*client.Transfer
	for range 40 { // none is waited for, so each must see those before it
		dst := r.IntN(4)
		src, count := (dst+1+r.IntN(3))%4, r.IntN(n/2)
		to, from := r.IntN(n-count), r.IntN(n-count)
		transfers = append(transfers, check.Must(arrays[dst].CopyFrom(to, arrays[src], from, count)))
		copy(want[dst][to:], want[src][from:][:count])
	}
	for i, a := range arrays {
		check.SameBits(t, fmt.Sprint("array ", i), check.Must(a.Values()), want[i])
	}
	for _, transfer := range transfers {
		check.OK(t, transfer.Wait())
	}
	check.SameBits(t, "host memory", arrays[3].Host(), want[3])
	check.Equal(t, "host memory of an array on the GPU", len(arrays[0].Host()), 0)
}

func TestAccessAcrossChunks(t *testing.T) {
	const edge = wire.ChunkBytes
	c, want := gpusrvtest.Connect(t), anyBits[uint8](1, edge+4099)
	a, part := check.ArrayOf(t, c, nil, want), anyBits[uint8](2, 1001)
	check.OK(t, a.Write(edge-333, part))
	copy(want[edge-333:], part)
	check.SameBits(t, "written", check.Must(a.Values()), want)

	b := check.ZeroArray[uint8](t, c, len(want))
	check.OK(t, check.Must(b.CopyFrom(edge-3001, a, edge-999, 5003)).Wait())
	got := make([]uint8, 5005)
	check.OK(t, b.Read(edge-3002, got))
	check.SameBits(t, "copied", got, slices.Concat([]uint8{0}, want[edge-999:][:5003], []uint8{0}))
}

func TestArraysAndTextures(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for seed, size := range []image.Point{{1, 1}, {5, 7}, {67, 3}, {1031, 1033}} {
		picture := check.Noise(seed, size.X, size.Y)
		tex := check.Texture(c, picture)
		a := check.Must(client.NewArrayFromTexture[uint8](tex))
		check.Equal(t, "shape", a.Dims().String(), client.Dims{size.Y, size.X, 4}.String())
		back := check.Must(a.Texture(client.RGBA8, client.TextureOptions{}))
		check.SameBits(t, "bytes", drained(a, nil), picture.Pix)
		check.SameBits(t, "pixels", check.TextureBytes(t, back), picture.Pix)
		back.Release()

		floats := check.Must(client.NewArrayFromTexture[float32](tex))
		back = check.Must(floats.Texture(client.RGBA8, client.TextureOptions{}))
		for i, v := range drained(floats, nil)[:min(len(picture.Pix), 1000)] {
			check.Near(t, "a channel", float64(v), float64(picture.Pix[i])/255, 1e-5)
		}
		check.SameBits(t, "pixels from floats", check.TextureBytes(t, back), picture.Pix)
		back.Release()
		tex.Release()
	}
	throughTexture(t, c, client.R8, client.Dims{5, 7}, anyBits[uint8](1, 35))
	throughTexture(t, c, client.R32F, client.Dims{5, 7}, smallWholes[float32](check.Seeded(1), 35))
	throughTexture(t, c, client.RGBA16F, client.Dims{3, 5, 4}, smallWholes[float32](check.Seeded(2), 60))

	check.Mentions(t, check.ErrorOf(check.ZeroArray[uint8](t, c, 5, 7, 3).Texture(client.RGBA8, client.TextureOptions{})), client.ErrInvalid, "[5 7 3]", "[4]")
	check.Mentions(t, check.ErrorOf(check.ZeroArray[int32](t, c, 5, 7).Texture(client.R32F, client.TextureOptions{})), client.ErrInvalid, "int32", "float32")
}

func throughTexture[T uint8 | float32](t *testing.T, c *client.Conn, format client.Format, dims client.Dims, data []T) {
	tex := check.Must(check.ArrayOf(t, c, dims, data).Texture(format, client.TextureOptions{}))
	defer tex.Release()
	check.SameValues(t, fmt.Sprint(format), drained(client.NewArrayFromTexture[T](tex)), data)
}

func TestMistakesWithArrays(t *testing.T) {
	c := gpusrvtest.Connect(t)
	a, b := check.ZeroArray[float32](t, c, 2, 3), check.ZeroArray[float32](t, c, 3, 2)
	check.Mentions(t, check.ErrorOf(a.Expr().Add(b).Eval()), client.ErrInvalid, "[2 3]", "[3 2]")
	check.Mentions(t, a.Assign(b), client.ErrInvalid, "[2 3]", "[3 2]")
	check.Mentions(t, check.ErrorOf(a.MatMul(check.ZeroArray[float32](t, c, 5, 2))), client.ErrInvalid, "[2 3]", "[5 2]")
	check.Mentions(t, a.Reshape(4, -1), client.ErrInvalid, "[2 3]", "[4 -1]")
	check.Mentions(t, a.Transpose(1, 1), client.ErrInvalid, "[2 3]", "[1 1]")
	check.Mentions(t, check.ErrorOf(client.NewArrayOf(c, client.Dims{2, 3}, make([]int32, 5), client.ArrayOptions{})), client.ErrInvalid, "[2 3]", "5")
	for _, err := range []error{
		a.Flip(2), a.Flip(-1), a.Reshape(-1, -1), a.Write(5, make([]float32, 2)), a.Read(-1, nil),
		check.ErrorOf(a.ReduceAxis(client.ReduceSum, 2)), check.ErrorOf(a.Slice(client.Span{To: 3})), check.ErrorOf(a.Slice(client.Span{To: 1, Step: -1})),
		check.ErrorOf(a.Slice(client.Span{}, client.Span{}, client.Span{})), check.ErrorOf(a.CopyFrom(1, b, 0, 6)), check.Must(a.CopyFrom(0, a, 1, 1)).Wait(),
		check.ErrorOf(client.Const[int32](1).Eval()), check.ErrorOf(client.NewArray[uint8](c, client.Dims{-1}, client.ArrayOptions{})),
	} {
		check.Is(t, err, client.ErrInvalid)
	}
	for _, dims := range []client.Dims{{1, 1, 1, 1, 1}, {1 << 32}, {math.MaxInt, math.MaxInt}} {
		check.Is(t, check.ErrorOf(client.NewArray[uint8](c, dims, client.ArrayOptions{})), client.ErrLimit)
	}

	released := check.ZeroArray[float32](t, c, 2, 3)
	released.Release()
	for _, other := range []*client.Array[float32]{nil, released, check.ZeroArray[float32](t, gpusrvtest.Connect(t), 2, 3)} {
		check.Is(t, a.Assign(other), client.ErrHandle)
		check.Is(t, check.ErrorOf(b.MatMul(other)), client.ErrHandle)
		check.Is(t, check.ErrorOf(a.CopyFrom(0, other, 0, 1)), client.ErrHandle)
	}

	host := check.Must(client.NewHostArray[float32](c, client.Dims{2, 3}))
	defer host.Release()
	for _, err := range []error{host.Flip(0), host.Transpose(), check.ErrorOf(host.Clone()), check.ErrorOf(host.Slice()), check.ErrorOf(b.MatMul(host))} {
		check.Mentions(t, err, client.ErrInvalid, "host memory")
	}
	check.OK(t, c.Sync())
}

func overLimit(t *testing.T, err error) *client.Error {
	t.Helper()
	check.Is(t, err, client.ErrLimit)
	refusal, _ := errors.AsType[*client.Error](err)
	return refusal
}
