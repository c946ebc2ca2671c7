package client

import (
	"cmp"
	"image"

	"github.com/gpusrv/gpusrv/internal/media/pixel"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Texture is a picture on the GPU. It can be drawn, drawn into, written and read.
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

// TargetOptions configure a texture that starts empty. The fields mean what they do in TextureOptions.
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
	if isNil(img) {
		return nil, errNilArgument("image")
	}
	format := RGBA8
	if pixel.IsDeep(img.ColorModel()) {
		format = RGBA16
	}
	return newTexture(c, imageSource(img, format, opts.straight()), opts)
}

// NewTexturePixels makes a texture of raw pixels.
func (c *Conn) NewTexturePixels(p Pixels, opts TextureOptions) (*Texture, error) {
	src, err := p.pixelSource()
	if err != nil {
		return nil, err
	}
	return newTexture(c, src, opts)
}

func newTexture(c *Conn, src pixelSource, opts TextureOptions) (*Texture, error) {
	desc := opts.describe(src.size, src.format)
	return createTexture(c, desc, opts.Private, func(h wire.Handle) error { return sendTexture(c, h, desc, src, opts.Private) })
}

func sendTexture(c *Conn, h wire.Handle, desc wire.TextureDesc, src pixelSource, private bool) error {
	m := wire.CreateTexture{Handle: h, Desc: desc, Private: private}
	return src.send(c, &m, &m.Data)
}

func (o TextureOptions) describe(size image.Point, format Format) wire.TextureDesc {
	return wire.TextureDesc{Width: size.X, Height: size.Y, Format: format, Space: o.Space, Straight: o.straight(), Mipmaps: o.Mipmaps, ColorMap: o.ColorMap}
}

func (o TextureOptions) straight() bool { return o.Straight || o.ColorMap }

// NewTarget makes a transparent texture to draw into: see [Texture.Canvas].
func (c *Conn) NewTarget(size image.Point, opts TargetOptions) (*Texture, error) {
	desc := TextureOptions{Space: opts.Space, Mipmaps: opts.Mipmaps}.describe(size, opts.Format)
	return createTexture(c, desc, opts.Private, c.orPlaceholder().handles.Repeatable(func(h wire.Handle) error {
		return c.out.Send(&wire.CreateTarget{Handle: h, Desc: desc, Private: opts.Private})
	}))
}

func createTexture(c *Conn, desc wire.TextureDesc, private bool, request func(wire.Handle) error) (*Texture, error) {
	if err := desc.Check(); err != nil {
		return nil, err
	}
	res, err := createResource(c, wire.KindTexture, private, request)
	return unlessError(&Texture{res, desc}, err)
}

// Size returns the width and height in pixels.
func (t *Texture) Size() image.Point {
	t = orZero(t)
	return image.Pt(t.desc.Width, t.desc.Height)
}

// Bounds returns the rectangle from (0, 0) to Size.
func (t *Texture) Bounds() image.Rectangle { return orZero(t).desc.Bounds() }

// Format returns the layout of the pixels.
func (t *Texture) Format() Format { return orZero(t).desc.Format }

// Space returns the colour space of the pixels, as they are written and read.
func (t *Texture) Space() Space { return orZero(t).desc.Space }

// Write replaces the pixels from at onwards with img, which must fit inside t.
// It takes an RGBA8 or RGBA16 texture; WritePixels takes any.
func (t *Texture) Write(at image.Point, img image.Image) error {
	if t.sampled() == nil {
		return errNilHandle("texture")
	}
	if isNil(img) {
		return errNilArgument("image")
	}
	if f := t.desc.Format; f != RGBA8 && f != RGBA16 {
		return wire.Errorf(ErrInvalid, "an image cannot be written to an %v texture: use WritePixels", f)
	}
	return t.write(at, imageSource(img, t.desc.Format, t.desc.Straight))
}

// WritePixels replaces the pixels from at onwards with p, which must fit inside t and have its format.
func (t *Texture) WritePixels(at image.Point, p Pixels) error {
	if t.sampled() == nil {
		return errNilHandle("texture")
	}
	src, err := p.pixelSource()
	if err != nil {
		return err
	}
	if p.Format != t.desc.Format {
		return wire.Errorf(ErrInvalid, "%v pixels cannot be written to an %v texture", p.Format, t.desc.Format)
	}
	return t.write(at, src)
}

func (t *Texture) write(at image.Point, src pixelSource) error {
	region := image.Rectangle{Min: at, Max: at.Add(src.size)}
	if err := t.desc.CheckRegion(region); err != nil {
		return err
	}
	return t.res.useForWrite(func() error {
		t.res.lastPass = nil
		m := wire.WriteTexture{Handle: t.res.handle, Region: wire.RectOf(region), Format: src.format}
		return src.send(t.res.conn, &m, &m.Data)
	})
}

