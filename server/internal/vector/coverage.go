package vector

import (
	"image"
	"slices"
)

// run is a column, counted from the window's left, and the coverage from there to the next run.
type run uint32

func (r run) x() int      { return int(r >> 8) }
func (r run) value() byte { return byte(r) }

// coverage is a window of pixels as rows of runs. Each row starts and ends at zero.
type coverage struct {
	window image.Rectangle
	bounds image.Rectangle // of what is not zero
	runs   []run
	starts []int32 // of each row in runs, and of the row that is being written
	value  byte    // of the last run
}

func (c *coverage) reset(window image.Rectangle) {
	*c = coverage{window: window, runs: c.runs[:0], starts: append(c.starts[:0], 0)}
}

// set gives a value to the rest of the row that is being written.
func (c *coverage) set(x int, value byte) {
	if value != c.value {
		c.runs, c.value = append(c.runs, run(x<<8)|run(value)), value
	}
}

func (c *coverage) endRow() {
	c.set(c.window.Dx(), 0)
	y := c.window.Min.Y + len(c.starts) - 1
	c.starts = append(c.starts, int32(len(c.runs)))
	if row := c.row(y); len(row) > 0 {
		c.bounds = c.bounds.Union(image.Rect(c.window.Min.X+row[0].x(), y, c.window.Min.X+row[len(row)-1].x(), y+1))
	}
}

func (c *coverage) row(y int) []run {
	y -= c.window.Min.Y
	return c.runs[c.starts[y]:c.starts[y+1]]
}

// paint writes the pixels of r, which is in the window, over the zeros in dst.
func (c *coverage) paint(dst []byte, r image.Rectangle) {
	left, width := r.Min.X-c.window.Min.X, r.Dx()
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := c.row(y)
		i, _ := slices.BinarySearch(row, run(left+1)<<8)
		for i = max(i-1, 0); i+1 < len(row) && row[i].x() < left+width; i++ {
			if v := row[i].value(); v != 0 {
				pix := dst[max(row[i].x()-left, 0):min(row[i+1].x()-left, width)]
				pix[0] = v
				for n := 1; n < len(pix); n *= 2 {
					copy(pix[n:], pix[:n])
				}
			}
		}
		dst = dst[width:]
	}
}
