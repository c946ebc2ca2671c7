package render

import (
	"slices"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol/drawlist"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// quad is a wire.Quad as the shader reads it. Parse moves the texture's handle
// aside, and puts a note in its place.
type quad struct {
	Matrix wire.Matrix
	Source wire.Rect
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

func (l *List) addQuads(o *drawlist.Op, s *scope) {
	if o.Op == wire.DrawQuads && l.addSprites(o.Quads, s) {
		return
	}
	c := command{Command: *o.Command, clip: s.clip, first: len(l.textures), quads: shm.View[quad](shm.Bytes(o.Quads))}
	if s.from == nil {
		c.pixels = l.annotate(c.quads, s.target)
		l.commands = append(l.commands, c)
		return
	}
	start := len(l.replayed)
	l.replayed = append(l.replayed, c.quads...)
	c.quads, c.pinned = l.replayed[start:], true
	for i := range c.quads {
		q := &c.quads[i]
		q.Matrix, q.Color = compose(&q.Matrix, &s.matrix), s.faded(q.Color)
		if q.note != 0 {
			if pin := s.from.pin(wire.Handle(q.note)); len(l.pins) == 0 || l.pins[len(l.pins)-1] != pin {
				l.pins = append(l.pins, pin)
			}
			q.note = note(len(l.pins))
		}
	}
	c.pixels = l.annotate(c.quads, 0)
	if c.Op == wire.DrawMeshes {
		c.mesh = s.from.pin(c.Object)
	}
	if last := l.last(s); last != nil && last.pinned && last.Op == c.Op && last.Flags == c.Flags && last.mesh == c.mesh {
		last.quads, last.pixels = l.replayed[start-len(last.quads):], last.pixels+c.pixels
	} else {
		l.commands = append(l.commands, c)
	}
}

// annotate returns the pixels that the quads cover.
func (l *List) annotate(quads []quad, target wire.Handle) (pixels float32) {
	first := len(l.textures)
	l.textures = slices.Grow(l.textures, len(quads))[:first+len(quads)]
	textures, samples := l.textures[first:], false
	var last form // most quads have that of the one before
	for i := range quads {
		q := &quads[i]
		if i == 0 || !last.fits(q) {
			last = formOf(q)
		}
		n, m, texture := last.note, &q.Matrix, wire.Handle(q.note)
		pixels += last.pixels
		if q.Color != [4]uint8{0xff, 0xff, 0xff, 0xff} {
			n |= noteTinted
		}
		if n&noteSoft != 0 || !whole(m[4]) || !whole(m[5]) {
			n |= noteFiltered | noteSoft
			if !l.finite(m) {
				n |= noteSkip
			}
		}
		if texture == 0 {
			n |= last.ifSolid
		} else {
			n, samples = n|last.ifTextured, samples || texture == target
		}
		textures[i], q.note = texture, n
	}
	l.samplesTarget = l.samplesTarget || samples
	return pixels
}

// form is what follows from a quad's size and stretch, wherever it is.
type form struct {
	linear                    [2]uint64 // the bits of the matrix's first four
	width, height             int32
	pixels                    float32
	note, ifSolid, ifTextured note
}

func (f *form) fits(q *quad) bool {
	m := (*[2]uint64)(unsafe.Pointer(&q.Matrix))
	return m[0] == f.linear[0] && m[1] == f.linear[1] && q.Source.X1-q.Source.X0 == f.width && q.Source.Y1-q.Source.Y0 == f.height
}

func formOf(q *quad) form {
	m := &q.Matrix
	f := form{linear: *(*[2]uint64)(unsafe.Pointer(m)), width: q.Source.X1 - q.Source.X0, height: q.Source.Y1 - q.Source.Y0, ifSolid: noteSolid}
	width, height := float32(f.width), float32(f.height)
	f.pixels = wire.Abs(stretch(m) * width * height)
	if m[1] != 0 || m[2] != 0 || !nearlyWhole(m[0]*width) || !nearlyWhole(m[3]*height) {
		f.note = noteSoft
	}
	if f.width <= 0 || f.height <= 0 {
		f.ifSolid |= noteSkip
	}
	if m[0] != 1 || m[3] != 1 {
		f.ifTextured = noteFiltered
	}
	return f
}

// onGrid is the furthest that an edge can be, and still be said to lie between two pixels.
const onGrid = 1 << 21

func whole(edge float32) bool {
	return magnitude(edge) < magnitude(onGrid) && float32(int32(edge)) == edge
}

// nearlyWhole forgives the error of a scale that was found by division.
func nearlyWhole(length float32) bool {
	const slack = 1.0 / 4096
	return magnitude(length) < magnitude(onGrid) && magnitude(length-float32(int32(length+0.5))) < magnitude(slack)
}
