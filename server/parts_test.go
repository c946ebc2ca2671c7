package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/sched"
	"github.com/gpusrv/gpusrv/server/internal/working"
)

// These tests take a connection's parts one at a time, with no server and no GL.

// newTestOutbox returns an outbox, and the client's end of its socket.
func newTestOutbox(t *testing.T) (*outbox, *net.UnixConn) {
	var ends [2]*net.UnixConn
	for i, fd := range check.Must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)) {
		file := os.NewFile(uintptr(fd), "test")
		ends[i] = check.Must(net.FileConn(file)).(*net.UnixConn)
		check.OK(t, file.Close())
	}
	out := check.Must(newOutbox(ends[0]))
	t.Cleanup(func() {
		_ = ends[1].Close()
		out.close()
	})
	return out, ends[1]
}

// nextReply returns a reply's sequence number and, if it is an error, that error.
func nextReply(t *testing.T, replies *wire.Reader) (uint64, protocol.Error) {
	var refusal protocol.Error
	h := check.Must(replies.Next())
	if h.Op == wire.OpFor[protocol.Error]() {
		check.OK(t, replies.Decode(&refusal))
	}
	return h.Seq, refusal
}

// idleDevice is a device and a trimmer that have nothing to do.
type idleDevice struct{}

func (idleDevice) Fence() (f gpu.Fence)               { return f }
func (idleDevice) Wait(gpu.Fence, time.Duration) bool { return true }
func (idleDevice) Err() error                         { return nil }
func (idleDevice) Close()                             {}
func (idleDevice) Maintain()                          {}
func (idleDevice) Trim()                              {}

func newTestWorkQueue(t *testing.T, out *outbox) *workQueue {
	s := sched.New(nil)
	check.OK(t, s.Start(func() (sched.Device, sched.Reclaimer, error) { return idleDevice{}, idleDevice{}, nil }))
	t.Cleanup(s.Close)
	account := s.NewAccount(t.Context(), sched.Client{Socket: out})
	return &workQueue{scheduler: s, account: account, queue: account.NewQueue(), out: out, syncs: new(sync.Pool)}
}

func TestAnOutboxHidesTotalsFromASandboxAndSendsNothingAfterItsLastMessage(t *testing.T) {
	out, far := newTestOutbox(t)
	out.sandboxed = true
	out.reply(1, nil, wire.CheckLimit(wire.LimitBudget, 1234, 1000))
	out.sendLast(&protocol.Error{Code: protocol.CodeMalformed})
	out.reply(2, &wire.Done{}, nil)
	out.close()
	replies := wire.NewReader(far, wire.MaxReply)
	_, refusal := nextReply(t, replies)
	check.Equal(t, "bytes asked and allowed", [2]int64{refusal.Asked, refusal.Allowed}, [2]int64{0, 1000})
	_, refusal = nextReply(t, replies)
	check.Equal(t, "the last code", refusal.Code, protocol.CodeMalformed)
	_, err := replies.Next()
	check.Is(t, err, io.EOF)
}

func TestASyncReportsTheFirstErrorOnce(t *testing.T) {
	out, far := newTestOutbox(t)
	jobs, replies := newTestWorkQueue(t, out), wire.NewReader(far, wire.MaxReply)
	jobs.refuse(0, nil)
	jobs.do(0, func() error { return errors.New("first") })
	jobs.refuse(0, errors.New("second"))
	for seq := range uint64(3) { // 0 has no reply, and takes no error
		check.OK(t, jobs.sync(seq, seq == 2))
	}
	jobs.flush()
	for i, want := range []string{"first", ""} {
		seq, refusal := nextReply(t, replies)
		check.Equal(t, "sequence number", seq, uint64(i+1))
		check.Equal(t, "error", refusal.Message, want)
	}
}

func TestASyncAfterDrawingIsAFrameOnlyWithoutWindows(t *testing.T) {
	out, _ := newTestOutbox(t)
	jobs := newTestWorkQueue(t, out)
	for _, step := range []struct {
		drew, hasWindows bool
		frames           int64
	}{{false, false, 0}, {true, true, 0}, {true, false, 1}} {
		jobs.drewTarget, jobs.hasWindows = step.drew, step.hasWindows
		check.OK(t, jobs.sync(1, false))
		jobs.queue.Drain()
		check.Equal(t, "frames", jobs.account.Counts().Frames, step.frames)
	}
}

func TestAnInboxCopiesAPayloadInPartsAndAnswersAcksBetweenThem(t *testing.T) {
	out, far := newTestOutbox(t)
	in := &inbox{reader: wire.NewReader(out.socket, wire.MaxRequest), staging: shm.Memory("abcdef"), out: out, jobs: newTestWorkQueue(t, out), buffers: new(bytePool)}
	in.account = working.NewPool(1<<20, func() {}).NewAccount(t.Context())
	var requests wire.Encoder
	requests.Encode(&wire.Ack{}, 7, 0)
	requests.Encode(&wire.More{Data: wire.Span{Length: 2}}, 0, 0)
	check.Must(far.Write(requests.Bytes()))
	var got string
	prepare := func(data []byte) (work, error) {
		clear(in.staging)
		return work{run: func() error {
			got = string(data)
			return nil
		}}, nil
	}
	check.OK(t, in.withPayload(0, wire.Span{Offset: 3, Length: 3}, 5, in.jobs.refuse, prepare))
	in.jobs.queue.Drain()
	check.Equal(t, "the payload", got, "defab")
	seq, _ := nextReply(t, wire.NewReader(far, wire.MaxReply))
	check.Equal(t, "the answer to the Ack", seq, 7)
	check.Is(t, in.withPayload(0, wire.Span{Offset: 4, Length: 3}, 3, in.jobs.refuse, prepare), protocol.CodeMalformed)
	check.Is(t, in.withPayload(0, wire.Span{Length: 3}, 2, in.jobs.refuse, prepare), protocol.CodeMalformed)
}

