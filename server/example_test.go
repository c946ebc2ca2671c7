package server_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"log"
	"net"
	"os"
	"path/filepath"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/server"
)

func Example() {
	srv := must(server.New(server.Options{}))
	defer srv.Close()
	c := must(client.NewConn(context.Background(), must(srv.Connect()), client.Options{}))
	defer c.Close()

	frame := must(c.NewTarget(image.Pt(8, 8), client.TargetOptions{}))
	defer frame.Release()
	frame.Canvas().Clear(color.White)
	fmt.Println(must(frame.Image()).At(0, 0))
	// Output: {255 255 255 255}
}

// Other processes of the same user can share the server, through a socket.
func ExampleServer_Serve() {
	dir := must(os.MkdirTemp("", "gpusrv"))
	defer os.RemoveAll(dir)
	socket := filepath.Join(dir, "socket")
	listener := must(net.ListenUnix("unix", &net.UnixAddr{Name: socket}))

	srv := must(server.New(server.Options{Quota: 64 << 20}))
	served := make(chan error)
	go func() { served <- srv.Serve(listener) }()

	c := must(client.Dial(context.Background(), client.Options{Socket: socket, NoStart: true}))
	fmt.Println(c.Info().QuotaBytes>>20, "MiB")
	fmt.Println(c.Close(), srv.Close(), <-served)
	// Output:
	// 64 MiB
	// <nil> <nil> <nil>
}

func must[V any](v V, err error) V {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
