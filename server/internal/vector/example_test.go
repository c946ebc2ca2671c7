package vector_test

import (
	"fmt"
	"image"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/vector"
)

func ExampleMeter_Tessellate() {
	line := vector.Path{
		Verbs:  []wire.Verb{wire.VerbMove, wire.VerbLine},
		Points: []wire.Point{{X: 1, Y: 2}, {X: 4, Y: 2}},
	}
	style := vector.Style{ShapeStyle: wire.ShapeStyle{Width: 1}}
	mask, err := new(vector.Meter).Tessellate(line, &style, wire.Matrix{1, 0, 0, 1, 0, 0.25}, image.Rect(0, 0, 100, 100))
	if err != nil {
		panic(err)
	}
	fmt.Printf("%v %d\n", mask.Bounds, mask.Sheets[0].Pix)
	// Output: (1,1)-(4,3) [64 64 64 191 191 191]
}
