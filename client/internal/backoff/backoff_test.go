package client

import (
	"testing"
	"time"
)

func TestRecoverBacksOffUntilAQuietSpell(t *testing.T) {
	var pace backoff
	now := time.Now()
	for i, step := range []struct{ lasted, want time.Duration }{
		{0, 0}, {0, firstPause}, {time.Second, 2 * firstPause}, {0, 4 * firstPause}, {quietSpell + 1, 0}, {0, firstPause},
	} {
		now = now.Add(step.lasted)
		if got := pace.next(now); got != step.want {
			t.Fatalf("failure %d: got a pause of %v, want %v", i, got, step.want)
		}
		pace.back = now
	}
	for range 100 {
		pace.next(now)
	}
	if pace.pause != longestPause {
		t.Fatalf("the pause has come to %v", pace.pause)
	}
}
