package render

import (
	"image"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// minSprites is the fewest quads that are worth a change of shader variant.
	minSprites = 32
	// maxSpriteSide is the longest side of a sprite. A larger quad is cut to the clip, which keeps its texels exact.
	maxSpriteSide = 1 << 9
)

// sprites are quads that each copy part of a texture, unscaled, to whole pixels, converted to blits. To draw them, the
// device's thread looks up each texture rather than each quad. A display list caches them, so a replay is a single
// copy.
type sprites struct {
	blits       []blit
	sourceIndex []uint16 // for each blit, an index in sources
	sources     []source
	flags       quadFlags
	pixels      int64
}

// source is a texture that sprites are cut from.
type source struct {
	texture wire.Handle
	u, v    uint16 // the largest coordinates that the sprites use
	// at is the atlas position that the blits' coordinates include, and moved is its last change. Once the sprites are
	// made, only the device's thread uses these fields and the blits.
	at, moved [2]uint16
}

// placedSprites are sprites with their position in a list.
type placedSprites struct {
	sprites
	list  *DisplayList // the display list whose Parts the handles refer to, or nil
	shift image.Point
}

// makeSprites converts the quads to sprites, whose memory it appends to buffer. It fails if a quad is not a sprite or
// samples the target.
func makeSprites(buffer *sprites, quads []wire.Quad, target wire.Handle) (s sprites, ok bool) {
	if len(quads) < minSprites || len(quads) > math.MaxUint16 || quads[0].Texture == 0 || !isTranslation(&quads[0].Matrix) {
		return s, false
	}
	n, first := len(quads), len(buffer.sources)
	buffer.blits, buffer.sourceIndex = slices.Grow(buffer.blits, n), slices.Grow(buffer.sourceIndex, n)
	s.blits, s.sourceIndex = buffer.blits[len(buffer.blits):][:n], buffer.sourceIndex[len(buffer.sourceIndex):][:n]
	s.pixels, s.flags, ok = quadsToBlits(s.blits, quads)
	if !ok {
		return s, false
	}
	var sourceOf [512]uint16 // a hash table of sources; after a collision, a texture gets a second source
	sources := buffer.sources
	for i := range quads {
		q := &quads[i]
		slot := &sourceOf[q.Texture%wire.Handle(len(sourceOf))]
		if at := first + int(*slot); at == len(sources) || sources[at].texture != q.Texture {
			if q.Texture == 0 || q.Texture == target {
				return s, false
			}
			*slot, sources = uint16(len(sources)-first), append(sources, source{texture: q.Texture})
		}
		t := &sources[first+int(*slot)]
		s.sourceIndex[i], t.u, t.v = *slot, max(t.u, uint16(q.Source.X1)), max(t.v, uint16(q.Source.Y1))
	}
	buffer.blits, buffer.sourceIndex, buffer.sources = buffer.blits[:len(buffer.blits)+n], buffer.sourceIndex[:len(buffer.sourceIndex)+n], sources
	s.sources = sources[first:]
	return s, true
}

func isTranslation(m *wire.Matrix) bool {
	const one = 0x3f800000
	return (math.Float32bits(m[0])^one)|magnitude(m[1])|magnitude(m[2])|(math.Float32bits(m[3])^one) == 0
}

// quadsToBlits fills in the blits, and returns the pixels that they cover and the union of their flags.
func quadsToBlits(blits []blit, quads []wire.Quad) (pixels int64, flags quadFlags, ok bool) {
	blits = blits[:len(quads)]
	for i := range quads {
		q, to := &quads[i], &blits[i]
		x, y := int16(int32(q.Matrix[4])), int16(int32(q.Matrix[5]))
		u, v, w, h := q.Source.X0, q.Source.Y0, q.Source.X1-q.Source.X0, q.Source.Y1-q.Source.Y0
		if !isTranslation(&q.Matrix) || float32(x) != q.Matrix[4] || float32(y) != q.Matrix[5] ||
			uint32(u|v) > math.MaxInt16 || uint32((w-1)|(h-1)) >= maxSpriteSide {
			return 0, 0, false
		}
		if q.Color != [4]uint8{0xff, 0xff, 0xff, 0xff} {
			flags = flagTinted
		}
		to.x, to.y, to.color, pixels = x, y, q.Color, pixels+int64(w*h)
		to.spot.W, to.spot.H, to.spot.U, to.spot.V = uint16(w), uint16(h), uint16(u), uint16(v)
	}
	return pixels, flags, true
}

func (s *sprites) bytes() int { return sizeOf(s.blits) + sizeOf(s.sourceIndex) + sizeOf(s.sources) }

// cacheSprites converts a display list's quads to sprites, if it can, and returns their bytes.
func (r *DisplayList) cacheSprites(quads []wire.Quad) int {
	s, ok := makeSprites(new(sprites), quads, 0)
	if !ok {
		return 0
	}
	if r.sprites == nil {
		r.sprites = make(map[*wire.Quad]sprites)
	}
	r.sprites[&quads[0]] = s
	return s.bytes()
}

// addSprites adds the quads as sprites, and reports whether that was possible.
func (l *List) addSprites(quads []wire.Quad, s *scope) (ok bool) {
	run := placedSprites{list: s.list}
	if s.list == nil {
		run.sprites, ok = makeSprites(&l.streamed, quads, s.target)
	} else if m := &s.matrix; len(quads) > 0 && s.opacity == 1 && isTranslation(m) && integral(m[4]) && integral(m[5]) {
		run.sprites, ok = s.list.sprites[&quads[0]]
		run.shift = image.Pt(int(m[4]), int(m[5]))
	}
	if ok {
		l.commands = append(l.commands, command{Command: wire.Command{Op: opSprites}, clip: s.clip, first: len(l.sprites)})
		l.sprites = append(l.sprites, run)
	}
	return ok
}

// area returns the target's pixels that sprite i covers.
func (s *placedSprites) area(i int) image.Rectangle {
	b := &s.blits[i]
	return image.Rect(0, 0, int(b.spot.W), int(b.spot.H)).Add(image.Pt(int(b.x), int(b.y)).Add(s.shift))
}
