package tradeoff

import (
	"fmt"
	"slices"

	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// Result is a whole run, as `gpusrv tradeoff --json` prints it.
type Result struct {
	Renderer      string       `json:"renderer"`
	Software      bool         `json:"software"`
	Side          int          `json:"texture_side"`
	TextureBytes  int64        `json:"texture_bytes"`
	FrameSide     int          `json:"frame_side"`
	Repeats       int          `json:"repeats"`
	Noise         Noise        `json:"noise"`
	PixelsCorrect bool         `json:"pixels_correct"`
	Findings      Findings     `json:"findings"`
	CrossChecks   []CrossCheck `json:"cross_checks"`
	Sweeps        Sweeps       `json:"sweeps"`
}

// Sweeps holds one sweep for each quantity that is varied.
type Sweeps struct {
	EditSize        Sweep `json:"edit_size"`
	ScatteredEdits  Sweep `json:"scattered_edits"`
	Sharers         Sweep `json:"sharers"`
	OverlapTextures Sweep `json:"overlap_textures"`
	OverlapTiles    Sweep `json:"overlap_tiles"`
}

func (s *Sweeps) each() []*Sweep {
	return []*Sweep{&s.EditSize, &s.ScatteredEdits, &s.Sharers, &s.OverlapTextures, &s.OverlapTiles}
}

// Sweep is a list of cases in rising order of one quantity.
type Sweep struct {
	Workload string  `json:"workload"`
	Cases    []*Case `json:"cases"`

	key, title       string
	axis             string   // what the cases' ticks count
	breakEvenMetrics []metric // the metrics for which break-even points are reported
}

// Case is one workload, and what it costs each way.
type Case struct {
	Label        string  `json:"label"`
	Apps         int     `json:"apps"`
	Overlap      float64 `json:"overlap"`
	EditedPixels int     `json:"edited_pixels"`
	Ways         Ways    `json:"ways"`

	tick string // a label short enough for an axis
	workload
}

// Ways holds the figures of each way.
type Ways struct {
	Private Figures `json:"private"`
	Whole   Figures `json:"whole"`
	Tile    Figures `json:"tile"`
}

func (w *Ways) of(way Way) *Figures { return [...]*Figures{&w.Private, &w.Whole, &w.Tile}[way] }

// Figures are what a case costs one way. Memory is that of all the apps, the
// index included; times are those of the last app to arrive.
type Figures struct {
	UneditedBytes int64  `json:"unedited_bytes"`
	MemoryBytes   int64  `json:"memory_bytes"`
	IndexBytes    int64  `json:"index_bytes"`
	RehashedBytes int64  `json:"rehashed_bytes"`
	Upload        Timing `json:"upload"`
	Hash          Timing `json:"hash"`
	FirstWrite    Timing `json:"first_write,omitzero"`
	RepeatWrite   Timing `json:"repeat_write,omitzero"`
	Draw          Timing `json:"draw"`
	Rehash        Timing `json:"rehash,omitzero"`
}

// CrossCheck compares a server's own count of some content with the memory that the kernel and the driver get back when
// that content is released.
type CrossCheck struct {
	Way          Way                `json:"way"`
	CountedBytes int64              `json:"counted_bytes"`
	PSSBytes     int64              `json:"pss_bytes"`
	VRAMBytes    *int64             `json:"vram_bytes"`
	VRAMSource   measure.VRAMSource `json:"vram_source,omitempty"`
}

// Way is how a server keeps content that several apps hold.
type Way int

// The ways that are measured.
const (
	Private Way = iota
	Whole
	Tile
)

const wayCount = 3

func allWays() []Way { return []Way{Private, Whole, Tile} }

func (w Way) String() string { return [...]string{"private copies", "whole-copy COW", "tile COW"}[w] }

func (w Way) key() string { return [...]string{"private", "whole", "tile"}[w] }

// flag makes `gpusrv serve` work this way.
func (w Way) flag() string { return [...]string{"--dedup=off", "--cow=whole", "--cow=tile"}[w] }

// MarshalText gives the name that the way has as a field of Ways.
func (w Way) MarshalText() ([]byte, error) { return []byte(w.key()), nil }

// UnmarshalText is the inverse of MarshalText.
func (w *Way) UnmarshalText(text []byte) error {
	i := slices.IndexFunc(allWays(), func(way Way) bool { return way.key() == string(text) })
	if i < 0 {
		return fmt.Errorf("unknown way %q", text)
	}
	*w = Way(i)
	return nil
}

// wayOrder returns the order of the ways in a round, which rotates so that no way is always first.
func wayOrder(round int) []Way {
	ways, first := allWays(), round%wayCount
	return slices.Concat(ways[first:], ways[:first])
}
