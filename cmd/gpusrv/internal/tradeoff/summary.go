package tradeoff

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

func size(bytes int64) string { return cli.Size(bytes).String() }

// rounded keeps three significant figures, and has no exponent.
func rounded(v float64) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64)
	return strconv.FormatFloat(v, 'f', -1, 64)
}

func duration(ms float64) string {
	if ms > 0 && ms < 1 {
		return rounded(ms*1000) + " µs"
	}
	return rounded(ms) + " ms"
}

func times(a, b float64) string { return rounded(a/b) + "×" }

func capital(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

// smallEditCase is the edit that the headline figures are about.
func (r *Result) smallEditCase() *Case {
	cases := r.Sweeps.EditSize.Cases
	return cases[slices.IndexFunc(cases, func(c *Case) bool { return c.EditedPixels == smallEdit*smallEdit })]
}

func (s *Sweep) lastCase() *Case { return s.Cases[len(s.Cases)-1] }

// growth is the memory that the edit took.
func (f *Figures) growth() int64 { return f.MemoryBytes - f.UneditedBytes }

func (r *Result) summary() string {
	c := r.smallEditCase()
	w := &c.Ways
	return fmt.Sprintf("A first %s write to a shared %d×%[2]d texture takes %s and %s of new memory with tile COW, and %s and %s with whole-copy COW. "+
		"With private copies it takes %s, and the second app's %s is spent whether it writes or not.",
		c.Label, r.Side, duration(w.Tile.FirstWrite.MedianMS), size(w.Tile.growth()), duration(w.Whole.FirstWrite.MedianMS), size(w.Whole.growth()),
		duration(w.Private.FirstWrite.MedianMS), size(r.TextureBytes))
}

// against formats a time of tile COW beside that of private copies.
func against(m metric, c *Case) string {
	tile, private := m.value(c, Tile), m.value(c, Private)
	verdict := times(tile, private)
	if m.compare(c, wayPair{Tile, Private}) == 0 {
		verdict += ", within noise"
	}
	return fmt.Sprintf("%s against %s (%s)", duration(tile), duration(private), verdict)
}

// costs quantifies each kind of work that tile COW does and private copies do not.
func (r *Result) costs() []string {
	s := &r.Sweeps
	miss, hit := s.OverlapTiles.Cases[0], s.OverlapTiles.lastCase()
	small, all, dots := r.smallEditCase(), s.EditSize.lastCase(), s.ScatteredEdits.lastCase()
	slowest := slices.MaxFunc(slices.Concat(s.EditSize.Cases, s.ScatteredEdits.Cases, s.OverlapTiles.Cases), func(a, b *Case) int {
		return cmp.Compare(draw.value(a, Tile)/draw.value(a, Private), draw.value(b, Tile)/draw.value(b, Private))
	})
	index := miss.Ways.Tile.IndexBytes
	return []string{
		fmt.Sprintf("Hashing: uploading %s that nobody holds takes %s, of which %s is hashing. If it is stored already, the upload takes %s.",
			size(r.TextureBytes), against(upload, miss), duration(miss.Ways.Tile.Hash.MedianMS), against(upload, hit)),
		fmt.Sprintf("The index: %s for two textures with nothing in common. It is repaid once %s%% of all content is a duplicate.",
			size(index), rounded(100*float64(index)/float64(2*r.TextureBytes))),
		fmt.Sprintf("Later rehash, which no app waits for: after a %s edit the server reads back and hashes %s, and settles in %s. After an edit of everything it is %s, in %s.",
			small.Label, size(small.Ways.Tile.RehashedBytes), against(rehash, small), size(all.Ways.Tile.RehashedBytes), against(rehash, all)),
		fmt.Sprintf("Drawing: a frame of an unedited shared texture takes %s. The worst case, %s, takes %s.",
			against(draw, s.EditSize.Cases[0]), slowest.Label, against(draw, slowest)),
		fmt.Sprintf("Scattered edits: %s change %s of pixels, but take %s of new memory, and %s.",
			dots.Label, size(4*int64(dots.EditedPixels)), size(dots.Ways.Tile.growth()), against(firstWrite, dots)),
	}
}

func (r *Result) method() []string {
	return []string{
		fmt.Sprintf("Renderer: %s.", r.Renderer),
		fmt.Sprintf("Each app holds %d×%[1]d RGBA pixels (%s), and a frame draws them all into %d×%[3]d. Memory is the server's physical and index bytes for all apps, after the edit. "+
			"Times are the last app's, from its first call to the end of Finish.", r.Side, size(r.TextureBytes), r.FrameSide),
		fmt.Sprintf("Each time is the median of %d repeats, in which the three ways take turns. A difference counts if it is over %.0f%%, and either over %v times the sum of the two median absolute deviations or with no overlap between the samples. "+
			"Memory is exact, so any excess is a loss. In the tables %s marks a loss to private copies, and %s a median that is slower but does not count.", r.Repeats, 100*r.Noise.MinChange, r.Noise.Deviations, lossMark, doubtMark),
		"Every app's textures matched the same edits made on the CPU, and the three ways drew the same frames to within 1/255.",
	}
}

func (r *Result) crossCheckText() string {
	text := fmt.Sprintf("What the server counts for %s, beside what the system gets back when they release it.", r.Sweeps.Sharers.lastCase().Label)
	switch check := r.CrossChecks[0]; {
	case r.Software:
		text += " The renderer is the CPU, so PSS includes the textures."
	case check.VRAMBytes == nil:
		text += " The driver gives no figure for VRAM, and PSS misses most textures, so the count is not confirmed."
	case check.VRAMSource == measure.FromChange:
		text += " VRAM is the change over the whole device, so other programs can disturb it."
	}
	return text
}