func TestAPeerTableTellsEachClientWhyTheServiceEnds(t *testing.T) {
	r, scheduler := &peerTable{log: slog.New(slog.DiscardHandler)}, sched.New(nil)
	var records [3]wire.CloseReason
	var peers [3]*peer
	for i := range peers {
		out, _ := newTestOutbox(t)
		peers[i] = &peer{Identity: resources.Identity{ID: r.newID(), Sandboxed: i == 1}, account: scheduler.NewAccount(t.Context(), sched.Client{}), out: out, closeReason: shm.BytesOf(&records[i])}
	}
	r.add(peers[0])
	r.add(peers[1])
	check.Equal(t, "peers seen", [2]int{len(r.visibleTo(peers[0])), len(r.visibleTo(peers[1]))}, [2]int{2, 1})
	r.hangUpAll(stopReason{Failure: sched.Failure{Culprit: peers[0].account, Blamed: []wire.Handle{9}}})
	r.add(peers[2])
	check.Equal(t, "what is blamed", records[0].Blamed[0], 9)
	for i, p := range peers {
		check.Equal(t, "whether it is guilty, or reset", [2]bool{records[i].Cause == wire.CauseGuilty, records[i].Cause == wire.CauseReset}, [2]bool{i == 0, i > 0})
		check.Equal(t, "whether it is hung up", p.out.HungUp(), true)
	}
}

func TestAHandleListCountsItsLabelsAndKeepsNoEmptyEntry(t *testing.T) {
	var c handleList
	check.OK(t, c.setLabel(1, "old"))
	check.OK(t, c.setLabel(1, "newer"))
	check.Is(t, c.setLabel(1, strings.Repeat("x", wire.MaxLabelBytes)), protocol.CodeLimit)
	check.Equal(t, "the label", c.describe(&resources.Holding{Handle: 1}).Label, "newer")
	check.Equal(t, "a private resource's label", c.describe(&resources.Holding{Handle: 1, Private: true}).Label, "")
	check.Equal(t, "bytes", c.labelBytes, labelCost("newer"))
	c.forget(1)
	check.Equal(t, "entries and bytes", [2]int{len(c.entries), c.labelBytes}, [2]int{})
}

func TestAnItemTableKeepsTheCauseOfAFailedCreationUntilItsRelease(t *testing.T) {
	out, _ := newTestOutbox(t)
	items := &itemTable{requestPath: &requestPath{jobs: newTestWorkQueue(t, out), handleList: new(handleList)}}
	h := wire.NewHandle(wire.KindPath, 0, 1)
	items.poisonItem(h, wire.KindPath, wire.Errorf(protocol.CodeInvalid, "first"))
	items.poisonItem(h, wire.KindPath, wire.Errorf(protocol.CodeLimit, "second"))
	_, err := items.lookUp(h, wire.KindPath)
	check.Is(t, err, protocol.CodeInvalid)
	_, err = items.lookUp(h, wire.KindList)
	check.Is(t, err, protocol.CodeHandle)
	check.Is(t, items.checkVacant(h, wire.KindPath), protocol.CodeHandle)
	items.release(h)
	check.OK(t, items.checkVacant(h, wire.KindPath))
}

func TestOneLoadAtATimeClaimsAFile(t *testing.T) {
	l, key := newLoader(), dedupe.Root([]byte("file"))
	release := check.Must(l.claim(t.Context(), key))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := l.claim(ended, key)
	check.Is(t, err, context.Canceled)
	release()
	release()
	check.Must(l.claim(ended, key))()
}

func TestOnlySteadyGrowthIsReported(t *testing.T) {
	for name, tc := range map[string]struct {
		bytes   func(period int64) int64
		reports int
	}{
		"rising":   {func(period int64) int64 { return 1000 + period }, 1},
		"level":    {func(int64) int64 { return 1000 }, 0},
		"sawtooth": {func(period int64) int64 { return 1000 + period%(growthRises/2) }, 0},
	} {
		var g growthWatch
		reports, now := 0, time.Now()
		for period := range int64(4 * growthRises) {
			if g.steady(tc.bytes(period), now.Add(time.Duration(period)*growthPeriod)) {
				reports++
			}
		}
		check.Equal(t, name, reports, tc.reports)
	}
}

func TestARepeatedWarningIsLoggedOnce(t *testing.T) {
	var text bytes.Buffer
	var throttled throttledLog
	for range 3 {
		throttled.warn(slog.New(slog.NewTextHandler(&text, nil)), "refused", io.EOF)
	}
	check.Equal(t, "lines", strings.Count(text.String(), "refused"), 1)
}
