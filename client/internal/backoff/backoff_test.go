package backoff

import (
	"testing"
	"time"
)

func TestThePauseDoublesUntilAServerLasts(t *testing.T) {
	var b Reconnect
	now := time.Now()
	for i, step := range []struct{ lasted, want time.Duration }{
		{0, 0}, {0, firstPause}, {time.Second, 2 * firstPause}, {0, 4 * firstPause}, {resetAfter + 1, 0}, {0, firstPause},
	} {
		now = now.Add(step.lasted)
		if got := b.Next(now); got != step.want {
			t.Fatalf("failure %d: got a pause of %v, want %v", i, got, step.want)
		}
		b.Recovered = now
	}
	for range 100 {
		b.Next(now)
	}
	if b.pause != longestPause {
		t.Fatalf("the pause has come to %v", b.pause)
	}
}
