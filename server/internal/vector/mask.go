package vector

import "image"

// Mask is the coverage of a shape. A pixel in no piece has none.
type Mask struct {
	Sheets []Sheet
	Pieces []Piece         // which never overlap
	Bounds image.Rectangle // of the pieces
}

// Sheet is packed 8-bit coverage, at most 256×256.
type Sheet struct {
	Size image.Point
	Pix  []byte
}

// Piece is a rectangle of pixels that take their coverage from (U, V) of a sheet.
type Piece struct {
	X, Y, W, H int32
	Sheet      int16 // -1 if the piece is fully covered
	U, V       uint8
}

// Rect returns the piece's pixels.
func (p Piece) Rect() image.Rectangle {
	return image.Rect(int(p.X), int(p.Y), int(p.X+p.W), int(p.Y+p.H))
}
