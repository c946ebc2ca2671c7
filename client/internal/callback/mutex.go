package client

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// callbackMutex is a mutex whose holder may run a function of the application's. If that function
// calls back into the package, Lock lets it in rather than deadlock. The holder is then in the
// middle of its work, so such a call may read the guarded state, but must be refused before it
// changes any or waits for anything.
type callbackMutex struct {
	mu       sync.Mutex
	callback atomic.Uint64 // the id of the goroutine that is in call, or 0
	nested   int           // how often that goroutine has locked it again
}

func (m *callbackMutex) Lock() {
	if m.callback.Load() != 0 && m.inCallback() {
		m.nested++
		return
	}
	m.mu.Lock()
}

func (m *callbackMutex) TryLock() bool { return m.mu.TryLock() }

func (m *callbackMutex) Unlock() {
	if m.nested > 0 {
		m.nested--
		return
	}
	m.mu.Unlock()
}

// call runs a function of the application's. The caller holds m.
func (m *callbackMutex) call(f func()) {
	defer m.callback.Store(m.callback.Swap(goroutineID()))
	f()
}

// inCallback reports whether this goroutine is inside call. It need not hold m.
func (m *callbackMutex) inCallback() bool {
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

// refusal returns why this goroutine can make no request on c, if there is a reason besides a
// failed link. Whatever sends a request or waits for one asks this first, with or without mu.
func (c *Conn) refusal() error {
	c = c.orPlaceholder()
	if c.mu.inCallback() {
		return errInCallback("connection")
	}
	return c.nilHandle
}

func errInCallback(what string) error {
	return wire.Errorf(ErrInvalid, "the %s cannot be used from a function that it has called and is waiting for", what)
}
