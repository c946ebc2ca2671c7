package tradeoff

import (
	"fmt"
	"image"
	"math"

	"github.com/dustin/go-humanize/english"
)

const (
	mostSharers = 8
	smallEdit   = 16 // the side of the edit in sweeps that vary something else
	setColumns  = 4  // a set of whole textures is the picture cut this many times each way
)

// workload says what the apps of a case do. All but the last hold the common picture. The last uploads a picture that
// overlaps it, edits, and draws.
type workload struct {
	columns int               // the picture is uploaded as columns² textures
	edit    []image.Rectangle // regions of the first texture, each written by its own call

	allEdit    bool // the others edit too before memory is counted
	oneConn    bool // all apps share a connection, since tiles are matched only within one
	timeRehash bool
	crossCheck bool
}

func textureBytes(side int) int64 { return 4 * int64(side) * int64(side) }

func frameSide(side int) int { return min(side, 1024) }

func newCase(label, tick string, apps int, overlap float64, w workload) *Case {
	c := &Case{Label: label, tick: tick, Apps: apps, Overlap: overlap, workload: w}
	for _, r := range w.edit {
		c.EditedPixels += r.Dx() * r.Dy()
	}
	return c
}

func square(at, side int) []image.Rectangle {
	return []image.Rectangle{image.Rect(at, at, at+side, at+side)}
}

func plan(side int) Sweeps {
	return Sweeps{editSizes(side), scatteredEdits(side), sharers(), overlapTextures(side), overlapTiles()}
}

func editSizes(side int) Sweep {
	s := Sweep{
		key: "edit_size", title: "edit size", axis: "area edited", breakEvenMetrics: []metric{memory, firstWrite, draw},
		Workload: "Two apps hold the same texture, and one overwrites a square in its middle.",
	}
	add := func(label, tick string, n int) {
		s.Cases = append(s.Cases, newCase(label, tick, 2, 1, workload{columns: 1, edit: square((side-n)/2, n), timeRehash: true}))
	}
	s.Cases = append(s.Cases, newCase("no edit", "none", 2, 1, workload{columns: 1}))
	add("1 pixel", "1 px", 1)
	add(fmt.Sprintf("%d×%[1]d", smallEdit), fmt.Sprint(smallEdit, "²"), smallEdit)
	for _, percent := range []float64{1, 10, 45, 55, 100} {
		add(fmt.Sprint(percent, "% edited"), fmt.Sprint(percent, "%"), int(math.Round(float64(side)*math.Sqrt(percent/100))))
	}
	return s
}

func scatteredEdits(side int) Sweep {
	s := Sweep{
		key: "scattered_edits", title: "scattered edits", axis: "single pixels written", breakEvenMetrics: []metric{memory, firstWrite, draw},
		Workload: "Two apps hold the same texture, and one writes single pixels, evenly spread, so that few bytes touch many tiles.",
	}
	for _, spacing := range []int{256, 128, 64} {
		var edit []image.Rectangle
		for y := spacing / 2; y < side; y += spacing {
			for x := spacing / 2; x < side; x += spacing {
				edit = append(edit, image.Rect(x, y, x+1, y+1))
			}
		}
		s.Cases = append(s.Cases, newCase(english.Plural(len(edit), "dot", ""), fmt.Sprint(len(edit)), 2, 1, workload{columns: 1, edit: edit, timeRehash: true}))
	}
	return s
}

func sharers() Sweep {
	s := Sweep{
		key: "sharers", title: "sharers", axis: "apps", breakEvenMetrics: []metric{memory, upload},
		Workload: fmt.Sprintf("Every app holds the same texture, and makes a %d×%[1]d edit of its own.", smallEdit),
	}
	for apps := 1; apps <= mostSharers; apps *= 2 {
		w := workload{columns: 1, edit: square(smallEdit, smallEdit), allEdit: true, crossCheck: apps == mostSharers}
		s.Cases = append(s.Cases, newCase(english.Plural(apps, "app", ""), fmt.Sprint(apps), apps, 1, w))
	}
	return s
}

func overlapTextures(side int) Sweep {
	return Sweep{
		key: "overlap_textures", title: "overlap in whole textures", axis: "textures in common", breakEvenMetrics: []metric{memory, upload},
		Workload: fmt.Sprintf("Two apps hold %d textures of %d×%[2]d each, some of them the same. One makes a %d×%[3]d edit.", setColumns*setColumns, side/setColumns, smallEdit),
		Cases:    overlaps(setColumns, 0, 25, 50, 75, 100),
	}
}

func overlapTiles() Sweep {
	return Sweep{
		key: "overlap_tiles", title: "overlap in tiles", axis: "rows in common", breakEvenMetrics: []metric{memory, upload, draw},
		Workload: fmt.Sprintf("One app holds two textures, whose upper rows are the same, and makes a %d×%[1]d edit.", smallEdit),
		Cases:    overlaps(1, 0, 45, 55, 90, 100),
	}
}

func overlaps(columns int, percents ...float64) []*Case {
	var cases []*Case
	for _, percent := range percents {
		w := workload{columns: columns, edit: square(smallEdit, smallEdit), oneConn: columns == 1}
		cases = append(cases, newCase(fmt.Sprint(percent, "% common"), fmt.Sprint(percent, "%"), 2, percent/100, w))
	}
	return cases
}
