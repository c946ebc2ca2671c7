package server

import (
	"time"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// recording is a trace in the making. The scheduler's mu guards it.
type recording struct {
	reader *share
	began  time.Time
	named  map[*share]bool // in part
	part   protocol.Trace
}

// add records an event that began at a time, if that was during the recording.
func (r *recording) add(of *share, e protocol.TraceEvent, start time.Time) {
	if of == r.reader && e.Work == 0 && e.Track == protocol.TrackThread || start.Before(r.began) {
		return
	}
	if of != r.reader && of.typing(monotonicNanos()) {
		return
	}
	if len(r.part.Events) == wire.MaxTraceEvents {
		r.part.Dropped++
		return
	}
	if !r.named[of] {
		r.named[of], r.part.Clients = true, append(r.part.Clients, protocol.TraceClient{ID: of.who.ID, PID: of.who.PID, Name: of.who.Name})
	}
	if of.who.Private {
		e.Work, e.Bytes = 0, 0
	}
	if of != r.reader && e.Bytes < resources.MinSharedBytes { // the size of a picture of text is its width
		e.Bytes = 0
	}
	e.Client, e.Start = of.who.ID, int64(start.Sub(r.began))
	r.part.Events = append(r.part.Events, e)
}

// addJob records one turn of a job on the thread.
func (r *recording) addJob(of *share, j job, done bool, start, end time.Time) {
	e := protocol.TraceEvent{Track: protocol.TrackThread, Work: j.work, Nanos: int64(end.Sub(start))}
	if done && j.work == protocol.ActivityUpload {
		e.Bytes = j.bytes
	}
	r.add(of, e, start)
}

// takeTrace starts a recording for a reader that has none, and empties it.
func (s *scheduler) takeTrace(reader *share) (*protocol.Trace, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recording == nil {
		s.recording = &recording{reader: reader, began: time.Now()}
	}
	r := s.recording
	if r.reader != reader {
		return nil, wire.Errorf(protocol.CodeInvalid, "process %d is tracing the server already", r.reader.who.PID)
	}
	part := r.part
	r.part, r.named = protocol.Trace{}, make(map[*share]bool)
	return &part, nil
}

// stopTrace ends a reader's recording, if it has one.
func (s *scheduler) stopTrace(reader *share) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recording != nil && s.recording.reader == reader {
		s.recording = nil
	}
}

func (c *conn) getTrace(seq uint64, m *wire.GetTrace) error {
	if c.sandboxed {
		c.reply(seq, nil, errSandboxed("trace the server"))
		return nil
	}
	part, err := c.gpu.takeTrace(c.share)
	if m.Stop {
		c.gpu.stopTrace(c.share)
	}
	c.reply(seq, part, err)
	return nil
}
