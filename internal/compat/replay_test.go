package compat_test

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/gpusrv/gpusrv/internal/check"
	"github.com/gpusrv/gpusrv/internal/wire"
)

// Drivers round differently, and may differ on a few pixels along an edge. Nothing else that is
// read back may differ at all.
const (
	pixelTolerance = 4
	strayBytes     = 16
)

func replay(t *testing.T, steps []step) {
	l := newLink(t)
	var unasked []frame
	for i, s := range steps {
		where := fmt.Sprintf("line %d (%s)", i+1, s.About)
		next := func() frame {
			f, err := readFrame(l.socket)
			if err != nil {
				t.Fatalf("%s: no reply %#x: %v", where, s.Reply.op(), err)
			}
			if f.seq() == 0 && f.op() == wire.OpError {
				t.Fatalf("%s: the server ends the connection: %q", where, f.body())
			}
			return f
		}
		if s.Request == nil {
			wanted := func(f frame) bool { return differs(f, s.Reply) == nil }
			for !slices.ContainsFunc(unasked, wanted) {
				unasked = append(unasked, next())
			}
			at := slices.IndexFunc(unasked, wanted)
			unasked = slices.Delete(unasked, at, at+1)
			continue
		}
		check.OK(t, l.send(s))
		if s.Reply == nil {
			continue
		}
		got := next()
		for ; got.seq() == 0; got = next() {
			unasked = append(unasked, got)
		}
		if err := differs(got, s.Reply); err != nil {
			t.Fatalf("%s: the reply to request %d: %v", where, s.Request.op(), err)
		}
		l.learn(s.Results)
		if n := l.settle(s.Request.op() == wire.OpReadTexture); n > 0 {
			t.Errorf("%s: request %d leaves %d wrong bytes in shared memory", where, s.Request.op(), n)
		}
	}
}

// settle counts what is not as it is known to be, and makes it so: later writes are recorded
// as changes to that.
func (l *link) settle(pixels bool) (wrong int) {
	for _, c := range changes(l.memories, l.known) {
		want := l.known[c.Memory][c.Offset:][:len(c.Bytes)]
		for i, b := range c.Bytes {
			if !pixels || max(b, want[i])-min(b, want[i]) > pixelTolerance {
				wrong++
			}
		}
		copy(l.memories[c.Memory][c.Offset:], want)
	}
	if pixels && wrong <= strayBytes {
		return 0
	}
	return wrong
}

// differs says what an old client would miss in a reply. Fields may have been added.
func differs(got, want frame) error {
	if got.op() != want.op() || got.seq() != want.seq() {
		return fmt.Errorf("got message %#x for %d, want %#x for %d: %q", got.op(), got.seq(), want.op(), want.seq(), got.body())
	}
	if bytes.Equal(got, want) {
		return nil
	}
	var g, w any
	if err := msgpack.Unmarshal(got.body(), &g); err != nil {
		return err
	}
	if err := msgpack.Unmarshal(want.body(), &w); err != nil {
		return err
	}
	// These describe the machine or the moment, so only their form is promised.
	form := slices.Contains([]wire.Op{
		wire.OpWelcome, wire.OpStats, wire.OpCollected, wire.OpMemInfo, wire.OpTime, wire.OpLimits, wire.OpResourceList, wire.OpTrace,
	}, want.op())
	return lacks("", g, w, form)
}

func lacks(path string, got, want any, form bool) error {
	form = (form || path == ".time" || path == ".message" || path == ".object") && path != ".version"
	switch w := want.(type) {
	case nil:
		if got == nil || form {
			return nil
		}
	case map[string]any:
		if g, ok := got.(map[string]any); ok {
			for key := range w {
				if err := lacks(path+"."+key, g[key], w[key], form); err != nil {
					return err
				}
			}
			return nil
		}
	case []any:
		if g, ok := got.([]any); ok && (form || len(g) == len(w)) {
			for i := range min(len(g), len(w)) {
				if err := lacks(fmt.Sprintf("%s[%d]", path, i), g[i], w[i], form); err != nil {
					return err
				}
			}
			return nil
		}
	default:
		g, isNumber := number(got)
		if n, ok := number(want); ok && isNumber && (form || math.Abs(g-n) < 0.01) {
			return nil
		}
		if reflect.DeepEqual(got, want) || form && reflect.TypeOf(got) == reflect.TypeOf(want) {
			return nil
		}
	}
	if got == nil && reflect.ValueOf(want).IsZero() { // a missing field is zero
		return nil
	}
	// Not every driver counts its memory, and an event of a trace has only the fields that apply to it.
	if got == nil && (path == ".driver" || strings.HasPrefix(path, ".events[")) {
		return nil
	}
	return fmt.Errorf("%s is %v, want %v", path, got, want)
}

func number(v any) (float64, bool) {
	if value := reflect.ValueOf(v); value.IsValid() && value.CanConvert(reflect.TypeFor[float64]()) {
		return value.Convert(reflect.TypeFor[float64]()).Float(), true
	}
	return 0, false
}
