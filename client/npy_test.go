package client_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/server"
)

func npyLayouts() []client.NPYOptions {
	return []client.NPYOptions{{}, {BigEndian: true}, {Fortran: true}, {Fortran: true, BigEndian: true}}
}

// npyHeader is as another writer has it: it is not padded, so the elements are not aligned.
func npyHeader(code string, dims client.Dims, opts client.NPYOptions) []byte {
	shape := ""
	for _, n := range dims {
		shape += fmt.Sprint(n, ",")
	}
	text := fmt.Sprintf("{'descr':'%s%s','fortran_order':%s,'shape':(%s)}\n",
		map[bool]string{false: "<", true: ">"}[opts.BigEndian], code, map[bool]string{false: "False", true: "True"}[opts.Fortran], shape)
	return append([]byte{0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, byte(len(text)), 0}, text...)
}

// npyElements lays values out by the definitions of the orders.
func npyElements[T client.Number](values []T, dims client.Dims, opts client.NPYOptions) []byte {
	stored := values
	if opts.Fortran {
		stored = make([]T, len(values))
		for i, v := range values {
			place := 0
			for _, n := range slices.Backward(dims) {
				place, i = place*n+i%n, i/n
			}
			stored[place] = v
		}
	}
	if opts.BigEndian {
		return must(binary.Append(nil, binary.BigEndian, stored))
	}
	return shm.Bytes(stored)
}

func npyOnDisk(t *testing.T, parts ...[]byte) string {
	path := filepath.Join(t.TempDir(), "a.npy")
	check.OK(t, os.WriteFile(path, slices.Concat(parts...), 0o600))
	return path
}

