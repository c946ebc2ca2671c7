package render_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/check"
	"github.com/gpusrv/gpusrv/internal/glyph"
	"github.com/gpusrv/gpusrv/internal/render"
	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
)

// nameless is a client with no fonts, paths, display lists or pipelines.
type nameless struct{}

func (nameless) Item(h protocol.Handle, _ protocol.Kind) (resources.Item, error) {
	return nil, protocol.Errorf(protocol.CodeHandle, "no %v", h)
}

func command[T any](op protocol.DrawOp, count uint32, record T, rest ...byte) []byte {
	return slices.Concat(shm.BytesOf(&protocol.Command{Op: op, Count: count}), shm.BytesOf(&record), rest)
}

// Parse and Renumber agree on whether a list is well formed. Renumber numbers its handles in
// the order of their first use. This needs no device, so it is far
// quicker than the server's FuzzDrawList.
func FuzzParse(f *testing.F) {
	same, all := protocol.Matrix{0: 1, 3: 1}, protocol.Rect{X1: 64, Y1: 64}
	path := slices.Concat(shm.Bytes([]protocol.Verb{protocol.VerbMove, protocol.VerbCubic, protocol.VerbLine, protocol.VerbClose}), shm.Bytes([]float32{0, 0, 40, 0, 0, 40, 9, 9, 0, 30}))
	shape := protocol.Shape{Matrix: same, Visible: all, Path: protocol.PathDesc{Verbs: 4, Points: 5}}
	f.Add(slices.Concat(command(protocol.DrawClipShape, 0, shape, path...), command(protocol.DrawClear, 0, protocol.Color{})))
	shape.Style = protocol.ShapeStyle{Width: 3, MiterLimit: 4, Blur: 2, Cap: protocol.CapRound, Dashes: 2}
	f.Add(command(protocol.DrawShape, 0, shape, append(shm.Bytes([]float32{5, 2}), path...)...))
	f.Add(slices.Concat(command(protocol.DrawClip, 1, all, shm.BytesOf(&same)...), command(protocol.DrawQuads, 2, [2]protocol.Quad{{Matrix: same, Texture: 7}, {Texture: 5}})))
	f.Add(slices.Concat(command(protocol.DrawText, 0, protocol.TextRun{Matrix: same, Visible: all}), command(protocol.DrawList, 0, protocol.Replay{})))
	f.Add(command(protocol.DrawPass, 20, protocol.Pass{}, slices.Concat(shm.BytesOf(&protocol.Step{Op: protocol.StepScissor}), shm.BytesOf(&all))...))
	f.Fuzz(func(t *testing.T, input []byte) {
		aligned := func() []byte { return append(make([]byte, 0, len(input)+16), input...) }
		var list render.List
		defer list.Close()
		parsed := list.Parse(aligned(), 1, render.Env{Names: nameless{}, Press: new(glyph.Press)})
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
			uses[i].Handle = protocol.Handle(i + 1)
		}
		if again := check.Must(render.Renumber(data)); !slices.Equal(again, uses) {
			t.Fatalf("renumbered, its uses are %v, want %v", again, uses)
		}
	})
}
