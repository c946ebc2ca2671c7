package demo

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"github.com/gpusrv/gpusrv/client"
)

// View shows one image at its own size, on white.
type View struct {
	conn    *client.Conn
	path    string
	picture *client.Texture
	poked   []image.Rectangle
}

// NewView loads the image file at path.
func NewView(c *client.Conn, path string) (*View, error) {
	picture, err := c.LoadImage(path)
	if err != nil {
		return nil, err
	}
	return &View{conn: c, path: path, picture: picture}, nil
}

// Poke writes opaque red into a region of the image. Other applications that
// show the same file see no change.
func (v *View) Poke(region image.Rectangle) error {
	if size := v.Size(); region.Empty() || !region.In(v.picture.Bounds()) {
		return fmt.Errorf("cannot poke %d×%d at %d,%d: that is outside the %d×%d picture",
			region.Dx(), region.Dy(), region.Min.X, region.Min.Y, size.X, size.Y)
	}
	v.poked = append(v.poked, region)
	return retryAfterLoss(v.Restore, func() error { return v.paint(region) })
}

func (v *View) paint(region image.Rectangle) error {
	patch := image.NewRGBA(region)
	draw.Draw(patch, region, image.NewUniform(color.RGBA{R: 0xff, A: 0xff}), image.Point{}, draw.Src)
	return v.picture.Write(region.Min, patch)
}

// Restore implements Restorer. The client cannot reload a texture that has been written, so the writes are repeated.
func (v *View) Restore() error {
	if lost := v.picture.Lost(); lost == nil || len(v.poked) == 0 {
		return lost
	}
	picture, err := v.conn.LoadImage(v.path)
	if err != nil {
		return err
	}
	v.picture.Release()
	v.picture = picture
	for _, region := range v.poked {
		err = cmp.Or(err, v.paint(region))
	}
	return err
}

// Size implements Scene.
func (v *View) Size() image.Point { return v.picture.Size() }

// Draw implements Scene.
func (v *View) Draw(cv *client.Canvas, _ int) {
	cv.Clear(color.White)
	cv.DrawImage(v.picture, client.ImageOptions{Nearest: true})
}
