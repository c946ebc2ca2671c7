// Package render checks draw lists, and turns them into draw calls.
package render

import (
	"image"
	"math"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/protocol"
)

// List is a draw list whose structure and numbers have been checked. Handles and
// source rectangles are checked as it is drawn.
type List struct {
	commands      []command
	notes         []note // one for each quad, of all commands
	samplesTarget bool
	// Skipped is why some draws in the list will not be made, if any.
	Skipped error
}

type command struct {
	protocol.Command
	color  protocol.Color
	box    image.Rectangle
	tilted []protocol.Matrix
	quads  []protocol.Quad
	first  int // where its quads' notes start
}

// note is the server's word to the shader on one quad: the corner of the texture
// in its atlas page, 12 bits each way, and these flags.
type note uint32

const (
	noteSolid note = 1 << (24 + iota)
	noteSkip
	noteOffGrid // it is scaled, turned or between pixels, so needs filtering
)

// Parse makes l of data, which l goes on using and no client can change. It
// needs no device, so it can run on any goroutine.
func (l *List) Parse(data []byte, target protocol.Handle) error {
	*l = List{commands: l.commands[:0], notes: l.notes[:0]}
	for len(data) > 0 {
		head, ok := take[protocol.Command](&data, 1)
		if !ok {
			return errCutShort()
		}
		c := command{Command: head[0], first: len(l.notes)}
		switch c.Op {
		case protocol.DrawClear:
			color, ok := take[protocol.Color](&data, 1)
			if !ok {
				return errCutShort()
			}
			c.color = color[0]
		case protocol.DrawClip:
			if err := l.parseClip(&c, &data); err != nil {
				return err
			}
		case protocol.DrawQuads, protocol.DrawMeshes:
			if c.quads, ok = take[protocol.Quad](&data, c.Count); !ok {
				return errCutShort()
			}
			l.annotate(c.quads, target)
		default:
			return protocol.Errorf(protocol.CodeUnsupported, "unknown draw command %d", c.Op)
		}
		l.commands = append(l.commands, c)
	}
	return nil
}

func errCutShort() error {
	return protocol.Errorf(protocol.CodeInvalid, "the draw list ends inside a command")
}

// take cuts n records off the front of data.
func take[T protocol.Command | protocol.Color | protocol.Rect | protocol.Matrix | protocol.Quad](data *[]byte, n uint32) ([]T, bool) {
	var record T
	size := uint64(n) * uint64(unsafe.Sizeof(record))
	if size > uint64(len(*data)) {
		return nil, false
	}
	if size == 0 {
		return nil, true
	}
	records := shm.View[T]((*data)[:size])
	*data = (*data)[size:]
	return records, true
}

func (l *List) parseClip(c *command, data *[]byte) error {
	if err := protocol.CheckLimit("tilted clips", int64(c.Count), protocol.MaxTiltedClips); err != nil {
		return err
	}
	box, ok := take[protocol.Rect](data, 1)
	if ok {
		c.tilted, ok = take[protocol.Matrix](data, c.Count)
	}
	if !ok {
		return errCutShort()
	}
	c.box = box[0].Rectangle()
	for i := range c.tilted {
		if m := &c.tilted[i]; !l.finite(m) || m[0]*m[3] == m[1]*m[2] {
			c.box = image.Rectangle{}
		}
	}
	return nil
}

func (l *List) annotate(quads []protocol.Quad, target protocol.Handle) {
	notes, samples := l.notes, false
	for i := range quads {
		q := &quads[i]
		var n note
		m := &q.Matrix
		onGrid := m[1] == 0 && m[2] == 0 && whole(m[4]) && whole(m[5])
		if q.Texture == 0 {
			n, onGrid = noteSolid, onGrid && whole(m[0]) && whole(m[3])
			if q.Source.X1 <= q.Source.X0 || q.Source.Y1 <= q.Source.Y0 {
				n |= noteSkip
			}
		} else {
			onGrid = onGrid && m[0] == 1 && m[3] == 1
			samples = samples || q.Texture == target
		}
		if !onGrid {
			if n |= noteOffGrid; !l.finite(m) {
				n |= noteSkip
			}
		}
		notes = append(notes, n)
	}
	l.notes, l.samplesTarget = notes, l.samplesTarget || samples
}

// whole reports whether v is an integer small enough for exact sums.
func whole(v float32) bool {
	const shift = 3 << 22 // adding it rounds away the fraction of anything smaller
	return float32(v+shift)-shift == v && math.Float32bits(v)<<1 < math.Float32bits(1<<22)<<1
}

// finite reports whether m is in range, and notes it if not.
func (l *List) finite(m *protocol.Matrix) bool {
	// Without the sign, floats are ordered as their bits are, with NaN last.
	size := func(i int) uint32 { return math.Float32bits(m[i]) << 1 }
	if max(size(0), size(1), size(2), size(3), size(4), size(5)) <= math.Float32bits(protocol.MaxCoordinate)<<1 {
		return true
	}
	if l.Skipped == nil {
		l.Skipped = protocol.Errorf(protocol.CodeInvalid, "a draw has a position, size or transform that is not a number within ±%d", protocol.MaxCoordinate)
	}
	return false
}
