package demo

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gpusrv/gpusrv/client"
)

// Gallery shows every image under a folder in a grid.
type Gallery struct {
	textures []*client.Texture
	scroll   scroller
	cards    []client.Rect
	sprites  []client.Sprite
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
	g := &Gallery{textures: textures}
	g.layOut(client.Pt(FrameWidth, FrameHeight), 0)
	return g, nil
}

// layOut fits the grid to a frame, or makes it scroll if a cell would otherwise be smaller than least.
func (g *Gallery) layOut(size client.Point, least float32) {
	const border, smallestCard = 12, 24
	area, n := client.XYWH(border, border, max(size.X-2*border, least, 1), max(size.Y-2*border, 1)), len(g.textures)
	g.cards = cells(area, n)
	if g.cards[0].Size().X < least {
		columns := int(area.Size().X / least)
		area.Max.Y = area.Min.Y + floor(area.Size().X/float32(columns))*float32((n+columns-1)/columns)
		g.cards = cells(area, n)
	}
	g.scroll.view, g.scroll.content = client.Rect{Max: size}, area.Max.Y+border
	g.scroll.moveTo(g.scroll.top)
	if g.cards[0].Size().X < smallestCard {
		g.cards, g.sprites = nil, arrange(g.textures, area, 0.04)
		return
	}
	for i := range g.cards {
		g.cards[i] = inset(g.cards[i], 0.03)
	}
	g.sprites = arrange(g.textures, area, 0.08)
}

// MinSize implements Interactive.
func (*Gallery) MinSize() image.Point { return image.Pt(120, 120) }

// Handle implements Interactive.
func (g *Gallery) Handle(win *client.Window, ev client.Event) {
	const legible = 80
	if resize, ok := ev.(client.ResizeEvent); ok {
		g.layOut(resize.Size, legible)
	} else if g.scroll.handle(ev) {
		win.RequestFrame()
	}
}

func loadFiles(c *client.Conn, paths []string, opts client.TextureOptions) ([]*client.Texture, []error) {
	sources := make([]client.Source, len(paths))
	for i, path := range paths {
		sources[i] = client.File(path)
	}
	return c.LoadTextures(sources, opts)
}

// Size implements Scene.
func (*Gallery) Size() image.Point { return image.Pt(FrameWidth, FrameHeight) }

// Draw implements Scene.
func (g *Gallery) Draw(cv *client.Canvas, _ int) {
	cv.Clear(backdrop())
	defer g.scroll.drawBar(cv, ink.withAlpha(0.45))
	cv = g.scroll.canvas(cv)
	shadows := cv.Transform(client.Translate(0, 1)).Opacity(0.15)
	for _, card := range g.cards {
		shadows.FillRect(card, color.Black)
		cv.FillRect(card, color.White)
	}
	cv.DrawImages(g.sprites)
}

// Files lists the regular files under dir in the order of their names, and
// passes whatever else it meets to warn. It follows links to files, but not
// those to folders, which can form a loop. It opens nothing but folders.
func Files(dir string, warn func(error)) ([]string, error) {
	// A link is resolved before "..", which filepath.Join would cancel against it.
	if filepath.Clean(dir) != dir {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		}
	}
	return appendFiles(nil, dir, warn)
}

func appendFiles(files []string, dir string, warn func(error)) ([]string, error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		var problem error
		if entry.IsDir() {
			files, problem = appendFiles(files, path, warn)
		} else {
			problem = checkRegular(path, entry.Type())
			if problem == nil {
				files = append(files, path)
			}
		}
		if problem != nil {
			warn(problem)
		}
	}
	return files, err
}

func checkRegular(path string, mode fs.FileMode) error {
	if mode&fs.ModeSymlink != 0 {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		mode = info.Mode()
	}
	switch {
	case mode.IsRegular():
		return nil
	case mode.IsDir():
		return &fs.PathError{Op: "skip", Path: path, Err: errors.New("a link to a folder is not followed")}
	}
	return &fs.PathError{Op: "skip", Path: path, Err: errors.New("not a regular file")}
}
