package callback

import "testing"

func TestOnlyTheCallbackReenters(t *testing.T) {
	var m Mutex
	m.Lock()
	m.Call(func() {
		m.Lock()
		m.Unlock() //nolint:staticcheck // The test is that Lock returns.
		other := make(chan bool)
		go func() { other <- m.InCallback() || m.TryLock() }()
		if !m.InCallback() || <-other {
			t.Error("the callback must be inside, and another goroutine outside")
		}
	})
	m.Unlock()
	if m.InCallback() || !m.TryLock() {
		t.Error("the mutex is still held")
	}
}
