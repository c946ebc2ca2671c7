package glrun

import (
	"context"
	"slices"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol"
)

// Programs asks the server at a socket which of its clients are OpenGL programs. It starts no server.
func Programs(ctx context.Context, socket string) ([]protocol.ClientStats, error) {
	conn, err := client.Dial(ctx, client.Options{Name: "gpusrv", Socket: socket, Patience: -1, NoStart: true})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	stats, err := conn.Stats()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(stats.Clients, func(c protocol.ClientStats) bool { return !c.OpenGL }), nil
}
