package client_test

import (
	"bytes"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// congest has more descriptors in flight than this process may have open, until relieve is called.
func congest(t *testing.T) (relieve func()) {
	const most, atOnce = 400, 250
	var usual unix.Rlimit
	check.OK(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &usual))
	pair := check.Must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0))
	file := check.Must(unix.MemfdCreate("congestion", unix.MFD_CLOEXEC))
	for range most/atOnce + 1 {
		check.OK(t, unix.Sendmsg(pair[0], []byte{0}, unix.UnixRights(slices.Repeat([]int{file}, atOnce)...), nil, 0))
	}
	check.OK(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: most, Max: usual.Max}))
	t.Cleanup(func() { check.OK(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &usual)) })
	return func() { wire.CloseFiles(append(pair[:], file)) }
}

// loadUnprivileged loads a picture on a thread without root's exemption from limits.
func loadUnprivileged(c *client.Conn) <-chan error {
	loaded := make(chan error, 1)
	go func() {
		runtime.LockOSThread() // for good, so that nothing else runs on it
		var none [2]unix.CapUserData
		err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
		if err == nil {
			var tex *client.Texture
			tex, err = c.LoadTexture(client.Reader("noise", bytes.NewReader(check.PNG(check.Noise(1, 8, 8)))), client.TextureOptions{})
			if err == nil {
				tex.Release()
			}
		}
		loaded <- err
	}()
	return loaded
}

func TestAFileWaitsWhileTooManyDescriptorsAreInFlight(t *testing.T) {
	waiting, closed := alone(t), alone(t)
	relieve := congest(t)
	first, second := loadUnprivileged(waiting), loadUnprivileged(closed)
	select {
	case err := <-first:
		t.Errorf("the load did not wait: %v", err)
	case <-time.After(200 * time.Millisecond):
		defer func() { check.OK(t, <-first) }()
	}
	defer relieve()
	check.OK(t, closed.Close())
	check.Is(t, <-second, client.ErrClosed)
}
