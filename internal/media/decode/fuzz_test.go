package decode_test

import (
	"image"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/media/decode"
	"github.com/gpusrv/gpusrv/internal/media/pixel"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// checkDecoding holds for any file: no panic is caught on the way, the header tells the size
// of the pixels and bounds the memory taken, and no colour exceeds its alpha.
func checkDecoding(t *testing.T, file []byte, size image.Point) {
	noPanic := func(err error) {
		if err != nil && strings.Contains(err.Error(), "could not be decoded") {
			t.Fatal(err)
		}
	}
	h, err := decode.ReadHeader(file, size)
	noPanic(err)
	if err != nil || h.Memory > 16<<20 {
		return
	}
	var pix []byte
	check.Allocates(t, h.Memory+1<<20, func() { pix, err = decode.Decode(file, size, false) })
	noPanic(err)
	if err != nil {
		return
	}
	check.Equal(t, "bytes of pixels", len(pix), h.Width*h.Height*pixel.Layout{Deep: h.Deep}.Bytes())
	for i := 0; i < len(pix) && !h.Deep; i += 4 {
		if max(pix[i], pix[i+1], pix[i+2]) > pix[i+3] {
			t.Fatalf("pixel %d is %v, which is not premultiplied", i/4, pix[i:i+4])
		}
	}
}

func fuzzFormat(f *testing.F, format string) {
	for name, commands := range recipes() {
		if strings.HasPrefix(name, format) {
			f.Add(run(f, encodePNG(f, sample(12, 9)), commands))
		}
	}
	f.Fuzz(func(t *testing.T, file []byte) { checkDecoding(t, file, image.Pt(16, 16)) })
}

func FuzzPNG(f *testing.F)  { fuzzFormat(f, "PNG") }
func FuzzJPEG(f *testing.F) { fuzzFormat(f, "JPEG") }
func FuzzGIF(f *testing.F)  { fuzzFormat(f, "GIF") }
func FuzzWebP(f *testing.F) { fuzzFormat(f, "WebP") }
func FuzzBMP(f *testing.F)  { fuzzFormat(f, "BMP") }
func FuzzTIFF(f *testing.F) { fuzzFormat(f, "TIFF") }

func FuzzSVG(f *testing.F) {
	for _, body := range []string{
		`<path d="M1 1C9 0 20 9 9 9A5 4 3 1 0 20 20T3 30zh4" fill-rule="evenodd" stroke="hsl(1 2% 3%)" stroke-width="2" stroke-dasharray="3 1" stroke-dashoffset="1"/>`,
		`<style>g>.a,#b{opacity:.5!important}</style><g transform="rotate(3)skewX(9)"><rect class="a" width="30" height="9" rx="2"/></g>`,
		`<radialGradient id="g" r="1" fx=".2" spreadMethod="reflect"><stop/><stop offset="1" stop-color="#f008"/></radialGradient><circle r="20" fill="url(#g)"/>`,
		`<linearGradient id="a" x2="50%"><stop/></linearGradient><linearGradient id="b" href="#a"/><polygon points="0,0 9,9 0,9" fill="url(#b)"/>`,
		`<mask id="m"><ellipse rx="9" ry="5" fill="#fff"/></mask><clipPath id="c"><circle r="7"/></clipPath><rect width="9" height="9" mask="url(#m)" clip-path="url(#c)"/>`,
		`<symbol id="s" viewBox="0 0 2 2" preserveAspectRatio="xMinYMax slice"><line x2="2" stroke="red" stroke-linecap="round"/></symbol><use href="#s" width="9" height="1em"/>`,
		`<filter id="f"><feColorMatrix values="0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 0 0 0 1 0"/></filter><switch><circle r="9" filter="url(#f)"/></switch>`,
	} {
		f.Add(icon(body))
	}
	f.Add([]byte(`<?xml version="1.0"?><!DOCTYPE svg [<!ENTITY e "9">]><svg width="&e;mm" height="&e;"><circle r="&e;"/></svg>`))
	f.Add([]byte(gzipped(string(icon(`<circle r="9"/>`)))))
	f.Fuzz(func(t *testing.T, file []byte) { checkDecoding(t, file, image.Pt(16, 16)) })
}
