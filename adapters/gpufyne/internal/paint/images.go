package paint

import (
	"image"
	"image/color"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/gpusrv/gpusrv/client"
)

// picture is the texture of an image or a raster. The server deduplicates textures, so the painter does not.
type picture struct {
	texture  *client.Texture // nil if there is nothing to show
	opts     client.TextureOptions
	upToDate bool
	decoded  image.Image // the image that Fyne decoded from a file or a resource, which never changes
	asked    image.Point // the size that a raster's generator was last called with

	drawn, changed     int // the last frames in which the picture was drawn, and changed
	consecutiveChanges int // frames in a row in which it changed
}

// videoAfter is the number of consecutive changes after which a picture is treated as video, and is not hashed.
const videoAfter = 3

// Stale records that the pixels of an image or a raster may have changed.
func (p *Painter) Stale(o fyne.CanvasObject) {
	if pic := p.pictures[o]; pic != nil {
		pic.upToDate = false
	}
}

// Sweep releases the textures that the last frame did not use.
func (p *Painter) Sweep() {
	for o, pic := range p.pictures {
		if pic.drawn != p.frame {
			pic.release()
			delete(p.pictures, o)
		}
	}
}

// Release releases all textures. The next frame creates again those that it needs.
func (p *Painter) Release() {
	p.frame++
	p.Sweep()
}

func (pic *picture) release() {
	if pic.texture != nil {
		pic.texture.Release()
		pic.texture = nil
	}
}

func (p *Painter) picture(o fyne.CanvasObject) *picture {
	pic := p.pictures[o]
	if pic == nil {
		pic = &picture{}
		p.pictures[o] = pic
	}
	pic.drawn = p.frame
	return pic
}

func (p *Painter) upload(pic *picture, img image.Image, mipmaps bool) {
	pic.consecutiveChanges++
	if pic.changed != p.frame-1 {
		pic.consecutiveChanges = 0
	}
	opts := client.TextureOptions{Mipmaps: mipmaps, Private: pic.consecutiveChanges >= videoAfter}
	reusable := pic.texture != nil && opts.Private && opts == pic.opts
	pic.upToDate, pic.changed, pic.opts = true, p.frame, opts
	if plain, ok := img.(*image.Uniform); ok { // A Uniform has infinite bounds.
		dot := image.NewRGBA(image.Rect(0, 0, 1, 1))
		dot.Set(0, 0, plain.C)
		img = dot
	}
	var err error
	switch {
	case img == nil || img.Bounds().Empty():
		pic.release()
	case reusable && pic.texture.Size() == img.Bounds().Size():
		err = pic.texture.Write(image.Point{}, img)
	default:
		pic.release()
		pic.texture, err = p.conn.NewTexture(img, opts)
	}
	if err != nil {
		fyne.LogError("Failed to show an image", err)
	}
}

func (p *Painter) image(s viewport, img *canvas.Image, at fyne.Position) {
	size := img.Size()
	if img.Image == nil || empty(p.span(at, size)) || !s.shows(p.span(at, size), 0) {
		return
	}
	aspect := img.Aspect()
	if !(aspect > 0) {
		aspect = 1
	}
	if img.FillMode == canvas.ImageFillContain || img.FillMode == canvas.ImageFillOriginal {
		at, size = contain(at, size, aspect)
	}
	box, bounds := p.span(at, size), img.Image.Bounds().Size()
	if empty(box) {
		return
	}
	whole := box
	if img.FillMode == canvas.ImageFillCover {
		w, h := max(box.Size().X, box.Size().Y*aspect), max(box.Size().Y, box.Size().X/aspect)
		whole = client.XYWH(middle(box).X-w/2, middle(box).Y-h/2, w, h)
	}

	pic := p.picture(img)
	mipmaps := img.ScaleMode == canvas.ImageScaleSmooth && (float32(bounds.X) > 2*whole.Size().X || float32(bounds.Y) > 2*whole.Size().Y)
	if img.File == "" && img.Resource == nil {
		pic.decoded = nil
	} else {
		pic.upToDate, pic.decoded = pic.decoded == img.Image, img.Image
	}
	if !pic.upToDate || mipmaps && !pic.opts.Mipmaps {
		p.upload(pic, img.Image, mipmaps)
	}
	switch {
	case img.CornerRadius > 0:
		s.Canvas = s.ClipShape(box.Rounded(min(img.CornerRadius, size.Width, size.Height) * p.scale))
	case whole != box:
		s.Canvas = s.Clip(box)
	}
	pic.draw(s, whole, img.Alpha(), img.ScaleMode)
}

func (p *Painter) raster(s viewport, r *canvas.Raster, at fyne.Position) {
	box, size := p.span(at, r.Size()), image.Pt(int(p.pixels(r.Size().Width)), int(p.pixels(r.Size().Height)))
	if r.Generator == nil || size.X <= 0 || size.Y <= 0 || empty(box) || !s.shows(box, 0) {
		return
	}
	pic := p.picture(r)
	if !pic.upToDate || pic.asked != size {
		pic.asked = size
		p.upload(pic, r.Generator(size.X, size.Y), false)
	}
	pic.draw(s, box, r.Alpha(), r.ScaleMode)
}

func (pic *picture) draw(s viewport, box client.Rect, alpha float64, mode canvas.ImageScale) {
	if pic.texture == nil || !(alpha > 0) {
		return
	}
	opts := client.ImageOptions{At: box.Min, Size: box.Size(), Nearest: mode == canvas.ImageScalePixels}
	if alpha < 1 {
		opts.Tint = color.Alpha16{A: uint16(math.Round(alpha * opaque))}
	}
	s.DrawImage(pic.texture, opts)
}
