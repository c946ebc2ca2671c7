package render

import (
	"image"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// drawSprites is drawQuads for them.
func (p *pass) drawSprites(s *placedSprites) {
	rate, b := p.rate(withStamps|withTexture), batch{notes: s.notes}
	for done := 0; done < len(s.stamps) && !p.meter.Abandoned(); {
		if p.giveWay() || done == 0 {
			p.client.Unbind()
			b.view = p.findSheets(s)
			if b.view == nil {
				p.drawAsQuads(s, done)
				return
			}
		}
		most := s.stamps[done:min(done+maxBatch, len(s.stamps))]
		n, cost := len(most), s.pixels+int64(len(most))*quadPixels
		if room := p.meter.Room(rate); cost > room || n < len(s.stamps) {
			n, cost = fitting(most, p.clip.Sub(s.shift), room)
		}
		shift := s.shift.Add(p.offset)
		p.uniforms[uniformShift][2], p.uniforms[uniformShift][3] = float32(shift.X), float32(shift.Y)
		p.meter.Spend(rate, cost)
		p.issue(&b, b.features()|withStamps|withShift, shm.Bytes(most[:n]), nil, n)
		done += n
		if n < len(most) && !p.clip.Empty() {
			p.list.calls--
		}
	}
}

// fitting returns how many of the first stamps come to about some pixels of a clip, and what they come to.
func fitting(stamps []stamp, clip image.Rectangle, about int64) (n int, cost int64) {
	for ; n < len(stamps) && cost < about; n++ {
		s := &stamps[n]
		width := min(int(s.x)+int(s.spot.W), clip.Max.X) - max(int(s.x), clip.Min.X)
		height := min(int(s.y)+int(s.spot.H), clip.Max.Y) - max(int(s.y), clip.Min.Y)
		cost += int64(max(width, 0)*max(height, 0)) + quadPixels
	}
	return n, cost
}

// findSheets brings the stamps up to date with where their textures lie, and returns the view of
// any. It returns nil unless they are all ready, flat and together.
func (p *pass) findSheets(s *placedSprites) (first *resources.View) {
	moved := false
	for i := range s.sheets {
		t := &s.sheets[i]
		var v *resources.View
		if s.from != nil {
			v = s.from.pin(t.texture).ReadyView()
		} else {
			v = p.client.ReadyView(t.texture)
		}
		if i == 0 {
			first = v
		}
		if v == nil || v.Table != nil || v.Levels > 1 || !alike(first, v) || int(t.u) > v.Size.X || int(t.v) > v.Size.Y {
			return nil
		}
		t.moved = [2]uint16{uint16(v.At.X) - t.at[0], uint16(v.At.Y) - t.at[1]}
		moved = moved || t.moved != [2]uint16{}
	}
	if moved {
		s.move()
	}
	return first
}

func (s *sprites) move() {
	stamps, sheets := s.stamps[:len(s.which)], s.sheets
	for i, which := range s.which {
		spot, by := &stamps[i].spot, &sheets[which].moved
		spot.U, spot.V = spot.U+by[0], spot.V+by[1]
	}
	for i := range sheets {
		t := &sheets[i]
		t.at = [2]uint16{t.at[0] + t.moved[0], t.at[1] + t.moved[1]}
	}
}

// drawAsQuads takes the way that can bring a texture back, look up its tiles, or say what is wrong.
func (p *pass) drawAsQuads(s *placedSprites, from int) {
	l, c := p.list, command{Command: wire.Command{Op: wire.DrawQuads}, pinned: s.from != nil, pixels: float32(s.pixels)}
	firstPin := len(l.pins)
	if c.pinned {
		for i := range s.sheets {
			l.pins = append(l.pins, s.from.pin(s.sheets[i].texture))
		}
	}
	l.unpacked, l.unpackedTextures = l.unpacked[:0], l.unpackedTextures[:0]
	for i := from; i < len(s.stamps); i++ {
		one, t, area := &s.stamps[i], &s.sheets[s.which[i]], s.area(i)
		l.unpacked = append(l.unpacked, quad{
			Matrix: wire.Matrix{1, 0, 0, 1, float32(area.Min.X), float32(area.Min.Y)}, Color: one.color, note: s.notes,
			Source: wire.RectOf(image.Rectangle{Max: area.Size()}.Add(image.Pt(int(one.spot.U-t.at[0]), int(one.spot.V-t.at[1])))),
		})
		texture := t.texture
		if c.pinned {
			texture = wire.Handle(firstPin + int(s.which[i]) + 1)
		}
		l.unpackedTextures = append(l.unpackedTextures, texture)
	}
	c.quads = l.unpacked
	p.drawQuads(&c, l.unpackedTextures)
	clear(l.pins[firstPin:])
	l.pins = l.pins[:firstPin]
}
