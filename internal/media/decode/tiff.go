package decode

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gpusrv/gpusrv/internal/media/pixel"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A tiffFile is the first page of a TIFF. Its samples lie in tiles, each
// compressed alone; a strip is a tile as wide as the picture.
//
// x/image/tiff supplies only its decompressors: its reader takes separate
// planes for interleaved ones, and refuses many ordinary sample layouts.
type tiffFile struct {
	directory
	width, height int

	photometric int
	bits        int // in a sample
	samples     int // in a pixel
	colours     int // how many of those, from the first, are colour
	alphaAt     int // which of them is alpha, unless the picture is opaque
	alpha       alphaKind

	compression, predictor int
	reversesBits           bool // in each compressed byte
	planes                 int  // 1 when samples are interleaved
	tileWidth, tileHeight  int
	offsets, lengths       field
}

const (
	photometricWhiteIsZero = 0
	photometricGrey        = 1
	photometricRGB         = 2
	photometricPalette     = 3
	photometricInks        = 5
	photometricYCbCr       = 6

	maxTIFFPages = 1 << 10 // that are checked for being in the file
)

func openTIFF(data []byte) (picture, error) {
	d, err := firstDirectory(data)
	if err != nil {
		return picture{}, err
	}
	if !d.whole() {
		return picture{}, errCutShort
	}
	// The first page of a raw file is only a preview.
	if d.has(tagDNGVersion) || hasAt(data, 8, "CR\x02") || d.has(tagSubIFDs) && d.value(tagSubfileType, 0)&1 != 0 {
		return picture{}, unsupported("camera raw data")
	}
	f := &tiffFile{
		directory: d, width: d.value(tagWidth, 0), height: d.value(tagHeight, 0),
		compression: d.value(tagCompression, compressionNone),
	}
	if err := cmp.Or(f.readCompressionTags(), f.readColourTags(), f.checkSamples()); err != nil {
		return picture{}, err
	}
	if err := f.readTileTags(); err != nil {
		return picture{}, err
	}
	return picture{
		width: f.width, height: f.height, deep: f.bits > 8, space: profile(d.field(tagProfile).data).space(),
		orientation: orientation(d.value(tagOrientation, 0)), scratch: f.scratch(), read: f.read,
	}, nil
}

func (f *tiffFile) readColourTags() error {
	f.bits, f.samples = f.value(tagBitsPerSample, 1), f.value(tagSamples, 1)
	usual := photometricGrey
	if f.samples >= 3 {
		usual = photometricRGB
	} else if f.isFax() {
		usual = photometricWhiteIsZero
	}
	switch f.photometric = f.value(tagPhotometric, usual); f.photometric {
	case photometricWhiteIsZero, photometricGrey, photometricPalette:
		f.colours = 1
	case photometricRGB:
		f.colours = 3
	case photometricInks:
		f.colours = 4
		if f.value(tagInkSet, 1) != 1 {
			return unsupported("a set of inks other than CMYK")
		}
	case photometricYCbCr:
		f.colours = 3
		if f.compression != compressionJPEG || f.samples != 3 || f.value(tagPlanar, 1) == 2 {
			return unsupported("YCbCr colour outside interleaved JPEG")
		}
	case 8, 9, 10:
		return unsupported("Lab colour")
	case 32844, 32845:
		return unsupported("LogLuv colour")
	default:
		return unsupported(fmt.Sprintf("photometric interpretation %d", f.photometric))
	}
	if err := wire.CheckLimit("samples in a TIFF's pixel", int64(f.samples), wire.MaxTIFFSamples); err != nil {
		return err
	}
	if f.samples < f.colours {
		return damaged(fmt.Sprintf("it has %d samples a pixel", f.samples))
	}
	f.findAlpha()
	return nil
}

// findAlpha prefers an extra sample that is marked as alpha. Failing that it
// takes the first one, as ImageMagick does.
func (f *tiffFile) findAlpha() {
	if f.samples == f.colours {
		return
	}
	f.alphaAt, f.alpha = f.colours, straightAlpha
	extra := f.field(tagExtraSamples)
	for i := range min(extra.count, f.samples-f.colours) {
		if kind := f.element(extra, i); kind != 0 {
			f.alphaAt = f.colours + i
			if kind == 1 {
				f.alpha = premultipliedAlpha
			}
			return
		}
	}
}

