package server

import (
	"sync"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// workQueue takes one connection's work to the GPU's thread, in the order of its requests. An
// error is queued as work is, so the first one is what the client's next Sync reports. The
// connection calls flush before it waits for input.
type workQueue struct {
	scheduler *sched.Scheduler
	account   *sched.Account
	queue     *sched.Queue
	out       *outbox
	syncs     *sync.Pool // of *pendingSync

	activity   protocol.Activity // of the current request
	unflushed  bool              // the GPU's thread may be asleep with work in the queue
	drewTarget bool              // since the last Sync
	hasWindows bool              // without any, a Sync after drawing counts as a frame

	async      sync.WaitGroup
	asyncSlots chan struct{}
	onPanic    func(value any, contained bool) error
}

// work is what is left to do for a request.
type work struct {
	hash        func()        // if set, on any goroutine, before run
	run         func() error  // on the GPU's thread
	frame       bool          // the work draws, so it is not bulk whatever its size
	cooperative bool          // as in sched.Job
	blame       wire.Handle   // as in sched.Job
	compiles    gpu.ProgramID // as in sched.Job
}

// do queues a small piece of work on an object.
func (q *workQueue) do(object wire.Handle, run func() error) { q.submit(object, 0, work{run: run}) }

// refuse queues an error, if there is one, that the connection's goroutine has found.
func (q *workQueue) refuse(object wire.Handle, err error) {
	if err != nil {
		q.do(object, func() error { return err })
	}
}

// submit queues work that holds some bytes. It hashes a large payload while the next is received,
// and wakes the GPU's thread once for small requests that arrived together.
func (q *workQueue) submit(object wire.Handle, bytes int, w work) {
	large := bytes > 64<<10
	j := sched.Job{
		Run: w.run, Object: object, Bytes: bytes, Blame: w.blame, Compiles: w.compiles, Activity: q.activity,
		Cooperative: w.cooperative, Bulk: !w.frame && (large || w.cooperative),
	}
	if w.hash != nil && large {
		q.queue.PostAfter(w.hash, j)
		return
	}
	if w.hash != nil {
		w.hash()
	}
	q.queue.Add(j)
	q.unflushed = true
	if large {
		q.flush()
	}
}

// flush wakes the GPU's thread.
func (q *workQueue) flush() {
	q.unflushed = false
	q.scheduler.Signal()
}

// runAsync runs a slow request on a goroutine, so that it holds up no later one.
func (q *workQueue) runAsync(run func()) {
	q.flush()
	q.asyncSlots <- struct{}{}
	q.async.Go(func() {
		defer func() {
			if value := recover(); value != nil {
				_ = q.onPanic(value, false) // It does not return.
			}
			<-q.asyncSlots
		}()
		run()
	})
}

// sync answers a request with Done or the first error, once all work so far has been issued or,
// with finish, once the GPU has done it. It returns nil, for a handler to return.
func (q *workQueue) sync(seq uint64, finish bool) error {
	if seq == 0 { // with no reply to carry it, the error stays for the next Sync
		return nil
	}
	endsFrame := q.drewTarget && !q.hasWindows
	q.drewTarget, q.activity = false, 0
	if !finish && !endsFrame && q.queue.Empty() { // waking the GPU's thread would take longer than all the rest
		q.out.reply(seq, &wire.Done{}, q.queue.TakeError())
		return nil
	}
	s, _ := q.syncs.Get().(*pendingSync)
	if s == nil {
		s = new(pendingSync)
		s.boundRun, s.boundReply = s.run, s.reply
	}
	s.jobs, s.seq, s.finish, s.endsFrame = q, seq, finish, endsFrame
	q.do(0, s.boundRun)
	return nil
}

// pendingSync is a Sync that waits for its turn. It is pooled with its methods bound, so that a
// steady frame allocates nothing.
type pendingSync struct {
	jobs              *workQueue
	seq               uint64
	finish, endsFrame bool
	err               error

	boundRun   func() error
	boundReply func()
}

func (s *pendingSync) run() error {
	if s.endsFrame {
		s.jobs.account.CountFrame(false)
	}
	s.err = s.jobs.queue.CheckError()
	if s.finish {
		s.jobs.scheduler.AfterGPU(s.boundReply)
	} else {
		s.reply()
	}
	return nil
}

func (s *pendingSync) reply() {
	q, seq, err := s.jobs, s.seq, s.err
	s.jobs, s.err = nil, nil
	q.syncs.Put(s)
	q.out.reply(seq, &wire.Done{}, err)
}
