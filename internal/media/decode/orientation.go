package decode

import "bytes"

// An orientation is the value of the EXIF and TIFF tag of that name. Any value
// outside 2 to 8 means upright.
type orientation int

func (o orientation) moves() bool      { return o >= 2 && o <= 8 }
func (o orientation) transposes() bool { return o >= 5 && o <= 8 }

// exifOrientation reads an EXIF block. Broken metadata does not invalidate the
// picture, so it counts as upright.
func exifOrientation(exif []byte) orientation {
	d, err := firstDirectory(bytes.TrimPrefix(exif, []byte(exifMark)))
	if err != nil {
		return 0
	}
	return orientation(d.value(tagOrientation, 0))
}

const exifMark = "Exif\x00\x00"

// apply returns the w by h pixels of src as they are meant to be shown.
func (o orientation) apply(src []byte, w, h int) []byte {
	if !o.moves() {
		return src
	}
	// Stored pixel (x, y) goes to index start + x*across + y*down.
	walk := [...]struct{ start, across, down int }{
		2: {w - 1, -1, w},       // mirrored left to right
		3: {w*h - 1, -1, -w},    // half a turn
		4: {w * (h - 1), 1, -w}, // mirrored top to bottom
		5: {0, h, 1},            // transposed
		6: {h - 1, h, -1},       // a quarter turn clockwise
		7: {w*h - 1, -h, -1},    // transposed about the other diagonal
		8: {h * (w - 1), -h, 1}, // a quarter turn anticlockwise
	}[o]
	size := len(src) / (w * h)
	dst := make([]byte, len(src))
	// Narrow bands keep the rows that a quarter turn writes in the cache.
	const band = 64
	for left := 0; left < w; left += band {
		for y := range h {
			for x := left; x < min(left+band, w); x++ {
				to, from := dst[size*(walk.start+x*walk.across+y*walk.down):], src[size*(y*w+x):]
				if size == 4 {
					*(*[4]byte)(to) = [4]byte(from)
				} else {
					*(*[8]byte)(to) = [8]byte(from)
				}
			}
		}
	}
	return dst
}
