package client

import (
	"image"

	"github.com/gpusrv/gpusrv/internal/media/pixel"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Texture is a picture on the GPU. It can be drawn, drawn into, written and
// read.
type Texture struct {
	res  *resource
	desc wire.TextureDesc
}

// TextureOptions say how pixels are kept.
type TextureOptions struct {
	_ struct{}

	// Space is what the pixels mean. The zero value leaves a file's own in force.
	Space Space
	// Size is the pixels that an SVG file is rasterised to. With one side zero it keeps
	// its shape, and with both its own size. Other files ignore it.
	Size image.Point
	// Mipmaps keeps smaller copies, for a third more memory, so that the texture
	// stays smooth when drawn at less than half its size.
	Mipmaps bool
	// Straight leaves colour unmultiplied by alpha, for channels that are data.
	// Such a texture draws as a premultiplied one does, but cannot be drawn into.
	Straight bool
	// ColorMap is for a texture that will be a [Material]'s ColorMap or EmissiveMap. It is
	// Straight, and its mipmaps average linear light, which saves the server a copy: see [Map].
	ColorMap bool
	// IgnoreMetadata loads a file's pixels as they are stored, whatever orientation and
	// colour space it declares, as formats such as glTF require.
	IgnoreMetadata bool
	// Private keeps the content from ever being shared or cached, so that no
	// other application can find out that this one holds it.
	Private bool
}

// TargetOptions configure a texture that starts empty. The fields mean what
// they do in TextureOptions.
type TargetOptions struct {
	_ struct{}

	Format  Format
	Space   Space
	Mipmaps bool
	Private bool
}

// NewTexture makes a texture of img: RGBA16 if it has 16 bits a channel, else
// RGBA8. The corner of its bounds becomes (0, 0).
func (c *Conn) NewTexture(img image.Image, opts TextureOptions) (*Texture, error) {
	if img == nil {
		return nil, errNilArgument("image")
	}
	format := RGBA8
	if pixel.IsDeep(img.ColorModel()) {
		format = RGBA16
	}
	return c.newTexture(pictureOf(img, format, opts.straight()), opts)
}

// NewTexturePixels makes a texture of raw pixels.
func (c *Conn) NewTexturePixels(p Pixels, opts TextureOptions) (*Texture, error) {
	pic, err := p.picture()
	if err != nil {
		return nil, err
	}
	return c.newTexture(pic, opts)
}

func (c *Conn) newTexture(pic picture, opts TextureOptions) (*Texture, error) {
	desc := opts.describe(pic.size, pic.format)
	return c.createTexture(desc, opts.Private, func(h wire.Handle) error { return c.sendTexture(h, desc, pic, opts.Private) })
}

func (c *Conn) sendTexture(h wire.Handle, desc wire.TextureDesc, pic picture, private bool) error {
	m := wire.CreateTexture{Handle: h, Desc: desc, Private: private}
	return (&payload{c, &m, &m.Data}).addPicture(pic)
}

func (o TextureOptions) describe(size image.Point, format Format) wire.TextureDesc {
	return wire.TextureDesc{Width: size.X, Height: size.Y, Format: format, Space: o.Space, Straight: o.straight(), Mipmaps: o.Mipmaps, ColorMap: o.ColorMap}
}

func (o TextureOptions) straight() bool { return o.Straight || o.ColorMap }

// NewTarget makes a transparent texture to draw into: see [Texture.Canvas].
func (c *Conn) NewTarget(size image.Point, opts TargetOptions) (*Texture, error) {
	desc := TextureOptions{Space: opts.Space, Mipmaps: opts.Mipmaps}.describe(size, opts.Format)
	return c.createTexture(desc, opts.Private, c.repeatable(func(h wire.Handle) error {
		return c.send(&wire.CreateTarget{Handle: h, Desc: desc, Private: opts.Private})
	}))
}

func (c *Conn) createTexture(desc wire.TextureDesc, private bool, request func(wire.Handle) error) (*Texture, error) {
	if err := desc.Check(); err != nil {
		return nil, err
	}
	res, err := c.create(wire.KindTexture, request)
	if err != nil {
		return nil, err
	}
	res.private = private
	return &Texture{res, desc}, nil
}

// Size is the width and height in pixels.
func (t *Texture) Size() image.Point {
	t = t.orPlaceholder()
	return image.Pt(t.desc.Width, t.desc.Height)
}

// Bounds is the rectangle from (0, 0) to Size.
func (t *Texture) Bounds() image.Rectangle { return t.orPlaceholder().desc.Bounds() }

// Format is the layout of the pixels.
func (t *Texture) Format() Format { return t.orPlaceholder().desc.Format }

// Space is the colour space of the pixels, as they are written and read.
func (t *Texture) Space() Space { return t.orPlaceholder().desc.Space }

// Write replaces the pixels from at onwards with img, which must fit inside t.
// It takes an RGBA8 or RGBA16 texture; WritePixels takes any.
func (t *Texture) Write(at image.Point, img image.Image) error {
	if t == nil {
		return errNilHandle("texture")
	}
	if img == nil {
		return errNilArgument("image")
	}
	if f := t.desc.Format; f != RGBA8 && f != RGBA16 {
		return wire.Errorf(ErrInvalid, "an image cannot be written to an %v texture: use WritePixels", f)
	}
	return t.write(at, pictureOf(img, t.desc.Format, t.desc.Straight))
}

// WritePixels replaces the pixels from at onwards with p, which must fit inside
// t and have its format.
func (t *Texture) WritePixels(at image.Point, p Pixels) error {
	if t == nil {
		return errNilHandle("texture")
	}
	pic, err := p.picture()
	if err != nil {
		return err
	}
	if p.Format != t.desc.Format {
		return wire.Errorf(ErrInvalid, "%v pixels cannot be written to an %v texture", p.Format, t.desc.Format)
	}
	return t.write(at, pic)
}

func (t *Texture) write(at image.Point, pic picture) error {
	region := image.Rectangle{Min: at, Max: at.Add(pic.size)}
	if err := t.desc.CheckRegion(region); err != nil {
		return err
	}
	return t.res.alter(func() error {
		t.res.lastPass = nil
		m := wire.WriteTexture{Handle: t.res.handle, Region: wire.RectOf(region), Format: pic.format}
		return (&payload{t.res.conn, &m, &m.Data}).addPicture(pic)
	})
}

// Clone returns an independent copy, which takes no memory until one of the two
// is changed.
func (t *Texture) Clone() (*Texture, error) {
	t = t.orPlaceholder()
	res, err := t.res.clone()
	if err != nil {
		return nil, err
	}
	return &Texture{res, t.desc}, nil
}

// Freeze says that drawing into a target is finished for good or for long. From
// then on it is an ordinary texture, stored once if the connection has another with equal pixels.
func (t *Texture) Freeze() error {
	t = t.orPlaceholder()
	return t.res.use(func() error { return t.res.conn.send(&wire.Freeze{Handle: t.res.handle}) })
}

// Release gives the texture up. Releasing it again does nothing.
func (t *Texture) Release() { t.orPlaceholder().res.release() }
