package tradeoff

import (
	"image"
	"slices"
	"strings"
	"testing"
	"time"
)

func timingOf(ms ...float64) Timing {
	var t Timing
	for _, v := range ms {
		t.add(time.Duration(v * float64(time.Millisecond)))
	}
	return t
}

func TestNoise(t *testing.T) {
	base := timingOf(10, 11, 9, 10, 10)
	for name, test := range map[string]struct {
		timing Timing
		want   int
	}{
		"steady, but under a tenth": {timingOf(10.9, 10.9, 10.9), 0},
		"slower":                    {timingOf(12, 12, 12), 1},
		"faster":                    {timingOf(8, 8, 8), -1},
		"one stall":                 {timingOf(10, 10, 500), 0},
		"slower, with one lucky":    {timingOf(20, 20, 5), 1},
		"scattered":                 {timingOf(5, 14, 30), 0},
		"scattered, yet all slower": {timingOf(12, 30, 90), 1},
	} {
		if got, back := test.timing.compare(base), base.compare(test.timing); got != test.want || back != -test.want {
			t.Errorf("%s: got %d and %d in reverse, want %d", name, got, back, test.want)
		}
	}
}

// level is a result in which the three ways cost the same everywhere.
func level() *Result {
	r := &Result{Side: 256, TextureBytes: textureBytes(256), Sweeps: plan(256)}
	for _, s := range r.Sweeps.each() {
		for _, c := range s.Cases {
			one := timingOf(1, 1, 1)
			f := Figures{MemoryBytes: 1000, Upload: one, FirstWrite: one, Draw: one}
			c.Ways = Ways{f, f, f}
		}
	}
	return r
}

func TestLossesFollowTheFigures(t *testing.T) {
	r := level()
	r.conclude()
	if len(r.Findings.Losses)+len(r.Findings.InDoubt) > 0 {
		t.Fatalf("equal figures give %+v", r.Findings)
	}
	ways := &r.Sweeps.Sharers.Cases[1].Ways
	ways.Whole.Draw, ways.Whole.Upload = timingOf(3, 3, 3), timingOf(0.5, 2, 9)
	r.conclude()
	if want := []Loss{{"sharers", "2 apps", "draw", Whole, Private, 3, 1}}; !slices.Equal(r.Findings.Losses, want) {
		t.Errorf("the losses are %+v", r.Findings.Losses)
	}
	if want := []Loss{{"sharers", "2 apps", "upload", Whole, Private, 2, 1}}; !slices.Equal(r.Findings.InDoubt, want) {
		t.Errorf("in doubt are %+v", r.Findings.InDoubt)
	}
	if text := strings.Join(r.lossTexts(), " "); !strings.Contains(text, "3 ms against 1 ms, 3× (sharers: 2 apps)") || !strings.Contains(text, "1 further comparison") {
		t.Errorf("the words are %q", text)
	}
}

func TestBreakEvenFollowsTheFigures(t *testing.T) {
	for _, test := range []struct {
		tile    [4]int64 // against 1000, for 1, 2, 4 and 8 apps
		between []string
		says    string
	}{
		{[4]int64{1001, 1001, 999, 999}, []string{"2 apps", "4 apps"}, "takes more from 1 app to 2 apps and takes less from 4 apps to 8 apps"},
		{[4]int64{999, 1000, 1001, 1001}, []string{"1 app", "4 apps"}, "between 1 app and 4 apps"},
		{[4]int64{999, 999, 999, 999}, nil, "takes less in every case"},
		{[4]int64{1000, 1000, 1000, 1001}, nil, "takes more at 8 apps"},
		{[4]int64{999, 1001, 999, 999}, nil, "takes more at 2 apps"},
	} {
		s := &level().Sweeps.Sharers
		for i, bytes := range test.tile {
			s.Cases[i].Ways.Tile.MemoryBytes = bytes
		}
		if got := s.breakEven(memory, wayPair{Tile, Private}); !slices.Equal(got.Between, test.between) || !strings.Contains(got.Text, test.says) {
			t.Errorf("%v gives %+v", test.tile, got)
		}
	}
}

func TestWrongPixelsAreNamed(t *testing.T) {
	got, want := image.NewRGBA(image.Rect(0, 0, 8, 8)), image.NewRGBA(image.Rect(0, 0, 8, 8))
	got.Pix[got.PixOffset(5, 3)+2] = 1
	if err := sameWithin(0, got, want); err == nil || !strings.Contains(err.Error(), "(5, 3)") {
		t.Errorf("one wrong pixel gives %v", err)
	}
	if err := sameWithin(1, got, want); err != nil {
		t.Error(err)
	}
}

func TestARunThatDoesNotFitIsRefused(t *testing.T) {
	if err := prepareMemory(t.Context(), 1<<22); err == nil || !strings.Contains(err.Error(), "would not fit") {
		t.Errorf("textures of 64 TiB give %v", err)
	}
}
