package glyph

import (
	"errors"
	"image"
	"math"
	"slices"
	"unsafe"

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
	// Above this size, glyphs are positioned on whole pixels, since more pictures would not be worth their memory.
	subpixelSize = 48
	// Text of up to this many glyphs, whose ems cover up to this many pixels, is cached as a whole run, which serves
	// wherever it is scrolled to. Other text is rasterised only where it is visible.
	maxCachedRun    = 2048
	maxCachedPixels = 1 << 20
	// overhang is how many ems from its origin a glyph is assumed to reach when a whole run is culled.
	overhang = 16
)

// Placed is a picture, with its top left corner on a raster.
type Placed struct {
	Glyph *resources.Glyph
	X, Y  int32
}

// cachedRun is a text's glyphs, placed on a raster.
type cachedRun struct {
	Glyphs []Placed
	bounds image.Rectangle // includes their ink
}

// raster is the grid that glyphs are drawn on.
type raster struct {
	scale    float32         // pixels to a unit of the text
	x, y     float32         // where the text's origin is
	toTarget wire.Matrix     // from its pixels
	visible  image.Rectangle // in its pixels
	aligned  bool            // its pixels are the target's
}

// rasterFor returns the target's own pixel grid for text that is only translated and evenly scaled. Other text gets a
// finer raster, which is then filtered.
func rasterFor(record *wire.TextRun) (r raster, ok bool) {
	m, visible := record.Matrix, record.Visible.Rectangle()
	if m[1] == 0 && m[2] == 0 && m[0] == m[3] && m[0] > 0 {
		x, y := floor(m[4]), floor(m[5])
		return raster{
			scale: m[0], x: floor((m[4]-x)*64) / 64, y: floor((m[5]-y)*64) / 64, aligned: true,
			toTarget: wire.Matrix{1, 0, 0, 1, x, y}, visible: visible.Sub(image.Pt(int(x), int(y))),
		}, true
	}
	// Rounding the scale to a quarter of an octave lets rotating or zooming text reuse its pictures.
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
		corner := image.Pt(floorInt((t[3]*x-t[2]*y)/area), floorInt((t[0]*y-t[1]*x)/area))
		r.visible = r.visible.Union(image.Rectangle{Min: corner, Max: corner}.Inset(-2))
	}
	return r, area > 0 || area < 0
}

func floor(v float32) float32 { return float32(math.Floor(float64(v))) }

// floorInt rounds down, and clamps the result so that sums of such numbers fit in an int32.
func floorInt(v float32) int { return int(floor(min(max(v, -1<<29), 1<<29))) }

// column returns where a glyph starts, in units of 1/steps of a pixel. A result that overflows is not visible.
func (r *raster) column(g *text.Glyph, steps float32) int {
	return roundDown((r.x+g.X*r.scale)*steps + 0.5)
}

// row rounds the baseline to a pixel boundary, which keeps horizontal strokes sharp.
func (r *raster) row(g *text.Glyph) int { return roundDown(r.y + g.Y*r.scale + 0.5) }

func roundDown(v float32) int {
	n := int(v)
	if float32(n) > v {
		n--
	}
	return n
}

func (r *raster) key(of textKey) runKey {
	if !r.aligned {
		return runKey{of, r.scale, -1, r.y}
	}
	return runKey{of, r.scale, r.x, r.y}
}

