package render

import (
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/protocol"
)

// op is one command on the wire, with views of whichever records it has.
type op struct {
	*protocol.Command
	color  *protocol.Color
	box    *protocol.Rect
	tilted []protocol.Matrix
	quads  []quad
	text   *protocol.TextRun
	glyphs []protocol.Glyph
	bytes  []byte // of the text, the path or the steps
	shape  *protocol.Shape
	dashes []float32
	paint  *protocol.Paint
	stops  []protocol.Stop
	replay *protocol.Replay
	pass   *protocol.Pass
}

// reader cuts records off the front of a list. Once it is short, it gives zeros.
type reader struct {
	data  []byte
	short bool
}

type record interface {
	protocol.Command | protocol.Color | protocol.Rect | protocol.Matrix | quad | protocol.TextRun | protocol.Glyph |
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

// next fills o with the next command.
func (r *reader) next(o *op) error {
	*o = op{Command: one[protocol.Command](r)}
	switch o.Op {
	case protocol.DrawClear:
		o.color = one[protocol.Color](r)
	case protocol.DrawClip:
		// A display list has one more, for its upright clip.
		if err := protocol.CheckLimit("tilted clips", int64(o.Count)-1, protocol.MaxTiltedClips); err != nil {
			return err
		}
		o.box, o.tilted = one[protocol.Rect](r), many[protocol.Matrix](r, o.Count)
	case protocol.DrawQuads, protocol.DrawMeshes:
		o.quads = many[quad](r, o.Count)
	case protocol.DrawText:
		o.text = one[protocol.TextRun](r)
		o.bytes = r.bytes(uint64(o.text.Style.Length))
	case protocol.DrawGlyphs:
		o.text = one[protocol.TextRun](r)
		o.glyphs = many[protocol.Glyph](r, o.text.Style.Length)
	case protocol.DrawShape, protocol.DrawClipShape:
		o.shape = one[protocol.Shape](r)
		if o.dashes = many[float32](r, uint32(o.shape.Style.Dashes)); o.Object == 0 {
			o.bytes = r.bytes(uint64(o.shape.Path.Bytes()))
		}
		if o.Flags&protocol.DrawPainted != 0 {
			o.paint = one[protocol.Paint](r)
			o.stops = many[protocol.Stop](r, uint32(o.paint.Stops))
		}
	case protocol.DrawList, protocol.DrawScene:
		o.replay = one[protocol.Replay](r)
	case protocol.DrawPass:
		o.pass, o.bytes = one[protocol.Pass](r), r.bytes(uint64(o.Count))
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

// handles calls visit with each handle in o, and the kind that it must be.
func (o *op) handles(visit func(*protocol.Handle, protocol.Kind)) {
	switch {
	case o.Op == protocol.DrawMeshes:
		visit(&o.Object, protocol.KindGeometry)
	case o.replay != nil:
		visit(&o.Object, protocol.KindList)
	case o.text != nil:
		visit(&o.text.Style.Font, protocol.KindFont)
	case o.shape != nil && o.Object != 0:
		visit(&o.Object, protocol.KindPath)
	}
	if o.paint != nil && o.paint.Kind == protocol.PaintImage {
		visit(&o.paint.Texture, protocol.KindTexture)
	}
	for i := range o.quads {
		if h := (*protocol.Handle)(&o.quads[i].note); *h != 0 {
			visit(h, protocol.KindTexture)
		}
	}
}
