package tradeoff

import (
	"image"
	"math/rand/v2"

	"github.com/gpusrv/gpusrv/client"
)

// app is one connection, and a picture that it holds as textures. Each method
// returns once the GPU has finished.
type app struct {
	conn     *client.Conn
	picture  *image.RGBA
	columns  int
	textures []*client.Texture
	edited   []image.Rectangle // the regions that the app has overwritten with the edit picture
}

func (a *app) upload(columns int) error {
	a.columns, a.edited = columns, nil
	for _, part := range gridCells(a.picture.Rect.Dx(), columns) {
		t, err := a.conn.NewTexturePixels(pixels(a.picture, part), client.TextureOptions{})
		if err != nil {
			return err
		}
		a.textures = append(a.textures, t)
	}
	return a.conn.Finish()
}

// write copies the regions in edit from an image to the same places in t.
func (a *app) write(t *client.Texture, edit []image.Rectangle, from *image.RGBA) error {
	for _, r := range edit {
		if err := t.WritePixels(r.Min, pixels(from, r)); err != nil {
			return err
		}
	}
	return a.conn.Finish()
}

func (a *app) edit(edit []image.Rectangle, from *image.RGBA) error {
	a.edited = edit
	return a.write(a.textures[0], edit, from)
}

// draw fills the frame with the whole picture, filtered.
func (a *app) draw(frame *client.Texture) error {
	canvas := frame.Canvas()
	canvas.Clear(nil)
	for i, r := range gridCells(frame.Size().X, a.columns) {
		canvas.DrawImage(a.textures[i], client.ImageOptions{
			At: client.Pt(float32(r.Min.X), float32(r.Min.Y)), Size: client.Pt(float32(r.Dx()), float32(r.Dy())),
		})
	}
	return a.conn.Finish()
}

func (a *app) release() error {
	for _, t := range a.textures {
		t.Release()
	}
	a.textures = nil
	return a.conn.Finish()
}

// pictures are what the apps upload and write. They are opaque noise, so that no
// two tiles are equal by accident and any misplaced pixel shows.
type pictures struct {
	common    *image.RGBA // what the other apps hold
	own       *image.RGBA // what nobody else holds
	overwrite *image.RGBA // what an edit writes
	mixed     *image.RGBA // what the last app uploads

	want, got *image.RGBA // buffers for verification
}

const picturesHeld = 6

func newPictures(side int) *pictures {
	blank := func() *image.RGBA { return image.NewRGBA(image.Rect(0, 0, side, side)) }
	noise := func(seed byte) *image.RGBA {
		m := blank()
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(m.Pix) // it never fails
		for i := 3; i < len(m.Pix); i += 4 {
			m.Pix[i] = 0xff
		}
		return m
	}
	return &pictures{noise(1), noise(2), noise(3), blank(), blank(), blank()}
}

// mix gives the last app the given fraction of the common picture's rows.
func (p *pictures) mix(overlap float64) {
	n := int(overlap*float64(p.mixed.Rect.Dy())) * p.mixed.Stride
	copy(p.mixed.Pix, p.common.Pix[:n])
	copy(p.mixed.Pix[n:], p.own.Pix[n:])
}

// pixels returns a region of m without copying it.
func pixels(m *image.RGBA, r image.Rectangle) client.Pixels {
	return client.Pixels{Format: client.RGBA8, Size: r.Size(), Stride: m.Stride, Data: m.Pix[m.PixOffset(r.Min.X, r.Min.Y):]}
}

// gridCells divides a square into columns² equal squares, row by row.
func gridCells(side, columns int) []image.Rectangle {
	var parts []image.Rectangle
	for i := range columns * columns {
		corner := image.Pt(i%columns, i/columns)
		parts = append(parts, image.Rectangle{corner.Mul(side / columns), corner.Add(image.Pt(1, 1)).Mul(side / columns)})
	}
	return parts
}
