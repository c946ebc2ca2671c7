package compare

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/internal/tools/demo"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

func size(bytes int64) string { return cli.Size(bytes).String() }

func (w Workload) String() string {
	if len(w.Command) > 0 {
		words := slices.Clone(w.Command)
		for i, word := range words {
			if word == "" || strings.ContainsAny(word, " \t\n\"'") {
				words[i] = strconv.Quote(word)
			}
		}
		return english.Plural(w.Apps, "copy", "copies") + " of: " + strings.Join(words, " ")
	}
	sharing := "the same in every app"
	if w.Disjoint {
		sharing = "recoloured so that the apps have nothing in common"
	}
	return fmt.Sprintf("%s at %d×%d. Each draws %s (%s decoded; %s), %d meshes of %d triangles and a lit glTF model of %d, %s; a line of Latin text; and %s of content of its own.",
		english.Plural(w.Apps, "app", ""), demo.FrameWidth, demo.FrameHeight, english.Plural(w.AssetFiles, "image", ""), size(w.AssetBytes), w.Assets,
		demo.MeshCount, demo.MeshTriangles, knotTriangles, sharing, size(w.UniqueBytes))
}

// finding returns the result in one sentence.
func (r *Result) finding() string {
	own, dedup := r.Arms.OwnContext.TotalBytes, r.Arms.Dedup.TotalBytes
	return fmt.Sprintf("Through one server with dedup, the apps take %s in place of %s: %.0f%% as much.",
		size(dedup), size(own), 100*float64(dedup)/float64(own))
}

// split says how much of the saving is due to the single context, and how much to dedup.
func (s Saving) split() string {
	part := func(bytes int64) string {
		switch {
		case bytes < 0:
			return "costs " + size(-bytes)
		case s.SingleContextBytes < 0 || s.DedupBytes < 0 || s.TotalBytes == 0:
			return "saves " + size(bytes)
		}
		return fmt.Sprintf("saves %s (%.0f%% of the saving)", size(bytes), 100*float64(bytes)/float64(s.TotalBytes))
	}
	return fmt.Sprintf("The single context %s, and dedup %s.", part(s.SingleContextBytes), part(s.DedupBytes))
}

func (r *Result) verdict() string {
	switch {
	case r.FramesIdentical == nil:
		return "Not verified: that the arms drew the same frames. Frames and frame rate are read from the built-in app only."
	case *r.FramesIdentical:
		return "Each app drew an identical frame in all three arms."
	}
	return "THE ARMS DREW DIFFERENT FRAMES, so these figures do not compare like with like."
}

func (r *Result) notes() []string {
	notes := []string{r.verdict()}
	own, dedup := r.Arms.OwnContext, r.Arms.Dedup
	if len(r.Workload.Command) > 0 {
		notes = append(notes, "Here own-context is one private server for each app, and its first frame includes that server's start.")
	}
	if own.FirstFrameMS == nil {
		notes = append(notes, `The program does not print "ready", so its first frame was not timed.`)
	}
	switch {
	case dedup.server.Software:
		notes = append(notes, "The renderer is the CPU: there is no VRAM, and PSS includes the textures.")
	case !r.hasVRAM():
		notes = append(notes, "The driver does not give VRAM for every arm, so the totals leave it out, and most textures with it.")
	case slices.ContainsFunc(r.Arms.each(), func(a namedArm) bool { return a.VRAMSource == measure.FromChange }):
		notes = append(notes, "VRAM is the change over the whole device, so other programs can disturb it.")
	}
	if own.FramesPerSecond != nil && *dedup.FramesPerSecond < 0.9**own.FramesPerSecond {
		notes = append(notes, fmt.Sprintf("With all apps drawing at once, one context reaches only %.0f%% of the frame rate of many.",
			100**dedup.FramesPerSecond / *own.FramesPerSecond))
	}
	for _, arm := range r.Arms.each() {
		if !arm.settled {
			notes = append(notes, "The memory of "+arm.name+" was still changing when it was measured.")
		}
	}
	return notes
}
