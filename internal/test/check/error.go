package check

import (
	"math"
	"strings"
	"testing"
)

// Mentions stops the test unless err is of a kind, and its text contains each of parts.
func Mentions(t *testing.T, err, kind error, parts ...string) {
	t.Helper()
	Is(t, err, kind)
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Fatalf("the error %q does not mention %q", err, part)
		}
	}
}

// ErrorOf returns the error of a call that has two results.
func ErrorOf[V any](_ V, err error) error { return err }

// Near fails the test unless got is within slack of want.
func Near(t *testing.T, what string, got, want, slack float64) {
	t.Helper()
	if !(math.Abs(got-want) <= slack) {
		t.Errorf("%s: got %v, want %v±%v", what, got, want, slack)
	}
}
