package demo

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"github.com/gpusrv/gpusrv/client"
)

// View shows one image at its own size, on white.
type View struct{ picture *client.Texture }

// NewView loads the image file at path.
func NewView(c *client.Conn, path string) (*View, error) {
	picture, err := c.LoadImage(path)
	if err != nil {
		return nil, err
	}
	return &View{picture}, nil
}

// Poke writes opaque red into a region of the image. Other applications that
// show the same file see no change.
func (v *View) Poke(region image.Rectangle) error {
	if size := v.Size(); region.Empty() || !region.In(v.picture.Bounds()) {
		return fmt.Errorf("cannot poke %d×%d at %d,%d: that is outside the %d×%d picture",
			region.Dx(), region.Dy(), region.Min.X, region.Min.Y, size.X, size.Y)
	}
	patch := image.NewRGBA(region)
	draw.Draw(patch, region, image.NewUniform(color.RGBA{R: 0xff, A: 0xff}), image.Point{}, draw.Src)
	return v.picture.Write(region.Min, patch)
}

// Size implements Scene.
func (v *View) Size() image.Point { return v.picture.Size() }

// Draw implements Scene.
func (v *View) Draw(cv *client.Canvas, _ int) {
	cv.Clear(color.White)
	cv.DrawImage(v.picture, client.ImageOptions{Nearest: true})
}
