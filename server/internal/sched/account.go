package server

import (
	"sync/atomic"
	"time"

	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

const (
	// credit is how far behind the busy clients one that has been idle starts. A frame that
	// takes less than this runs in one go.
	credit = 32 * time.Millisecond
	// handicap is added to the time of a client whose next job is bulk. It puts frames first,
	// and yet starves nobody: the client's share is the same in the long run.
	handicap = credit / 2
	// Some work cannot be cut up, such as one call with a client's own shader. Others could not
	// make that time up, since they wait for each frame. So after an overrun the client rests
	// for its lead on them, or until they have been idle for lull.
	overrun = 8 * sched.Slice
	lull    = 50 * time.Millisecond
)

// share is one client's claim on the GPU, over all of its queues. The client that has had the
// least time goes next. The scheduler's mu guards it.
type share struct {
	who resources.Identity // set before its first job
	activity
	spent     time.Duration // its gpuTime, but never far below the scheduler's clock
	paused    *queue        // whose job is, if any
	restUntil time.Time
	gone      atomic.Bool // nobody will see what it draws
	// check, if it is set, looks whether the client has gone. Its connection cannot find that
	// out while it waits for room in the queue.
	check func()
}

// charge adds a stretch of time to a client's. The caller holds mu.
func (s *scheduler) charge(of *share, took time.Duration, now time.Time) {
	of.gpuTime += took
	of.spent += took
	if took < overrun {
		return
	}
	for _, q := range s.busy {
		if until := now.Add(min(of.spent-q.share.spent-credit, took)); until.After(of.restUntil) {
			of.restUntil, s.lastUsed = until, now
		}
	}
}

func (q *queue) rank() time.Duration {
	if q.jobs[0].bulk {
		return q.share.spent + handicap
	}
	return q.share.spent
}

// choose returns the index of the busy queue that goes next or, with none, -1 and when to
// look again, if ever. The open slice's client keeps its turn. The caller holds mu.
func (s *scheduler) choose(now time.Time) (best int, later time.Time) {
	best = -1
	for i, q := range s.busy {
		switch of := q.share; {
		case of.paused != nil && of.paused != q:
		case now.Before(of.restUntil) && now.Sub(s.lastUsed) < lull:
			if later.IsZero() {
				later = s.lastUsed.Add(lull)
			}
			if of.restUntil.Before(later) {
				later = of.restUntil
			}
		case of == s.open.share && s.keepsTurn:
			return i, time.Time{}
		case best < 0 || q.rank() < s.busy[best].rank():
			best = i
		}
	}
	return best, later
}

// rivalled reports whether another client has a job that would go before more of q's.
func (s *scheduler) rivalled(q *queue, now time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock = max(s.clock, q.share.spent)
	resting := now.Before(q.share.restUntil)
	for _, other := range s.busy {
		if other.share != q.share && (resting || other.rank() <= q.rank()) {
			return true
		}
	}
	return false
}
