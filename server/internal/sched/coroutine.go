package server

import "iter"

// worker is a coroutine on the GPU's thread, which runs jobs so that they can pause. One
// serves job after job, and another is made only while that one is paused.
type worker struct {
	run    func() error // nil once it has returned
	err    error
	yield  func(struct{}) bool
	resume func() (struct{}, bool)
	stop   func()
}

func (w *worker) work(yield func(struct{}) bool) {
	for w.yield = yield; ; {
		w.err = w.run()
		w.run = nil
		if !yield(struct{}{}) {
			return
		}
	}
}

// runOrResume takes q's first job on until it ends or pauses.
func (s *scheduler) runOrResume(q *queue, run func() error) (done bool, err error) {
	if q.worker == nil {
		q.worker, s.free = s.free, nil
		if q.worker == nil {
			q.worker = new(worker)
			q.worker.resume, q.worker.stop = iter.Pull(q.worker.work)
		}
		q.worker.run = run
	}
	w := q.worker
	w.resume()
	if w.run != nil {
		return false, nil
	}
	s.dismissWorker()
	q.worker, s.free = nil, w
	return true, w.err
}

func (s *scheduler) dismissWorker() {
	if s.free != nil {
		s.free.stop()
		s.free = nil
	}
}

// Pause implements sched.Turns.
func (s *scheduler) Pause() { s.running.worker.yield(struct{}{}) }
