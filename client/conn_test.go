package client_test

import (
	"context"
	"errors"
	"image"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

func TestDialFindsTheServerThroughTheEnvironment(t *testing.T) {
	t.Setenv("GPUSRV_SOCKET", gpusrvtest.NewServer(t, server.Options{}).Socket)
	c := check.Must(client.Dial(t.Context(), client.Options{Name: strings.Repeat("€", 200)}))
	defer c.Close()
	defer check.Target(c, 1, 1).Release()
	me := check.Must(c.Stats()).Clients[0]
	check.Equal(t, "name", me.Name, strings.Repeat("€", 85))
	check.Equal(t, "pid", me.PID, os.Getpid())
}

func TestDialSaysWhatIsWrong(t *testing.T) {
	t.Chdir(t.TempDir())
	_, err := client.Dial(t.Context(), client.Options{Socket: "absent", NoStart: true})
	check.Equal(t, "advice in "+err.Error(), strings.Contains(err.Error(), "gpusrv serve"), true)
	_, err = client.Dial(t.Context(), client.Options{Socket: filepath.Join(strings.Repeat("x", 101), "socket")})
	check.Is(t, err, client.ErrLimit)

	mute := check.Must(net.Listen("unix", "mute"))
	defer mute.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = client.Dial(ctx, client.Options{Socket: "mute"})
	check.Is(t, err, context.DeadlineExceeded)
}

func TestGoroutinesShareAConnection(t *testing.T) {
	c := gpusrvtest.Connect(t)
	var group sync.WaitGroup
	for g := range 8 {
		group.Go(func() {
			for round := range 10 {
				picture := check.Noise(g*10+round%3, 100+g*50, 300)
				tex, target := check.Texture(c, picture), check.Target(c, picture.Rect.Dx(), 300)
				target.Canvas().DrawImage(tex, client.ImageOptions{})
				tex.Release()
				if got, err := target.Image(); err != nil || string(got.(*image.RGBA).Pix) != string(picture.Pix) {
					t.Errorf("goroutine %d, round %d: wrong pixels or error %v", g, round, err)
				}
				target.Release()
			}
		})
	}
	group.Wait()
}

func TestEitherSideMayCloseAtAnyMoment(t *testing.T) {
	for _, side := range []string{"client", "server"} {
		srv := check.Must(server.New(server.Options{}))
		c := check.Must(client.NewConn(t.Context(), check.Must(srv.Connect()), client.Options{}))
		picture := check.Noise(1, 700, 700)
		target := check.Target(c, 700, 700)
		var group sync.WaitGroup
		for _, work := range []func() error{
			func() error { return target.Write(image.Point{}, picture) },
			func() error { _, err := target.Image(); return err },
			func() error { target.Canvas().Clear(check.Red); return c.Finish() },
		} {
			group.Go(func() {
				var err error
				for err == nil {
					err = work()
				}
				if !errors.Is(err, client.ErrClosed) {
					t.Errorf("closed by the %s: got %v", side, err)
				}
			})
		}
		check.OK(t, c.Sync())
		if side == "client" {
			check.OK(t, c.Close())
		} else {
			check.OK(t, srv.Close())
		}
		group.Wait()
		target.Release()
		check.OK(t, errors.Join(c.Close(), srv.Close()))
	}
}

type lines chan string

func (l lines) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}

func TestACollectedHandleIsReleasedAndReported(t *testing.T) {
	log := make(lines, 4)
	c := gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{Debug: true, Logger: slog.New(slog.NewTextHandler(log, nil))})
	check.Target(c, 9, 9).Release()
	check.Must(c.NewTarget(image.Pt(9, 9), client.TargetOptions{}))
	check.Stats(t, c, func(s client.Stats) bool {
		runtime.GC()
		return s.Totals.Handles == 0
	})
	report := <-log
	check.Equal(t, "the place in "+report, strings.Contains(report, "conn_test.go:"), true)
	check.Equal(t, "further reports", len(log), 0)
}

// stagingResident reports whether any staging page of this process is in memory.
func stagingResident(t *testing.T) (resident bool) {
	for _, mapping := range strings.Split(string(check.Must(os.ReadFile("/proc/self/smaps"))), "gpusrv-staging")[1:] {
		_, rest, found := strings.Cut(mapping, "\nRss:")
		check.Equal(t, "an Rss line", found, true)
		resident = resident || strings.Fields(rest)[0] != "0"
	}
	return resident
}

func TestIdleStagingIsGivenBackAndLosesNoDraw(t *testing.T) {
	c := alone(t)
	target := check.Texture(c, check.Noise(1, 2000, 2000))
	target.Canvas().Clear(check.Red) // recorded, and not sent
	check.Equal(t, "resident", stagingResident(t), true)
	for deadline := time.Now().Add(time.Minute); stagingResident(t); time.Sleep(20 * time.Millisecond) {
		check.Equal(t, "in time", time.Now().Before(deadline), true)
	}
	check.Shows(t, target, check.Filled(2000, 2000, check.Red), 0)
}
