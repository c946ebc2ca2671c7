package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func TestAPanicInADrawEndsOnlyItsConnection(t *testing.T) {
	var log strings.Builder
	srv := check.Must(New(Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}))
	srv.current.handlers.byOp[wire.OpFor[wire.Draw]()] = on(func(*conn, uint64, *wire.Draw) error { panic("a mistake") })
	connect := func(name string) *client.Conn {
		redial := func(context.Context) (*net.UnixConn, error) { return srv.Connect() }
		return check.Must(client.NewConn(t.Context(), check.Must(srv.Connect()), client.Options{Name: name, Redial: redial}))
	}
	unlucky, other, picture := connect("unlucky"), connect("other"), check.Noise(1, 4, 4)
	tex := check.Texture(other, picture)
	check.Target(unlucky, 4, 4).Canvas().DrawText("a", client.TextOptions{})
	check.Mentions(t, unlucky.Finish(), client.ErrClosed, "an error in the server")
	check.Shows(t, tex, picture, 0)
	check.OK(t, errors.Join(unlucky.Close(), other.Close(), srv.Close()))
	check.Equal(t, "the log names it", strings.Contains(log.String(), `name=unlucky panic="a mistake"`), true)
}
