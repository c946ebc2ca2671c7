package resources

import (
	"image"
	"iter"
)

// A long operation goes in bands, and may pause after each. Meanwhile other clients' work,
// the merger and Tidy run, so across a pause it holds only content that it has marked as
// busy, and working textures that it has taken. It asks again where that content lies.

// pace says whether an operation may pause.
type pace bool

const (
	steady  pace = false // its caller holds views, or has a pass open
	pausing pace = true
)

// bandBytes is about a millisecond's work at most. A GPU's driver shares a larger
// upload among threads, and every read from one is a round trip.
func bandBytes(software bool) int {
	if software {
		return 1 << 20
	}
	return 4 << 20
}

// moved ends a band.
func (s *Store) moved(p pace, bytes int) {
	if p == pausing {
		acting := s.acting
		s.clock++
		s.config.Moved(int64(bytes))
		s.acting = acting
	}
}

// areas yields the bands of a rectangle, and ends each. They are a tile high at least.
func (s *Store) areas(p pace, r image.Rectangle, texel int) iter.Seq[image.Rectangle] {
	return func(yield func(image.Rectangle) bool) {
		rows := min(max(s.band/(r.Dx()*texel), tileSide), r.Dy())
		columns := s.band / (rows * texel)
		for y := r.Min.Y; y < r.Max.Y; y += rows {
			for x := r.Min.X; x < r.Max.X; x += columns {
				area := image.Rect(x, y, x+columns, y+rows).Intersect(r)
				if !yield(area) {
					return
				}
				s.moved(p, texels(area)*texel)
			}
		}
	}
}

// runs is areas for some bytes: it yields the start and size of each band.
func (s *Store) runs(p pace, size int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := 0; at < size; at += s.band {
			n := min(s.band, size-at)
			if !yield(at, n) {
				return
			}
			s.moved(p, n)
		}
	}
}

func texels(r image.Rectangle) int { return r.Dx() * r.Dy() }

// occupation is the busy mark on content, and on its base. Busy content stays alive, and
// is not hashed, merged or folded. It is the last to be spilled, and its operation then goes on
// in host memory.
type occupation struct{ content, root *content }

func (s *Store) occupy(c *content) occupation {
	o := occupation{c, c.root()}
	for _, t := range [...]*content{o.content, o.root} {
		s.index.Retain(t.entry)
		t.busy, t.touched = t.busy+1, s.clock
	}
	return o
}

func (s *Store) leave(o occupation) {
	for _, t := range [...]*content{o.content, o.root} {
		t.busy--
		s.release(t)
	}
}

// fix is occupy for content whose place on the device is in hand across pauses.
func (s *Store) fix(c *content) occupation {
	c.fixed++
	return s.occupy(c)
}

func (s *Store) unfix(o occupation) {
	o.content.fixed--
	s.leave(o)
}

// holders is the number of references that can see c.
func (c *content) holders() int { return c.entry.Refs() - c.busy }
