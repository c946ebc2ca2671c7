// Package crash saves a server's blame.Record when a signal is about to end the process, with
// where the signal came from.
//
// The Go runtime cannot do that. It reports nothing of a fault on a thread that it has not made, and
// Mesa's threads have no signal stack and block most signals, so that no handler would run for a
// stack overflow, SIGBUS, SIGFPE or SIGILL. This package therefore replaces pthread_create and
// thrd_create in the program that links it, and prepares each thread that the driver starts. Only
// the gpusrv command links it, and no program that embeds a server.
package crash

/*
#cgo LDFLAGS: -ldl
#include <stdlib.h>
#include "crash.h"
*/
import "C"

import (
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/daemon/blame"
)

// Handler saves crashes in a ledger's file. A process has at most one.
type Handler struct{ Ledger *blame.Ledger }

// WatchThread marks the calling thread, which is locked, as the GPU's. It returns the record that a
// crash saves from now on. That is never freed, since a signal may come at any time.
func (h Handler) WatchThread() *blame.Record {
	size := C.size_t(unsafe.Sizeof(blame.Record{}))
	record, snapshot := C.malloc(size), C.malloc(size)
	*(*blame.Record)(record) = blame.Record{}
	C.crash_watch(C.int(h.Ledger.File().Fd()), record, snapshot, size, C.struct_crash_causes{
		signalled: C.uint32_t(blame.Signalled), elsewhere: C.uint32_t(blame.FaultElsewhere),
		gpu_thread: C.uint32_t(blame.FaultInGPUThread), driver_thread: C.uint32_t(blame.FaultInDriverThread),
	})
	return (*blame.Record)(record)
}
