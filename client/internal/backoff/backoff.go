// Package backoff spaces out the client's repeated attempts.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

const (
	// FileTries is how often a request is sent while descriptors are short.
	FileTries = 10

	firstPause   = 10 * time.Millisecond
	longestPause = 3 * time.Second
	resetAfter   = 3 * time.Second
)

// Reconnect doubles the pause before reconnecting each time that a server fails within resetAfter of the last recovery.
type Reconnect struct {
	Recovered time.Time // when the last recovery ended
	pause     time.Duration
}

// Next returns the pause after a failure.
func (b *Reconnect) Next(now time.Time) time.Duration {
	if now.Sub(b.Recovered) > resetAfter {
		b.pause = 0
	} else {
		b.pause = min(max(2*b.pause, firstPause), longestPause)
	}
	return b.pause
}

// Sleep waits for between half of d and all of it, so that applications do not retry in step.
func Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d - rand.N(d/2+1)):
	}
}

// SleepForFiles waits before a try, counted from 0, at a request that needs descriptors.
func SleepForFiles(try int) { time.Sleep(time.Duration(try*try) * time.Millisecond) }