func npyOpened(t *testing.T, path string) *os.File {
	f := must(os.Open(path))
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func npyIs[T client.Number](t *testing.T, a *client.Array[T], dims client.Dims, values []T) {
	t.Helper()
	check.Equal(t, "shape", a.Dims().String(), dims.String())
	check.Equal(t, fmt.Sprint("the elements of ", dims, " are right"), bytes.Equal(shm.Bytes(must(a.Values())), shm.Bytes(values)), true)
}

func npyWrites[T client.Number](t *testing.T, a *client.Array[T], opts client.NPYOptions, elements []byte) {
	t.Helper()
	var file bytes.Buffer
	check.OK(t, a.WriteNPY(&file, opts))
	h := must(client.ReadNPYHeader(&file))
	want := client.NPYHeader{Elem: client.TypeOf[T](), Dims: a.Dims(), Fortran: opts.Fortran, BigEndian: opts.BigEndian && h.Elem.Bytes() > 1, Offset: 128}
	check.Equal(t, "header", fmt.Sprint(h), fmt.Sprint(want))
	check.Equal(t, fmt.Sprintf("%+v is right", want), bytes.Equal(file.Bytes(), elements), true)
}

func TestNPYInEveryLayout(t *testing.T) {
	c := alone(t)
	testNPYLayouts[float32](t, c, "f4")
	testNPYLayouts[float64](t, c, "f8")
	testNPYLayouts[complex64](t, c, "c8")
	testNPYLayouts[complex128](t, c, "c16")
	testNPYLayouts[int32](t, c, "i4")
	testNPYLayouts[uint32](t, c, "u4")
	testNPYLayouts[uint8](t, c, "u1")
	check.Empty(t, c)
}

func testNPYLayouts[T client.Number](t *testing.T, c *client.Conn, code string) {
	for _, dims := range []client.Dims{{}, {5}, {3, 0, 2}, {1, 7}, {5, 3}, {2, 3, 5, 7}} {
		values := make([]T, dims.Len())
		for i, b := range check.Bytes(1, len(shm.Bytes(values))) {
			shm.Bytes(values)[i] = b &^ 0x40 // encoding/binary may change a NaN
		}
		for _, opts := range npyLayouts() {
			elements := npyElements(values, dims, opts)
			path := npyOnDisk(t, npyHeader(code, dims, opts), elements, []byte("after"))
			stream := npyOpened(t, path)
			arrays := []*client.Array[T]{must(client.LoadNPY[T](c, path, client.ArrayOptions{})), must(client.ReadNPY[T](c, stream, client.ArrayOptions{}))}
			check.Equal(t, "the rest of the stream", string(must(io.ReadAll(stream))), "after")
			plain := npyOnDisk(t, npyHeader(code, dims, client.NPYOptions{}), shm.Bytes(values))
			for _, a := range append(arrays, must(client.OpenNPY[T](c, npyOpened(t, plain)))) {
				npyWrites(t, a, opts, elements)
				npyIs(t, a, dims, values)
				a.Release()
			}
		}
	}
}

func TestNPYIsHeldOnceHoweverItIsStored(t *testing.T) {
	srv := gpusrvtest.NewServer(t, server.Options{})
	dims := client.Dims{301, 257}
	values := shm.View[uint32](check.Bytes(2, 4*dims.Len()))
	for _, opts := range npyLayouts() {
		path := npyOnDisk(t, npyHeader("u4", dims, opts), npyElements(values, dims, opts))
		c := srv.Connect(t, client.Options{})
		a := must(client.LoadNPY[uint32](c, path, client.ArrayOptions{}))
		defer a.Release()
		npyIs(t, a, dims, values)
		if !opts.Fortran {
			defer must(client.ReadNPY[uint32](c, npyOpened(t, path), client.ArrayOptions{})).Release()
		}
		check.Equal(t, "memory", must(c.MemInfo()).InUseBytes, int64(4*dims.Len()+255)&^255)
	}
}

func TestNPYOfSeveralChunksThroughAPipe(t *testing.T) {
	c := alone(t)
	values := make([]float64, 2<<20+40_000)
	for i := 0; i < len(values); i += 1000 {
		values[i] = float64(i)
	}
	a := must(client.NewArrayOf(c, nil, values, client.ArrayOptions{}))
	defer a.Release()
	r, w := io.Pipe()
	go func() { w.CloseWithError(a.WriteNPY(w, client.NPYOptions{})) }()
	b := must(client.ReadNPY[float64](c, r, client.ArrayOptions{}))
	defer b.Release()
	npyIs(t, b, a.Dims(), values)
	check.Equal(t, "memory", must(c.MemInfo()).InUseBytes, int64(8*len(values)))
}

func TestNPYInFortranOrderOfSeveralBands(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for _, dims := range []client.Dims{{100_003, 3}, {131_101, 2, 2}} { // a band has 262,144
		values := make([]complex128, dims.Len())
		for i := range values {
			values[i] = complex(float64(i), 1)
		}
		a, opts := must(client.NewArrayOf(c, dims, values, client.ArrayOptions{})), client.NPYOptions{Fortran: true}
		npyWrites(t, a, opts, npyElements(values, dims, opts))
		a.Release()
	}
}

func TestNPYRefusals(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{Quota: 2 << 30}).Connect(t, client.Options{})
	refused := func(err, code error, says string) {
		t.Helper()
		check.Is(t, err, code)
		if !strings.Contains(err.Error(), says) {
			t.Errorf("got %q, want %q", err, says)
		}
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, test := range []struct {
		header []byte
		code   error
		says   string
	}{
		{npyHeader("f8", client.Dims{1}, client.NPYOptions{}), client.ErrInvalid, "holds float64, and an array of float32"},
		{npyHeader("i8", client.Dims{1}, client.NPYOptions{}), client.ErrFile, "holds int64"},
		{npyHeader("f4", client.Dims{3}, client.NPYOptions{}), client.ErrFile, "truncated: [3] of float32 take 12 bytes, and it has 8"},
		{npyHeader("f4", client.Dims{1 << 28}, client.NPYOptions{}), client.ErrFile, "truncated"},
	} {
		path := npyOnDisk(t, test.header, make([]byte, 8))
		_, err := client.LoadNPY[float32](c, path, client.ArrayOptions{})
		refused(err, test.code, test.says)
		refused(err, test.code, path)
		_, err = client.OpenNPY[float32](c, npyOpened(t, path))
		refused(err, test.code, test.says)
		_, err = client.ReadNPY[float32](c, npyOpened(t, path), client.ArrayOptions{})
		refused(err, test.code, test.says)
	}
	runtime.ReadMemStats(&after)
	if after.TotalAlloc-before.TotalAlloc > 8<<20 {
		t.Errorf("headers took %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
	check.Equal(t, "the server's peak", must(c.MemInfo()).PeakBytes, 0)

	_, err := client.ReadNPY[float32](c, bytes.NewReader(npyHeader("f4", client.Dims{1 << 30}, client.NPYOptions{})), client.ArrayOptions{})
	refused(err, client.ErrLimit, "quota")
	for says, opts := range map[string]client.NPYOptions{"Fortran": {Fortran: true}, "big-endian": {BigEndian: true}} {
		_, err := client.OpenNPY[float32](c, npyOpened(t, npyOnDisk(t, npyHeader("f4", client.Dims{2, 2}, opts), make([]byte, 16))))
		refused(err, client.ErrFile, says)
	}
	check.OK(t, c.Sync())
	check.Empty(t, c)
}

func TestSaveNPYReplacesOnlyWithAWholeFile(t *testing.T) {
	c, path := gpusrvtest.Connect(t), npyOnDisk(t, []byte("old"))
	link := filepath.Join(filepath.Dir(path), "link")
	check.OK(t, os.Symlink("a.npy", link))

	source := npyOnDisk(t, make([]byte, 16))
	shrunk := must(client.NewFileArray[float32](c, npyOpened(t, source), 0, client.Dims{2, 2}))
	defer shrunk.Release()
	check.OK(t, c.Sync())
	check.OK(t, os.Truncate(source, 8))
	for _, opts := range npyLayouts() {
		check.Is(t, shrunk.SaveNPY(link, opts), client.ErrFile)
	}
	check.Equal(t, "the file", string(must(os.ReadFile(path))), "old")

	a := must(client.NewArrayOf(c, nil, []int32{1, 2}, client.ArrayOptions{}))
	defer a.Release()
	check.Is(t, a.SaveNPY(filepath.Join(t.TempDir(), "missing", "a.npy"), client.NPYOptions{}), os.ErrNotExist)
	check.OK(t, a.SaveNPY(link, client.NPYOptions{}))
	check.Equal(t, "files", len(must(os.ReadDir(filepath.Dir(path)))), 2)
	check.Equal(t, "permissions", must(os.Stat(path)).Mode(), 0o600)
	saved := must(client.LoadNPY[int32](c, path, client.ArrayOptions{}))
	defer saved.Release()
	npyIs(t, saved, client.Dims{2}, []int32{1, 2})

	// An array keeps the file that is replaced, so it can be saved over its own.
	opened := must(client.OpenNPY[int32](c, npyOpened(t, path)))
	defer opened.Release()
	check.OK(t, opened.SaveNPY(path, client.NPYOptions{BigEndian: true}))
	check.Equal(t, "elements", string(must(os.ReadFile(path))[128:]), "\x00\x00\x00\x01\x00\x00\x00\x02")
}
