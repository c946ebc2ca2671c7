package text

import (
	"image"

	"github.com/go-text/typesetting/font"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// These functions estimate the memory that a call works in, so that the caller can reserve it first.

// LoadMemory is for Library.Load. It is 0 for a file that Load refuses before it parses anything.
func LoadMemory(data []byte, index int) int64 {
	directory, err := readDirectory(data, index)
	if err != nil {
		return 0
	}
	return parsedBytes(directory, 0) * 3 / 2
}

// LayoutMemory is for Layout. A long paragraph that is cached needs none.
func (t *Typesetter) LayoutMemory(f *Font, text string, s Style) int64 {
	const bytesPerByte, short = 384, 256
	if len(text) > short && t.layouts.has(layoutKey{f.face.key, f.chain.key, f.traits, s, text}) {
		return 0
	}
	return bytesPerByte * int64(len(text))
}

// RasteriseMemory is for Rasterise.
func (t *Typesetter) RasteriseMemory(face *Face, id uint32, clip image.Rectangle) int64 {
	area := int64(clip.Dx() * clip.Dy())
	switch t.glyphBox(face, id).kind {
	case formatCOLR: // a surface for each level of paints
		return 4*area + 16*wire.MaxPaintDepth*min(area, paintTile*paintTile)
	case formatBitmap:
		return 4*area + 12*face.bitmapPixels(id)
	case formatSVG:
		return 32*area + 32*int64(len(face.parsed.svgDocuments.document(id)))
	default:
		return 8 * area
	}
}

// bitmapPixels is 0 for a picture that cannot be decoded.
func (f *Face) bitmapPixels(id uint32) int64 {
	picture, _ := f.view(f.parsed.outlines).GlyphDataBitmap(font.GID(id))
	config, err := bitmapConfig(picture)
	if err != nil {
		return 0
	}
	return int64(config.Width * config.Height)
}
