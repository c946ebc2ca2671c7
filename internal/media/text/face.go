package text

import (
	"encoding/binary"
	"fmt"
	"image"

	"github.com/go-text/typesetting/font"

	"github.com/gpusrv/gpusrv/dedupe"
)

// maxPixels bounds one Bitmap. Larger glyphs are drawn in clipped parts.
const maxPixels = 4096 * 4096

// Face is one face of a font file at one set of axis values. It never changes, and stays
// usable for as long as it is referenced.
type Face struct {
	key    [32]byte
	parsed *parsedFace
	coords []font.VarCoord
	em     float64 // font units

	ascent, descent, gap float32 // in ems; descent is positive below the baseline
}

// Bitmap is a part of a rasterised glyph.
type Bitmap struct {
	Rect  image.Rectangle // pixels from the glyph's origin, y down; may be empty
	Color bool
	Pix   []byte // packed rows of coverage, or of premultiplied RGBA if Color
}

// glyphFormat says how a glyph is stored in its font.
type glyphFormat uint8

const (
	formatOutline glyphFormat = iota
	formatCOLR
	formatBitmap
	formatSVG
	formatMissing // missing or unreadable, and drawn as a hollow box
)

// glyphBox is a glyph's bounding box in ems, y down, and its format.
type glyphBox struct {
	x0, y0, x1, y1 float32
	kind           glyphFormat
}

func (i glyphBox) empty() bool { return !(i.x0 < i.x1 && i.y0 < i.y1) }

func faceKey(content dedupe.Key, index int, coords []font.VarCoord) [32]byte {
	description := binary.LittleEndian.AppendUint32(content[:], uint32(index))
	for _, c := range coords {
		description = binary.LittleEndian.AppendUint16(description, uint16(c))
	}
	return dedupe.Sum(description)
}

func newFace(key [32]byte, d *parsedFace, coords []font.VarCoord) *Face {
	f := &Face{key: key, parsed: d, coords: coords, em: float64(d.font.Upem())}
	f.ascent, f.descent = 0.8, 0.2
	if e, ok := f.view(d.font).FontHExtents(); ok && e.Ascender > e.Descender {
		em := float32(f.em)
		f.ascent, f.descent, f.gap = e.Ascender/em, -e.Descender/em, max(e.LineGap, 0)/em
	}
	return f
}

// view returns a go-text face for one goroutine. It lacks the caches of font.NewFace, so it is cheap to make, and it
// must not be used to look up characters.
func (f *Face) view(of *font.Font) *font.Face {
	v := &font.Face{Font: of}
	v.SetCoords(f.coords)
	return v
}

// Key is the same for the same bytes, index and axis values, in any library.
func (f *Face) Key() [32]byte { return f.key }

// Glyphs returns the number of glyphs; their ids count from 0.
func (f *Face) Glyphs() int { return f.parsed.glyphs }

func (f *Face) glyphBox(id uint32) glyphBox {
	if id >= uint32(f.parsed.glyphs) {
		return glyphBox{}
	}
	i, err := f.measure(id)
	if err != nil || id == 0 && i.empty() {
		i = boundsOf(missingBox(), affine{xx: 1, yy: -1}).glyphBox(formatMissing)
	}
	return i
}

func (f *Face) measure(id uint32) (_ glyphBox, err error) {
	defer recoverFontError(&err)
	v, toEms := f.view(f.parsed.outlines), affine{xx: 1 / f.em, yy: -1 / f.em}
	if _, ok := v.GlyphDataColor(font.GID(id)); ok {
		b, err := measureLayers(v, uint16(id), toEms)
		return b.glyphBox(formatCOLR), err
	}
	if f.parsed.bitmaps {
		if _, ok := v.GlyphDataBitmap(font.GID(id)); ok {
			e, _ := v.GlyphExtents(font.GID(id))
			b := noBounds().with(toEms.apply(float64(e.XBearing), float64(e.YBearing)))
			return b.with(toEms.apply(float64(e.XBearing+e.Width), float64(e.YBearing+e.Height))).glyphBox(formatBitmap), nil
		}
	}
	if b, ok := f.measureSVG(id); ok {
		return b.glyphBox(formatSVG), nil
	}
	outline, _ := v.GlyphDataOutline(font.GID(id))
	return boundsOf(outline.Segments, toEms).glyphBox(formatOutline), nil
}

func (f *Face) rasterise(id uint32, i glyphBox, size, offsetX float32, clip image.Rectangle) (_ Bitmap, err error) {
	defer recoverFontError(&err)
	if err := checkSize(size); err != nil {
		return Bitmap{}, err
	}
	if !(offsetX >= 0 && offsetX <= 1) {
		return Bitmap{}, fmt.Errorf("glyph offset is %v: it must be from 0 to 1", offsetX)
	}
	if id >= uint32(f.parsed.glyphs) {
		return Bitmap{}, fmt.Errorf("glyph id is %d: the face has %d glyphs", id, f.parsed.glyphs)
	}
	s, dx := float64(size), float64(offsetX)
	box := bounds{float64(i.x0)*s + dx, float64(i.y0) * s, float64(i.x1)*s + dx, float64(i.y1) * s}
	b := Bitmap{Color: i.kind == formatCOLR || i.kind == formatBitmap || i.kind == formatSVG}
	b.Rect = box.pixels().Intersect(clip)
	if b.Rect.Empty() {
		return b, nil
	}
	if b.Rect.Dx()*b.Rect.Dy() > maxPixels {
		return Bitmap{}, fmt.Errorf("the clipped glyph is %v pixels: the limit is %d in all", b.Rect.Size(), maxPixels)
	}
	v, toPixels := f.view(f.parsed.outlines), affine{xx: s / f.em, yy: -s / f.em, dx: dx}
	switch i.kind {
	case formatCOLR:
		b.Pix, err = paintLayers(v, uint16(id), toPixels, b.Rect)
	case formatBitmap:
		picture, _ := v.GlyphDataBitmap(font.GID(id))
		b.Pix, err = scaleBitmap(picture, box, b.Rect)
	case formatSVG:
		b.Pix, err = f.paintSVG(id, s, dx, b.Rect)
	case formatMissing:
		b.Pix = quantise(coverage(missingBox(), affine{xx: s, yy: -s, dx: dx}, b.Rect))
	case formatOutline:
		outline, _ := v.GlyphDataOutline(font.GID(id))
		b.Pix = quantise(coverage(outline.Segments, toPixels, b.Rect))
	}
	if err != nil {
		return Bitmap{}, err
	}
	return b, nil
}

func quantise(values []float32) []byte {
	pix := make([]byte, len(values))
	for i, v := range values {
		pix[i] = toByte(v)
	}
	return pix
}

func toByte(v float32) byte { return byte(min(max(v, 0), 1)*255 + 0.5) }
