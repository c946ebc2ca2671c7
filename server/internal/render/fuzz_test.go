package render_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

// noItems is a client with no fonts, paths, display lists or pipelines.
type noItems struct{}

func (noItems) Item(h wire.Handle, _ wire.Kind) (resources.Item, error) {
	return nil, wire.Errorf(protocol.CodeHandle, "no %v", h)
}

func command[T any](op wire.DrawOp, count uint32, record T, rest ...byte) []byte {
	return slices.Concat(shm.BytesOf(&wire.Command{Op: op, Count: count}), shm.BytesOf(&record), rest)
}

// Parse and Renumber agree on whether a list is well formed. Renumber numbers its handles in
// the order of their first use. This needs no device, so it is far
// quicker than the server's FuzzDrawList.
func FuzzParse(f *testing.F) {
	same, all := wire.Matrix{0: 1, 3: 1}, wire.Rect{X1: 64, Y1: 64}
	path := slices.Concat(shm.Bytes([]wire.Verb{wire.VerbMove, wire.VerbCubic, wire.VerbLine, wire.VerbClose}), shm.Bytes([]float32{0, 0, 40, 0, 0, 40, 9, 9, 0, 30}))
	shape := wire.Shape{Matrix: same, Visible: all, Path: wire.PathDesc{Verbs: 4, Points: 5}}
	f.Add(slices.Concat(command(wire.DrawClipShape, 0, shape, path...), command(wire.DrawClear, 0, wire.Color{})))
	shape.Style = wire.ShapeStyle{Width: 3, MiterLimit: 4, Blur: 2, Cap: protocol.CapRound, Dashes: 2}
	f.Add(command(wire.DrawShape, 0, shape, append(shm.Bytes([]float32{5, 2}), path...)...))
	f.Add(slices.Concat(command(wire.DrawClip, 1, all, shm.BytesOf(&same)...), command(wire.DrawQuads, 2, [2]wire.Quad{{Matrix: same, Texture: 7}, {Texture: 5}})))
	f.Add(slices.Concat(command(wire.DrawText, 0, wire.TextRun{Matrix: same, Visible: all}), command(wire.DrawList, 0, wire.Replay{})))
	f.Add(command(wire.DrawPass, 20, wire.Pass{}, slices.Concat(shm.BytesOf(&wire.Step{Op: wire.StepScissor}), shm.BytesOf(&all))...))
	f.Fuzz(func(t *testing.T, input []byte) {
		aligned := func() []byte { return append(make([]byte, 0, len(input)+16), input...) }
		var list render.List
		defer list.Close()
		parsed := list.Parse(aligned(), 1, render.Env{ItemResolver: noItems{}, Rasterizer: glyph.NewRasterizer(nil, nil)})
		if _, coded := errors.AsType[*protocol.Error](parsed); parsed != nil && !coded {
			t.Fatalf("an error has no code: %v", parsed)
		}
		data := aligned()
		uses, err := render.Renumber(data)
		if err != nil {
			check.Equal(t, "Parse refuses it too, or it is only unfit to record", parsed != nil || errors.Is(err, protocol.CodeInvalid), true)
			return
		}
		check.Equal(t, "Parse takes it, within the limits", parsed == nil || errors.Is(parsed, protocol.CodeLimit), true)
		for i := range uses {
			uses[i].Handle = wire.Handle(i + 1)
		}
		if again := check.Must(render.Renumber(data)); !slices.Equal(again, uses) {
			t.Fatalf("renumbered, its uses are %v, want %v", again, uses)
		}
	})
}
