package sched

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// fakeDevice passes its fences at once unless it is stalled. It is also the Reclaimer.
type fakeDevice struct {
	stalled, lost, closed atomic.Bool
	tidied, trimmed       chan struct{}
}

func (d *fakeDevice) Fence() (f gpu.Fence) { return f }
func (d *fakeDevice) Close()               { d.closed.Store(true) }
func (d *fakeDevice) Maintain()            { Notify(d.tidied) }
func (d *fakeDevice) Trim()                { Notify(d.trimmed) }

func (d *fakeDevice) Wait(_ gpu.Fence, timeout time.Duration) bool {
	if d.stalled.Load() {
		time.Sleep(min(timeout, time.Millisecond))
		return false
	}
	return true
}

func (d *fakeDevice) Err() error {
	if d.lost.Load() {
		return gpu.ErrLost
	}
	return nil
}

// fixture is a running scheduler, and a log of what its jobs have done.
type fixture struct {
	*Scheduler
	t             *testing.T
	dev           *fakeDevice
	handleFailure func()
	log           []string // belongs to the thread
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	handled := make(chan struct{})
	f := &fixture{
		Scheduler: New(handled), t: t, handleFailure: sync.OnceFunc(func() { close(handled) }),
		dev: &fakeDevice{tidied: make(chan struct{}, 1), trimmed: make(chan struct{}, 1)},
	}
	if err := f.Start(func() (Device, Reclaimer, error) { return f.dev, f.dev, nil }); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		f.handleFailure()
		f.dev.stalled.Store(false)
		f.Close()
		if !f.dev.closed.Load() {
			t.Error("the device is still open")
		}
	})
	return f
}

func (f *fixture) newQueue() *Queue { return f.NewAccount(f.t.Context(), Client{}).NewQueue() }

// job returns a job that calls run, if that is set, and then logs its name.
func (f *fixture) job(name string, run func()) Job {
	return Job{Run: func() error {
		if run != nil {
			run()
		}
		f.log = append(f.log, name)
		return nil
	}}
}

func (f *fixture) checkLog(want ...string) {
	f.t.Helper()
	var got []string
	f.newQueue().Call(func() { got = slices.Clone(f.log) })
	if !slices.Equal(got, want) {
		f.t.Errorf("the jobs ran as %v, want %v", got, want)
	}
}

func TestJobsKeepTheirOrderBehindOneThatIsBeingPrepared(t *testing.T) {
	f := newFixture(t)
	q, prepared := f.newQueue(), make(chan struct{})
	q.PostAfter(func() { <-prepared }, f.job("first", nil))
	q.Post(f.job("second", nil))
	f.checkLog()
	close(prepared)
	q.Drain()
	f.checkLog("first", "second")
}

func TestAQueueKeepsItsFirstError(t *testing.T) {
	f := newFixture(t)
	q, other, texture := f.newQueue(), f.newQueue(), wire.NewHandle(wire.KindTexture, 0, 1)
	other.Post(Job{Run: func() error { return errors.New("first") }, Object: texture, ReportTo: q})
	other.Drain()
	q.Post(Job{Run: func() error { return errors.New("second") }})
	q.Drain()
	if got, ok := errors.AsType[*protocol.Error](q.TakeError()); !ok || got.Message != "first" || got.Object != texture.String() {
		t.Errorf("the error is %v", got)
	}
	if err := errors.Join(q.TakeError(), other.TakeError()); err != nil {
		t.Errorf("%v is left", err)
	}
}

func TestAWaitingJobHoldsUpOnlyItsQueue(t *testing.T) {
	f := newFixture(t)
	q, started := f.newQueue(), make(chan struct{})
	sibling := q.account.NewQueue()
	q.Post(f.job("waiter", func() {
		close(started)
		f.Wait()
	}))
	q.Post(f.job("behind", nil))
	<-started
	sibling.Post(f.job("sibling", nil))
	sibling.Drain()
	f.checkLog("sibling")
	q.Wake()
	q.Drain()
	f.checkLog("sibling", "waiter", "behind")
}

