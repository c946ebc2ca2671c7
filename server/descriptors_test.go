package server_test

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

func TestUploadsByDescriptorLeaveNoneOpen(t *testing.T) {
	const uploads, batch = 2000, 20
	d := newDesktop(t, server.Options{Quota: 16 << 10, Logger: slog.New(slog.DiscardHandler)})
	picture := check.PNG(check.Noise(1, 4, 4))
	kinds := []int{sparseFile(t, picture, 0), sparseFile(t, picture[:40], 0), sparseFile(t, nil, 0), sparseFile(t, picture, wire.MaxFileBytes+1)}
	before, p := descriptors(), d.greeted(t)
	outcomes := make(map[protocol.Code]int)
	for first := 0; first < uploads; first += batch {
		var m wire.LoadImages
		var files []int
		for i := first; i < first+batch; i++ {
			m.Handles, files = append(m.Handles, wire.NewHandle(wire.KindTexture, 0, i%1500)), append(files, kinds[i%len(kinds)])
		}
		p.send(&m, 2, files...)
		if first >= uploads-(wire.MaxLoads+2)*batch {
			continue // it leaves with these on their way
		}
		var loaded wire.Loaded
		check.OK(t, errors.Join(p.reply(), p.in.Decode(&loaded)))
		for _, image := range loaded.Images {
			if image.Error == nil {
				image.Error = new(protocol.Error)
			}
			outcomes[image.Error.Code]++
		}
	}
	for _, code := range []protocol.Code{"", protocol.CodeImage, protocol.CodeLimit, protocol.CodeHandle} {
		check.Equal(t, "some end in "+string(code), outcomes[code] > 0, true)
	}
	p.write(frame(wire.OpFor[wire.LoadImages](), 100, len(kinds), "half"), kinds...)
	check.OK(t, p.socket.Close())
	check.Stats(t, d.watcher, func(s client.Stats) bool { return s.Totals.Clients == 0 && descriptors() <= before })
}

func TestTheLimitOnConnections(t *testing.T) {
	d := newDesktop(t, server.Options{Logger: slog.New(slog.DiscardHandler)})
	unharmed := bystander(t, d)
	for range wire.MaxConnections - 3 {
		d.dial(t) // and it never says hello
	}
	last := d.greeted(t)
	_, err := client.Dial(t.Context(), client.Options{Socket: d.Socket})
	check.JustPast(t, err, wire.MaxConnections)
	unharmed(t)
	check.OK(t, last.socket.Close())
	check.Stats(t, d.watcher, func(client.Stats) bool {
		p := d.dial(t)
		p.hello(wire.Hello{Version: wire.Version})
		return p.reply() == nil
	})
}
