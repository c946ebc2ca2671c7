package glyph

import (
	"image"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/vector"
)

// Each case starts a triangle's cost short of a limit that takes seconds to reach.
func TestLimitsOnAListsShapes(t *testing.T) {
	data := slices.Concat([]byte{byte(wire.VerbMove), byte(wire.VerbLine), byte(wire.VerbLine), 0}, shm.Bytes([]float32{0, 0, 9, 0, 0, 9}))
	triangle := check.Must(NewOutline(wire.PathDesc{Verbs: 3, Points: 3}, data))
	draw := func(s *Batch, scale float32) error {
		s.Rasterizer = NewRasterizer(nil, nil)
		_, _, err := s.Shape(&triangle, new(vector.Style), wire.Matrix{0: scale, 3: scale}, image.Rect(0, 0, 1<<20, 1<<20))
		return err
	}
	var cost Batch
	check.OK(t, draw(&cost, 1))

	check.OK(t, draw(&Batch{rasterized: wire.MaxListGlyphBytes - cost.rasterized, meter: vector.Meter{Steps: wire.MaxListSteps - cost.meter.Steps}}, 1))
	check.JustPast(t, draw(&Batch{rasterized: wire.MaxListGlyphBytes - cost.rasterized + 1}, 1), wire.MaxListGlyphBytes)
	check.JustPast(t, draw(&Batch{meter: vector.Meter{Steps: wire.MaxListSteps - cost.meter.Steps + 1}}, 1), wire.MaxListSteps)

	failing := &Batch{meter: vector.Meter{Steps: wire.MaxListSteps}}
	check.Past(t, draw(failing, 1e5), wire.MaxSide)
	check.Past(t, failing.Err(), wire.MaxListSteps)
}
