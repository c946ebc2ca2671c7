package vector

import (
	"image"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Each stage starts one short of a limit that takes seconds to reach, in memory that is never touched.
func TestLimitsOnAShapeAtTheirEdges(t *testing.T) {
	o := outline{budget: new(budget), view: box{hi: vec{9, 9}}, edges: make([]edge, wire.MaxShapeEdges-1, wire.MaxShapeEdges)}
	o.add(vec{1, 1}, vec{2, 2})
	check.OK(t, o.budget.err)
	check.Allocates(t, 1<<20, func() { o.add(vec{2, 2}, vec{1, 1}) })
	check.JustPast(t, o.budget.err, wire.MaxShapeEdges)

	c := cutter{budget: new(budget), pieces: make([]Piece, wire.MaxShapePieces-1, wire.MaxShapePieces+1)}
	c.add(image.Rect(0, 0, 1, 1), solid)
	check.OK(t, c.budget.err)
	c.add(image.Rect(5, 5, 6, 6), solid)
	check.JustPast(t, c.budget.err, wire.MaxShapePieces)

	c = cutter{budget: new(budget), pieces: slices.Repeat([]Piece{{W: sheetSide, H: sheetSide}}, wire.MaxShapeBytes/sheetSide/sheetSide+1)}
	check.Allocates(t, 1<<20, func() { new(packer).pack(&c) })
	check.Equal(t, "the excess", check.Past(t, c.budget.err, wire.MaxShapeBytes), sheetSide*sheetSide)

	var cost Meter
	circle, clip := Path{}.circle(0, 0, 9), image.Rect(-9, -9, 9, 9)
	check.Must(cost.Tessellate(circle, &Style{}, identity, clip))
	steps := cost.Steps - int64(len(circle.Verbs)+len(circle.Points))
	check.Equal(t, "a mask at the limit", short(steps).tessellate(circle, &Style{}, affineOf(identity), clip) != nil, true)
	w := short(steps - 1)
	w.tessellate(circle, &Style{}, affineOf(identity), clip)
	check.JustPast(t, w.budget.err, wire.MaxShapeSteps)
}
