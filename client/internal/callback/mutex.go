// Package callback has a mutex whose holder can run a function of the application's without deadlock.
package callback

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Mutex is a mutex whose holder may run a function of the application's. If that function calls back into the package,
// Lock lets it in rather than deadlock. The holder is then in the middle of its work, so such a call may read the
// guarded state, but must be refused before it changes any or waits for anything.
type Mutex struct {
	mu       sync.Mutex
	callback atomic.Uint64 // the id of the goroutine that is in Call, or 0
	nested   int           // how often that goroutine has locked it again
}

// Lock locks m, unless this goroutine is inside Call.
func (m *Mutex) Lock() {
	if m.callback.Load() != 0 && m.InCallback() {
		m.nested++
		return
	}
	m.mu.Lock()
}

// TryLock locks m if that needs no wait, and reports whether it has.
func (m *Mutex) TryLock() bool { return m.mu.TryLock() }

// Unlock undoes one Lock.
func (m *Mutex) Unlock() {
	if m.nested > 0 {
		m.nested--
		return
	}
	m.mu.Unlock()
}

// Call runs a function of the application's. The caller holds m.
func (m *Mutex) Call(f func()) {
	defer m.callback.Store(m.callback.Swap(goroutineID()))
	f()
}

// InCallback reports whether this goroutine is inside Call. It need not hold m.
func (m *Mutex) InCallback() bool {
	id := m.callback.Load()
	return id != 0 && id == goroutineID()
}

// goroutineID reads the id from the head of a stack trace, which takes microseconds. Locking the
// goroutine to its thread and using the thread's id would be quicker, but the runtime ends the
// process if a function then switches to a coroutine of iter.Pull.
func goroutineID() (id uint64) {
	var trace [32]byte
	for _, digit := range trace[len("goroutine "):runtime.Stack(trace[:], false)] {
		if digit < '0' || digit > '9' {
			break
		}
		id = 10*id + uint64(digit-'0')
	}
	return id
}
