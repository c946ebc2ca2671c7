package client_test

import (
	"fmt"
	"log"

	"github.com/gpusrv/gpusrv/client"
)

func ExampleVector() {
	c, stop := embedded()
	defer stop()
	v := must(client.NewVector[float32](c, 1000, client.ArrayOptions{}))
	defer v.Release()

	if err := v.Write(10, []float32{1, 2, 3}); err != nil {
		log.Fatal(err)
	}
	if err := v.ChangeDevice(0, client.End, func(a *client.Array[float32]) error { return a.Assign(a.Expr().Scale(2)) }); err != nil {
		log.Fatal(err)
	}
	for range 2 { // the second time, the host is current
		if err := v.ReadHost(10, 12, func(part []float32) { fmt.Println(part) }); err != nil {
			log.Fatal(err)
		}
	}
	moved := v.Counters()
	fmt.Println(moved.UploadedBytes, "bytes up and", moved.DownloadedBytes, "down")
	// Output:
	// [2 4]
	// [2 4]
	// 12 bytes up and 8 down
}

func ExampleVector_Upload() {
	c, stop := embedded()
	defer stop()
	v := must(client.NewVector[int32](c, 0, client.ArrayOptions{}))
	defer v.Release()

	if err := v.Append(1, 2, 3, 4); err != nil {
		log.Fatal(err)
	}
	upload := must(v.Upload())
	// Kernels on other arrays run here, while it travels.
	fmt.Println(upload.Wait(), must(must(v.Device()).Sum()))
	// Output: <nil> 10
}
