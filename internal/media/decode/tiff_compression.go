package decode

import (
	"bytes"
	oldlzw "compress/lzw"
	"compress/zlib"
	"fmt"
	"io"
	"math"
	"math/bits"

	"golang.org/x/image/ccitt"
	"golang.org/x/image/tiff/lzw"
)

const (
	compressionNone       = 1
	compressionGroup3     = 3
	compressionGroup4     = 4
	compressionLZW        = 5
	compressionJPEG       = 7
	compressionDeflate    = 8
	compressionPackBits   = 32773
	compressionOldDeflate = 32946

	// jpegOverhang is the most by which a JPEG's units reach past its edge.
	jpegOverhang = 32
)

func (f *tiffFile) isFax() bool {
	return f.compression == compressionGroup3 || f.compression == compressionGroup4
}

func (f *tiffFile) readCompressionTags() error {
	f.reversesBits = f.value(tagFillOrder, 1) == 2 && f.compression != compressionJPEG
	f.predictor = 1
	switch f.compression {
	case compressionLZW, compressionDeflate, compressionOldDeflate:
		f.predictor = f.value(tagPredictor, 1)
		return nil
	case compressionNone, compressionPackBits, compressionJPEG, compressionGroup4:
		return nil
	case compressionGroup3:
		if f.value(tagGroup3Options, 0)&1 != 0 {
			return unsupported("two-dimensional Group 3 fax compression")
		}
		return nil
	}
	name, ok := map[int]string{
		2: "CCITT run-length", 6: "old-style JPEG", 34661: "JBIG", 34676: "LogLuv", 34712: "JPEG 2000",
		34887: "LERC", 34925: "LZMA", 50000: "Zstandard", 50001: "WebP", 50002: "JPEG XL",
	}[f.compression]
	if !ok {
		return unsupported(fmt.Sprintf("compression %d", f.compression))
	}
	return unsupported(name + " compression")
}

// mostFrom bounds the bytes that n compressed ones can give.
func (f *tiffFile) mostFrom(n int) int {
	switch {
	case f.compression == compressionNone:
		return n
	case f.isFax(): // a row can take a single bit
		return 8 * n * min(f.stride(), math.MaxInt32/8)
	}
	return n * 2 * maxLZWRatio
}

func (f *tiffFile) decompressorScratch() int {
	n := 0
	if f.reversesBits {
		n = len(f.file)
	}
	switch f.compression {
	case compressionGroup3: // a reader for each row
		n += f.tileHeight*(f.tileWidth+2<<10) + len(f.file)
	case compressionGroup4:
		n += 2 * f.tileWidth
	case compressionJPEG:
		blocks := (f.tileWidth + 2*jpegOverhang) * (f.tileHeight + 2*jpegOverhang) / 64 * f.samples / f.planes
		n += jpegScratch(blocks, 2*(f.tileWidth+jpegOverhang), true)
	}
	return n
}

// A tiffDecompressor keeps what one tile can hand on to the next.
type tiffDecompressor struct {
	*tiffFile
	inflater io.ReadCloser
	jpeg     *jpegDecoder
}

// decompress fills dst, a whole number of rows, from the start of a tile.
func (d *tiffDecompressor) decompress(dst, src []byte) error {
	if d.reversesBits {
		src = bytes.Clone(src)
		for i, b := range src {
			src[i] = bits.Reverse8(b)
		}
	}
	var r io.Reader = bytes.NewReader(src)
	switch d.compression {
	case compressionPackBits:
		return unpackBits(dst, src)
	case compressionJPEG:
		return d.readJPEG(dst, src)
	case compressionGroup3:
		return d.readGroup3(dst, src)
	case compressionGroup4:
		r = ccitt.NewReader(r, ccitt.MSB, ccitt.Group4, d.tileWidth, len(dst)/d.stride(), &ccitt.Options{Invert: true})
	case compressionLZW:
		if len(src) > 1 && src[0] == 0 && src[1]&1 != 0 { // before TIFF 6, codes were packed as in GIF
			r = oldlzw.NewReader(r, oldlzw.LSB, 8)
		} else {
			r = lzw.NewReader(r, lzw.MSB, 8)
		}
	case compressionDeflate, compressionOldDeflate:
		if err := d.resetInflater(r); err != nil {
			return libraryFault(err)
		}
		r = d.inflater
	}
	return fillFrom(r, dst)
}

