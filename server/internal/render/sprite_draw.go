package render

import (
	"image"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

func (p *painter) drawSprites(s *placedSprites) {
	rate, b := p.rate(withBlits|withTexture), batch{flags: s.flags}
	for done := 0; done < len(s.blits) && !p.meter.Abandoned(); {
		if p.pauseIfDue() || done == 0 {
			p.client.Unbind()
			b.view = p.updateSources(s)
			if b.view == nil {
				p.drawAsQuads(s, done)
				return
			}
		}
		most := s.blits[done:min(done+maxBatch, len(s.blits))]
		n, cost := len(most), s.pixels+int64(len(most))*quadPixels
		if remaining := p.meter.Room(rate); cost > remaining || n < len(s.blits) {
			n, cost = blitsWithin(most, p.clip.Sub(s.shift), remaining)
		}
		shift := s.shift.Add(p.offset)
		p.uniforms[uniformShift][2], p.uniforms[uniformShift][3] = float32(shift.X), float32(shift.Y)
		p.meter.Spend(rate, cost)
		p.issue(&b, b.features()|withBlits|withShift, shm.Bytes(most[:n]), nil, n)
		done += n
		if n < len(most) && !p.clip.Empty() {
			p.list.calls--
		}
	}
}

// blitsWithin returns how many of the first blits cost about a given number of pixels inside a clip, and their cost.
func blitsWithin(blits []blit, clip image.Rectangle, limit int64) (n int, cost int64) {
	for ; n < len(blits) && cost < limit; n++ {
		s := &blits[n]
		width := min(int(s.x)+int(s.spot.W), clip.Max.X) - max(int(s.x), clip.Min.X)
		height := min(int(s.y)+int(s.spot.H), clip.Max.Y) - max(int(s.y), clip.Min.Y)
		cost += int64(max(width, 0)*max(height, 0)) + quadPixels
	}
	return n, cost
}

// updateSources updates the blits with their textures' atlas positions, and returns one of the views. It returns nil
// unless all textures are resident, have no tile table or mipmaps, and can be sampled by one draw call.
func (p *painter) updateSources(s *placedSprites) (first *resources.View) {
	moved := false
	for i := range s.sources {
		t := &s.sources[i]
		var v *resources.View
		if s.list != nil {
			v = s.list.pin(t.texture).ReadyView()
		} else {
			v = p.client.ReadyView(t.texture)
		}
		if i == 0 {
			first = v
		}
		if v == nil || v.Table != nil || v.Levels > 1 || !sameBinding(first, v) || int(t.u) > v.Size.X || int(t.v) > v.Size.Y {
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
	blits, sources := s.blits[:len(s.sourceIndex)], s.sources
	for i, which := range s.sourceIndex {
		spot, by := &blits[i].spot, &sources[which].moved
		spot.U, spot.V = spot.U+by[0], spot.V+by[1]
	}
	for i := range sources {
		t := &sources[i]
		t.at = [2]uint16{t.at[0] + t.moved[0], t.at[1] + t.moved[1]}
	}
}

// drawAsQuads is the slow path, which can reload a spilled texture, look up tiles and report errors.
func (p *painter) drawAsQuads(s *placedSprites, from int) {
	l, c := p.list, command{Command: wire.Command{Op: wire.DrawQuads}, pinned: s.list != nil, pixels: float32(s.pixels)}
	firstPin := len(l.pins)
	if c.pinned {
		for i := range s.sources {
			l.pins = append(l.pins, s.list.pin(s.sources[i].texture))
		}
	}
	l.unpacked, l.unpackedTextures = l.unpacked[:0], l.unpackedTextures[:0]
	for i := from; i < len(s.blits); i++ {
		b, t, area := &s.blits[i], &s.sources[s.sourceIndex[i]], s.area(i)
		l.unpacked = append(l.unpacked, quad{
			Matrix: wire.Matrix{1, 0, 0, 1, float32(area.Min.X), float32(area.Min.Y)}, Color: b.color, flags: s.flags,
			Source: wire.RectOf(image.Rectangle{Max: area.Size()}.Add(image.Pt(int(b.spot.U-t.at[0]), int(b.spot.V-t.at[1])))),
		})
		texture := t.texture
		if c.pinned {
			texture = wire.Handle(firstPin + int(s.sourceIndex[i]) + 1)
		}
		l.unpackedTextures = append(l.unpackedTextures, texture)
	}
	c.quads = l.unpacked
	p.drawQuads(&c, l.unpackedTextures)
	clear(l.pins[firstPin:])
	l.pins = l.pins[:firstPin]
}