func TestAWakeBeforeTheWaitIsNotLost(t *testing.T) {
	f := newFixture(t)
	q := f.newQueue()
	q.Post(f.job("waiter", func() {
		f.Running().Wake()
		f.Wait()
	}))
	q.Drain()
	f.checkLog("waiter")
}

func TestAPausedJobLetsOnlyOtherAccountsRun(t *testing.T) {
	f := newFixture(t)
	q, other, rate := f.newQueue(), f.newQueue(), NewRate(1)
	sibling := q.account.NewQueue()
	q.Post(f.job("long", func() {
		sibling.Add(f.job("sibling", nil))
		other.Add(f.job("other", nil))
		for !slices.Contains(f.log, "other") {
			f.meter.Spend(&rate, f.meter.Room(&rate))
			if f.meter.Due() {
				f.Pause()
			}
		}
	}))
	q.Drain()
	sibling.Drain()
	f.checkLog("other", "long", "sibling")
}

func TestATransferPausesAJobUnlessItIsCooperative(t *testing.T) {
	for cooperative, want := range map[bool][]string{true: {"transfer", "other"}, false: {"other", "transfer"}} {
		t.Run(fmt.Sprint(cooperative), func(t *testing.T) {
			f := newFixture(t)
			q, other := f.newQueue(), f.newQueue()
			q.CallAs(Job{Cooperative: cooperative}, func() {
				other.Add(f.job("other", nil))
				f.CountTransfer(1 << 30)
				f.log = append(f.log, "transfer")
			})
			other.Drain()
			f.checkLog(want...)
		})
	}
}

func TestADetachedJobLetsThoseBehindItGoAhead(t *testing.T) {
	f := newFixture(t)
	q, own := f.newQueue(), make(chan *Queue, 1)
	q.Post(f.job("detached", func() {
		f.Detach()
		own <- f.Running()
		f.Wait()
	}))
	q.Post(f.job("behind", nil))
	q.Drain()
	f.checkLog("behind")
	(<-own).Wake()
	q.account.WaitForDetached()
	f.checkLog("behind", "detached")
}

func TestTheAccountWithTheLeastTimeGoesFirstAndFramesBeforeBulk(t *testing.T) {
	f := newFixture(t)
	busy, bulk, light := f.newQueue(), f.newQueue(), f.newQueue()
	busy.account.spent = time.Hour
	upload := f.job("bulk", nil)
	upload.Bulk = true
	f.newQueue().Call(func() {
		busy.Add(f.job("busy", nil))
		bulk.Add(upload)
		light.Add(f.job("light", nil))
	})
	busy.Drain()
	f.checkLog("light", "bulk", "busy")
}

func TestAfterGPUWaitsForTheFenceWhileOtherJobsRun(t *testing.T) {
	f := newFixture(t)
	f.dev.stalled.Store(true)
	passed := make(chan struct{})
	q := f.newQueue()
	q.Call(func() { f.AfterGPU(func() { close(passed) }) })
	q.Drain()
	select {
	case <-passed:
		t.Fatal("the fence has not passed")
	default:
	}
	f.dev.stalled.Store(false)
	<-passed
}

type closedSocket struct{}

func (closedSocket) HungUp() bool { return true }

func TestAnAccountIsAbandonedAfterASliceIfItsClientHasHungUp(t *testing.T) {
	f := newFixture(t)
	rate := NewRate(1)
	var before, after bool
	f.NewAccount(t.Context(), Client{Socket: closedSocket{}}).NewQueue().Call(func() {
		f.meter.Spend(&rate, 1)
		before = f.meter.Abandoned()
		f.Cut()
		after = f.meter.Abandoned()
	})
	if before || !after {
		t.Errorf("abandoned before the slice ended: %v, and after: %v", before, after)
	}
}

