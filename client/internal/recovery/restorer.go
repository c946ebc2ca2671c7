package recovery

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// maxJobs is how many resources are being made at once.
const maxJobs = 1024

// Participant is an attachment of a handle that has more to do in a recovery than a recipe can say.
type Participant interface {
	// Recover is called before there is a new server. It ends what was under way on the old one, and
	// schedules its work for the new one.
	Recover(r *Restorer)
}

// Batcher is a recipe's Batch. MakeAll is called for one of the jobs whose Batch has its type, and makes them all.
type Batcher interface {
	MakeAll(r *Restorer, jobs []*Job)
}

// Stage is a part of a recovery that follows the making of all recipes.
type Stage int

// The stages run in this order.
const (
	StageContent Stage = iota // makes what refers to resources, such as a scene
	StageDisplay              // makes what shows that content, such as a window
	StageDrafts               // sends uncommitted changes, whose errors the application's next wait reports
	stageCount
)

// Step sends requests, and returns a function that waits for their replies, or nil. All steps of a stage
// send before any waits.
type Step func() (wait func())

// Restorer makes a connection's resources on one new server. It makes each recipe once, after its parts:
// first all that have none, then all that need only those, and so on.
type Restorer struct {
	Cause   error  // why the old server went
	Settled uint64 // as in transport.Interruption
	Lost    int    // how many losses the application is told of
	refusal error  // of a program with which this application has brought a server down, or nil

	engine *Engine
	needed []*handle.Recipe
	steps  [stageCount][]Step
	jobs   map[*handle.Recipe]*Job
	levels [][]*Job
}

// Job is the making of one recipe.
type Job struct {
	*handle.Recipe
	Handle wire.Handle
	Sent   bool // the server may know the handle
	Err    error

	temporary bool // only other jobs and participants need the handle
	level     int
	check     func() error
	synced    *transport.Pending
}

// Need has recipes made even if no handle has them any longer: see HandlesOf.
func (r *Restorer) Need(recipes []*handle.Recipe) { r.needed = append(r.needed, recipes...) }

// Schedule adds a step to a stage.
func (r *Restorer) Schedule(stage Stage, step Step) { r.steps[stage] = append(r.steps[stage], step) }

// Interrupted reports whether the new server has gone too, or the connection has ended.
func (r *Restorer) Interrupted() bool { return r.engine.In.Failure() != nil }

// Lose marks h as lost, and counts the loss if the application holds h.
func (r *Restorer) Lose(h wire.Handle, cause error) {
	e := r.engine
	if s := e.Handles.At(h); e.Handles.Lost(h) == nil && s.ReportLoss {
		r.Lost++
		if s.ChangedAt > r.Settled {
			e.unconfirmed = append(e.unconfirmed, h)
		}
	}
	e.Handles.Lose(h, cause)
}

// Failed returns the cause of a loss that err, from the new server, has led to.
func (r *Restorer) Failed(err error) error {
	return fmt.Errorf("%w, and it cannot be made again: %w", r.Cause, err)
}

// Fail records err, unless it is nil or j has failed already.
func (r *Restorer) Fail(j *Job, err error) {
	if j.Err == nil && err != nil {
		j.Err = r.Failed(err)
	}
	if errors.Is(err, protocol.CodeGuilty) {
		r.refusal = err
	}
}

// HandlesOf returns the handles that recipes have been made with, or why one has not been made.
func (r *Restorer) HandlesOf(parts []*handle.Recipe) ([]wire.Handle, error) {
	made := make([]wire.Handle, len(parts))
	for i, part := range parts {
		j := r.jobs[part]
		if errors.Is(j.Err, protocol.CodeLost) { // One of its own parts is lost.
			return nil, j.Err
		} else if j.Err != nil {
			return nil, handle.LostError(j.Kind.String()+" that it was made with", j.Err)
		}
		made[i] = j.Handle
	}
	return made, nil
}

// prepare loses what hung the old server, and calls the participants.
func (r *Restorer) prepare(blamed []wire.Handle) {
	table := r.engine.Handles
	_ = r.engine.Out.Flush() // This gives a display list that is being recorded all of its parts.
	for _, h := range blamed {
		if table.Has(h) {
			table.Version(h).Banned = transport.ErrGuilty
			r.Lose(h, transport.ErrGuilty)
		}
	}
	for _, state := range table.Attachments() {
		if p, ok := state.(Participant); ok {
			p.Recover(r)
		}
	}
}

