// Package drawlist reads the commands of a draw list in place, for the server to run
// and for the client to find the handles in.
package drawlist

import (
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Op is one command of a draw list. Its fields point into the list, at the records that the command has.
type Op struct {
	*wire.Command
	Color        *wire.Color
	Box          *wire.Rect
	RotatedClips []wire.Matrix
	Quads        []wire.Quad
	Text         *wire.TextRun
	Glyphs       []wire.Glyph
	Bytes        []byte // the text, the path or the steps of a pass
	Shape        *wire.Shape
	Dashes       []float32
	Paint        *wire.Paint
	Stops        []wire.Stop
	Replay       *wire.Replay
	Pass         *wire.Pass
}

// reader takes records from the front of a list. After the list ends too early, it returns zero records.
type reader struct {
	data  []byte
	short bool
}

type record interface {
	wire.Command | wire.Color | wire.Rect | wire.Matrix | wire.Quad | wire.TextRun | wire.Glyph |
		wire.Shape | wire.Paint | wire.Stop | wire.Replay | wire.Pass | float32
}

func takeRecords[T record](r *reader, n uint32) []T {
	var t T
	return shm.View[T](r.bytes(uint64(n) * uint64(unsafe.Sizeof(t))))
}

func takeRecord[T record](r *reader) *T {
	if records := takeRecords[T](r, 1); len(records) == 1 {
		return &records[0]
	}
	return new(T)
}

// bytes takes n bytes and their padding.
func (r *reader) bytes(n uint64) []byte {
	padded := (n + 3) &^ 3
	r.short = r.short || padded > uint64(len(r.data))
	if r.short || n == 0 {
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[padded:]
	return taken
}

// TakeText removes a text of n bytes, and its padding, from the front of data, and returns the text.
func TakeText(data *[]byte, n uint32) ([]byte, bool) {
	r := reader{data: *data}
	text := r.bytes(uint64(n))
	*data = r.data
	return text, !r.short
}

// Take fills o with the command at the front of data, and returns the rest.
func (o *Op) Take(data []byte) ([]byte, error) {
	r := reader{data: data}
	err := r.next(o)
	return r.data, err
}

func (r *reader) next(o *Op) error {
	*o = Op{Command: takeRecord[wire.Command](r)}
	switch o.Op {
	case wire.DrawClear:
		o.Color = takeRecord[wire.Color](r)
	case wire.DrawClip:
		// A display list has one more matrix, for its axis-aligned clip.
		if err := wire.CheckLimit("tilted clips", int64(o.Count)-1, wire.MaxRotatedClips); err != nil {
			return err
		}
		o.Box, o.RotatedClips = takeRecord[wire.Rect](r), takeRecords[wire.Matrix](r, o.Count)
	case wire.DrawQuads, wire.DrawMeshes:
		o.Quads = takeRecords[wire.Quad](r, o.Count)
	case wire.DrawText:
		o.Text = takeRecord[wire.TextRun](r)
		o.Bytes = r.bytes(uint64(o.Text.Style.Length))
	case wire.DrawGlyphs:
		o.Text = takeRecord[wire.TextRun](r)
		o.Glyphs = takeRecords[wire.Glyph](r, o.Text.Style.Length)
	case wire.DrawShape, wire.DrawClipShape:
		o.Shape = takeRecord[wire.Shape](r)
		o.Dashes = takeRecords[float32](r, uint32(o.Shape.Style.Dashes))
		if o.Object == 0 {
			o.Bytes = r.bytes(uint64(o.Shape.Path.Bytes()))
		}
		if o.Flags&wire.DrawPainted != 0 {
			o.Paint = takeRecord[wire.Paint](r)
			o.Stops = takeRecords[wire.Stop](r, uint32(o.Paint.Stops))
		}
	case wire.DrawList, wire.DrawScene:
		o.Replay = takeRecord[wire.Replay](r)
	case wire.DrawPass:
		o.Pass, o.Bytes = takeRecord[wire.Pass](r), r.bytes(uint64(o.Count))
	default:
		if !r.short {
			return wire.Errorf(protocol.CodeUnsupported, "unknown draw command %d", o.Op)
		}
	}
	if r.short {
		return wire.Errorf(protocol.CodeInvalid, "the draw list ends inside a command")
	}
	return nil
}

// Handles calls visit with each handle in o, and the kind that it must be.
func (o *Op) Handles(visit func(*wire.Handle, wire.Kind)) {
	switch {
	case o.Op == wire.DrawMeshes:
		visit(&o.Object, wire.KindGeometry)
	case o.Replay != nil:
		visit(&o.Object, wire.KindList)
	case o.Text != nil:
		visit(&o.Text.Style.Font, wire.KindFont)
	case o.Shape != nil && o.Object != 0:
		visit(&o.Object, wire.KindPath)
	}
	if o.Paint != nil && o.Paint.Kind == wire.PaintImage {
		visit(&o.Paint.Texture, wire.KindTexture)
	}
	for i := range o.Quads {
		if h := &o.Quads[i].Texture; *h != 0 {
			visit(h, wire.KindTexture)
		}
	}
}
