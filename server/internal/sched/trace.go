package sched

import (
	"time"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// traceBuffer holds the events that the reader of a trace has not yet taken. A nil one records
// nothing. The scheduler's mu guards it.
type traceBuffer struct {
	reader   *Account
	minBytes int
	began    time.Time
	named    map[*Account]bool // in part
	part     protocol.Trace
}

// add records an event, unless it started before the trace or the reader may not see it.
func (t *traceBuffer) add(a *Account, e protocol.TraceEvent, start time.Time) {
	if t == nil || a == t.reader && e.Work == 0 && e.Track == protocol.TrackThread || start.Before(t.began) {
		return
	}
	if a != t.reader && a.counts.typing(MonotonicNanos()) {
		return
	}
	if len(t.part.Events) == wire.MaxTraceEvents {
		t.part.Dropped++
		return
	}
	if !t.named[a] {
		t.named[a], t.part.Clients = true, append(t.part.Clients, a.client.TraceClient)
	}
	if a.client.Private {
		e.Work, e.Bytes = 0, 0
	}
	if a != t.reader && e.Bytes < t.minBytes {
		e.Bytes = 0
	}
	e.Client, e.Start = a.client.ID, int64(start.Sub(t.began))
	t.part.Events = append(t.part.Events, e)
}

// addJob records one turn of a job on the thread.
func (t *traceBuffer) addJob(a *Account, j *Job, done bool, start, end time.Time) {
	e := protocol.TraceEvent{Track: protocol.TrackThread, Work: j.Activity, Nanos: int64(end.Sub(start))}
	if done && j.Activity == protocol.ActivityUpload {
		e.Bytes = j.Bytes
	}
	t.add(a, e, start)
}

// TakeTrace returns the events since it was last called; the first call starts the trace. Only one
// account traces at a time. Another account's upload of less than minBytes shows no size.
func (a *Account) TakeTrace(minBytes int) (*protocol.Trace, error) {
	s := a.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.trace == nil {
		s.trace = &traceBuffer{reader: a, minBytes: minBytes, began: time.Now()}
	}
	if s.trace.reader != a {
		return nil, wire.Errorf(protocol.CodeInvalid, "process %d is tracing the server already", s.trace.reader.client.PID)
	}
	part := s.trace.part
	s.trace.part, s.trace.named = protocol.Trace{}, make(map[*Account]bool)
	return &part, nil
}

// StopTrace ends a's trace, if it has one.
func (a *Account) StopTrace() {
	s := a.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.trace != nil && s.trace.reader == a {
		s.trace = nil
	}
}