// placeRun returns the pictures of a text, and the matrix from their raster to the target. Unless the run is cached, it
// calls resolve for the glyphs and a box around their origins.
func (s *Batch) placeRun(record *wire.TextRun, w textKey, resolve func() ([]text.Glyph, resources.Box, error)) ([]Placed, wire.Matrix, error) {
	s.Rasterizer.startAging()
	r, ok := rasterFor(record)
	if run := s.Rasterizer.pictures.findRun(r.key(w)); ok && run != nil {
		if !run.bounds.Overlaps(r.visible) {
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
	bounds := image.Rect(floorInt(box.X0*r.scale), floorInt(box.Y0*r.scale), floorInt(box.X1*r.scale), floorInt(box.Y1*r.scale))
	if !bounds.Inset(-overhang*floorInt(size+1) - 2).Overlaps(r.visible) {
		return nil, r.toTarget, nil
	}
	r.visible = image.Rect(-1<<30, -1<<30, 1<<30, 1<<30)
	placed, err := s.place(&r, size, glyphs)
	if err != nil {
		return nil, r.toTarget, err
	}
	run := &cachedRun{Glyphs: slices.Clone(placed)}
	for _, p := range placed {
		run.bounds = run.bounds.Union(image.Rectangle{Max: p.Glyph.Rect.Size()}.Add(image.Pt(int(p.X), int(p.Y))))
	}
	s.placed = slices.Delete(s.placed, len(s.placed)-len(placed), len(s.placed))
	s.Rasterizer.pictures.putRun(r.key(w), run)
	s.Rasterizer.noteGrowth(entryBytes * int64(len(placed)))
	return run.Glyphs, r.toTarget, nil
}

// place appends to s.placed, and returns what it has added.
func (s *Batch) place(r *raster, size float32, glyphs []text.Glyph) ([]Placed, error) {
	m := runStyle{size: size, margins: !r.aligned}
	if size <= subpixelSize {
		m.shift = phaseBits
	}
	if s.lookup == nil {
		s.lookup = new(lookupTable)
	}
	first := len(s.placed)
	for len(glyphs) > 0 {
		placed := slices.Grow(s.placed, len(glyphs))
		made, taken := s.lookup.place(placed[len(placed):cap(placed)], glyphs, r, m)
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
	s.keep(2 * int64(len(s.placed)-first) * int64(unsafe.Sizeof(Placed{})))
	return s.placed[first:], s.refusal
}

// placeParts appends the parts of one glyph that can be seen.
func (s *Batch) placeParts(g *text.Glyph, r *raster, m runStyle) error {
	const far = 1 << 30
	x, phase := m.split(r.column(g, m.steps()))
	y := r.row(g)
	origin := image.Pt(min(max(x, -far), far), min(max(y, -far), far))
	x0, y0, x1, y1 := s.Rasterizer.Typesetter.Extent(g.Face, g.ID)
	ink := image.Rect(floorInt(x0*m.size)-1, floorInt(y0*m.size)-1, floorInt(x1*m.size)+3, floorInt(y1*m.size)+2)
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
			if max(ink.Dx(), ink.Dy()) <= maxLookupSide {
				s.lookup.put(m, g, phase, picture)
			}
			if !picture.Rect.Empty() {
				s.placed = append(s.placed, Placed{picture, int32(origin.X + picture.Rect.Min.X), int32(origin.Y + picture.Rect.Min.Y)})
			}
		}
	}
	return nil
}

// picture returns the part of a glyph that lies in clip.
func (s *Batch) picture(key pictureKey, face *text.Face, clip image.Rectangle) (*resources.Glyph, error) {
	if g := s.Rasterizer.pictures.picture(key, nil); g != nil {
		return g, nil
	}
	need := s.Rasterizer.Typesetter.RasteriseMemory(face, key.id, clip)
	if err := s.Memory.Grow(need); err != nil {
		return nil, err
	}
	bitmap, err := s.Rasterizer.Typesetter.Rasterise(face, key.id, key.size, float32(key.phase)/phases, clip)
	s.Memory.Shrink(need)
	if errors.Is(err, protocol.CodeLimit) {
		return nil, err
	}
	if err != nil {
		return nil, wire.Errorf(protocol.CodeFont, "glyph %d: %v", key.id, err)
	}
	if key.margins && !bitmap.Rect.Empty() {
		bitmap = padded(bitmap, clip)
	}
	g := resources.NewGlyph(bitmap.Rect, bitmap.Color, bitmap.Pix)
	return s.Rasterizer.pictures.picture(key, g), s.charge(pictureBytes(g))
}

// padded returns g with transparent pixels out to r, for a filter to fade into.
func padded(g text.Bitmap, r image.Rectangle) text.Bitmap {
	texel := len(g.Pix) / (g.Rect.Dx() * g.Rect.Dy())
	wide := text.Bitmap{Rect: r, Color: g.Color, Pix: make([]byte, r.Dx()*r.Dy()*texel)}
	corner, row := g.Rect.Min.Sub(r.Min), g.Rect.Dx()*texel
	for y := range g.Rect.Dy() {
		copy(wide.Pix[((corner.Y+y)*r.Dx()+corner.X)*texel:], g.Pix[y*row:][:row])
	}
	return wide
}
