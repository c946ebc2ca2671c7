package transport

import (
	"cmp"
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// fakeServer returns a socket whose other end welcomes a client, and then has answer reply to each request.
// It hangs up when answer returns nil for a request that has a sequence number.
func fakeServer(t *testing.T, answer func(wire.Header, *wire.Reader) wire.Message) *net.UnixConn {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Error(err)
	}
	var ends [2]*net.UnixConn
	for i, fd := range pair {
		f := os.NewFile(uintptr(fd), "pair")
		conn, _ := net.FileConn(f)
		ends[i] = conn.(*net.UnixConn)
		_ = f.Close()
	}
	go func() {
		in := wire.NewReader(ends[0], wire.MaxReply)
		defer ends[0].Close()
		defer in.Close()
		for h, err := in.Next(); err == nil; h, err = in.Next() {
			var reply wire.Message = &wire.Welcome{Version: wire.Version}
			if h.Op != wire.OpFor[wire.Hello]() {
				reply = answer(h, in)
			}
			if h.Seq == 0 {
				continue
			}
			if reply == nil {
				return
			}
			var out wire.Encoder
			out.Encode(reply, h.Seq, 0)
			_, _ = out.WriteTo(ends[0])
		}
	}()
	return ends[1]
}

// connect returns a Sender whose lock the test holds.
func connect(t *testing.T, reconnects bool, answer func(wire.Header, *wire.Reader) wire.Message) (*Sender, *Receiver) {
	lock, in := new(sync.Mutex), NewReceiver(reconnects)
	out := NewSender(lock, in, func() error { return nil }, func() {})
	lock.Lock()
	t.Cleanup(func() {
		in.Fail(ErrClosed)
		out.Close()
		lock.Unlock()
	})
	if _, err := out.Connect(t.Context(), fakeServer(t, answer), wire.Hello{}); err != nil {
		t.Fatal(err)
	}
	return out, in
}

func TestEachReplyReachesItsRequest(t *testing.T) {
	out, _ := connect(t, false, func(h wire.Header, _ *wire.Reader) wire.Message { return &wire.Time{Nanos: int64(h.Seq)} })
	var a, b wire.Time
	first, second := out.AskLater(&wire.GetTime{}, &a), out.Ask(&wire.GetTime{}, &b)
	if err := cmp.Or(second.Wait(), first.Wait()); err != nil || a.Nanos != int64(first.Seq) || b.Nanos != int64(second.Seq) {
		t.Errorf("got %v, %v and %v", a, b, err)
	}
}

func TestAnErrorThatNobodyAwaitsIsKeptOnce(t *testing.T) {
	out, in := connect(t, false, func(h wire.Header, _ *wire.Reader) wire.Message {
		if h.Op == wire.OpFor[wire.Sync]() {
			return &protocol.Error{Code: protocol.CodeLimit}
		}
		return &wire.Done{}
	})
	out.CollectErrors()
	if err := out.Ask(&wire.Ack{}, nil).Wait(); err != nil || !errors.Is(in.TakeUnawaited(), protocol.CodeLimit) || in.TakeUnawaited() != nil {
		t.Errorf("the error went elsewhere; the later request got %v", err)
	}
}

func TestAPayloadMayExceedTheStagingMemory(t *testing.T) {
	var received atomic.Int64
	out, _ := connect(t, false, func(h wire.Header, in *wire.Reader) wire.Message {
		var m wire.More
		if h.Op == wire.OpOf(&m) && in.Decode(&m) == nil {
			received.Add(int64(m.Data.Length))
		}
		return &wire.Done{}
	})
	var m wire.More
	err := cmp.Or(out.SendBytes(&m, &m.Data, make([]byte, 2*stagingBytes), []byte{1}), out.Sync())
	if err != nil || received.Load() != 2*stagingBytes+1 {
		t.Errorf("got %d bytes and %v", received.Load(), err)
	}
}

func answerOnlySync(h wire.Header, _ *wire.Reader) wire.Message {
	if h.Op == wire.OpFor[wire.Sync]() {
		return &wire.Done{}
	}
	return nil
}

func TestAHangUpInterruptsRequestsAfterTheLastBarrier(t *testing.T) {
	out, in := connect(t, true, answerOnlySync)
	barrier := out.SyncLater()
	cut := AsInterruption(out.Ask(&wire.Ack{}, nil).Wait())
	if cut == nil || cut.Settled != barrier.Seq || barrier.Wait() != nil {
		t.Fatalf("got %+v after barrier %d", cut, barrier.Seq)
	}
	if err := cmp.Or(out.Send(&wire.Freeze{}), out.Flush(), in.Err()); err != nil {
		t.Errorf("a request with no reply is not discarded: %v", err)
	}
}

func TestAHangUpEndsAConnectionThatDoesNotReconnect(t *testing.T) {
	out, _ := connect(t, false, answerOnlySync)
	if err := out.Ask(&wire.Ack{}, nil).Wait(); !errors.Is(err, ErrClosed) || !errors.Is(err, ErrGone) {
		t.Errorf("got %v", err)
	}
}

func TestUnreadRecoveriesMergeAndKeepGuilt(t *testing.T) {
	in := NewReceiver(true)
	q := in.Listen(0)
	in.Resume(Recovered{ErrGuilty, 1})
	in.Resume(Recovered{ErrGone, 2})
	if _, got, _ := q.Next(); *got != (Recovered{ErrGuilty, 3}) {
		t.Errorf("got %+v", got)
	}
	q.Close()
	if _, _, ok := q.Next(); ok {
		t.Error("a closed queue has an event")
	}
}
