package text

import (
	"fmt"
	"image"
	"sort"

	"github.com/go-text/typesetting/font/opentype/tables"

	"github.com/gpusrv/gpusrv/internal/media/svg"
)

// drawings are the documents of a font's SVG table. Typesetting's own reader is not
// used, since it unpacks a document however large that turns out to be.
type drawings tables.SVGDocumentList

// parseDrawings returns none for a table that cannot be read, which leaves the outlines.
func parseDrawings(table []byte) drawings {
	parsed, _, err := tables.ParseSVG(table)
	if err != nil {
		return drawings{}
	}
	return drawings(parsed.SVGDocumentList)
}

// document returns the one that has a glyph, or nil.
func (d drawings) document(id uint32) []byte {
	records := d.DocumentRecords
	i := sort.Search(len(records), func(i int) bool { return uint32(records[i].EndGlyphID) >= id })
	if i == len(records) || uint32(records[i].StartGlyphID) > id {
		return nil
	}
	start := int64(records[i].SvgDocOffset)
	if end := start + int64(records[i].SvgDocLength); end <= int64(len(d.SVGRawData)) {
		return d.SVGRawData[start:end]
	}
	return nil
}

// measureDrawing returns the box of an SVG glyph in ems, or false if there is none that can be drawn.
func (f *Face) measureDrawing(id uint32) (bounds, bool) {
	const size, reach = 256, 16 // pixels to the em, and ems around the origin
	document := f.design.drawings.document(id)
	if document == nil {
		return bounds{}, false
	}
	around := image.Rectangle{}.Inset(-size * reach)
	d, err := svg.OpenGlyph(document, svg.Glyph{ID: id, UnitsPerEm: int(f.em), Size: size, Part: around})
	if err != nil {
		return bounds{}, false
	}
	r := d.Ink().Add(around.Min)
	return bounds{float64(r.Min.X) / size, float64(r.Min.Y) / size, float64(r.Max.X) / size, float64(r.Max.Y) / size}, true
}

// paintDrawing returns the part r of an SVG glyph, premultiplied.
func (f *Face) paintDrawing(id uint32, size, offsetX float64, r image.Rectangle) (pix []byte, err error) {
	d, err := svg.OpenGlyph(f.design.drawings.document(id), svg.Glyph{ID: id, UnitsPerEm: int(f.em), Size: size, OffsetX: offsetX, Part: r})
	if err == nil {
		pix, err = d.Draw()
	}
	if err != nil {
		return nil, fmt.Errorf("the glyph's SVG: %w", err)
	}
	for i := 0; i < len(pix); i += 4 {
		for c := range 3 {
			pix[i+c] = byte((int(pix[i+c])*int(pix[i+3]) + 127) / 255)
		}
	}
	return pix, nil
}
