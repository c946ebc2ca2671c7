package render

import (
	"image"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/internal/resources"
	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/internal/wire"
)

const (
	// fewSprites are not worth a variant of the shader.
	fewSprites = 32
	// spriteSide is more than any has. A larger quad is cut to the clip, which keeps its texels exact.
	spriteSide = 1 << 9
)

// sprites are a run of quads that each put part of a texture on whole pixels, at its own size.
// The device's thread then has less than half as much to read, and a display list keeps its
// runs in this form, so that replaying one costs nothing until it is drawn.
type sprites struct {
	stamps   []stamp // each counts from its texture's corner
	textures []wire.Handle
	notes    note

	pins     []*resources.Pin // in a display list, what textures count from 1 among
	firstPin wire.Handle      // where List.pins has those
	dx, dy   int32
}

// appendQuads reports whether the quads are all sprites, of textures other than the target.
func (s *sprites) appendQuads(quads []wire.Quad, target wire.Handle) bool {
	first, white := len(s.stamps), [4]uint8{0xff, 0xff, 0xff, 0xff}
	s.stamps, s.textures = slices.Grow(s.stamps, len(quads)), slices.Grow(s.textures, len(quads))
	stamps, textures := s.stamps[first:][:len(quads)], s.textures[first:][:len(quads)]
	for i := range quads {
		q, to := &quads[i], &stamps[i]
		x, y, ok := shiftOf(&q.Matrix)
		u, v, w, h := q.Source.X0, q.Source.Y0, q.Source.X1-q.Source.X0, q.Source.Y1-q.Source.Y0
		if !ok || q.Texture == 0 || q.Texture == target || x != int32(int16(x)) || y != int32(int16(y)) ||
			uint32(u|v) > math.MaxInt16 || uint32((w-1)|(h-1)) >= spriteSide-1 {
			return false
		}
		if q.Color != white {
			s.notes = noteTinted
		}
		to.x, to.y, to.color, textures[i] = int16(x), int16(y), q.Color, q.Texture
		to.spot.W, to.spot.H, to.spot.U, to.spot.V = uint16(w), uint16(h), uint16(u), uint16(v)
	}
	s.stamps, s.textures = s.stamps[:first+len(quads)], s.textures[:first+len(quads)]
	return true
}

// shiftOf reports whether m only moves, by whole pixels.
func shiftOf(m *wire.Matrix) (x, y int32, ok bool) {
	x, y = int32(m[4]), int32(m[5])
	return x, y, m[0] == 1 && m[1] == 0 && m[2] == 0 && m[3] == 1 && float32(x) == m[4] && float32(y) == m[5]
}

// keepSprites makes sprites of a display list's quads, if it can, and returns their bytes.
func (r *Recording) keepSprites(quads []wire.Quad) int {
	var s sprites
	if len(quads) < fewSprites || !s.appendQuads(quads, 0) {
		return 0
	}
	numbers := make(map[wire.Handle]wire.Handle)
	for i, part := range s.textures {
		if numbers[part] == 0 {
			s.pins = append(s.pins, r.pin(part))
			numbers[part] = wire.Handle(len(s.pins))
		}
		s.textures[i] = numbers[part]
	}
	if r.sprites == nil {
		r.sprites = make(map[*wire.Quad]sprites)
	}
	r.sprites[&quads[0]] = s
	return sizeOf(s.stamps) + sizeOf(s.textures) + sizeOf(s.pins)
}

// addSprites reports whether it could add the quads as those.
func (l *List) addSprites(quads []wire.Quad, s *scope) bool {
	if len(quads) < fewSprites {
		return false
	}
	var run sprites
	if s.from == nil {
		all := &l.streamed
		first := len(all.stamps)
		if all.notes = 0; !all.appendQuads(quads, s.target) {
			return false
		}
		run = sprites{stamps: all.stamps[first:], textures: all.textures[first:], notes: all.notes}
	} else {
		var kept bool
		dx, dy, shifts := shiftOf(&s.matrix)
		if run, kept = s.from.sprites[&quads[0]]; !kept || !shifts || s.opacity != 1 || !inRange(&s.matrix) {
			return false
		}
		run.firstPin, run.dx, run.dy, l.pins = wire.Handle(len(l.pins)), dx, dy, append(l.pins, run.pins...)
	}
	l.commands = append(l.commands, command{Command: wire.Command{Op: opSprites}, clip: s.clip, first: len(l.sprites), pinned: s.from != nil})
	l.sprites = append(l.sprites, run)
	return true
}

