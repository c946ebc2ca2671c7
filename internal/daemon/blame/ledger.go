package blame

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Ledger is the incidents that one server knows of. Any goroutine may use it.
type Ledger struct {
	log     *slog.Logger
	own     *os.File // takes this server's last record; nil if nothing is saved
	exposed bool     // own is beside the socket, where a sandbox may read it

	mu      sync.Mutex
	history History
	driver  driverName
}

// New returns a ledger that uses no files.
func New(log *slog.Logger) *Ledger { return &Ledger{log: log} }

// Open reads the incidents in the folders, and logs those that no server has logged. It makes this
// server's file at once, so that a crash needs no descriptor and no room. A server works without any of that.
func Open(f Folders, log *slog.Logger) *Ledger {
	l := New(log)
	h, corrupt := f.scan()
	for _, path := range corrupt {
		_ = os.Remove(path) // It is ignored if it stays.
	}
	for _, in := range h {
		path, isNew := strings.CutSuffix(in.path, unlogged)
		if in.Cause == Unknown { // Its server has restarted itself, or has ended with no evidence.
			_ = os.Remove(in.path)
			continue
		}
		if isNew && os.Rename(in.path, path) == nil {
			in.path = path
			l.report(h, in)
		}
		l.history = append(l.history, in)
	}
	l.prune()
	blank := &Record{Version: recordVersion}
	own, err := create(f.State, unlogged, blank)
	if err != nil {
		var second error
		own, second = create(f.Fallback, unlogged, blank)
		l.exposed = second == nil
		log.Info("what is known of crashes will not outlast the socket's folder", "cause", errors.Join(err, second))
	}
	l.own = own
	return l
}

// create returns a new, locked file with a record in it.
func create(dir, suffix string, r *Record) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if !isOurs(dir) {
		return nil, fmt.Errorf("%q is a link, or others can write in it", dir)
	}
	file, err := os.OpenFile(filepath.Join(dir, strings.ToLower(rand.Text()[:8])+suffix), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(unix.Flock(int(file.Fd()), unix.LOCK_EX), write(file, r)); err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	return file, nil
}

func write(file *os.File, r *Record) error {
	data, err := binary.Append(nil, binary.NativeEndian, r)
	if err == nil {
		_, err = file.WriteAt(data, 0)
	}
	return err
}

// File returns the file that a crash writes its Record to, or nil.
func (l *Ledger) File() *os.File { return l.own }

// Close says that the server has ended in good order.
func (l *Ledger) Close() {
	if l.own != nil {
		_ = os.Remove(l.own.Name()) // The next server removes a file that stays.
		_ = l.own.Close()
	}
}

// UseDriver makes only the incidents with the driver of r count.
func (l *Ledger) UseDriver(r *Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.driver = r.Driver
}

// NoteStall saves the record of work that makes no progress, in case the server is killed
// meanwhile. A nil record says that the work goes on.
func (l *Ledger) NoteStall(r *Record) {
	if r == nil {
		r = &Record{Version: recordVersion}
	}
	if l.own != nil {
		_ = write(l.own, r) // A stall blames nobody, so only a line of the next log is lost.
	}
}

// Add logs and saves an incident that the server has outlived.
func (l *Ledger) Add(r *Record) {
	in := &Incident{Record: *r, Time: time.Now()}
	if l.own != nil {
		if file, err := create(filepath.Dir(l.own.Name()), "", r); err == nil {
			in.path, in.ID = file.Name(), filepath.Base(file.Name())
			l.NoteStall(nil)
			_ = file.Close()
		} else {
			l.log.Warn("cannot make a file for the incident", "error", errors.Join(err, write(l.own, r)))
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.history = append(l.history, in)
	l.report(l.history, in)
	l.prune()
}

// AddPanic logs and saves a panic that happened while an application's request was served.
func (l *Ledger) AddPanic(app App) {
	l.Add(&Record{Cause: Panic, Version: recordVersion, App: app, InJob: true})
}

func (l *Ledger) report(h History, in *Incident) {
	if h.Verdict(in) == Guilty {
		l.log.Error(h.Describe(in), "remedy", in.Remedy())
	} else {
		l.log.Warn(h.Describe(in))
	}
}

// prune drops incidents past the limit: the oldest of those that refuse nothing, or else the oldest.
// It never drops the newest, which the next may confirm.
func (l *Ledger) prune() {
	for len(l.history) > wire.MaxIncidents {
		older := l.history[:len(l.history)-1]
		i := max(slices.IndexFunc(older, func(in *Incident) bool { return l.history.Verdict(in) != Guilty }), 0)
		_ = os.Remove(l.history[i].path) // The next server tries again.
		l.history = slices.Delete(l.history, i, i+1)
	}
}

// Admit returns the ID under which an application's program is recorded, or why it is refused.
func (l *Ledger) Admit(app App, id gpu.ProgramID) (gpu.ProgramID, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// A key lets its reader test a guess, so beside the socket an application's private programs have the same one.
	anonymous := id
	if id.Private {
		anonymous.Key = app.ID
	}
	for _, candidate := range []gpu.ProgramID{id, anonymous} {
		in := l.history.refusal(l.driver, app, candidate)
		if in != nil {
			l.dropForgiven()
			in = l.history.refusal(l.driver, app, candidate)
		}
		if in != nil && in.App.ID == app.ID {
			return id, wire.Errorf(protocol.CodeGuilty, "the program is refused, because %s while this application ran it; %s", in.event(), in.Remedy())
		} else if in != nil {
			return id, wire.Errorf(protocol.CodeShader, "the program is refused, because it has hung or crashed the server in two other applications; %s", in.Remedy())
		}
	}
	if l.exposed {
		return anonymous, nil
	}
	return id, nil
}

func (l *Ledger) dropForgiven() {
	l.history = slices.DeleteFunc(l.history, func(in *Incident) bool {
		_, err := os.Lstat(in.path)
		return in.path != "" && errors.Is(err, fs.ErrNotExist)
	})
}

// Suspects returns the keys of an application's programs that one more incident would have refused.
func (l *Ledger) Suspects(app App) (keys []gpu.ProgramKey) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, in := range l.history {
		if in.App.ID == app.ID && in.Driver == l.driver && in.evidence() == Suspected && time.Since(in.Time) < suspicionLasts {
			for _, p := range in.programs() {
				keys = append(keys, p.Key)
			}
		}
	}
	return keys
}