func fillFrom(r io.Reader, dst []byte) error {
	if _, err := io.ReadFull(r, dst); err != nil {
		return libraryFault(err)
	}
	return nil
}

func (d *tiffDecompressor) resetInflater(r io.Reader) (err error) {
	if z, ok := d.inflater.(zlib.Resetter); ok {
		return z.Reset(r, nil)
	}
	d.inflater, err = zlib.NewReader(r)
	return err
}

// unpackBits reads runs that start with a signed byte n: n+1 literal bytes, or
// if n is negative, one byte 1-n times. -128 is filler.
func unpackBits(dst, src []byte) error {
	for len(dst) > 0 {
		if len(src) < 2 {
			return errCutShort
		}
		switch n := int(int8(src[0])); {
		case n >= 0:
			literal, ok := span(src, 1, n+1)
			if !ok {
				return errCutShort
			}
			dst, src = dst[copy(dst, literal):], src[n+2:]
		case n == -128:
			src = src[1:]
		default:
			run := dst[:min(1-n, len(dst))]
			for i := range run {
				run[i] = src[1]
			}
			dst, src = dst[len(run):], src[2:]
		}
	}
	return nil
}

// readGroup3 gives package ccitt a row at a time, because it does not accept
// the zeros that most writers put before each end-of-line code.
func (d *tiffDecompressor) readGroup3(dst, src []byte) error {
	var line []byte
	for at := afterEndOfLine(src, 0); len(dst) > 0; dst = dst[d.stride():] {
		if at == 8*len(src) {
			return errCutShort
		}
		end := afterEndOfLine(src, at)
		line = append(line[:0], 0x00, 0x10) // an end-of-line code, padded to a byte
		for i, shift := at/8, at%8; i < ceilDiv(end, 8); i++ {
			b := src[i] << shift
			if i+1 < len(src) {
				b |= src[i+1] >> (8 - shift)
			}
			line = append(line, b)
		}
		r := ccitt.NewReader(bytes.NewReader(line), ccitt.MSB, ccitt.Group3, d.tileWidth, 1, &ccitt.Options{Align: true, Invert: true})
		if err := fillFrom(r, dst[:d.stride()]); err != nil {
			return err
		}
		at = end
	}
	return nil
}

// afterEndOfLine returns the bit position after the next run of eleven or more
// zeros and a one, or else the end of src.
func afterEndOfLine(src []byte, at int) int {
	for zeros := 0; at < 8*len(src); at++ {
		switch {
		case src[at/8]<<(at%8) < 0x80:
			zeros++
		case zeros >= 11:
			return at + 1
		default:
			zeros = 0
		}
	}
	return at
}

// readJPEG reads a tile that is a JPEG stream. The TIFF's tags, not the
// stream's markers, say what the channels are.
func (d *tiffDecompressor) readJPEG(dst, src []byte) error {
	if d.jpeg == nil {
		d.jpeg = new(jpegDecoder)
		if d.has(tagJPEGTables) {
			if err := d.jpeg.readSegments(d.field(tagJPEGTables).data, nil); err != nil {
				return err
			}
		}
	}
	f, err := readJPEGHeader(src)
	if err != nil {
		return err
	}
	n, stride := len(f.components), d.stride()
	if n != d.samples/d.planes || f.width < d.tileWidth || f.width > d.tileWidth+jpegOverhang ||
		f.height < len(dst)/stride || f.height > d.tileHeight+jpegOverhang {
		return damaged("a JPEG strip or tile has the wrong size")
	}
	if err := d.jpeg.decode(f); err != nil {
		return err
	}
	buf, rgba := make([]byte, n*f.width), make([]byte, 4*f.width)
	for y := range len(dst) / stride {
		out, rows := dst[y*stride:], f.rows(buf, y)
		if d.photometric == photometricYCbCr {
			fullRange().convert(rgba, rows[0], rows[1], rows[2])
			for x := range d.tileWidth {
				*(*[3]byte)(out[3*x:]) = [3]byte(rgba[4*x:])
			}
			continue
		}
		for c, row := range rows[:n] {
			for x, v := range row[:d.tileWidth] {
				out[n*x+c] = v
			}
		}
	}
	return nil
}
