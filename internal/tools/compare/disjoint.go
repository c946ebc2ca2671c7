package compare

import (
	"context"
	"image"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/gpusrv/gpusrv/internal/media/decode"
	"github.com/gpusrv/gpusrv/internal/tools/demo"
)

// makeDisjoint gives each app meshes and a model of its own, and a recoloured copy of
// every asset in place of the original.
func (c *comparison) makeDisjoint(ctx context.Context, loads []demo.Workload) error {
	originals := loads[0].Assets
	for app := range loads {
		loads[app].Meshes, loads[app].Assets = app, make([]string, len(originals))
		loads[app].Model = c.dir.NewPath(".glb")
		if err := writeModel(loads[app].Model, app); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), c.Apps)) // This uses no more memory than the apps will.
	for i := 0; i < len(originals) && ctx.Err() == nil; i++ {
		c.Progress("recolouring assets for each app", i+1, len(originals))
		copies := make([]string, len(loads))
		for app := range loads {
			copies[app] = c.dir.NewPath(".png")
			loads[app].Assets[i] = copies[app]
		}
		group.Go(func() error { return writeCopies(originals[i], copies) })
	}
	return group.Wait()
}

func writeCopies(original string, copies []string) error {
	file, err := os.ReadFile(original)
	if err != nil {
		return err
	}
	h, err := decode.ReadHeader(file, image.Point{})
	if err != nil {
		return err
	}
	pix, err := decode.Decode(file, image.Point{}, false)
	if err != nil {
		return err
	}
	var writer pngWriter
	for app, path := range copies {
		if err := writer.write(path, recolour(h, pix, app)); err != nil {
			return err
		}
	}
	return nil
}

// recolour composites premultiplied pixels over white, and flips low bits of each by the app's number. Every pixel,
// even a transparent one, then differs between any two of 4096 apps, and the decoded size is unchanged.
func recolour(h decode.Header, pix []byte, app int) image.Image {
	bounds, out := image.Rect(0, 0, h.Width, h.Height), make([]byte, len(pix))
	var img image.Image = &image.RGBA{Pix: out, Stride: 4 * h.Width, Rect: bounds}
	width := 1 // the bytes in a channel, which is little-endian
	if h.Deep {
		img, width = &image.RGBA64{Pix: out, Stride: 8 * h.Width, Rect: bounds}, 2
	}
	for i := 0; i < len(pix); i += 4 * width {
		white := 0xff - pix[i+4*width-1]
		for channel := range 4 {
			at := i + channel*width
			v := (pix[at+width-1] + white) ^ byte(app&0xfff>>(4*channel)&0xf)
			out[at], out[at+width-1] = v, v
		}
	}
	return img
}
