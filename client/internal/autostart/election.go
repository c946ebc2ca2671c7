package autostart

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client/internal/backoff"
	"github.com/gpusrv/gpusrv/client/internal/files"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// election chooses one of the applications that need a server at one path to start it.
//
// The winner is whoever binds an abstract socket. The others connect to it and block in a read, which ends when the
// winner closes the socket or dies. Unlike a file lock, that wait can be cancelled, and the socket needs no folder. The
// election only saves work: if two applications start servers, the socket's lock refuses the second.
type election struct{ address *net.UnixAddr }

// maxStartFailure bounds the text that a winner passes on, so that writing it never blocks.
const maxStartFailure = 16 << 10

// newElection keeps users and sandboxes apart, since one path may mean different sockets to them.
func newElection(path string, round int) election {
	namespace, _ := os.Readlink("/proc/self/ns/pid") // Without /proc it is empty.
	name := fnv.New64a()
	fmt.Fprint(name, namespace, files.Absolute(path))
	return election{&net.UnixAddr{Net: "unix", Name: fmt.Sprintf("@gpusrv-start-%d-%x-%d", os.Geteuid(), name.Sum64(), round)}}
}

// run calls start if this application wins, and otherwise waits for the winner. It returns the
// winner's error, which a loser gets as nil if the winner died or its context ended.
func (e election) run(ctx context.Context, start func() error) (won bool, err error) {
	listener, err := net.ListenUnix("unix", e.address)
	if errors.Is(err, syscall.EADDRINUSE) {
		if waited, err := e.awaitWinner(ctx); waited {
			return false, err
		}
	}
	if err != nil { // There can be no election, so each application starts a server itself.
		return true, start()
	}
	defer listener.Close()
	err = start()
	if err != nil && ctx.Err() == nil {
		sendFailure(listener, err.Error())
	}
	return true, err
}

// awaitWinner reports false if the socket is another user's.
func (e election) awaitWinner(ctx context.Context) (waited bool, failure error) {
	winner, err := net.DialUnix("unix", nil, e.address)
	if err != nil { // The winner has just finished, or does not listen yet.
		backoff.Sleep(ctx, 10*time.Millisecond)
		return true, nil
	}
	defer winner.Close()
	if _, uid, err := wire.Peer(winner); err != nil || uid != os.Geteuid() {
		return false, nil
	}
	defer context.AfterFunc(ctx, func() { _ = winner.Close() })()
	if text, _ := io.ReadAll(io.LimitReader(winner, maxStartFailure)); len(text) > 0 {
		return true, errors.New(string(text))
	}
	return true, nil
}

// sendFailure writes a failure to each application that is waiting.
func sendFailure(listener *net.UnixListener, failure string) {
	raw, err := listener.SyscallConn()
	if err != nil {
		return
	}
	// The connections stay open until all are accepted, so that no loser comes back to this election.
	var losers []int
	_ = raw.Control(func(fd uintptr) {
		for {
			loser, _, err := unix.Accept4(int(fd), unix.SOCK_CLOEXEC)
			if err != nil { // The listener does not block, so this is usually the end of the queue.
				return
			}
			losers = append(losers, loser)
		}
	})
	_ = listener.Close()
	defer wire.CloseFiles(losers)
	text := []byte(failure[:min(len(failure), maxStartFailure)])
	for _, loser := range losers {
		if peer, err := unix.GetsockoptUcred(loser, unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil && int(peer.Uid) == os.Geteuid() {
			_ = unix.Send(loser, text, unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL) // The loser may have left.
		}
	}
}
