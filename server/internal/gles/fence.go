package gles

import (
	"math"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The real context does all work in one order, so a sync object is only a serial number, which the library keeps.

// fence waits for the end of the batch, since each real fence ends a slice.
func (s *Session) fence(serial uint32) { s.fenceDue = &serial }

func (s *Session) issueFence() {
	if serial := s.fenceDue; serial != nil {
		s.fenceDue = nil
		s.scheduler.AfterGPU(func() { signal(&s.status.Fences, *serial) })
	}
}

// signal sets a futex in the client's memory, and wakes the threads that wait on it. Any goroutine may call it.
func signal(futex *atomic.Uint32, serial uint32) {
	const wake = 1 // FUTEX_WAKE
	futex.Store(serial)
	_, _, _ = unix.Syscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(futex)), wake, math.MaxInt32) // It fails only for a wrong address.
}

// awaitGPU lets other clients run until the GPU has done the session's work, so that a read does not hold the thread.
func (s *Session) awaitGPU() {
	if !s.issued {
		return
	}
	s.issued = false
	s.outside(func() {
		queue, done := s.scheduler.Running(), false
		s.scheduler.AfterGPU(func() {
			done = true
			queue.Wake()
		})
		for !done {
			s.scheduler.Wait()
		}
	})
}
