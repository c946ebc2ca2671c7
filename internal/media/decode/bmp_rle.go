package decode

// readRuns reads RLE8 or RLE4 pixels. Those that the file skips have the
// palette's first colour, as in ImageMagick.
func (f *bmpFile) readRuns() (raster, error) {
	// A dry run finds a short file before the pixels are allocated.
	if err := f.walkRuns(func(_, _, _ int) {}); err != nil {
		return raster{}, err
	}
	pix := make([]byte, 4*f.width*f.height)
	for p := pix; len(p) > 0; p = p[4:] {
		*(*[4]byte)(p) = f.colours[0]
	}
	err := f.walkRuns(func(x, y, index int) { *(*[4]byte)(f.row(pix, y)[4*x:]) = f.colours[index] })
	return raster{pix, opaque}, err
}

// walkRuns calls set for each pixel inside the picture; writers pad rows.
//
//	n v        n pixels from the byte v
//	0 0        end of row
//	0 1        end of picture
//	0 2 dx dy  skip
//	0 n bytes  n literal pixels, padded to an even length
func (f *bmpFile) walkRuns(set func(x, y, index int)) error {
	src := f.pixels
	for x, y := 0, 0; y < f.height; {
		if len(src) < 2 {
			return errCutShort
		}
		n, operand := int(src[0]), src[1:2]
		src = src[2:]
		switch op := int(operand[0]); {
		case n > 0:
			for i := range min(n, f.width-x) {
				set(x+i, y, packed(operand, i%(8/f.depth), f.depth))
			}
			x += n
		case op == 0:
			x, y = 0, y+1
		case op == 1:
			return nil
		case op == 2:
			if len(src) < 2 {
				return errCutShort
			}
			x, y, src = x+int(src[0]), y+int(src[1]), src[2:]
		default:
			length := 2 * ceilDiv(op*f.depth, 16)
			if len(src) < length {
				return errCutShort
			}
			for i := range min(op, f.width-x) {
				set(x+i, y, packed(src, i, f.depth))
			}
			x, src = x+op, src[length:]
		}
	}
	return nil
}
