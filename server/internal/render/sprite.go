package render

import (
	"image"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// fewSprites are not worth a variant of the shader.
	fewSprites = 32
	// spriteSide is the most that one has. A larger quad is cut to the clip, which keeps its texels exact.
	spriteSide = 1 << 9
)

// sprites are a run of quads that each put part of a texture on whole pixels, at its own size, as
// stamps. To draw them, the device's thread looks at each texture rather than each quad. A display
// list keeps its runs in this form, so replaying one is a single copy.
type sprites struct {
	stamps []stamp
	which  []uint16 // of the sheets, for each stamp
	sheets []sheet
	notes  note
	pixels int64
}

// sheet is a texture that sprites are cut from.
type sheet struct {
	texture wire.Handle
	u, v    uint16 // how far they reach in it
	// at is the corner that their stamps count from, and moved its last change. Once the sprites
	// are made, only the device's thread uses these and the stamps.
	at, moved [2]uint16
}

// placedSprites are sprites in a list.
type placedSprites struct {
	sprites
	from  *Recording // whose parts the textures are, or nil
	shift image.Point
}

// cutSprites returns the quads as sprites, unless one is no sprite or samples the target. They are
// appended to room.
func cutSprites(room *sprites, quads []wire.Quad, target wire.Handle) (s sprites, ok bool) {
	if len(quads) < fewSprites || len(quads) > math.MaxUint16 || !looksLikeSprite(&quads[0]) {
		return s, false
	}
	n, first := len(quads), len(room.sheets)
	room.stamps, room.which = slices.Grow(room.stamps, n), slices.Grow(room.which, n)
	s.stamps, s.which = room.stamps[len(room.stamps):][:n], room.which[len(room.which):][:n]
	s.pixels, s.notes, ok = stampQuads(s.stamps, quads)
	if !ok {
		return s, false
	}
	var lately [512]uint16 // a texture whose slot is taken just becomes another sheet
	sheets := room.sheets
	for i := range quads {
		q := &quads[i]
		slot := &lately[q.Texture%wire.Handle(len(lately))]
		if at := first + int(*slot); at == len(sheets) || sheets[at].texture != q.Texture {
			if q.Texture == 0 || q.Texture == target {
				return s, false
			}
			*slot, sheets = uint16(len(sheets)-first), append(sheets, sheet{texture: q.Texture})
		}
		t := &sheets[first+int(*slot)]
		s.which[i], t.u, t.v = *slot, max(t.u, uint16(q.Source.X1)), max(t.v, uint16(q.Source.Y1))
	}
	room.stamps, room.which, room.sheets = room.stamps[:len(room.stamps)+n], room.which[:len(room.which)+n], sheets
	s.sheets = sheets[first:]
	return s, true
}

func looksLikeSprite(q *wire.Quad) bool { return q.Texture != 0 && onlyMoves(&q.Matrix) }

func onlyMoves(m *wire.Matrix) bool {
	const one = 0x3f800000
	return (math.Float32bits(m[0])^one)|magnitude(m[1])|magnitude(m[2])|(math.Float32bits(m[3])^one) == 0
}

// stampQuads returns the pixels that they cover, and their notes.
func stampQuads(stamps []stamp, quads []wire.Quad) (pixels int64, notes note, ok bool) {
	stamps = stamps[:len(quads)]
	for i := range quads {
		q, to := &quads[i], &stamps[i]
		x, y := int16(int32(q.Matrix[4])), int16(int32(q.Matrix[5]))
		u, v, w, h := q.Source.X0, q.Source.Y0, q.Source.X1-q.Source.X0, q.Source.Y1-q.Source.Y0
		if !onlyMoves(&q.Matrix) || float32(x) != q.Matrix[4] || float32(y) != q.Matrix[5] ||
			uint32(u|v) > math.MaxInt16 || uint32((w-1)|(h-1)) >= spriteSide {
			return 0, 0, false
		}
		if q.Color != [4]uint8{0xff, 0xff, 0xff, 0xff} {
			notes = noteTinted
		}
		to.x, to.y, to.color, pixels = x, y, q.Color, pixels+int64(w*h)
		to.spot.W, to.spot.H, to.spot.U, to.spot.V = uint16(w), uint16(h), uint16(u), uint16(v)
	}
	return pixels, notes, true
}

func (s *sprites) bytes() int { return sizeOf(s.stamps) + sizeOf(s.which) + sizeOf(s.sheets) }

// keepSprites makes sprites of a display list's quads, if it can, and returns their bytes.
func (r *Recording) keepSprites(quads []wire.Quad) int {
	s, ok := cutSprites(new(sprites), quads, 0)
	if !ok {
		return 0
	}
	if r.sprites == nil {
		r.sprites = make(map[*wire.Quad]sprites)
	}
	r.sprites[&quads[0]] = s
	return s.bytes()
}

// addSprites reports whether it could add the quads as those.
func (l *List) addSprites(quads []wire.Quad, s *scope) (ok bool) {
	run := placedSprites{from: s.from}
	if s.from == nil {
		run.sprites, ok = cutSprites(&l.streamed, quads, s.target)
	} else if m := &s.matrix; len(quads) > 0 && s.opacity == 1 && onlyMoves(m) && whole(m[4]) && whole(m[5]) {
		run.sprites, ok = s.from.sprites[&quads[0]]
		run.shift = image.Pt(int(m[4]), int(m[5]))
	}
	if ok {
		l.commands = append(l.commands, command{Command: wire.Command{Op: opSprites}, clip: s.clip, first: len(l.sprites)})
		l.sprites = append(l.sprites, run)
	}
	return ok
}

// area is the pixels of one on the target.
func (s *placedSprites) area(i int) image.Rectangle {
	one := &s.stamps[i]
	return image.Rect(0, 0, int(one.spot.W), int(one.spot.H)).Add(image.Pt(int(one.x), int(one.y)).Add(s.shift))
}
