package text

import (
	"fmt"
	"image"
	"sort"

	"github.com/go-text/typesetting/font/opentype/tables"

	"github.com/gpusrv/gpusrv/internal/media/svg"
)

// svgDocuments are the documents of a font's SVG table. go-text's reader is not used, since it does not limit the size of
// an unpacked document.
type svgDocuments tables.SVGDocumentList

// parseSVGDocuments returns no documents for a broken table, so that the glyphs are drawn from their outlines.
func parseSVGDocuments(table []byte) svgDocuments {
	parsed, _, err := tables.ParseSVG(table)
	if err != nil {
		return svgDocuments{}
	}
	return svgDocuments(parsed.SVGDocumentList)
}

// document returns the SVG document that contains a glyph, or nil.
func (d svgDocuments) document(id uint32) []byte {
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

// measureSVG returns the box of an SVG glyph in ems, or false if there is none that can be drawn.
func (f *Face) measureSVG(id uint32) (bounds, bool) {
	const size, reach = 256, 16 // pixels to the em, and ems around the origin
	document := f.parsed.svgDocuments.document(id)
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

// paintSVG returns the part r of an SVG glyph, premultiplied.
func (f *Face) paintSVG(id uint32, size, offsetX float64, r image.Rectangle) (pix []byte, err error) {
	d, err := svg.OpenGlyph(f.parsed.svgDocuments.document(id), svg.Glyph{ID: id, UnitsPerEm: int(f.em), Size: size, OffsetX: offsetX, Part: r})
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
