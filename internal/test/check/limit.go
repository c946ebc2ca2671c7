package check

import (
	"errors"
	"runtime"

	"github.com/gpusrv/gpusrv/client"
)

// Past returns how far err is past a limit, and stops the test if it is no refusal for that limit.
func Past(t T, err error, limit int64) int64 {
	t.Helper()
	refusal, ok := errors.AsType[*client.Error](err)
	if !ok || refusal.Code != client.ErrLimit || refusal.Limit == "" || refusal.Allowed != limit {
		t.Fatalf("got error %v, want one for a limit of %d", err, limit)
	}
	return refusal.Asked - limit
}

// JustPast stops the test unless err refuses one more than a limit.
func JustPast(t T, err error, limit int64) {
	t.Helper()
	Equal(t, "the excess", Past(t, err, limit), 1)
}

// Allocated returns the bytes that the process allocates while run runs.
func Allocated(run func()) int64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}

// Allocates stops the test if the process allocates more than most bytes while run runs.
func Allocates(t T, most int64, run func()) {
	t.Helper()
	if n := Allocated(run); n > most {
		t.Fatalf("%d bytes were allocated, and %d are allowed", n, most)
	}
}
