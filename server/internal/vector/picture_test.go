package vector

import (
	"image"

	"pgregory.net/rapid"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// tessellate also checks all that holds of every mask, apart from overlaps.
func tessellate(t rapid.TB, p Path, s *Style, m wire.Matrix, clip image.Rectangle) *Mask {
	t.Helper()
	mask, err := new(Meter).Tessellate(p, s, m, clip)
	if err != nil {
		t.Fatal(err)
	}
	for _, sheet := range mask.Sheets {
		if sheet.Size.X > 256 || sheet.Size.Y > 256 || len(sheet.Pix) != sheet.Size.X*sheet.Size.Y || len(sheet.Pix) == 0 {
			t.Fatalf("a sheet of %v has %d bytes", sheet.Size, len(sheet.Pix))
		}
	}
	var bounds image.Rectangle
	for _, piece := range mask.Pieces {
		if piece.W <= 0 || piece.H <= 0 || !piece.Rect().In(clip) {
			t.Fatalf("%+v is empty or outside %v", piece, clip)
		}
		if piece.Sheet != solid {
			if size := mask.Sheets[piece.Sheet].Size; int(piece.U)+int(piece.W) > size.X || int(piece.V)+int(piece.H) > size.Y {
				t.Fatalf("%+v is off its sheet of %v", piece, size)
			}
		}
		bounds = bounds.Union(piece.Rect())
	}
	if bounds != mask.Bounds {
		t.Fatalf("the bounds are %v, want %v", mask.Bounds, bounds)
	}
	return mask
}

func (m *Mask) bytes() (n int) {
	for _, sheet := range m.Sheets {
		n += len(sheet.Pix)
	}
	return n
}

// picture draws a shape as a GPU would, and checks that no pieces overlap.
func picture(t rapid.TB, p Path, s *Style, m wire.Matrix, clip image.Rectangle) *image.Gray {
	t.Helper()
	mask := tessellate(t, p, s, m, clip)
	img := image.NewGray(clip)
	for i, piece := range mask.Pieces {
		for _, other := range mask.Pieces[:i] {
			if piece.Rect().Overlaps(other.Rect()) {
				t.Fatalf("%+v overlaps %+v", piece, other)
			}
		}
		for y := range int(piece.H) {
			row := img.Pix[img.PixOffset(int(piece.X), int(piece.Y)+y):][:piece.W]
			if piece.Sheet != solid {
				sheet := mask.Sheets[piece.Sheet]
				copy(row, sheet.Pix[(int(piece.V)+y)*sheet.Size.X+int(piece.U):])
				continue
			}
			for x := range row {
				row[x] = 255
			}
		}
	}
	return img
}

func area(img *image.Gray) (sum float64) {
	for _, v := range img.Pix {
		sum += float64(v)
	}
	return sum / 255
}

// alike fails if a pixel of got is more than some levels from the same pixel of want.
func alike(t rapid.TB, got, want *image.Gray, levels int) {
	t.Helper()
	worst, at := 0, image.Point{}
	for y := got.Rect.Min.Y; y < got.Rect.Max.Y; y++ {
		row := want.Pix[want.PixOffset(got.Rect.Min.X, y):]
		for x, v := range got.Pix[got.PixOffset(got.Rect.Min.X, y):][:got.Rect.Dx()] {
			if d := max(int(v)-int(row[x]), int(row[x])-int(v)); d > worst {
				worst, at = d, image.Pt(got.Rect.Min.X+x, y)
			}
		}
	}
	if worst > levels {
		t.Fatalf("pixel %v is %d, want %d±%d", at, got.GrayAt(at.X, at.Y).Y, want.GrayAt(at.X, at.Y).Y, levels)
	}
}

// drawn returns the picture of a function from pixels' centres to coverage.
func drawn(r image.Rectangle, coverage func(x, y float64) float64) *image.Gray {
	img := image.NewGray(r)
	for i := range img.Pix {
		img.Pix[i] = byte(255*max(0, min(1, coverage(float64(r.Min.X+i%r.Dx())+0.5, float64(r.Min.Y+i/r.Dx())+0.5))) + 0.5)
	}
	return img
}
