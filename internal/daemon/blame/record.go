// Package blame keeps the evidence of each crash and hang of a server, and decides from it which
// programs are refused to which applications. docs/recovery.md has the rules.
package blame

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Cause is how a server, or its GL context, has ended.
type Cause uint32

// The causes. Package crash writes those up to FaultInDriverThread.
const (
	Unknown             Cause = iota // the server still runs, or was killed
	Signalled                        // another process sent a signal that a fault also raises
	FaultElsewhere                   // on a thread that has nothing to do with the driver
	FaultInGPUThread                 // in a call to the driver
	FaultInDriverThread              // on a thread that the driver has started
	Stalled                          // the server was killed while its GPU's thread made no progress
	Panic                            // in Go code that served a client
	Hang                             // the watchdog ended it
	Reset                            // the driver reset the GPU
)

// recordVersion changes with the layout of a Record, or with the meaning of a key.
const recordVersion = 0x67626c01

// Record says whose work a server is running. It has no pointers and no padding, so a signal
// handler saves it with one write. Until then it is only in the server's memory.
type Record struct {
	Cause   Cause // package crash writes the first two fields
	Signal  uint32
	Version uint32
	App     App // the last to have had a turn, and so the owner of all Programs
	Driver  driverName

	Software bool  // the driver's threads run shaders
	InJob    bool  // a job of App has the GPU's thread
	Issuing  bool  // that job's latest work is one of Programs
	Mixed    bool  // work other than Programs may be unfinished too
	Count    uint8 // of Programs
	_        [3]byte

	Compiling Program                                 // that the job hands to the driver, if any
	Programs  [len(wire.CloseReason{}.Blamed)]Program // that are unfinished on the device
}

// driverName is the version and the name of a driver, padded with zeros.
type driverName [160]byte

// App is a connection's application. The zero value stands for the server itself.
type App struct {
	ID   [32]byte // is the same in each run of the application
	PID  int32
	Name [wire.MaxName]byte
}

// NewApp identifies an application by its executable's path and the name that it gives, since
// many scripts have one executable.
func NewApp(executable, name string, pid int) App {
	app := App{ID: sha256.Sum256([]byte(executable + "\x00" + name)), PID: int32(pid)}
	copy(app.Name[:], name)
	return app
}

// String quotes the name, which is the application's own text.
func (a App) String() string { return fmt.Sprintf("%q (process %d)", text(a.Name[:]), a.PID) }

// Program is a program or a kernel, with its label.
type Program struct {
	gpu.ProgramID
	Label [wire.MaxLabel]byte
}

// String quotes the label, and leaves out the key of a private program.
func (p Program) String() string {
	name := "program"
	if p.Kernel {
		name = "kernel"
	}
	if p.Private {
		return "private " + name
	}
	if label := text(p.Label[:]); label != "" {
		name += fmt.Sprintf(" %q", label)
	}
	return fmt.Sprintf("%s [%x]", name, p.Key[:4])
}

// SetDriver prepares the record for a device.
func (r *Record) SetDriver(info gpu.Info) {
	*r = Record{Version: recordVersion, Software: info.Software}
	copy(r.Driver[:], info.Compute.Driver+", "+info.Renderer)
}

// Add lists a program, unless it is listed. One that does not fit counts as other work.
func (r *Record) Add(id gpu.ProgramID, label string) {
	switch {
	case slices.ContainsFunc(r.Programs[:r.Count], func(p Program) bool { return p.ProgramID == id }):
	case int(r.Count) == len(r.Programs):
		r.Mixed = true
	default:
		r.Programs[r.Count] = Program{ProgramID: id}
		copy(r.Programs[r.Count].Label[:], label)
		r.Count++
	}
}

func text(padded []byte) string { return string(bytes.TrimRight(padded, "\x00")) }
