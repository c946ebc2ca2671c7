package server_test

import (
	"os"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/server"
)

func TestOverlappingArraysOfOneFile(t *testing.T) {
	inParallel(t)
	// The small budget makes pieces of 64 KiB or less.
	const total, n = 400_000, 250_003
	c, data := newDesktop(t, server.Options{Budget: 2 * mib}).app(), someWords(1, 4*total)
	path := fileWith(t, nil)
	link := path + ".link"
	check.OK(t, os.Link(path, link))
	open := func(to, from int) (dst, src *words) {
		check.OK(t, os.WriteFile(path, shm.Bytes(data), 0o600))
		return wordsIn(t, c, link, os.O_RDWR, 4*to, n), wordsIn(t, c, path, os.O_RDWR, 4*from, n)
	}
	fileHolds := func(what string, want []uint32) {
		t.Helper()
		holdsWords(t, what, wordsIn(t, c, path, os.O_RDONLY, 0, total), want)
	}
	for _, at := range [][2]int{{0, 0}, {1, 0}, {0, 1}, {100_001, 7}, {7, 100_001}} {
		to, from := at[0], at[1]
		dst, src := open(to, from)
		check.Must(dst.CopyFrom(5, src, 2, n-9)) // it is not waited for: another array of the file does that
		want := slices.Clone(data)
		copy(want[to+5:], data[from+2:][:n-9])
		fileHolds("the file after a copy", want)

		dst, src = open(to, from)
		check.OK(t, dst.Assign(src.Expr().Add(dst).Add(client.Index[uint32]())))
		want = slices.Clone(data)
		for i := range n {
			want[to+i] += data[from+i] + uint32(i)
		}
		fileHolds("the file after an assignment", want)
	}

	dst, before := open(1, 0)
	after := wordsIn(t, c, path, os.O_RDONLY, 8, n)
	check.Is(t, dst.AssignContext(t.Context(), before.Expr().Add(after), nil), client.ErrInvalid)
	k := check.Must(c.NewKernel(client.KernelOptions{
		Args:   []client.KernelArg{{Name: "to", Type: client.ElemUint32, Written: true, Chunked: true}, {Name: "from", Type: client.ElemUint32, Chunked: true}},
		Source: "void main() { uint i = gl_GlobalInvocationID.x; if (i < to_len) to[i] = from[i]; }",
	}))
	defer k.Release()
	check.Is(t, k.RunContext(t.Context(), client.RunOptions{Args: []client.AnyArray{dst, before}}, nil), client.ErrInvalid)
	holdsWords(t, "the array after refusals", dst, data[1:][:n])

	// Widening in place has to start at the end.
	f := check.Must(os.Open(path))
	defer f.Close()
	bytes := check.Must(client.NewFileArray[uint8](c, f, 4, client.Dims{n}))
	defer bytes.Release()
	check.OK(t, dst.Assign(client.Convert[uint32](bytes)))
	want := slices.Clone(data)
	for i, b := range shm.Bytes(data)[4:][:n] {
		want[1+i] = uint32(b)
	}
	fileHolds("the file after widening", want)
}
