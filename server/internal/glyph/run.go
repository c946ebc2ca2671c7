package glyph

import (
	"errors"
	"image"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

const (
	phaseBits = 2
	phases    = 1 << phaseBits // positions within a pixel, along the line
	// A glyph larger than a part is rasterised only where it can be seen.
	partSide = resources.MaxGlyphSide
	// Above this size a quarter of a pixel is not worth another picture.
	subpixelSize = 48
	// Text of up to this many glyphs, whose ems cover up to this many pixels, is placed whole, to
	// be used again wherever it is scrolled to. Other text is rasterised only where it shows.
	maxCachedRun    = 2048
	maxCachedPixels = 1 << 20
	// overhang is how many ems from its origin a glyph is taken to have ink, before it is looked at.
	overhang = 16
)

// Placed is a picture, with its top left corner on a raster.
type Placed struct {
	Glyph *resources.Glyph
	X, Y  int32
}

// Run is glyphs on a raster of whole pixels.
type Run struct {
	Glyphs []Placed
	reach  image.Rectangle // includes their ink
}

// raster is the grid that glyphs are drawn on.
type raster struct {
	scale    float32         // pixels to a unit of the text
	x, y     float32         // where the text's origin is
	toTarget wire.Matrix     // from its pixels
	visible  image.Rectangle // in its pixels
	upright  bool            // its pixels are the target's
}

// rasterFor lines text that is only moved and evenly scaled up with the target's
// pixels. Other text is drawn on a finer raster, which is then filtered.
func rasterFor(record *wire.TextRun) (r raster, ok bool) {
	m, visible := record.Matrix, record.Visible.Rectangle()
	if m[1] == 0 && m[2] == 0 && m[0] == m[3] && m[0] > 0 {
		x, y := floor(m[4]), floor(m[5])
		return raster{
			scale: m[0], x: floor((m[4]-x)*64) / 64, y: floor((m[5]-y)*64) / 64, upright: true,
			toTarget: wire.Matrix{1, 0, 0, 1, x, y}, visible: visible.Sub(image.Pt(int(x), int(y))),
		}, true
	}
	// Steps of a quarter octave let a turning or zooming text keep its pictures.
	stretch := max(math.Hypot(float64(m[0]), float64(m[1])), math.Hypot(float64(m[2]), float64(m[3])))
	r.scale = float32(math.Exp2(math.Round(4*math.Log2(stretch*1.5)) / 4))
	r.scale = min(r.scale, wire.MaxTextSize/record.Style.Size)
	// The side of a part then spans whole 256ths of a pixel, as rasterisers count,
	// so that neighbouring parts have exactly the same corners and no crack.
	r.toTarget = m
	for i, v := range m[:4] {
		r.toTarget[i] = floor(v/r.scale*256*partSide+0.5) / (256 * partSide)
	}
	t := r.toTarget
	area := t[0]*t[3] - t[1]*t[2]
	for i := range 4 {
		x, y := float32([]int{visible.Min.X, visible.Max.X}[i%2])-t[4], float32([]int{visible.Min.Y, visible.Max.Y}[i/2])-t[5]
		corner := image.Pt(whole((t[3]*x-t[2]*y)/area), whole((t[0]*y-t[1]*x)/area))
		r.visible = r.visible.Union(image.Rectangle{Min: corner, Max: corner}.Inset(-2))
	}
	return r, area > 0 || area < 0
}

func floor(v float32) float32 { return float32(math.Floor(float64(v))) }

// whole rounds down, to a number that sums of can be kept in an int32.
func whole(v float32) int { return int(floor(min(max(v, -1<<29), 1<<29))) }

// column is where a glyph starts, in steps of which a pixel has so many. What overflows is out of sight.
func (r *raster) column(g *text.Glyph, steps float32) int {
	return roundDown((r.x+g.X*r.scale)*steps + 0.5)
}

// row has the baseline on a pixel boundary, which keeps level strokes sharp.
func (r *raster) row(g *text.Glyph) int { return roundDown(r.y + g.Y*r.scale + 0.5) }

func roundDown(v float32) int {
	n := int(v)
	if float32(n) > v {
		n--
	}
	return n
}

// key names a run on this raster.
func (r *raster) key(of words) runKey {
	if !r.upright {
		return runKey{of, r.scale, -1, r.y}
	}
	return runKey{of, r.scale, r.x, r.y}
}

// set returns the pictures of some words, and the map from their raster to the target. It
// asks for their glyphs, and a box around the origins of those, unless it remembers the result.
func (s *Setter) set(record *wire.TextRun, w words, resolve func() ([]text.Glyph, resources.Box, error)) ([]Placed, wire.Matrix, error) {
	s.Rasterizer.keepAging()
	r, ok := rasterFor(record)
	if run := s.Rasterizer.pictures.findRun(r.key(w)); ok && run != nil {
		if !run.reach.Overlaps(r.visible) {
			return nil, r.toTarget, nil
		}
		return run.Glyphs, r.toTarget, nil
	}
	glyphs, box, err := resolve()
	if err != nil || !ok || r.visible.Empty() {
		return nil, r.toTarget, err
	}
	size := record.Style.Size * r.scale
	if err := wire.CheckLimit("text size in pixels", int64(min(size, wire.MaxCoordinate)), wire.MaxTextSize); err != nil {
		return nil, r.toTarget, err
	}
	if len(glyphs) > maxCachedRun || size > partSide/2 || float32(len(glyphs))*size*size > maxCachedPixels {
		placed, err := s.place(&r, size, glyphs)
		return placed, r.toTarget, err
	}
	reach := image.Rect(whole(box.X0*r.scale), whole(box.Y0*r.scale), whole(box.X1*r.scale), whole(box.Y1*r.scale))
	if !reach.Inset(-overhang*whole(size+1) - 2).Overlaps(r.visible) {
		return nil, r.toTarget, nil
	}
	r.visible = image.Rect(-1<<30, -1<<30, 1<<30, 1<<30)
	placed, err := s.place(&r, size, glyphs)
	if err != nil {
		return nil, r.toTarget, err
	}
	run := &Run{Glyphs: slices.Clone(placed)}
	for _, p := range placed {
		run.reach = run.reach.Union(image.Rectangle{Max: p.Glyph.Rect.Size()}.Add(image.Pt(int(p.X), int(p.Y))))
	}
	s.placed = slices.Delete(s.placed, len(s.placed)-len(placed), len(s.placed))
	s.Rasterizer.pictures.keepRun(r.key(w), run)
	return run.Glyphs, r.toTarget, nil
}

// place appends to s.placed, and returns what it has added.
func (s *Setter) place(r *raster, size float32, glyphs []text.Glyph) ([]Placed, error) {
	m := manner{size: size, margins: !r.upright}
	if size <= subpixelSize {
		m.shift = phaseBits
	}
	if s.recent == nil {
		s.recent = new(recent)
	}
	first := len(s.placed)
	for len(glyphs) > 0 {
		placed := slices.Grow(s.placed, len(glyphs))
		made, taken := s.recent.place(placed[len(placed):cap(placed)], glyphs, r, m)
		s.placed, glyphs = placed[:len(placed)+made], glyphs[taken:]
		if len(glyphs) == 0 {
			break
		}
		if err := s.placeParts(&glyphs[0], r, m); err != nil {
			s.placed = slices.Delete(s.placed, first, len(s.placed))
			return nil, err
		}
		glyphs = glyphs[1:]
	}
	return s.placed[first:], nil
}

// placeParts appends the parts of one glyph that can be seen.
func (s *Setter) placeParts(g *text.Glyph, r *raster, m manner) error {
	const far = 1 << 30
	x, phase := m.split(r.column(g, m.steps()))
	y := r.row(g)
	origin := image.Pt(min(max(x, -far), far), min(max(y, -far), far))
	x0, y0, x1, y1 := s.Rasterizer.Typesetter.Extent(g.Face, g.ID)
	ink := image.Rect(whole(x0*m.size)-1, whole(y0*m.size)-1, whole(x1*m.size)+3, whole(y1*m.size)+2)
	seen := ink.Intersect(r.visible.Sub(origin)).Sub(ink.Min)
	key := pictureKey{face: g.Face.Key(), id: g.ID, size: m.size, phase: uint8(phase), margins: m.margins}
	if seen.Empty() {
		return nil
	}
	for key.part.Y = seen.Min.Y / partSide; key.part.Y*partSide < seen.Max.Y; key.part.Y++ {
		for key.part.X = seen.Min.X / partSide; key.part.X*partSide < seen.Max.X; key.part.X++ {
			corner := ink.Min.Add(key.part.Mul(partSide))
			picture, err := s.picture(key, g.Face, image.Rect(0, 0, partSide, partSide).Add(corner).Intersect(ink))
			if err == nil {
				err = wire.CheckLimit("glyphs in a draw list", int64(len(s.placed)), wire.MaxListGlyphs)
			}
			if err != nil {
				return err
			}
			if max(ink.Dx(), ink.Dy()) <= recentSide {
				s.recent.keep(m, g, phase, picture)
			}
			if !picture.Rect.Empty() {
				s.placed = append(s.placed, Placed{picture, int32(origin.X + picture.Rect.Min.X), int32(origin.Y + picture.Rect.Min.Y)})
			}
		}
	}
	return nil
}

// picture returns the part of a glyph that lies in clip.
func (s *Setter) picture(key pictureKey, face *text.Face, clip image.Rectangle) (*resources.Glyph, error) {
	if g := s.Rasterizer.pictures.picture(key, nil); g != nil {
		return g, nil
	}
	bitmap, err := s.Rasterizer.Typesetter.Rasterise(face, key.id, key.size, float32(key.phase)/phases, clip)
	if errors.Is(err, protocol.CodeLimit) {
		return nil, err
	}
	if err != nil {
		return nil, wire.Errorf(protocol.CodeFont, "glyph %d: %v", key.id, err)
	}
	if key.margins && !bitmap.Rect.Empty() {
		bitmap = widened(bitmap, clip)
	}
	g := resources.NewGlyph(bitmap.Rect, bitmap.Color, bitmap.Pix)
	return s.Rasterizer.pictures.picture(key, g), s.charge(pictureBytes(g))
}

// widened returns g with transparent pixels out to r, for a filter to fade into.
func widened(g text.Bitmap, r image.Rectangle) text.Bitmap {
	texel := len(g.Pix) / (g.Rect.Dx() * g.Rect.Dy())
	wide := text.Bitmap{Rect: r, Color: g.Color, Pix: make([]byte, r.Dx()*r.Dy()*texel)}
	corner, row := g.Rect.Min.Sub(r.Min), g.Rect.Dx()*texel
	for y := range g.Rect.Dy() {
		copy(wide.Pix[((corner.Y+y)*r.Dx()+corner.X)*texel:], g.Pix[y*row:][:row])
	}
	return wide
}