// restoreAll stops early if the new server goes.
func (r *Restorer) restoreAll() {
	table := r.engine.Handles
	defer r.releaseTemporaries()
	var held []*Job
	for _, s := range table.Slots() {
		if s.Handle != 0 && !s.NoRecipe {
			table.At(s.Handle).Absent = true
			if table.Lost(s.Handle) == nil {
				j := r.plan(table.Version(s.Handle))
				j.Handle, held = s.Handle, append(held, j)
			}
		}
	}
	for _, recipe := range r.needed {
		r.plan(recipe)
	}
	r.run()
	if r.Interrupted() {
		return
	}
	for _, j := range held {
		table.At(j.Handle).Absent = j.Err != nil
		if j.Err != nil {
			r.Lose(j.Handle, j.Err)
		}
	}
	r.runStage(StageContent)
	r.runStage(StageDisplay)
	for _, s := range table.Slots() {
		r.engine.sendLabel(s)
	}
	r.runStage(StageDrafts)
}

func (r *Restorer) runStage(stage Stage) {
	var waits []func()
	for _, step := range r.steps[stage] {
		if wait := step(); wait != nil {
			waits = append(waits, wait)
		}
	}
	_ = r.engine.Out.Write() // A failure reaches whoever waits.
	for _, wait := range waits {
		wait()
	}
}

func (r *Restorer) plan(recipe *handle.Recipe) *Job {
	if j := r.jobs[recipe]; j != nil {
		return j
	}
	j := &Job{Recipe: recipe}
	for i := 0; i < len(j.Parts) && j.Reload == nil && j.Banned == nil; i++ {
		j.level = max(j.level, r.plan(j.Parts[i]).level+1)
	}
	if j.level == len(r.levels) {
		r.levels = append(r.levels, nil)
	}
	r.jobs[recipe], r.levels[j.level] = j, append(r.levels[j.level], j)
	return j
}

func (r *Restorer) run() {
	for _, level := range r.levels {
		for jobs := range slices.Chunk(level, maxJobs) {
			if !r.Interrupted() {
				r.runJobs(jobs)
			}
		}
	}
}

func (r *Restorer) runJobs(jobs []*Job) {
	out, batches := r.engine.Out, make(map[reflect.Type][]*Job)
	for _, j := range jobs {
		j.Err = r.assignHandle(j)
		if j.Err != nil {
			continue
		}
		if batchType := reflect.TypeOf(j.Batch); j.Reload == nil && batchType != nil {
			batches[batchType] = append(batches[batchType], j)
		} else if !r.Interrupted() {
			r.start(j)
		}
	}
	for _, batch := range batches {
		batch[0].Batch.(Batcher).MakeAll(r, batch)
	}
	_ = out.Write() // A failure reaches whoever waits.
	for _, j := range jobs {
		if j.check != nil {
			r.Fail(j, j.check())
		}
		if j.synced != nil {
			r.Fail(j, j.synced.Wait())
		}
	}
	// A failed creation may or may not hold its handle, so the errors of these releases are discarded.
	released := false
	for _, j := range jobs {
		if j.Sent && j.Err != nil {
			_ = out.Send(&wire.Release{Handle: j.Handle})
			released = true
		}
	}
	if released {
		_ = out.Sync()
	}
}

// assignHandle returns why j cannot be made, or gives it a handle if it has none.
func (r *Restorer) assignHandle(j *Job) (err error) {
	switch {
	case j.Banned != nil:
		return j.Banned
	case j.Make == nil && j.Batch == nil && j.Reload == nil:
		return fmt.Errorf("%w, and no file or reload function has what it held", r.Cause)
	case j.Handle == 0:
		j.Handle, err = r.engine.Handles.Take(j.Kind)
		j.temporary = err == nil
	}
	return err
}

// start follows each creation with a Sync, whose error is then that creation's.
func (r *Restorer) start(j *Job) {
	maker, parts := j.Reload, []wire.Handle(nil)
	if maker == nil {
		maker = j.Make
		parts, j.Err = r.HandlesOf(j.Parts)
		if j.Err != nil {
			return
		}
	}
	check, err := maker(j.Handle, parts)
	j.Sent, j.check, j.synced = true, check, r.engine.Out.SyncLater()
	r.Fail(j, err)
	_ = r.engine.Out.WriteSoon()
	r.engine.In.Poll() // The server stops reading if its replies pile up.
}

// releaseTemporaries frees the temporary handles. What was made with them keeps their content.
func (r *Restorer) releaseTemporaries() {
	e := r.engine
	for _, j := range r.jobs {
		if !j.temporary {
			continue
		}
		if cut := e.In.Cut(); cut != nil && slices.Contains(cut.Blamed, j.Handle) {
			j.Banned = transport.ErrGuilty
		}
		if j.Err == nil {
			_ = e.Out.Send(&wire.Release{Handle: j.Handle}) // The link keeps a failure.
		}
		e.Handles.Free(j.Handle)
	}
	_ = e.Out.Flush()
}
