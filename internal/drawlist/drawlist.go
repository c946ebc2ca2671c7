// Package drawlist reads the commands of a draw list in place, for the server to run
// and for the client to find the handles in.
package drawlist

import (
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/protocol"
)

// Op is one command on the wire, with views of whichever records it has.
type Op struct {
	*protocol.Command
	Color  *protocol.Color
	Box    *protocol.Rect
	Tilted []protocol.Matrix
	Quads  []protocol.Quad
	Text   *protocol.TextRun
	Glyphs []protocol.Glyph
	Bytes  []byte // of the text, the path or the steps
	Shape  *protocol.Shape
	Dashes []float32
	Paint  *protocol.Paint
	Stops  []protocol.Stop
	Replay *protocol.Replay
	Pass   *protocol.Pass
}

// reader cuts records off the front of a list. Once it is short, it gives zeros.
type reader struct {
	data  []byte
	short bool
}

type record interface {
	protocol.Command | protocol.Color | protocol.Rect | protocol.Matrix | protocol.Quad | protocol.TextRun | protocol.Glyph |
		protocol.Shape | protocol.Paint | protocol.Stop | protocol.Replay | protocol.Pass | float32
}

func many[T record](r *reader, n uint32) []T {
	var t T
	return shm.View[T](r.bytes(uint64(n) * uint64(unsafe.Sizeof(t))))
}

func one[T record](r *reader) *T {
	if records := many[T](r, 1); len(records) == 1 {
		return &records[0]
	}
	return new(T)
}

// bytes takes n bytes and their padding.
func (r *reader) bytes(n uint64) []byte {
	padded := (n + 3) &^ 3
	if r.short = r.short || padded > uint64(len(r.data)); r.short || n == 0 {
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[padded:]
	return taken
}

// TakeText cuts a text of n bytes, and its padding, off the front of data.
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
	*o = Op{Command: one[protocol.Command](r)}
	switch o.Op {
	case protocol.DrawClear:
		o.Color = one[protocol.Color](r)
	case protocol.DrawClip:
		// A display list has one more, for its upright clip.
		if err := protocol.CheckLimit("tilted clips", int64(o.Count)-1, protocol.MaxTiltedClips); err != nil {
			return err
		}
		o.Box, o.Tilted = one[protocol.Rect](r), many[protocol.Matrix](r, o.Count)
	case protocol.DrawQuads, protocol.DrawMeshes:
		o.Quads = many[protocol.Quad](r, o.Count)
	case protocol.DrawText:
		o.Text = one[protocol.TextRun](r)
		o.Bytes = r.bytes(uint64(o.Text.Style.Length))
	case protocol.DrawGlyphs:
		o.Text = one[protocol.TextRun](r)
		o.Glyphs = many[protocol.Glyph](r, o.Text.Style.Length)
	case protocol.DrawShape, protocol.DrawClipShape:
		o.Shape = one[protocol.Shape](r)
		if o.Dashes = many[float32](r, uint32(o.Shape.Style.Dashes)); o.Object == 0 {
			o.Bytes = r.bytes(uint64(o.Shape.Path.Bytes()))
		}
		if o.Flags&protocol.DrawPainted != 0 {
			o.Paint = one[protocol.Paint](r)
			o.Stops = many[protocol.Stop](r, uint32(o.Paint.Stops))
		}
	case protocol.DrawList, protocol.DrawScene:
		o.Replay = one[protocol.Replay](r)
	case protocol.DrawPass:
		o.Pass, o.Bytes = one[protocol.Pass](r), r.bytes(uint64(o.Count))
	default:
		if !r.short {
			return protocol.Errorf(protocol.CodeUnsupported, "unknown draw command %d", o.Op)
		}
	}
	if r.short {
		return protocol.Errorf(protocol.CodeInvalid, "the draw list ends inside a command")
	}
	return nil
}

// Handles calls visit with each handle in o, and the kind that it must be.
func (o *Op) Handles(visit func(*protocol.Handle, protocol.Kind)) {
	switch {
	case o.Op == protocol.DrawMeshes:
		visit(&o.Object, protocol.KindGeometry)
	case o.Replay != nil:
		visit(&o.Object, protocol.KindList)
	case o.Text != nil:
		visit(&o.Text.Style.Font, protocol.KindFont)
	case o.Shape != nil && o.Object != 0:
		visit(&o.Object, protocol.KindPath)
	}
	if o.Paint != nil && o.Paint.Kind == protocol.PaintImage {
		visit(&o.Paint.Texture, protocol.KindTexture)
	}
	for i := range o.Quads {
		if h := &o.Quads[i].Texture; *h != 0 {
			visit(h, protocol.KindTexture)
		}
	}
}
