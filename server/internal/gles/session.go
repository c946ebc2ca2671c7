package gles

import (
	"strings"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compiler"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// Client is what a session needs of its connection.
type Client struct {
	Resources *resources.Client
	Account   *sched.Account
	Compiler  *compiler.Session
	Staging   []byte // at least glstream.StagingBytes, which stay mapped until Close has returned
	Shares    bool   // its shaders and programs may be shared with other clients
	// Admit returns the ID of a program, given the hashes of the driver's texts, or why it is refused.
	Admit func(vertex, fragment dedupe.Key) (gpu.ProgramID, error)
}

// Session is the contexts and surfaces of one process.
type Session struct {
	*Host
	client   Client
	contexts map[uint32]*context
	surfaces names[*surface]
	images   names[*eglImage]
	current  *context // that the stream's commands are for
	acting   *context // that the running command's error goes to; nil for a command of the session
	broken   error    // why the stream cannot be followed
	borrows  bool     // it has the real context
	batch    *Batch   // that is running

	status                     *glstream.Status
	batches, errors, shortages uint32 // the server's own copies of the status
	failed                     bool   // the last command has raised an error
	result                     result

	unreleased []resources.GLHandle // that are freed when the context is next given back
	draws      int64                // since the last batch ended
	issued     bool                 // the GPU has been given work since the last wait for it
	fenceDue   *uint32              // the serial number of the batch's last Fence
	frames     frameReader

	text []byte // of the SourceText commands since the last SetSource; it belongs to Prepare
}

// NewSession fills in the client's staging memory.
func (h *Host) NewSession(client Client) (*Session, error) {
	if err := h.setUp(); err != nil {
		return nil, err
	}
	s := &Session{
		Host: h, client: client, contexts: make(map[uint32]*context),
		status: &shm.View[glstream.Status](client.Staging[glstream.StatusOffset:])[0],
		result: result{ring: client.Staging[glstream.RingOffset:][:glstream.RingBytes]},
	}
	s.status.MaxViewport = uint32(h.limits.viewport)
	copy(s.status.Renderer[:len(s.status.Renderer)-1], "gpusrv ("+h.info.Renderer+")")
	// Some programs find only the names that a space follows.
	copy(s.status.Extensions[:len(glstream.Extensions)+1], strings.Join(h.limits.extensions, " ")+" ")
	return s, nil
}

// Run runs a batch as a cooperative job, which pauses between commands. An error means that the stream is malformed, and
// the session then runs nothing more.
func (s *Session) Run(b *Batch) error {
	s.batch = b
	s.borrow()
	for len(b.words) > 0 && s.broken == nil {
		s.runUntilError()
	}
	s.giveBack()
	s.batch = nil
	s.issueFence()
	if s.draws > 0 {
		s.client.Account.CountCalls(s.draws, 0)
		s.draws = 0
	}
	s.publish()
	return s.broken
}

func (s *Session) runUntilError() {
	const clockEvery = 64 // commands, since the meter does not count those that only set state
	defer s.recoverError()
	var command glstream.Command
	for b := s.batch; len(b.words) > 0; {
		b.begun++
		if b.begun%clockEvery == 0 && s.meter.DueNow() || s.meter.Due() {
			s.outside(s.meter.Pause)
		}
		if b.begun%clockEvery == 1 && s.meter.Abandoned() {
			b.words = nil
			return
		}
		b.words, _ = command.Next(b.words) // Prepare has checked the batch.
		s.acting, s.failed = nil, false
		s.dispatch(&command)
	}
}

func (s *Session) publish() {
	status := s.status
	status.Failed, status.Lasting = uint32(btoi(s.failed)), uint32(btoi(s.result.lasting))
	status.ResultBytes, status.MoreBytes = uint32(s.result.size), uint32(len(s.result.rest))
	s.batches++
	status.Batches.Store(s.batches)
}

// borrow takes the real context from the device.
func (s *Session) borrow() {
	s.dev.Lend()
	s.real.enter()
	s.borrows = true
}

// giveBack returns the real context to the device, and then frees what is no longer used.
func (s *Session) giveBack() {
	s.borrows = false
	s.real.leave()
	s.dev.Reclaim()
	if len(s.unreleased) > 0 {
		s.client.Resources.ReleaseGL(s.unreleased...)
		s.unreleased = s.unreleased[:0]
	}
}

// outside calls f while the device has its context, as all that suspends the job or allocates content must. Afterwards
// the real context has none of the bindings and state that a command has set.
func (s *Session) outside(f func()) {
	s.giveBack()
	f()
	s.borrow()
}

// spend counts work that is about to be issued.
func (s *Session) spend(rate *sched.Rate, units int) {
	s.meter.Spend(rate, int64(units))
	s.issued = true
}

// endBand lets other clients run between the parts of a long command.
func (s *Session) endBand() {
	s.checkDriver()
	if s.meter.Due() {
		s.outside(s.meter.Pause)
	}
}

// checkDriver passes the real context's error on.
func (s *Session) checkDriver() {
	code := gl.GetError()
	require(code != gl.CONTEXT_LOST, outOfMemory) // the scheduler ends the connection when the job has ended
	require(code == gl.NO_ERROR, errorCode(code))
}

// Close frees all that the session has. It runs as a job, and returns once nothing will write to the client's memory.
func (s *Session) Close() {
	s.borrow()
	s.issued = true // which waits for the fences too
	s.awaitGPU()
	s.closeFrames()
	for id := range s.contexts {
		s.destroyContext(id)
	}
	for id := range s.surfaces {
		s.destroySurface(id)
	}
	s.images.removeAll(s)
	s.giveBack()
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}
