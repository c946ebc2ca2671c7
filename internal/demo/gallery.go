package demo

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/gpusrv/gpusrv/client"
)

// Gallery shows every image under a folder in a grid.
type Gallery struct {
	cards   []client.Rect
	sprites []client.Sprite
}

// NewGallery loads the images under dir, and passes to warn each file that it
// leaves out.
func NewGallery(c *client.Conn, dir string, opts client.TextureOptions, warn func(error)) (*Gallery, error) {
	paths, err := Files(dir, warn)
	if err != nil {
		return nil, err
	}
	textures, errs := loadFiles(c, paths, opts)
	for _, err := range errs {
		if errors.Is(err, client.ErrClosed) {
			return nil, err
		} else if err != nil {
			warn(err)
		}
	}
	textures = slices.DeleteFunc(textures, func(t *client.Texture) bool { return t == nil })
	if len(textures) == 0 {
		return nil, fmt.Errorf("no images under %s", dir)
	}

	const border, smallestCard = 12, 24
	area := client.XYWH(border, border, FrameWidth-2*border, FrameHeight-2*border)
	cards := cells(area, len(textures))
	if cards[0].Max.X-cards[0].Min.X < smallestCard {
		return &Gallery{sprites: arrange(textures, area, 0.04)}, nil
	}
	for i := range cards {
		cards[i] = inset(cards[i], 0.03)
	}
	return &Gallery{cards, arrange(textures, area, 0.08)}, nil
}

func loadFiles(c *client.Conn, paths []string, opts client.TextureOptions) ([]*client.Texture, []error) {
	sources := make([]client.Source, len(paths))
	for i, path := range paths {
		sources[i] = client.File(path)
	}
	return c.LoadAll(sources, opts)
}

// Size implements Scene.
func (*Gallery) Size() image.Point { return image.Pt(FrameWidth, FrameHeight) }

// Draw implements Scene.
func (g *Gallery) Draw(cv *client.Canvas, _ int) {
	cv.Clear(backdrop())
	shadows := cv.Transform(client.Translate(0, 1)).Opacity(0.15)
	for _, card := range g.cards {
		shadows.FillRect(card, color.Black)
		cv.FillRect(card, color.White)
	}
	cv.DrawImages(g.sprites)
}