// Clone returns an independent copy, which takes no memory until one of the two is changed.
func (t *Texture) Clone() (*Texture, error) {
	res, err := t.resource().clone()
	return unlessError(&Texture{res, orZero(t).desc}, err)
}

// Freeze tells the server that drawing into a target has finished, permanently or for a long time. From then
// on it is an ordinary texture, stored once if the connection has another with equal pixels.
func (t *Texture) Freeze() error {
	return t.resource().use(func() error { return t.res.conn.out.Send(&wire.Freeze{Handle: t.res.handle}) })
}

// Release frees the texture. Releasing it again does nothing.
func (t *Texture) Release() { t.resource().release() }

// SetReload says how to get t's pixels again, should the server be lost. The function returns what t holds at that
// time, writes included. It may be called after Release too, while a clone, a display list or a node still shows those
// pixels. If t is lost, SetReload restores it at once, and returns the error of that. Nil removes the function.
//
// The function runs on another goroutine, while all calls on the connection wait. So it must not
// take a lock that is held around a call to the connection. Its own requests fail with ErrInvalid,
// and a Release takes effect after the recovery.
func (t *Texture) SetReload(reload func() (image.Image, error)) error {
	desc := orZero(t).desc
	if f := desc.Format; f != RGBA8 && f != RGBA16 {
		return wire.Errorf(ErrInvalid, "an %v texture cannot be made of an image: use SetReloadPixels", f)
	}
	return t.setReload(reload != nil, func() (pixelSource, error) {
		img, err := reload()
		if err != nil || isNil(img) {
			return pixelSource{}, cmp.Or(err, wire.Errorf(ErrInvalid, "the reload function gave no image"))
		}
		return imageSource(img, desc.Format, desc.Straight), nil
	})
}

// SetReloadPixels sets a reload function that returns raw pixels of t's format. [Texture.SetReload] has its rules.
func (t *Texture) SetReloadPixels(reload func() (Pixels, error)) error {
	return t.setReload(reload != nil, func() (pixelSource, error) {
		p, err := reload()
		if err != nil {
			return pixelSource{}, err
		}
		return p.pixelSource()
	})
}

func (t *Texture) setReload(given bool, reload func() (pixelSource, error)) error {
	res := t.resource()
	c, desc, private := res.conn, orZero(t).desc, res.private
	return res.setReload(given, func() (func(wire.Handle) error, error) {
		src, err := reload()
		if err == nil && (src.size != desc.Bounds().Size() || src.format != desc.Format) {
			err = wire.Errorf(ErrInvalid, "the reload function gave %v of %v for %v of %v", src.size, src.format, desc.Bounds().Size(), desc.Format)
		}
		return func(h wire.Handle) error { return sendTexture(c, h, desc, src, private) }, err
	})
}

// Lost returns nil unless a recovery has lost t, or something lost has been drawn into t. It then returns the
// error that every use of t gives, which matches ErrLost and gives the cause.
func (t *Texture) Lost() error { return t.resource().lost() }

// SetLabel names the texture in [Conn.Resources], in gpusrv top and in the server's debug log,
// where any application can read it. A label has up to 128 bytes. It belongs to this handle:
// a clone starts with none. A private resource's is never shown.
func (t *Texture) SetLabel(label string) error { return t.resource().setLabel(label) }

func (t *Texture) resource() *resource { return orZero(t).res.orPlaceholder("texture") }

func (t *Texture) sampled() *resource { return orZero(t).res }

// Image reads the texture back: as *image.RGBA or *image.RGBA64, their NRGBA
// forms if it is Straight, or *image.Gray. Float formats need ReadPixels.
func (t *Texture) Image() (image.Image, error) {
	if t.sampled() == nil {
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

// ReadPixels fills dst, which has the texture's format, with the pixels from at onwards. Like Sync, it reports an
// earlier call's error, since the pixels may not be what was meant.
func (t *Texture) ReadPixels(at image.Point, dst Pixels) error {
	if t.sampled() == nil {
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
	return t.res.conn.firstError(t.res.useWithRetry(func() error { return readTexture(t.res.conn, t.res, at, dst) }))
}

func readTexture(c *Conn, r *resource, at image.Point, dst Pixels) error {
	d := c.out.Download()
	for part, n := range parts(dst.Size, dst.Format) {
		request := func(into wire.Span) wire.Message {
			return &wire.ReadTexture{Handle: r.handle, Region: wire.RectOf(part.Add(at)), Into: into}
		}
		take := func(room []byte) {
			for row := range dst.rows(part) {
				room = room[copy(row, room):]
			}
		}
		if !d.Add(n, request, take) {
			break
		}
	}
	return d.Finish()
}
