package client

import (
	"image"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Image reads the texture back: as *image.RGBA or *image.RGBA64, their NRGBA
// forms if it is Straight, or *image.Gray. Float formats need ReadPixels.
func (t *Texture) Image() (image.Image, error) {
	if t == nil {
		return nil, errNilHandle("texture")
	}
	return imageOf(t.desc, func(p Pixels) error { return t.ReadPixels(image.Point{}, p) })
}

func imageOf(desc wire.TextureDesc, read func(Pixels) error) (image.Image, error) {
	if f := desc.Format; f == RGBA16F || f == R32F {
		return nil, wire.Errorf(ErrInvalid, "package image has no type for %v pixels: use ReadPixels", f)
	}
	data, err := allocate[uint8](desc.Bytes())
	if err != nil {
		return nil, err
	}
	p := Pixels{Format: desc.Format, Size: desc.Bounds().Size(), Stride: desc.Width * desc.Format.Bytes(), Data: data}
	if err := read(p); err != nil {
		return nil, err
	}
	pix, stride, bounds := p.Data, p.Stride, desc.Bounds()
	if p.Format == RGBA16 { // package image is big-endian
		for i := 0; i < len(pix); i += 2 {
			pix[i], pix[i+1] = pix[i+1], pix[i]
		}
	}
	switch {
	case p.Format == R8:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}, nil
	case p.Format == RGBA8 && desc.Straight:
		return &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}, nil
	case p.Format == RGBA8:
		return &image.RGBA{Pix: pix, Stride: stride, Rect: bounds}, nil
	case desc.Straight:
		return &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds}, nil
	}
	return &image.RGBA64{Pix: pix, Stride: stride, Rect: bounds}, nil
}

// ReadPixels fills dst, which has the texture's format, with the pixels from at
// onwards. Like Sync, it reports an earlier call's error, since the pixels may
// not be what was meant.
func (t *Texture) ReadPixels(at image.Point, dst Pixels) error {
	if t == nil {
		return errNilHandle("texture")
	}
	if err := dst.check(); err != nil {
		return err
	}
	if dst.Format != t.desc.Format {
		return wire.Errorf(ErrInvalid, "an %v texture cannot be read as %v", t.desc.Format, dst.Format)
	}
	if err := t.desc.CheckRegion(image.Rectangle{Min: at, Max: at.Add(dst.Size)}); err != nil {
		return err
	}
	return t.res.conn.firstError(t.res.insist(func() error { return t.res.conn.read(t.res, at, dst) }))
}

func (c *Conn) read(r *resource, at image.Point, dst Pixels) error {
	d := download{c: c}
	for part, n := range parts(dst.Size, dst.Format) {
		request := func(into wire.Span) wire.Message {
			return &wire.ReadTexture{Handle: r.handle, Region: wire.RectOf(part.Add(at)), Into: into}
		}
		take := func(room []byte) {
			for row := range dst.rows(part) {
				room = room[copy(row, room):]
			}
		}
		if !d.add(n, request, take) {
			break
		}
	}
	return d.finish()
}
