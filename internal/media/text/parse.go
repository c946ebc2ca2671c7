package text

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/font/opentype/tables"
	"github.com/go-text/typesetting/harfbuzz"
)

// parsedFace is one parsed face of a file, before axis values are chosen. It refers
// to none of the bytes that it is parsed from, and never changes.
type parsedFace struct {
	font *font.Font
	// outlines is font, or that of an earlier face of the collection with the same glyphs.
	outlines     *font.Font
	outlineKey   outlineTables
	axes         []tables.VariationAxisRecord
	family       string
	generic      genericFamily
	glyphs       int
	bitmaps      bool
	svgDocuments svgDocuments
	bytes        int64
	lookups      *harfbuzz.Font // the prototype of each shaper's font
}

// outlineTables are the tables that determine a face's outlines. The value is zero if the face cannot share them.
type outlineTables struct{ glyf, loca, hmtx, cff table }

func outlineTablesOf(directory map[string]table) outlineTables {
	for _, tag := range []string{"fvar", "CBDT", "sbix", "COLR"} {
		if directory[tag].length > 0 {
			return outlineTables{}
		}
	}
	if cff, ok := directory["CFF "]; ok {
		return outlineTables{cff: cff}
	}
	return outlineTables{glyf: directory["glyf"], loca: directory["loca"], hmtx: directory["hmtx"]}
}

// parseFace parses one face, and shares the outlines of another face of the collection if they are the same.
func parseFace(data []byte, index int, siblings []*parsedFace) (d *parsedFace, err error) {
	defer recoverFontError(&err)
	directory, err := readDirectory(data, index)
	if err != nil {
		return nil, err
	}
	has := func(tag string) bool { return directory[tag].length > 0 }
	d = &parsedFace{outlineKey: outlineTablesOf(directory), bitmaps: has("CBDT") || has("sbix")}
	if !d.bitmaps && !has("glyf") && !has("CFF ") && !has("CFF2") {
		return nil, errors.New("the font has neither outlines nor colour bitmaps")
	}
	unused := []string{"SVG ", "EBDT", "EBLC", "bdat", "bloc", "post", "vmtx"}
	for _, s := range siblings {
		if s.outlineKey == d.outlineKey && d.outlineKey != (outlineTables{}) {
			d.outlines = s.outlines
			unused = append(unused, "glyf", "loca", "CFF ")
			break
		}
	}
	reader := maskedReader{bytes.NewReader(data), map[int64]bool{}}
	loaders, err := ot.NewLoaders(reader)
	if err != nil {
		return nil, fmt.Errorf("broken font: %w", err)
	}
	loader := loaders[index]
	svg, _ := loader.RawTable(ot.MustNewTag("SVG "))
	d.svgDocuments = parseSVGDocuments(svg)
	for _, tag := range unused {
		if has(tag) {
			reader.hidden[directory[tag].offset] = true
			delete(directory, tag)
		}
	}
	colr, _ := loader.RawTable(ot.MustNewTag("COLR"))
	if err := checkPaints(colr); err != nil {
		return nil, err
	}
	d.font, err = font.NewFont(loader)
	if err != nil {
		return nil, fmt.Errorf("broken font: %w", err)
	}
	if d.outlines == nil {
		d.outlines = d.font
	}
	// NewFont does not expose these two tables. It has checked maxp, and fvar is optional.
	raw, _ := loader.RawTable(ot.MustNewTag("maxp"))
	maxp, _, _ := tables.ParseMaxp(raw)
	raw, _ = loader.RawTable(ot.MustNewTag("fvar"))
	fvar, _, _ := tables.ParseFvar(raw)
	d.glyphs, d.axes = int(maxp.NumGlyphs), fvar.Axis
	if _, ok := (&font.Face{Font: d.outlines}).GlyphDataOutline(0); d.glyphs == 0 || !ok && !d.bitmaps {
		return nil, errors.New("broken font: its glyphs cannot be read")
	}
	d.lookups = prepareLookups(d.font)
	d.family = d.font.Describe().Family
	d.generic = genericFamilyOf(font.NormalizeFamily(d.family))
	d.bytes = parsedBytes(directory, d.glyphs) + int64(len(svg))
	return d, nil
}

// parsedBytes estimates the heap that a parsed face and its lookups hold. A test
// compares it with the heap's real growth.
func parsedBytes(directory map[string]table, glyphs int) int64 {
	total := int64(16<<10 + 20*glyphs)
	for tag, t := range directory {
		switch tag {
		case "glyf":
			total += t.length*7/2 + 100*int64(glyphs)
		case "CFF ", "CFF2", "CBDT", "sbix":
			total += t.length + 32*int64(glyphs)
		case "GSUB", "GPOS", "GDEF", "gvar", "COLR":
			total += 5 * t.length
		default:
			total += t.length
		}
	}
	return total
}
