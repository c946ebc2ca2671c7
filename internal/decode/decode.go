// Package decode turns image files into the bytes that a texture holds.
package decode

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"

	"github.com/gpusrv/gpusrv/internal/pixel"
)

// Header is what a file says of itself; reading it decodes and allocates no pixels.
type Header struct {
	Format        string
	Width, Height int   // as shown, after orientation
	Deep          bool  // decodes to 16 bits a channel
	Memory        int64 // upper estimate of the peak bytes Decode allocates, result included
}

type format struct {
	name, magic string
	config      func(io.Reader) (image.Config, error)
	decode      func(io.Reader) (image.Image, error)
}

func identify(data []byte) (format, error) {
	for _, f := range []format{
		{"PNG", "\x89PNG", png.DecodeConfig, png.Decode},
		{"JPEG", "\xff\xd8", jpeg.DecodeConfig, jpeg.Decode},
		{"GIF", "GIF8", gif.DecodeConfig, gif.Decode},
		{"WebP", "RIFF", webp.DecodeConfig, webp.Decode},
		{"BMP", "BM", bmp.DecodeConfig, bmp.Decode},
		{"TIFF", "II*", tiff.DecodeConfig, tiff.Decode},
		{"TIFF", "MM\x00*", tiff.DecodeConfig, tiff.Decode},
	} {
		if bytes.HasPrefix(data, []byte(f.magic)) {
			return f, nil
		}
	}
	return format{}, errors.New("not an image in a known format (PNG, JPEG, GIF, WebP, BMP, TIFF)")
}

// ReadHeader identifies a file by its content and measures it.
func ReadHeader(data []byte) (Header, error) {
	f, err := identify(data)
	if err != nil {
		return Header{}, err
	}
	c, err := f.config(bytes.NewReader(data))
	if err != nil {
		return Header{}, fmt.Errorf("the %s is cut short or damaged: %w", f.name, err)
	}
	return Header{f.name, c.Width, c.Height, pixel.IsDeep(c.ColorModel), 16 * int64(c.Width) * int64(c.Height)}, nil
}

// Decode returns tightly packed RGBA, top row first.
func Decode(data []byte, straight bool) ([]byte, error) {
	h, err := ReadHeader(data)
	if err != nil {
		return nil, err
	}
	f, _ := identify(data)
	m, err := f.decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the %s is cut short or damaged: %w", f.name, err)
	}
	l := pixel.Layout{Deep: h.Deep, Straight: straight}
	pix := make([]byte, h.Width*h.Height*l.Bytes())
	l.Pack(pix, m, image.Rect(0, 0, h.Width, h.Height))
	return pix, nil
}
