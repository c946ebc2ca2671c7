// Package render checks draw lists, and turns them into draw calls.
package render

import (
	"image"
	"math"
	"slices"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
)

// List is a draw list whose structure and numbers have been checked. Handles and
// source rectangles are checked as it is drawn.
type List struct {
	commands      []command
	textures      []protocol.Handle // one for each quad, of all commands
	texts         []textRun
	glyphs        int // in them
	atlas         *resources.GlyphAtlas
	samplesTarget bool
	// Skipped is why some draws in the list will not be made, if any.
	Skipped error
}

type command struct {
	protocol.Command
	color  protocol.Color
	box    image.Rectangle
	tilted []protocol.Matrix
	quads  []quad
	first  int // where its quads' textures, or its texts, start
}

// quad is a protocol.Quad as the shader reads it. Parse moves the texture's handle
// aside, and puts a note in its place.
type quad struct {
	Matrix protocol.Matrix
	Source protocol.Rect
	Color  [4]uint8
	note   note
}

// note is the server's word to the shader on one quad: the corner of the texture
// in its atlas page, 12 bits each way, and these flags.
type note uint32

const (
	noteSolid note = 1 << (24 + iota)
	noteSkip
	noteTinted   // its colour is not white
	noteFiltered // its texels do not fall on pixels
	noteSoft     // nor do its edges
	noteSlanted  // it may be turned, and yet has hard edges
)

// Parse makes l of data, which l goes on using and no client can change. It
// needs no device, so it can run on any goroutine.
func (l *List) Parse(data []byte, target protocol.Handle, setter Typesetter) error {
	clear(l.texts)
	*l = List{commands: l.commands[:0], textures: l.textures[:0], texts: l.texts[:0]}
	for len(data) > 0 {
		head, ok := take[protocol.Command](&data, 1)
		if !ok {
			return errCutShort()
		}
		c := command{Command: head[0], first: len(l.textures)}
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
			if c.quads, ok = take[quad](&data, c.Count); !ok {
				return errCutShort()
			}
			l.annotate(c.quads, target)
		case protocol.DrawText, protocol.DrawGlyphs:
			if err := l.parseText(c.Op, &data, setter); err != nil {
				return err
			}
			continue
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
func take[T protocol.Command | protocol.Color | protocol.Rect | protocol.Matrix | protocol.TextRun | protocol.Glyph | quad](data *[]byte, n uint32) ([]T, bool) {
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

func (l *List) annotate(quads []quad, target protocol.Handle) {
	first := len(l.textures)
	l.textures = slices.Grow(l.textures, len(quads))[:first+len(quads)]
	textures, samples := l.textures[first:], false
	for i := range quads {
		q, n := &quads[i], note(0)
		m, texture := &q.Matrix, protocol.Handle(q.note)
		if q.Color != [4]uint8{0xff, 0xff, 0xff, 0xff} {
			n = noteTinted
		}
		width, height := float32(q.Source.X1-q.Source.X0), float32(q.Source.Y1-q.Source.Y0)
		if m[1] != 0 || m[2] != 0 || !onGrid(m[4], m[0]*width) || !onGrid(m[5], m[3]*height) {
			if n |= noteFiltered | noteSoft; !l.finite(m) {
				n |= noteSkip
			}
		}
		if texture == 0 {
			if n |= noteSolid; q.Source.X1 <= q.Source.X0 || q.Source.Y1 <= q.Source.Y0 {
				n |= noteSkip
			}
		} else if samples = samples || texture == target; m[0] != 1 || m[3] != 1 {
			n |= noteFiltered
		}
		textures[i], q.note = texture, n
	}
	l.samplesTarget = l.samplesTarget || samples
}

// onGrid reports whether an edge and the one a length from it lie between pixels,
// but for the error of a scale that was found by division.
func onGrid(edge, length float32) bool {
	const slack = 1.0 / 4096
	return max(magnitude(edge), magnitude(length)) < magnitude(1<<21) &&
		float32(int32(edge)) == edge && magnitude(length-float32(int32(length+0.5))) < magnitude(slack)
}

// magnitude orders floats by their absolute value, with NaN last.
func magnitude(v float32) uint32 { return math.Float32bits(v) << 1 }

// finite reports whether m is in range, and notes it if not.
func (l *List) finite(m *protocol.Matrix) bool {
	if max(magnitude(m[0]), magnitude(m[1]), magnitude(m[2]), magnitude(m[3]), magnitude(m[4]), magnitude(m[5])) <= magnitude(protocol.MaxCoordinate) {
		return true
	}
	l.skip(protocol.Errorf(protocol.CodeInvalid, "a draw has a position, size or transform that is not a number within ±%d", protocol.MaxCoordinate))
	return false
}

func (l *List) skip(why error) {
	if l.Skipped == nil {
		l.Skipped = why
	}
}