func TestAnIdleThreadTidiesThenTrimsAndWakesAgain(t *testing.T) {
	f := newFixture(t)
	<-f.dev.tidied
	<-f.dev.trimmed
	q := f.newQueue()
	q.Post(f.job("later", nil))
	q.Drain()
	f.checkLog("later")
}

func TestNoJobRunsUntilALossHasBeenHandled(t *testing.T) {
	f := newFixture(t)
	q := f.newQueue()
	q.Call(func() { f.dev.lost.Store(true) })
	var handled atomic.Bool
	early := make(chan bool, 1)
	q.Post(f.job("next", func() { early <- !handled.Load() }))
	if got := <-f.Failures(); !errors.Is(got.Err, gpu.ErrLost) || got.Culprit != nil {
		t.Errorf("the failure is %+v", got)
	}
	handled.Store(true)
	f.handleFailure()
	if <-early {
		t.Error("a job ran before the failure was handled")
	}
}

func TestAHangInACallIsBlamedOnTheRunningJob(t *testing.T) {
	f := newFixture(t)
	q, program, stuck, release := f.newQueue(), wire.NewHandle(wire.KindProgram, 0, 1), make(chan struct{}), make(chan struct{})
	defer close(release)
	j := f.job("hung", func() {
		close(stuck)
		<-release
	})
	j.Blame = program
	q.Post(j)
	<-stuck
	go f.Watch(20*time.Millisecond, func(*blame.Record) {})
	if got := <-f.Failures(); got.Culprit != q.account || !slices.Equal(got.Blamed, []wire.Handle{program}) {
		t.Errorf("the failure is %+v", got)
	}
	f.handleFailure()
	<-f.Hung()
}

func TestAHangOnTheGPUIsBlamedOnTheShader(t *testing.T) {
	f := newFixture(t)
	f.dev.stalled.Store(true)
	q, kernel := f.newQueue(), wire.NewHandle(wire.KindKernel, 0, 1)
	rate := ShaderRate(Shader{Handle: kernel})
	q.Call(func() {
		f.meter.Spend(&rate, 1)
		f.AfterGPU(func() {})
	})
	f.newQueue().Post(f.job("bystander", nil))
	go f.Watch(20*time.Millisecond, func(*blame.Record) {})
	if got := <-f.Failures(); got.Culprit != q.account || !slices.Equal(got.Blamed, []wire.Handle{kernel}) {
		t.Errorf("the failure is %+v", got)
	}
}

func TestATraceHasOneReaderAndHidesSmallAndPrivateUploads(t *testing.T) {
	f := newFixture(t)
	reader, public, private := f.newQueue(), f.newQueue(), f.NewAccount(t.Context(), Client{Private: true}).NewQueue()
	if _, err := reader.account.TakeTrace(100); err != nil {
		t.Fatal(err)
	}
	if _, err := public.account.TakeTrace(100); !errors.Is(err, protocol.CodeInvalid) {
		t.Errorf("a second reader got %v", err)
	}
	public.CallAs(Job{Activity: protocol.ActivityUpload, Bytes: 99}, func() {})
	public.CallAs(Job{Activity: protocol.ActivityUpload, Bytes: 100}, func() {})
	private.CallAs(Job{Activity: protocol.ActivityUpload, Bytes: 100}, func() {})
	reader.Drain()
	trace, err := reader.account.TakeTrace(100)
	if err != nil {
		t.Fatal(err)
	}
	var sizes []int
	for _, e := range trace.Events {
		sizes = append(sizes, e.Bytes)
	}
	if !slices.Equal(sizes, []int{0, 100, 0}) {
		t.Errorf("the trace has the sizes %v", sizes)
	}
	reader.account.StopTrace()
	if _, err := public.account.TakeTrace(100); err != nil {
		t.Errorf("after the first reader had stopped, the second got %v", err)
	}
}
