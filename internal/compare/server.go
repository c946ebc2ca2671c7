package compare

import (
	"context"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// server is a `gpusrv serve` on a private socket.
type server struct {
	*process
	socket string
}

// startServer does not wait for it: see dial.
func (c *comparison) startServer(dedup bool) (*server, error) {
	socket := c.newPath(".socket")
	argv := []string{c.Gpusrv, "serve", "--headless", "--socket", socket, "--dedup=off"}
	if dedup {
		argv[len(argv)-1] = "--dedup=on"
	}
	p, err := c.start("the server", append(argv, c.deviceFlag()...))
	return &server{p, socket}, err
}

func (c *comparison) deviceFlag() []string {
	if c.Device == "" {
		return nil
	}
	return []string{"--device=" + c.Device}
}

// dial waits until the server is ready.
func (s *server) dial(ctx context.Context) (*client.Conn, error) {
	for {
		conn, err := client.Dial(ctx, client.Options{Name: "compare", Socket: s.socket})
		if err == nil {
			return conn, nil
		}
		if s.gone() {
			return nil, s.failure("exited")
		}
		if err := sleep(ctx, 2*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// holdings sums up what a server's clients hold.
type holdings struct {
	handles int
	bytes   int64
}

// holdings asks on a connection of its own, so that none is open while memory is
// measured.
func (s *server) holdings(ctx context.Context) (holdings, error) {
	conn, err := s.dial(ctx)
	if err != nil {
		return holdings{}, err
	}
	defer conn.Close()
	stats, err := conn.Stats()
	return holdings{stats.Totals.Handles, stats.Totals.LogicalBytes}, err
}
