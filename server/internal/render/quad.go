package render

import (
	"slices"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol/drawlist"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// quad is a wire.Quad as the shader reads it. Parse moves the texture's handle to List.textures, and puts flags in its
// place.
type quad struct {
	Matrix wire.Matrix
	Source wire.Rect
	Color  [4]uint8
	flags  quadFlags
}

// quadFlags holds the position of a quad's texture in its atlas page, in 12 bits for each axis, and the flags below.
type quadFlags uint32

const (
	flagSolid quadFlags = 1 << (24 + iota)
	flagSkip
	flagTinted   // its colour is not white
	flagFiltered // its texels do not fall on pixels
	flagSoft     // its edges do not fall between pixels
	flagSlanted  // it may be rotated, but has hard edges
)

func (l *List) addQuads(o *drawlist.Op, s *scope) {
	if o.Op == wire.DrawQuads && l.addSprites(o.Quads, s) {
		return
	}
	c := command{Command: *o.Command, clip: s.clip, first: len(l.textures), quads: shm.View[quad](shm.Bytes(o.Quads))}
	if s.list == nil {
		c.pixels = l.setFlags(c.quads, s.target)
		l.commands = append(l.commands, c)
		return
	}
	start := len(l.replayed)
	l.replayed = append(l.replayed, c.quads...)
	c.quads, c.pinned = l.replayed[start:], true
	for i := range c.quads {
		q := &c.quads[i]
		q.Matrix, q.Color = compose(&q.Matrix, &s.matrix), s.faded(q.Color)
		if q.flags != 0 {
			if pin := s.list.pin(wire.Handle(q.flags)); len(l.pins) == 0 || l.pins[len(l.pins)-1] != pin {
				l.pins = append(l.pins, pin)
			}
			q.flags = quadFlags(len(l.pins))
		}
	}
	c.pixels = l.setFlags(c.quads, 0)
	if c.Op == wire.DrawMeshes {
		c.mesh = s.list.pin(c.Object)
	}
	if last := l.last(s); last != nil && last.pinned && last.Op == c.Op && last.Flags == c.Flags && last.mesh == c.mesh {
		last.quads, last.pixels = l.replayed[start-len(last.quads):], last.pixels+c.pixels
	} else {
		l.commands = append(l.commands, c)
	}
}

// setFlags replaces each quad's texture handle with its flags, and returns the pixels that the quads cover.
func (l *List) setFlags(quads []quad, target wire.Handle) (pixels float32) {
	first := len(l.textures)
	l.textures = slices.Grow(l.textures, len(quads))[:first+len(quads)]
	textures, samples := l.textures[first:], false
	var last quadClass // most quads have the same class as the one before
	for i := range quads {
		q := &quads[i]
		if i == 0 || !last.matches(q) {
			last = classOf(q)
		}
		n, m, texture := last.flags, &q.Matrix, wire.Handle(q.flags)
		pixels += last.pixels
		if q.Color != [4]uint8{0xff, 0xff, 0xff, 0xff} {
			n |= flagTinted
		}
		if n&flagSoft != 0 || !integral(m[4]) || !integral(m[5]) {
			n |= flagFiltered | flagSoft
			if !l.checkMatrix(m) {
				n |= flagSkip
			}
		}
		if texture == 0 {
			n |= last.ifSolid
		} else {
			n, samples = n|last.ifTextured, samples || texture == target
		}
		textures[i], q.flags = texture, n
	}
	l.samplesTarget = l.samplesTarget || samples
	return pixels
}

// quadClass caches what depends only on a quad's size and the linear part of its matrix.
type quadClass struct {
	linear                     [2]uint64 // the bits of the matrix's first four elements
	width, height              int32
	pixels                     float32
	flags, ifSolid, ifTextured quadFlags
}

func (f *quadClass) matches(q *quad) bool {
	m := (*[2]uint64)(unsafe.Pointer(&q.Matrix))
	return m[0] == f.linear[0] && m[1] == f.linear[1] && q.Source.X1-q.Source.X0 == f.width && q.Source.Y1-q.Source.Y0 == f.height
}

func classOf(q *quad) quadClass {
	m := &q.Matrix
	f := quadClass{linear: *(*[2]uint64)(unsafe.Pointer(m)), width: q.Source.X1 - q.Source.X0, height: q.Source.Y1 - q.Source.Y0, ifSolid: flagSolid}
	width, height := float32(f.width), float32(f.height)
	f.pixels = wire.Abs(determinant(m) * width * height)
	if m[1] != 0 || m[2] != 0 || !nearlyIntegral(m[0]*width) || !nearlyIntegral(m[3]*height) {
		f.flags = flagSoft
	}
	if f.width <= 0 || f.height <= 0 {
		f.ifSolid |= flagSkip
	}
	if m[0] != 1 || m[3] != 1 {
		f.ifTextured = flagFiltered
	}
	return f
}

// maxIntegral is the magnitude from which a float32 is too coarse to show that an edge lies between two pixels.
const maxIntegral = 1 << 21

func integral(edge float32) bool {
	return magnitude(edge) < magnitude(maxIntegral) && float32(int32(edge)) == edge
}

// nearlyIntegral tolerates the rounding error of a scale that was found by division.
func nearlyIntegral(length float32) bool {
	const slack = 1.0 / 4096
	return magnitude(length) < magnitude(maxIntegral) && magnitude(length-float32(int32(length+0.5))) < magnitude(slack)
}
