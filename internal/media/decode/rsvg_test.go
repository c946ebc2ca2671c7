package decode_test

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpusrv/gpusrv/internal/media/decode"
)

var everyIcon = flag.Bool("every-icon", false, "compare all of Adwaita with rsvg-convert, at three sizes")

// icon wraps elements in a file of 32 by 32 units.
func icon(body string) []byte {
	return []byte(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 32 32">` + body + `</svg>`)
}

func drawn(t testing.TB, file []byte, size image.Point) []byte {
	t.Helper()
	pix, err := decode.Decode(file, size, false)
	if err != nil {
		t.Fatal(err)
	}
	return pix
}

// fromRsvg returns the largest and the mean difference from rsvg-convert, in
// 8-bit levels of premultiplied colour. A pixel counts as its worst channel.
func fromRsvg(t testing.TB, file []byte, side int) (worst int, mean float64) {
	t.Helper()
	m, err := png.Decode(bytes.NewReader(run(t, file, fmt.Sprintf("rsvg-convert -w %d -h %[1]d -o out in", side))))
	if err != nil {
		t.Fatal(err)
	}
	want := image.NewRGBA(m.Bounds())
	draw.Draw(want, want.Rect, m, image.Point{}, draw.Src)
	got := drawn(t, file, want.Rect.Size())
	for i := 0; i < len(got); i += 4 {
		d := 0
		for c := i; c < i+4; c++ {
			d = max(d, int(got[c])-int(want.Pix[c]), int(want.Pix[c])-int(got[c]))
		}
		worst, mean = max(worst, d), mean+4*float64(d)/float64(len(got))
	}
	return worst, mean
}

func TestAdwaitaMatchesRsvg(t *testing.T) {
	var paths []string
	err := filepath.WalkDir("/usr/share/icons/Adwaita", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".svg" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) < 100 {
		t.Fatalf("found %d icons (from the adwaita-icon-theme package): %v", len(paths), err)
	}
	sides, stride := []int{64}, 8
	if *everyIcon {
		sides, stride = []int{16, 64, 256}, 1
	}
	for _, side := range sides {
		var compared, worst int
		var worstMean, sum float64
		var worstPath string
		for i, path := range paths {
			file, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := decode.Decode(file, image.Point{}, false); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if i%stride == 0 {
				d, mean := fromRsvg(t, file, side)
				if d > 64 || mean > 3 {
					t.Errorf("%s at %d: largest difference %d, mean %.2f", path, side, d, mean)
				}
				if d > worst {
					worst, worstPath = d, path
				}
				compared, sum, worstMean = compared+1, sum+mean, max(worstMean, mean)
			}
		}
		t.Logf("%d icons at %d: mean %.2f, worst icon's mean %.2f, largest %d in %s",
			compared, side, sum/float64(compared), worstMean, worst, worstPath)
	}
}

func TestSVGFeaturesMatchRsvg(t *testing.T) {
	const (
		square = `<rect x="4" y="4" width="24" height="24" `
		stops  = `<stop stop-color="red"/><stop offset="50%" style="stop-color:#0f0;stop-opacity:.5"/><stop offset="1" stop-color="blue"/>`
		zigzag = `<path d="M4 12 10 4l6 8 8-8v7M4 20h10v8H4zM18 28c0-14 10 4 10-10" fill="none" stroke="teal" stroke-width="2.5" `
	)
	for name, body := range map[string]string{
		"path commands": `<path d="m2 2 8 0v6H2zM12 2q4 8 8 0t8 4L20 12zm-10 12c0 8 8 8 8 0s8-8 8 4S2e1 3e+1 2.5.28e2Z l5-3 1 9"/>`,
		"arcs": `<path d="M4 8a4 4 0 108 0 4 4 0 00-8 0zM18 4a6 3 30 114 6zM2 20a1 2 0 0 0 8 0zm12 2a5 3-40 1 0 3 5z` +
			`M24 18a4 4 0 0 1 4 4a0 0 0 0 0-4 4z"/>`,
		"shapes": `<rect x="1" y="1" width="12" height="9" rx="3"/><rect x="16" y="1" width="14" height="9" rx="20" ry="2"/>` +
			`<circle cx="7" cy="17" r="5"/><ellipse cx="22" cy="17" rx="8" ry="4"/><polygon points="2,30 8,24 14,30"/>` +
			`<g stroke="red" fill="none"><polyline points="16 30 20 24 24 30"/><line x1="26" y1="24" x2="30" y2="30"/></g>`,
		"fill rules": `<path id="p" d="M8 1 13 15 1 6h14L3 15zM2 18h12v12H2zm3 3h6v6H5z"/><use href="#p" x="16" fill-rule="evenodd"/>`,
		"colours": `<g color="#c83" stroke-width="4"><path d="M0 2h32" stroke="currentColor"/><path d="M0 6h32" stroke="RGB(10%,50%,90%)"/>` +
			`<path d="M0 10h32" stroke="rgba(0,99,0,.5)"/><path d="M0 14h32" stroke="hsl(200,80%,40%)"/><path d="M0 18h32" stroke="#1234"/>` +
			`<path d="M0 22h32" stroke="#ff008080"/><path d="M0 26h32" stroke="Tomato"/><path d="M0 30h32" stroke="url(#no) gold"/></g>`,
		"css": `<style><![CDATA[/* } */ #i{fill:lime} .a,.b{fill:red} rect{fill:blue} g>.a.c{fill:gold} svg g .d{fill:teal!important}` +
			`.a:hover{fill:#000} @media (prefers-color-scheme:dark){rect{fill:#fff}} @font-face{font-family:x}]]></style>` +
			`<rect width="8" height="8" fill="pink"/><rect class="b" x="8" width="8" height="8"/><rect id="i" class="a" x="16" width="8" height="8"/>` +
			`<g><rect class="c a" y="8" width="8" height="8"/><a><rect class="d" style="fill:red" x="8" y="8" width="8" height="8"/></a></g>` +
			`<rect class="a" style="font-family:'a;b'; fill : navy;" y="16" width="8" height="8"/>`,
		"use": `<defs><circle id="c" r="4"/><symbol id="s" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1"/></symbol></defs>` +
			`<use xlink:href="#c" x="6" y="6" fill="red" transform="scale(1.5)"/><use href="#s" x="16" y="16" width="16" height="8" fill="blue"/>`,
		"nested":  `<svg x="4" y="4" width="24" height="12" viewBox="0 0 8 8" preserveAspectRatio="xMinYMax slice"><circle cx="50%" cy="50%" r="4"/></svg>`,
		"opacity": `<g opacity=".5">` + square + `fill="red"/><circle cx="20" cy="20" r="9" fill-opacity=".7" stroke="blue" stroke-width="4" stroke-opacity=".5"/></g>`,
		"transforms": `<g transform="translate(16),rotate(30 2 2) scale(.5,.7)">` + square + `transform="skewX(-20)skewY(9)"/></g>` +
			square + `transform="matrix(.3 .1 -.1 .3 4 16)"/>`,
		"units":            `<rect x="1mm" y="3pt" width="50%" height=".1in"/><rect y="1pc" width=".5cm" height="2em" font-size="4"/>`,
		"miter":            zigzag + `/><path d="m28 2 1 12 1-12" fill="none" stroke="red"/>`,
		"round":            zigzag + `stroke-linejoin="round" stroke-linecap="round"/>`,
		"bevel":            zigzag + `stroke-linejoin="bevel" stroke-linecap="square"/>`,
		"dashes":           zigzag + `stroke-dasharray="5,2 1" stroke-dashoffset="-2.3"/>`,
		"dotted":           `<circle cx="16" cy="16" r="12" fill="none" stroke="red" stroke-width="3" stroke-linecap="round" stroke-dasharray="0 6"/>`,
		"dots":             `<path d="M8 8h.01M16 8zM24 8v0M4 28" stroke="red" stroke-width="4" stroke-linecap="round"/><path d="M6 20h20z" stroke="red" stroke-width="6" stroke-linejoin="round"/>`,
		"stretched stroke": `<circle r="4" transform="translate(16 16) rotate(20) scale(3 1)" fill="none" stroke="red" stroke-width="2"/>`,
		"small units":      `<path transform="scale(1000)" d="M.004.004h.02v.02z" fill="none" stroke="red" stroke-width=".002"/>`,
		"wide stroke":      `<path d="M-900 40H-40V900" fill="none" stroke="red" stroke-width="99" transform="rotate(-70)"/>`,
		"off the canvas":   `<path d="M-5000-3000 9000 5420 16 7000z" fill="red"/><circle cx="40" r="20"/>`,
		"paint order":      square + `fill="gold" stroke="red" stroke-width="6" paint-order="stroke"/>`,
		"linear": `<linearGradient id="a">` + stops + `</linearGradient><linearGradient id="b" xlink:href="#a" gradientUnits="userSpaceOnUse" ` +
			`x1="4" x2="12" spreadMethod="reflect" gradientTransform="rotate(30)"/>` + square + `fill="url(#a)" stroke="url('#b')" stroke-width="6"/>`,
		"radial": `<radialGradient id="a" fx=".3" fy=".4" fr=".05">` + stops + `</radialGradient><rect width="32" height="20" fill="url(#a)"/>`,
		"clip": `<clipPath id="c"><circle cx="12" cy="12" r="9" fill="none"/>` +
			`<path d="M4 22h20v8H4zm4 2h4v2H8z" clip-rule="evenodd"/></clipPath>` + square + `clip-path="url(#c)" transform="translate(2)"/>`,
		"clip to bounds": `<clipPath id="c" clipPathUnits="objectBoundingBox"><circle cx=".5" cy=".5" r=".5"/></clipPath><g clip-path="url(#c)">` + square + `/></g>`,
		"mask": `<linearGradient id="a">` + stops + `</linearGradient><mask id="m" height=".8"><circle cx="16" cy="16" r="14" fill="url(#a)"/></mask>` +
			square + `mask="url(#m)" fill="red"/>`,
		"Cairo's mask": `<filter id="f" x="0%" y="0%" width="100%" height="100%"><feColorMatrix in="SourceGraphic" type="matrix" ` +
			`values="0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 0 0 0 1 0"/></filter><mask id="m"><g filter="url(#f)">` +
			`<rect width="32" height="32" fill-opacity=".4"/></g></mask>` + square + `mask="url(#m)"/>`,
		"unseen": `<title>a</title><metadata><r:RDF xmlns:r="r"><r:text>a</r:text></r:RDF></metadata><text display="none">a</text><text> </text>` +
			`<defs><text>a</text><filter id="f"><feGaussianBlur/></filter></defs><rect x="99" width="9" height="9" filter="url(#f)"/>` +
			`<g visibility="hidden"><rect width="32" height="32"/>` + square + `visibility="visible" xmlns:i="i" i:fill="red"/></g>`,
		"switch": `<switch><foreignObject requiredExtensions="http://ns.adobe.com/AdobeIllustrator/10.0/" width="1" height="1"/>` + square + `/><circle r="9"/></switch>`,
	} {
		t.Run(name, func(t *testing.T) {
			for _, side := range []int{32, 200} {
				worst, mean := fromRsvg(t, icon(body), side)
				t.Logf("at %d: largest difference %d, mean %.2f", side, worst, mean)
				if worst > 80 || mean > 1 {
					t.Fail()
				}
			}
		})
	}
}
