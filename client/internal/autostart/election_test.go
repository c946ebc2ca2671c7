package autostart

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"path/filepath"
	"testing"
	"time"
)

func TestALoserWaitsForTheWinnersError(t *testing.T) {
	e := newElection(filepath.Join(t.TempDir(), "socket"), 0)
	failure := errors.New("no GPU")
	var loser net.Conn
	won, err := e.run(t.Context(), func() error {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if won, err := e.run(ctx, func() error { return errors.New("a second start") }); won || err != nil {
			t.Errorf("a loser whose context has ended: got %v and %v", won, err)
		}
		var err error
		loser, err = net.DialUnix("unix", nil, e.address)
		return cmp.Or(err, failure)
	})
	if !won || !errors.Is(err, failure) {
		t.Fatalf("the winner: got %v and %v", won, err)
	}
	defer loser.Close()
	if text, _ := io.ReadAll(loser); string(text) != failure.Error() {
		t.Errorf("the loser read %q", text)
	}
}

func TestARestarterWithNoPathStartsNothing(t *testing.T) {
	_, missing := Dial(t.Context(), filepath.Join(t.TempDir(), "socket"))
	if _, err := NewRestarter("", false, time.Second).Retry(t.Context(), missing); !IsNoServer(missing) || !errors.Is(err, missing) {
		t.Errorf("got %v after %v", err, missing)
	}
}
