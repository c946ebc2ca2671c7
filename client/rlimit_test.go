package client_test

import (
	"math"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/server"
)

func TestCloseUnmapsHostArrays(t *testing.T) {
	mapped := func() int {
		return strings.Count(string(check.Must(os.ReadFile("/proc/self/maps"))), "gpusrv-array")
	}
	r := relayed(t)
	before := mapped()
	lent, unused := check.Must(client.NewHostArray[int32](r.Conn, client.Dims{8})), check.Must(client.NewHostArray[int32](r.Conn, client.Dims{8}))
	idle, busy := check.Must(client.NewVector[int32](r.Conn, 8, client.ArrayOptions{})), check.Must(client.NewVector[int32](r.Conn, 8, client.ArrayOptions{}))
	elements := lent.Host()
	check.OK(t, idle.Append(make([]int32, 5000)...))
	check.OK(t, busy.ChangeHost(0, 1, func(first []int32) {
		r.close()
		first[0] = 1
	}))
	elements[0] = 1
	check.Equal(t, "mappings that are left", max(mapped()-before, 1), 1) // Another test's may have been collected.
	check.Equal(t, "elements of an unmapped array", len(unused.Host()), 0)
	check.Is(t, idle.Write(0, []int32{1}), client.ErrClosed)
	lent.Release()
	check.Equal(t, "mappings after Release", max(mapped()-before, 0), 0)
}

func TestValuesThatDoNotFitInMemory(t *testing.T) {
	const length = min(1<<47, math.MaxInt)
	file := os.NewFile(uintptr(check.Must(unix.MemfdCreate("sparse", unix.MFD_CLOEXEC))), "sparse")
	defer file.Close()
	check.OK(t, file.Truncate(length))
	a := check.Must(client.NewFileArray[uint8](relayed(t).Conn, file, 0, client.Dims{length}))
	check.Mentions(t, check.ErrorOf(a.Values()), client.ErrLimit, "no room")
}

func TestNoDescriptorsLeft(t *testing.T) {
	srv := servertest.NewServer(t, server.Options{})
	c, socket := srv.Connect(t, client.Options{}), check.Must(relayed(t).srv.Connect())
	var limit unix.Rlimit
	check.OK(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &limit))
	check.OK(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Max: limit.Max}))
	failures := []error{
		check.ErrorOf(client.Dial(t.Context(), client.Options{Socket: srv.Socket})),
		check.ErrorOf(client.NewConn(t.Context(), socket, client.Options{})),
		check.ErrorOf(client.NewHostArray[int32](c, client.Dims{1})),
		check.ErrorOf(client.NewVector[int32](c, 1, client.ArrayOptions{})),
		check.ErrorOf(c.LoadFont(client.Reader("font", strings.NewReader("a")), client.FontOptions{})),
	}
	check.OK(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &limit))
	for _, err := range failures {
		check.Is(t, err, unix.EMFILE)
	}
	check.OK(t, c.Finish())
}
