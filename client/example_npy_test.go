package client_test

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/gpusrv/gpusrv/client"
)

func ExampleLoadNPY() {
	c, stop := embedded()
	defer stop()
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "weights.npy")

	a := must(client.NewArrayOf(c, client.Dims{2, 3}, []float32{1, 2, 3, 4, 5, 6}, client.ArrayOptions{}))
	defer a.Release()
	if err := a.SaveNPY(path, client.NPYOptions{}); err != nil {
		log.Fatal(err)
	}
	loaded := must(client.LoadNPY[float32](c, path, client.ArrayOptions{}))
	defer loaded.Release()
	fmt.Println(loaded.Dims(), must(loaded.Values()))

	// This one stays in its file, which may be larger than the GPU.
	f := must(os.Open(path))
	defer f.Close()
	opened := must(client.OpenNPY[float32](c, f))
	defer opened.Release()
	fmt.Println(must(opened.Sum()))
	// Output:
	// [2 3] [1 2 3 4 5 6]
	// 21
}

func ExampleReadNPYHeader() {
	c, stop := embedded()
	defer stop()
	a := must(client.NewArray[complex64](c, client.Dims{4, 5}, client.ArrayOptions{}))
	defer a.Release()
	var file bytes.Buffer
	if err := a.WriteNPY(&file, client.NPYOptions{Fortran: true}); err != nil {
		log.Fatal(err)
	}

	h := must(client.ReadNPYHeader(bytes.NewReader(file.Bytes())))
	fmt.Println(h.Elem, h.Dims, h.Fortran)
	_, err := client.ReadNPY[float32](c, &file, client.ArrayOptions{})
	fmt.Println(err)
	// Output:
	// complex64 [4 5] true
	// it holds complex64, and an array of float32 was asked for
}
