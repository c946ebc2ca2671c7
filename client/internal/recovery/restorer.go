package client

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// restoreBatch is how many things are on their way at once.
const restoreBatch = 1024

// restorer makes resources from their recipes: first all that need no other, then all that
// need only those, and so on. It is used under Conn.mu.
type restorer struct {
	conn    *Conn
	why     error  // there is anything to restore
	settled uint64 // as in interruption
	jobs    map[*recipe]*job
	levels  [][]*job
	lost    int // of what the application knows
}

// job is the making of one recipe.
type job struct {
	*recipe
	handle    wire.Handle
	temporary bool // only other things need it
	level     int
	sent      bool // the server may know the handle
	check     func() error
	verdict   *pending
	err       error
}

func newRestorer(c *Conn, why error) *restorer {
	return &restorer{conn: c, why: why, jobs: make(map[*recipe]*job)}
}

// survey ends what was under way on the old server, and gives up on what cannot come back.
func (r *restorer) survey(cut *interruption) {
	c := r.conn
	_ = c.endList() // so that a recording has all of its parts
	for _, w := range c.windows {
		w.dropFrame(errLost("window's frame", cut.why))
	}
	for _, h := range cut.blamed {
		if h.Slot() < len(c.handles.slots) && c.handles.at(h).handle == h {
			c.version(h).barred = ErrGuilty
			r.lose(h, ErrGuilty)
		}
	}
	for h, b := range c.backings {
		if b.interrupted(r.settled) {
			r.lose(h, fmt.Errorf("%w while it was writing to %s", cut.why, b.file.Name()))
		}
	}
}

// lose is Conn.lose, and sees that the application hears.
func (r *restorer) lose(h wire.Handle, why error) {
	c := r.conn
	if s := *c.handles.at(h); s.lost == nil && s.known {
		r.lost++
		if s.touched > r.settled {
			c.undone = append(c.undone, h)
		}
	}
	c.lose(h, why)
}

// restoreAll stops early if the server goes again.
func (r *restorer) restoreAll() {
	c := r.conn
	defer r.finish()
	var own []*job
	for i := range c.handles.slots {
		s := &c.handles.slots[i]
		if kind := s.handle.Kind(); s.handle != 0 && kind != wire.KindWindow && kind != wire.KindScene {
			s.absent = true
			if s.lost == nil {
				j := r.plan(c.version(s.handle))
				j.handle, own = s.handle, append(own, j)
			}
		}
	}
	scenes := r.planScenes()
	r.run()
	if r.interrupted() {
		return
	}
	for _, j := range own {
		c.handles.at(j.handle).absent = j.err != nil
		if j.err != nil {
			r.lose(j.handle, j.err)
		}
	}
	r.restoreScenes(scenes)
	r.restoreWindows()
	r.restoreLabels()
	r.restoreDrafts() // last, since their mistakes are for the application's next Commit
}

func (r *restorer) interrupted() bool {
	return r.conn.replies.cut() != nil || r.conn.replies.err() != nil
}

func (r *restorer) plan(of *recipe) *job {
	if j := r.jobs[of]; j != nil {
		return j
	}
	j := &job{recipe: of}
	for i := 0; i < len(of.parts) && of.reload == nil && of.barred == nil; i++ {
		j.level = max(j.level, r.plan(of.parts[i]).level+1)
	}
	if j.level == len(r.levels) {
		r.levels = append(r.levels, nil)
	}
	r.jobs[of], r.levels[j.level] = j, append(r.levels[j.level], j)
	return j
}

func (r *restorer) run() {
	for _, level := range r.levels {
		for batch := range slices.Chunk(level, restoreBatch) {
			if !r.interrupted() {
				r.runBatch(batch)
			}
		}
	}
}

func (r *restorer) runBatch(batch []*job) {
	c := r.conn
	var files []*job
	for _, j := range batch {
		j.err = r.admit(j)
		if j.err != nil {
			continue
		}
		if j.reload == nil && j.file != nil {
			files = append(files, j)
		} else if !r.interrupted() {
			r.start(j)
		}
	}
	r.loadFiles(files)
	_ = c.write() // a failure reaches whoever waits
	for _, j := range batch {
		if j.check != nil {
			j.fail(r.why, j.check())
		}
		if j.verdict != nil {
			j.fail(r.why, j.verdict.wait())
		}
	}
	// A failed creation may or may not hold its handle, so the verdict on these is of no interest.
	failed := false
	for _, j := range batch {
		if j.sent && j.err != nil {
			_, failed = c.send(&wire.Release{Handle: j.handle}), true
		}
	}
	if failed {
		_ = c.ask(&wire.Sync{}, nil).wait()
	}
}

// admit returns why j cannot be made, or gives it a handle.
func (r *restorer) admit(j *job) (err error) {
	switch {
	case j.barred != nil:
		return j.barred
	case j.make == nil && j.file == nil && j.reload == nil:
		return fmt.Errorf("%w, and no file or reload function has what it held", r.why)
	case j.handle == 0:
		j.handle, err = r.conn.handles.take(j.kind)
		j.temporary = err == nil
	}
	return err
}

// start follows each creation with a Sync, whose verdict is then that one's.
func (r *restorer) start(j *job) {
	how, parts := j.reload, []wire.Handle(nil)
	if how == nil {
		how = j.make
		parts, j.err = r.handlesOf(j.parts)
		if j.err != nil {
			return
		}
	}
	check, err := how(j.handle, parts)
	j.sent, j.check, j.verdict = true, check, r.conn.askLater(&wire.Sync{}, nil)
	j.fail(r.why, err)
	_ = r.conn.linger()
	r.conn.replies.poll() // the server stops reading if its replies pile up
}

func (j *job) fail(why, err error) {
	if j.err == nil && err != nil {
		j.err = fmt.Errorf("%w, and it cannot be made again: %w", why, err)
	}
}

// handlesOf returns those of things that have been made, or why one has not.
func (r *restorer) handlesOf(parts []*recipe) ([]wire.Handle, error) {
	made := make([]wire.Handle, len(parts))
	for i, part := range parts {
		j := r.jobs[part]
		if errors.Is(j.err, ErrLost) { // through a part of its own
			return nil, j.err
		} else if j.err != nil {
			return nil, errLost(j.kind.String()+" that it was made with", j.err)
		}
		made[i] = j.handle
	}
	return made, nil
}

// finish gives up the temporary handles. What was made with them keeps their content.
func (r *restorer) finish() {
	c := r.conn
	for _, j := range r.jobs {
		if !j.temporary {
			continue
		}
		if cut := c.replies.cut(); cut != nil && slices.Contains(cut.blamed, j.handle) {
			j.barred = ErrGuilty
		}
		if j.err == nil {
			_ = c.send(&wire.Release{Handle: j.handle}) // a failure is the link's
		}
		c.handles.give(j.handle)
	}
	_ = cmp.Or(c.endList(), c.write())
}
