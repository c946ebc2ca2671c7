package blame

import (
	"encoding/binary"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func appNamed(name string) App { return NewApp("/usr/bin/python3", name, 7) }

func program(n byte) gpu.ProgramID { return gpu.ProgramID{Key: gpu.ProgramKey{n}} }

func recordOf(cause Cause, app string, programs ...gpu.ProgramID) *Record {
	r := new(Record)
	r.SetDriver(gpu.Info{Renderer: "soft", Compute: protocol.Limits{Driver: "1"}, Software: true})
	r.Cause, r.App, r.InJob, r.Issuing = cause, appNamed(app), true, true
	for _, id := range programs {
		r.Add(id, "")
	}
	return r
}

func open(t *testing.T, f Folders) *Ledger {
	l := Open(f, slog.New(slog.DiscardHandler))
	t.Cleanup(l.Close)
	l.UseDriver(recordOf(Unknown, ""))
	return l
}

func newFolders(t *testing.T) Folders {
	return Folders{State: filepath.Join(t.TempDir(), "state"), Fallback: filepath.Join(t.TempDir(), "fallback")}
}

// refusalOf returns "" for a program that is admitted.
func refusalOf(l *Ledger, app string, id gpu.ProgramID) protocol.Code {
	_, err := l.Admit(appNamed(app), id)
	code, _ := errors.AsType[protocol.Code](err)
	return code
}

func TestARecordIsWrittenFromCAsItIsReadInGo(t *testing.T) {
	check.Equal(t, "its size", binary.Size(Record{}), int(unsafe.Sizeof(Record{})))
	check.Equal(t, "its head", [2]uintptr{unsafe.Offsetof(Record{}.Cause), unsafe.Offsetof(Record{}.Signal)}, [2]uintptr{0, 4})
}

func TestHowManyIncidentsRefuseAProgram(t *testing.T) {
	for name, tc := range map[string]struct {
		cause  Cause
		change func(*Record)
		want   int // 0 for no number
	}{
		"in its call":           {FaultInGPUThread, func(*Record) {}, 1},
		"in a later call":       {FaultInGPUThread, func(r *Record) { r.Issuing = false }, 2},
		"in its compilation":    {FaultInGPUThread, func(r *Record) { r.Compiling, r.Count, r.Mixed = r.Programs[0], 0, true }, 1},
		"in another's":          {FaultInGPUThread, func(r *Record) { r.Compiling.ProgramID = program(2) }, 0},
		"in the rasteriser":     {FaultInDriverThread, func(r *Record) { r.Issuing = false }, 1},
		"among other work":      {FaultInDriverThread, func(r *Record) { r.Mixed = true }, 2},
		"in a real GPU's":       {FaultInDriverThread, func(r *Record) { r.Software = false }, 2},
		"a hang":                {Hang, func(*Record) {}, 1},
		"a reset":               {Reset, func(*Record) {}, 2},
		"with another driver":   {Hang, func(r *Record) { r.Driver[0]++ }, 0},
		"outside the driver":    {FaultElsewhere, func(*Record) {}, 0},
		"a signal from outside": {Signalled, func(*Record) {}, 0},
		"a kill":                {Stalled, func(*Record) {}, 0},
		"a panic":               {Panic, func(*Record) {}, 0},
	} {
		l, r := open(t, newFolders(t)), recordOf(tc.cause, "a", program(1))
		tc.change(r)
		for n := 1; n <= 3; n++ {
			l.Add(r)
			check.Equal(t, name+": it is refused", refusalOf(l, "a", program(1)) == protocol.CodeGuilty, tc.want != 0 && n >= tc.want)
			check.Equal(t, name+": it is suspected", len(l.Suspects(appNamed("a"))) > 0, tc.want == 2)
			check.Equal(t, name+": another application's refusal", refusalOf(l, "b", program(1)), "")
		}
	}
}

func TestASuspicionEnds(t *testing.T) {
	f := newFolders(t)
	open(t, f).Add(recordOf(Reset, "a", program(1)))
	check.OK(t, os.Chtimes(f.History()[0].path, time.Time{}, time.Now().Add(-suspicionLasts)))
	l := open(t, f)
	check.Equal(t, "suspects", len(l.Suspects(appNamed("a"))), 0)
	l.Add(recordOf(Reset, "a", program(1)))
	check.Equal(t, "the refusal", refusalOf(l, "a", program(1)), "")
}

func TestASecondApplicationWidensARefusal(t *testing.T) {
	f, private := newFolders(t), gpu.ProgramID{Key: gpu.ProgramKey{4}, Private: true}
	l := open(t, f)
	for _, app := range []string{"a", "b"} {
		l.Add(recordOf(Hang, app, program(1)))
		l.Add(recordOf(Hang, app, program(2), program(3)))
		l.Add(recordOf(Hang, app, private))
	}
	got := [4]protocol.Code{refusalOf(l, "c", program(1)), refusalOf(l, "c", program(2)), refusalOf(l, "c", private), refusalOf(l, "b", private)}
	check.Equal(t, "the refusals", got, [4]protocol.Code{protocol.CodeShader, "", "", protocol.CodeGuilty})
	check.Equal(t, "forgiven", check.Must(f.Forgive([]string{l.history[0].ID})), 2)
	check.Equal(t, "what is left", [2]protocol.Code{refusalOf(l, "b", program(1)), refusalOf(l, "b", program(2))}, [2]protocol.Code{"", protocol.CodeGuilty})
}

func TestTheLimitOnIncidentsKeepsRefusals(t *testing.T) {
	f := newFolders(t)
	l := open(t, f)
	l.Add(recordOf(Hang, "a", program(1)))
	for range wire.MaxIncidents {
		l.AddPanic(appNamed("b"))
	}
	check.Equal(t, "incidents", len(f.History()), wire.MaxIncidents)
	check.Equal(t, "the refusal", refusalOf(open(t, f), "a", program(1)), protocol.CodeGuilty)
}

func TestCorruptFilesAreRemovedAndOtherFilesAreNot(t *testing.T) {
	f := newFolders(t)
	running := open(t, f)
	tooMany := recordOf(Hang, "a")
	tooMany.Count = 200
	for name, data := range map[string][]byte{
		"aaaaaaaa": {1}, "bbbbbbbb.new": check.Bytes(1, 8192), "cccccccc": check.Must(binary.Append(nil, binary.NativeEndian, tooMany)), "notes.txt": {1},
	} {
		check.OK(t, os.WriteFile(filepath.Join(f.State, name), data, 0o600))
	}
	open(t, f).Close()
	check.Equal(t, "files", len(check.Must(os.ReadDir(f.State))), 2)
	check.Must(os.Stat(running.File().Name()))
}

func TestAnUnusableFolderIsDoneWithout(t *testing.T) {
	f, private := Folders{State: os.DevNull + "/state", Fallback: newFolders(t).Fallback}, gpu.ProgramID{Key: gpu.ProgramKey{1}, Private: true}
	l := open(t, f)
	l.Add(recordOf(Hang, "a", check.Must(l.Admit(appNamed("a"), private))))
	check.Equal(t, "the private key is beside the socket", f.History()[0].involves(private.Key), false)
	check.Equal(t, "the next server's refusal", refusalOf(open(t, f), "a", private), protocol.CodeGuilty)

	l = open(t, Folders{State: f.State, Fallback: f.State})
	l.Add(recordOf(Hang, "a", program(1)))
	check.Equal(t, "the refusal with no files", refusalOf(l, "a", program(1)), protocol.CodeGuilty)
}
