package compare

import (
	"crypto/sha256"
	"image"
	"slices"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// Result is what `gpusrv compare --json` prints. A nil figure was not measured.
type Result struct {
	FramesIdentical *bool    `json:"frames_identical"`
	Arms            Arms     `json:"arms"`
	Saving          Saving   `json:"saving"`
	Workload        Workload `json:"workload"`
	Renderer        string   `json:"renderer"`
	Notes           []string `json:"notes"` // what to know before trusting the figures

	Frame *image.RGBA `json:"-"` // the first built-in app's
}

// Arms are the three ways to run the apps.
type Arms struct {
	OwnContext Arm `json:"own-context"`
	Shared     Arm `json:"shared"`
	Dedup      Arm `json:"dedup"`
}

// Arm is what one way costs.
type Arm struct {
	Setup           string             `json:"setup"`
	Processes       int                `json:"processes"`
	PSSBytes        int64              `json:"pss_bytes"` // includes UnmappedBytes and ObserverBytes
	UnmappedBytes   int64              `json:"unmapped_bytes"`
	ObserverBytes   int64              `json:"observer_bytes"`
	VRAMBytes       *int64             `json:"vram_bytes"`
	VRAMSource      measure.VRAMSource `json:"vram_source,omitempty"`
	TotalBytes      int64              `json:"total_bytes"`
	FirstFrameMS    *float64           `json:"first_frame_ms"`      // the median over the apps
	ColdFrameMS     *float64           `json:"cold_first_frame_ms"` // the first app's
	FramesPerSecond *float64           `json:"frames_per_second"`   // all apps together

	server  client.Info
	settled bool
	digests [][sha256.Size]byte // the digest of each app's first frame
	frame   *image.RGBA
}

// Saving splits the difference in TotalBytes between the first and the last arm.
// A loss is negative.
type Saving struct {
	TotalBytes         int64 `json:"total_bytes"`
	SingleContextBytes int64 `json:"single_context_bytes"`
	DedupBytes         int64 `json:"dedup_bytes"`
}

// Workload says what the apps were. Sizes are for one app.
type Workload struct {
	Apps        int      `json:"apps"`
	Command     []string `json:"command,omitempty"`
	Assets      string   `json:"assets,omitempty"` // where they come from
	AssetFiles  int      `json:"asset_files"`
	AssetBytes  int64    `json:"asset_bytes"` // decoded
	UniqueBytes int64    `json:"unique_bytes"`
	Disjoint    bool     `json:"disjoint"`
}

// namedArm is an Arm and the way to run it.
type namedArm struct {
	*Arm
	name      string
	oneServer bool
	dedup     bool
}

func (a *Arms) each() []namedArm {
	return []namedArm{
		{&a.OwnContext, "own-context", false, false},
		{&a.Shared, "shared", true, false},
		{&a.Dedup, "dedup", true, true},
	}
}

// conclude fills in whatever follows from the three arms' measurements.
func (r *Result) conclude() {
	own, shared, dedup := &r.Arms.OwnContext, &r.Arms.Shared, &r.Arms.Dedup
	r.Renderer, r.Frame = dedup.server.Renderer, dedup.frame
	for _, arm := range r.Arms.each() {
		if dedup.server.Software { // any change in a GPU's memory is another program's
			arm.VRAMBytes, arm.VRAMSource = nil, ""
		}
	}
	for _, arm := range r.Arms.each() {
		arm.TotalBytes = arm.PSSBytes
		if r.hasVRAM() {
			arm.TotalBytes += *arm.VRAMBytes
		}
	}
	r.Saving = Saving{own.TotalBytes - dedup.TotalBytes, own.TotalBytes - shared.TotalBytes, shared.TotalBytes - dedup.TotalBytes}
	if own.digests != nil {
		r.FramesIdentical = new(slices.Equal(own.digests, shared.digests) && slices.Equal(own.digests, dedup.digests))
	}
	r.Notes = r.notes()
}

// hasVRAM reports whether every arm has a figure, without which totals that
// include it could not be compared.
func (r *Result) hasVRAM() bool {
	return !slices.ContainsFunc(r.Arms.each(), func(a namedArm) bool { return a.VRAMBytes == nil })
}
