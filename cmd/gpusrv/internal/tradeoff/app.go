package tradeoff

import (
	"image"

	"github.com/gpusrv/gpusrv/client"
)

// app is one connection, and a picture that it holds as textures. Each method
// returns once the GPU has finished.
type app struct {
	conn     *client.Conn
	picture  *image.RGBA
	columns  int
	textures []*client.Texture
	edited   []image.Rectangle // where it has ink in place of the picture
}

func (a *app) upload(columns int) error {
	a.columns, a.edited = columns, nil
	for _, part := range cut(a.picture.Rect.Dx(), columns) {
		t, err := a.conn.NewTexturePixels(pixels(a.picture, part), client.TextureOptions{})
		if err != nil {
			return err
		}
		a.textures = append(a.textures, t)
	}
	return a.conn.Finish()
}

// write copies the same places of from into t.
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
	for i, r := range cut(frame.Size().X, a.columns) {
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
