package compare

import (
	"context"

	"github.com/gpusrv/gpusrv/internal/tools/child"
)

func (c *comparison) startServer(dedup bool) (*child.Server, error) {
	flag := "--dedup=off"
	if dedup {
		flag = "--dedup=on"
	}
	return c.dir.StartServer(c.Gpusrv, append(c.deviceFlag(), flag)...)
}

func (c *comparison) deviceFlag() []string {
	if c.Device == "" {
		return nil
	}
	return []string{"--device=" + c.Device}
}

// holdings sums up what a server's clients hold.
type holdings struct {
	handles int
	bytes   int64
}

// holdingsOf asks on a connection of its own, so that none is open while memory is
// measured.
func holdingsOf(ctx context.Context, s *child.Server) (holdings, error) {
	conn, err := s.Dial(ctx, "compare")
	if err != nil {
		return holdings{}, err
	}
	defer conn.Close()
	stats, err := conn.Stats()
	return holdings{stats.Totals.Handles, stats.Totals.LogicalBytes}, err
}