// area is the pixels of one on the target.
func (s *sprites) area(i int) image.Rectangle {
	one := &s.stamps[i]
	return image.Rect(0, 0, int(one.spot.W), int(one.spot.H)).Add(image.Pt(int(one.x)+int(s.dx), int(one.y)+int(s.dy)))
}

// drawSprites is drawQuads for them.
func (p *pass) drawSprites(c *command, s *sprites) {
	rate := p.rate(withStamps | withTexture)
	for done := 0; done < len(s.stamps) && p.goOn(); {
		b, room := batch{notes: s.notes}, p.meter.Room(rate)
		end := min(done+maxBatch, len(s.stamps))
		made, taken, cost := p.gatherSprites(c, &b, s, done, end, room)
		if taken == 0 {
			p.drawAsQuads(c, s, done, end)
			done = end
			continue
		}
		if done += taken; made > 0 {
			p.meter.Spend(rate, cost)
			p.issue(&b, b.features()|withStamps, shm.Bytes(p.stamps[:made]), nil, made)
			if cost >= room && done < end && !p.clip.Empty() {
				p.calls--
			}
		}
	}
}

// gatherSprites makes stamps of as many as can be drawn together, and about fill the room in a
// slice. It stops at one whose texture needs any work.
func (p *pass) gatherSprites(c *command, b *batch, s *sprites, from, to int, room int64) (made, taken int, cost int64) {
	p.corners.forget()
	stamps, textures := s.stamps[from:to], s.textures[from:to]
	dx, dy := s.dx+int32(p.offset.X), s.dy+int32(p.offset.Y)
	for ; taken < len(stamps) && cost < room; taken++ {
		one, texture := &stamps[taken], textures[taken]
		k := p.corners.find(texture)
		if k == nil {
			v := p.readyView(c, texture+s.firstPin)
			if v == nil || v.Table != nil || v.Levels > 1 || b.view != nil && !alike(b.view, v) {
				break
			}
			b.view, k = v, p.corners.keep(texture, v)
		}
		w, h := one.spot.W, one.spot.H
		if int32(one.spot.U+w) > k.width || int32(one.spot.V+h) > k.height {
			break
		}
		if x, y := int32(one.x)+dx, int32(one.y)+dy; x == int32(int16(x)) && y == int32(int16(y)) { // no surface reaches further
			out := &p.stamps[made]
			out.x, out.y, out.color = int16(x), int16(y), one.color
			out.spot.W, out.spot.H, out.spot.U, out.spot.V = w, h, one.spot.U+k.x, one.spot.V+k.y
			made, cost = made+1, cost+int64(w)*int64(h)+quadPixels
		}
	}
	return made, taken, cost
}

// drawAsQuads takes the way that can bring a texture back, look up its tiles, or say what is wrong.
func (p *pass) drawAsQuads(c *command, s *sprites, from, to int) {
	l, plain := p.list, command{Command: wire.Command{Op: wire.DrawQuads}, pinned: c.pinned}
	l.unpacked, l.unpackedTextures = l.unpacked[:0], l.unpackedTextures[:0]
	for i := from; i < to; i++ {
		area, spot := s.area(i), s.stamps[i].spot
		l.unpacked = append(l.unpacked, quad{
			Matrix: wire.Matrix{1, 0, 0, 1, float32(area.Min.X), float32(area.Min.Y)}, Color: s.stamps[i].color, note: s.notes,
			Source: wire.RectOf(image.Rectangle{Max: area.Size()}.Add(image.Pt(int(spot.U), int(spot.V)))),
		})
		l.unpackedTextures, plain.pixels = append(l.unpackedTextures, s.textures[i]+s.firstPin), plain.pixels+float32(pixels(area))
	}
	plain.quads = l.unpacked
	p.drawQuads(&plain, l.unpackedTextures)
}