func (f *tiffFile) checkSamples() error {
	switch f.value(tagSampleFormat, 1) {
	case 1, 4: // unsigned, or left open
	case 2:
		return unsupported("a signed sample format")
	default:
		return unsupported("a floating-point sample format")
	}
	depths := f.field(tagBitsPerSample)
	for i := range min(depths.count, f.samples) {
		if f.element(depths, i) != f.bits {
			return unsupported("a different depth for each channel")
		}
	}
	wholeBytes := f.bits == 8 || f.bits == 16 || f.bits == 32
	switch {
	case !wholeBytes && (f.bits < 1 || f.bits > 16),
		f.compression == compressionJPEG && f.bits != 8,
		f.photometric == photometricPalette && f.bits > 16:
		return unsupported(fmt.Sprintf("a depth of %d bits", f.bits))
	case f.photometric == photometricPalette && f.field(tagColourMap).count < 3<<f.bits:
		return damaged("its palette is incomplete")
	case f.isFax() && (f.bits != 1 || f.samples != 1):
		return damaged("it has fax compression but is not black and white")
	case f.predictor != 1 && (f.predictor != 2 || !wholeBytes):
		return unsupported(fmt.Sprintf("predictor %d at a depth of %d bits", f.predictor, f.bits))
	}
	return nil
}

func (f *tiffFile) readTileTags() error {
	f.planes = 1
	if f.value(tagPlanar, 1) == 2 {
		f.planes = f.samples
	}
	f.tileWidth, f.tileHeight = f.width, min(cmp.Or(f.value(tagRowsPerStrip, 0), f.height), f.height)
	f.offsets, f.lengths = f.field(tagStripOffsets), f.field(tagStripLengths)
	if f.has(tagTileOffsets) {
		f.offsets, f.lengths = f.field(tagTileOffsets), f.field(tagTileLengths)
	}
	if f.has(tagTileWidth) {
		f.tileWidth, f.tileHeight = f.value(tagTileWidth, 0), f.value(tagTileHeight, 0)
		// A tile may overhang the picture, but must not get round the limit on its size.
		const roomy = 4096
		if min(f.tileWidth, f.tileHeight) < 1 || max(f.tileWidth, f.tileHeight) > math.MaxInt32 ||
			f.tileWidth*f.tileHeight/4 > max(f.width*f.height, roomy*roomy/4) {
			return damaged(fmt.Sprintf("its tiles are %dx%d", f.tileWidth, f.tileHeight))
		}
	}
	return nil
}

// stride is the size of a row in one plane of a tile.
func (f *tiffFile) stride() int { return ceilDiv(f.tileWidth*f.samples/f.planes*f.bits, 8) }

func (f *tiffFile) scratch() int {
	tile := f.planes * f.stride() * f.tileHeight
	row := 2 * f.samples * f.tileWidth
	colourMap := 0
	if f.photometric == photometricPalette {
		colourMap = 6 << f.bits
	}
	return tile + row + colourMap + f.decompressorScratch()
}

// checkExtent makes sure that the page's tiles, and the later pages'
// directories, are in the file.
func (f *tiffFile) checkExtent() error {
	n := ceilDiv(f.width, f.tileWidth) * ceilDiv(f.height, f.tileHeight) * f.planes
	if f.offsets.count < n || f.lengths.count < n && n > 1 {
		return damaged("its list of strips or tiles is incomplete")
	}
	// Blank tiles may share their bytes, but reading the whole file again for
	// every tile would take quadratic time.
	tileSize, excess := f.stride()*f.tileHeight, 0
	for i := range n {
		src, ok := f.compressed(i)
		if !ok || i == 0 && tileSize > f.mostFrom(len(src)) {
			return errCutShort
		}
		excess += max(0, len(src)-2*tileSize-1<<10)
		if excess > len(f.file) {
			return damaged("its strips or tiles overlap")
		}
	}
	for d, pages := f.directory, 1; d.next != 0 && pages < maxTIFFPages; pages++ {
		var err error
		d, err = d.at(d.next)
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *tiffFile) compressed(tile int) ([]byte, bool) {
	at := f.element(f.offsets, tile)
	if f.lengths.count == 0 { // some writers of a single strip leave its length out
		return span(f.file, at, len(f.file)-at)
	}
	return span(f.file, at, f.element(f.lengths, tile))
}

func (f *tiffFile) read() (raster, error) {
	if err := f.checkExtent(); err != nil {
		return raster{}, err
	}
	size := pixel.Layout{Deep: f.bits > 8}.Bytes()
	pix := make([]byte, size*f.width*f.height)
	stride := f.stride()
	planeSize := stride * f.tileHeight
	tile := make([]byte, f.planes*planeSize)
	across, down := ceilDiv(f.width, f.tileWidth), ceilDiv(f.height, f.tileHeight)
	d, c := tiffDecompressor{tiffFile: f}, newTIFFColourer(f)
	for i := range across * down {
		left, top := i%across*f.tileWidth, i/across*f.tileHeight
		w, h := min(f.tileWidth, f.width-left), min(f.tileHeight, f.height-top)
		for p := range f.planes {
			src, _ := f.compressed(p*across*down + i)
			if err := d.decompress(tile[p*planeSize:][:h*stride], src); err != nil {
				return raster{}, err
			}
		}
		for y := range h {
			for p := range f.planes {
				c.load(tile[p*planeSize+y*stride:][:stride], p)
			}
			c.colour(pix[size*((top+y)*f.width+left):], w)
		}
	}
	return raster{pix, f.alpha}, nil
}
