package recovery

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// serve answers every request on a socket, as a server that accepts them all would.
func serve(socket net.Conn) {
	in := wire.NewReader(socket.(*net.UnixConn), wire.MaxReply)
	defer socket.Close()
	defer in.Close()
	for h, err := in.Next(); err == nil; h, err = in.Next() {
		if h.Seq != 0 {
			var out wire.Encoder
			out.Encode(&wire.Welcome{Version: wire.Version}, h.Seq, 0)
			_, _ = out.WriteTo(socket)
		}
	}
}

// newEngine returns one that is connected, and a function that ends its server and waits for the recovery.
func newEngine(t *testing.T) (e *Engine, crash func() transport.Recovered) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(t.TempDir(), "s")})
	if err != nil {
		t.Fatal(err)
	}
	e = &Engine{Lock: new(sync.Mutex), In: transport.NewReceiver(true), Handles: new(handle.Table), Timeout: time.Minute}
	e.Out = transport.NewSender(e.Lock, e.In, func() error { return nil }, func() {})
	var server net.Conn
	connect := func(ctx context.Context) error {
		socket, err := net.DialUnix("unix", nil, listener.Addr().(*net.UnixAddr))
		if err == nil {
			server, err = listener.Accept()
		}
		if err == nil {
			go serve(server)
			_, err = e.Out.Connect(ctx, socket, wire.Hello{})
		}
		return err
	}
	e.NewConnector = func() func(context.Context) error { return connect }
	if err := connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	t.Cleanup(func() {
		e.In.Fail(transport.ErrClosed)
		running.Wait()
		_ = listener.Close()
	})
	return e, func() transport.Recovered {
		events := e.In.Listen(0)
		_ = server.Close()
		running.Go(func() { e.Run(t.Context()) })
		_, recovered, _ := events.Next()
		return *recovered
	}
}

// held returns a handle that the application holds.
func held(e *Engine) wire.Handle {
	h, _ := e.Handles.Take(wire.KindTexture)
	e.Handles.At(h).ReportLoss = true
	return h
}

type callLog []string

func (l *callLog) maker(name string) handle.Maker {
	return handle.Simple(func(wire.Handle) error {
		*l = append(*l, name)
		return nil
	})
}

func (l *callLog) Recover(r *Restorer) {
	for _, stage := range []Stage{StageDisplay, StageContent} {
		r.Schedule(stage, func() func() {
			*l = append(*l, fmt.Sprint("send ", stage))
			return func() { *l = append(*l, fmt.Sprint("wait ", stage)) }
		})
	}
}

func TestPartsComeFirstAndStagesLast(t *testing.T) {
	e, crash := newEngine(t)
	var calls callLog
	whole, part, participant := held(e), held(e), held(e)
	e.Handles.SetRecipe(part, calls.maker("part"))
	e.Handles.SetRecipe(whole, calls.maker("whole"), e.Handles.Capture(part))
	e.Handles.Free(part)
	e.Handles.At(participant).NoRecipe = true
	e.Handles.Attach(participant, &calls)
	outcome := crash()
	if want := (callLog{"part", "whole", "send 0", "wait 0", "send 1", "wait 1"}); outcome.Lost != 0 || !slices.Equal(calls, want) {
		t.Errorf("got %q, and %d lost", calls, outcome.Lost)
	}
	if temporary := e.Handles.Slots()[part.Slot()].Handle; temporary != 0 || e.Count() != 1 {
		t.Errorf("after %d recoveries, %v is left", e.Count(), temporary)
	}
}

func TestALossSpreadsAndCanBeRecreated(t *testing.T) {
	e, crash := newEngine(t)
	var calls callLog
	part, whole := held(e), held(e)
	e.Handles.Changed(part, e.Out.NextSeq())
	e.Handles.SetRecipe(whole, calls.maker("whole"), e.Handles.Capture(part))
	if outcome := crash(); outcome.Lost != 2 || len(calls) > 0 || !errors.Is(e.Handles.Lost(whole), transport.ErrGone) {
		t.Fatalf("got %+v, after %q", outcome, calls)
	}
	if !errors.Is(e.TakeLostWork(), protocol.CodeLost) || e.TakeLostWork() != nil {
		t.Error("the unconfirmed write is not reported exactly once")
	}
	e.Lock.Lock()
	defer e.Lock.Unlock()
	if err := e.Recreate(part, &handle.Recipe{Reload: calls.maker("part")}); err != nil || e.Handles.Lost(part) != nil || len(calls) != 1 {
		t.Errorf("got %v, after %q", err, calls)
	}
}
