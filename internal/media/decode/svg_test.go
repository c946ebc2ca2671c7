package decode_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/gpusrv/gpusrv/internal/media/decode"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func gzipped(file string) string {
	var b strings.Builder
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(file))
	w.Close()
	return b.String()
}

func TestSVGSize(t *testing.T) {
	for _, c := range []struct {
		attrs       string
		asked, want image.Point
	}{
		{`width="20" height="10px" viewBox="0 0 1 1"`, image.Point{}, image.Pt(20, 10)},
		{`width="1in" height="10mm"`, image.Point{}, image.Pt(96, 38)},
		{`width="1em" viewBox="0,0,10,20"`, image.Point{}, image.Pt(16, 32)},
		{`width="100%" height="100%" viewBox="5 5 30 20"`, image.Point{}, image.Pt(30, 20)},
		{`viewBox="0 0 30 20"`, image.Pt(60, 0), image.Pt(60, 40)},
		{`width="30" height="20"`, image.Pt(0, 60), image.Pt(90, 60)},
		{`viewBox="0 0 300 1"`, image.Pt(3, 0), image.Pt(3, 1)},
		{``, image.Pt(7, 9), image.Pt(7, 9)},
	} {
		file := []byte("<svg " + c.attrs + "/>")
		h, err := decode.ReadHeader(file, c.asked)
		if err != nil || h.Format != "SVG" || image.Pt(h.Width, h.Height) != c.want || len(drawn(t, file, c.asked)) != 4*h.Width*h.Height {
			t.Errorf("%s at %v: got %+v, %v; want %v", file, c.asked, h, err, c.want)
		}
	}
	if _, err := decode.ReadHeader(icon(""), image.Pt(-1, 0)); err == nil {
		t.Error("a negative size is accepted")
	}
	file := encodePNG(t, sample(8, 8))
	if h, _ := decode.ReadHeader(file, image.Pt(3, 3)); h.Width != 8 || decode.Scalable(file) {
		t.Errorf("a PNG is scaled: %+v", h)
	}
}

func TestSVGFit(t *testing.T) {
	for how, want := range map[string]string{"": ".#.", "xMinYMin": "#..", "xMaxYMid meet": "..#", "none": "###", "xMidYMid slice": "###"} {
		pix := drawn(t, []byte(`<svg viewBox="1 1 2 2" preserveAspectRatio="`+how+`"><path d="M1 1h2v2H1z"/></svg>`), image.Pt(3, 1))
		for x := range want {
			if alpha := map[byte]byte{'#': 255}[want[x]]; pix[4*x+3] != alpha {
				t.Errorf("%q: got %v, want %s", how, pix, want)
			}
		}
	}
}

// Version 2.54 of rsvg-convert leaves these two unclipped.
func TestSVGClipsAsSpecified(t *testing.T) {
	const whole = `<rect width="32" height="32"`
	want := drawn(t, icon(`<rect width="8" height="16"/>`), image.Point{})
	for _, body := range []string{
		`<symbol id="s">` + whole + `/></symbol><use href="#s" width="8" height="16"/>`,
		`<clipPath id="a"><rect width="8" height="32"/></clipPath>` +
			`<clipPath id="b" clip-path="url(#a)"><rect width="32" height="16"/></clipPath>` + whole + ` clip-path="url(#b)"/>`,
	} {
		if !bytes.Equal(drawn(t, icon(body), image.Point{}), want) {
			t.Errorf("%s is not clipped to 8x16", body)
		}
	}
}

func TestSVGAlpha(t *testing.T) {
	file := icon(`<mask id="m" style="mask-type:alpha"><rect width="32" height="32" opacity=".2"/></mask>` +
		`<rect width="32" height="32" fill="#f50" mask="url(#m)"/>`)
	for straight, want := range map[bool][]byte{true: {255, 85, 0, 51}, false: {51, 17, 0, 51}} {
		if got, err := decode.Decode(file, image.Pt(1, 1), straight); !bytes.Equal(got, want) {
			t.Errorf("straight %v: got %v, %v; want %v", straight, got, err, want)
		}
	}
}

func TestSVGAsSaved(t *testing.T) {
	plain := string(icon(`<title>é</title><circle r="20" fill="red"/>`))
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		s, _ := unicode.UTF16(order, bom).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + plain)
		return s
	}
	commented := "<!-- <html> isn't " + strings.Repeat("é licence\r\n", 1000) + "-->\n" + plain
	for name, file := range map[string]string{
		"BOM":               "\ufeff<?xml version='1.1'?>\r\n" + plain + "\n\x00",
		"UTF-16LE":          utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":          utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16 with none":  utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		"Latin-1":           `<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.ReplaceAll(plain, "é", "\xe9"),
		"long comment":      commented,
		"BOM, long comment": "\ufeff" + commented,
		"BOM, cut letter":   "\ufeff " + commented,
		"gzip":              gzipped(plain),
		"gzip with comment": gzipped(commented),
		"prefix":            `<s:svg xmlns:s="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><s:circle r="20" fill="red"/></s:svg>`,
		"Illustrator": `<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [ <!-- it's > --> <!ENTITY ns "http://www.w3.org/2000/svg">
			<!ENTITY c 'red'> <!ENTITY st0 "fill:&c;;"> ]> <svg xmlns="&ns;" viewBox="0 0 32 32"><desc>&lt;</desc><circle r="20" style="&st0;"/></svg>`,
	} {
		t.Run(name, func(t *testing.T) {
			data := []byte(file)
			if err := decode.CheckHead(data[:min(len(data), decode.HeadBytes)]); err != nil || !decode.Scalable(data) {
				t.Fatal("not known by its head:", err)
			}
			if !bytes.Equal(drawn(t, data, image.Point{}), drawn(t, []byte(plain), image.Point{})) {
				t.Error("differs from the plain file")
			}
		})
	}
}

func TestSVGRefusalsNameTheCause(t *testing.T) {
	const square = `<path d="M0 0h9v9z" `
	for body, want := range map[string]string{
		`<text><tspan>a</tspan></text>`:                                             "the SVG uses text, which is not supported",
		`<image href="a.png" width="9" height="9"/>`:                                "<image>",
		`<foreignObject width="9" height="9"/>`:                                     "<foreignObject>",
		`<use href="other.svg#a"/>`:                                                 "another file",
		`<style>@import "a.css";</style>`:                                           "external style sheet",
		`<style>path:nth-child(2){fill:red}</style>`:                                "CSS selector",
		`<style>@media (min-width:1px){}</style>`:                                   "@media",
		`<filter id="f"><feGaussianBlur/></filter>` + square + `filter="url(#f)"/>`: "filter (feGaussianBlur)",
		`<pattern id="p"/>` + square + `fill="url(#p)"/>`:                           "pattern",
		`<marker id="m"/>` + square + `marker-end="url(#m)"/>`:                      "marker",
		square + `style="filter:blur(2px)"/>`:                                       "blur",
		square + `style="mix-blend-mode:multiply"/>`:                                "mix-blend-mode",
		square + `fill="var(--a)"/>`:                                                `fill="var(--a)"`,
		square + `transform="scale(2)" transform-origin="center"/>`:                 "transform-origin",
		square + `stroke="red" vector-effect="non-scaling-stroke"/>`:                "vector-effect",
		`<path d="M0 0 1 NaN"/>`:                                                    "bad path data",
		`<path d="M0 0h1z 1"/>`:                                                     "bad path data",
		`<g>`:                                                                       "the SVG is damaged",
	} {
		wantError(t, icon(body), want)
	}
	whole := gzipped(string(icon("<g/>")))
	for file, want := range map[string]string{
		`<svg/>`:                         "has no size",
		`<svg viewBox="0 0 0 1"/>`:       "viewBox is empty",
		`<svg width="1e30" height="1"/>`: "too large",
		`<svg viewBox="0 0 1 1"><g`:      "the SVG is cut short",
		whole[:len(whole)-2]:             "the SVG is cut short",
		gzipped("a list of icons"):       "a gzip file",
		`<!DOCTYPE svg [<!ENTITY e SYSTEM "a.txt">]><svg viewBox="0 0 1 1">&e;</svg>`: "entity",
	} {
		wantError(t, []byte(file), want)
	}
}

func TestSVGLimits(t *testing.T) {
	doubling := func(format string) (s string) {
		for i := range 40 {
			s += fmt.Sprintf(format, i+1, i)
		}
		return s
	}
	laughs := func(seed string) []byte {
		return []byte(`<!DOCTYPE svg [<!ENTITY e0 "` + seed + `">` + doubling(`<!ENTITY e%d "&e%d;&e%[2]d;">`) + `]><svg>&e40;</svg>`)
	}
	repeat := strings.Repeat
	for name, c := range map[string]struct {
		file    []byte
		allowed int64
	}{
		"long":           {icon(repeat(" ", 5<<20)), wire.MaxSVGBytes},
		"gzip":           {[]byte(gzipped("<svg>" + repeat(" ", 20<<20))), wire.MaxSVGBytes},
		"entities":       {laughs(repeat("ha", 50)), wire.MaxSVGBytes},
		"empty entities": {laughs(""), wire.MaxSVGLayoutSteps},
		"entity cycle":   {laughs("&e40;"), wire.MaxSVGDepth},
		"deep":           {icon(repeat("<g>", 1000)), wire.MaxSVGDepth},
		"many":           {icon(repeat("<g/>", 60000)), wire.MaxSVGElements},
		"attributes":     {icon("<g" + repeat(` a=""`, 800000) + "/>"), wire.MaxSVGMemory},
		"use":            {icon(doubling(`<g id="e%d"><use href="#e%d"/><use href="#e%[2]d"/></g>`)), wire.MaxSVGElements},
		"use cycle":      {icon(`<use id="a" href="#a"/>`), wire.MaxSVGDepth},
		"symbol cycle":   {icon(`<symbol id="a"><use href="#a"/></symbol><use href="#a"/>`), wire.MaxSVGDepth},
		"mask cycle":     {icon(`<mask id="a"><circle id="c" r="9" mask="url(#a)"/></mask><use href="#c"/>`), wire.MaxSVGDepth},
		"clip cycle":     {icon(`<clipPath id="a" clip-path="url(#a)"><circle r="9"/></clipPath><circle r="9" clip-path="url(#a)"/>`), wire.MaxSVGDepth},
		"gradient cycle": {icon(`<linearGradient id="a" href="#a"/><circle r="9" fill="url(#a)"/>`), wire.MaxSVGDepth},
		"selectors":      {icon("<style>a" + repeat(" g", 40) + "{fill:red}</style>" + repeat("<g>", 90) + repeat("</g>", 90)), wire.MaxSVGLayoutSteps},
		"far":            {icon(`<path d="M0 0 1e300 9 0 9"/>`), wire.MaxCoordinate},
		"far stroke":     {icon(`<path d="M0 0h1e9" stroke="red"/>`), wire.MaxSVGStroke},
		"wide stroke":    {icon(`<path d="M0 0h1" stroke="red" stroke-width="1e5"/>`), wire.MaxSVGStrokeWidth},
		"curves":         {icon(`<path d="M0 0` + repeat("c1e6 0 0 1e6 0 1", 9000) + `"/>`), wire.MaxSVGMemory},
		"dashes":         {icon(`<path d="M0 0l1e5 1e5" stroke="red" stroke-dasharray=".002"/>`), wire.MaxSVGMemory},
		"overpainting":   {[]byte(`<svg width="16000" height="16000">` + repeat(`<circle r="20000"/>`, 100) + `</svg>`), wire.MaxSVGDrawSteps},
		"overdraw":       {[]byte(`<svg width="1000" height="1000"><path d="M0 0` + repeat("l999 999L0 1", 90000) + `"/></svg>`), 1<<26 + 32*1000*1000},
	} {
		t.Run(name, func(t *testing.T) {
			start := time.Now()
			n := check.Allocated(func() { past(t, c.file, c.allowed) })
			t.Logf("%d MiB in %v", n>>20, time.Since(start))
			if n > 256<<20 {
				t.Fail()
			}
		})
	}
}

func TestSVGMemoryBoundsAllocation(t *testing.T) {
	repeat := strings.Repeat
	for name, body := range map[string]string{
		"plain":    `<circle r="30"/>`,
		"layers":   repeat(`<g opacity=".9"><circle r="9"/>`, 90) + repeat("</g>", 90),
		"elements": `<style>*{fill:red;stroke:blue;opacity:.5}</style>` + repeat(`<rect width="1" height=".1"/>`, 3000),
		"uses":     `<linearGradient id="g"><stop/></linearGradient><path id="p" d="M0 0h1v1" fill="url(#g)"/>` + repeat(`<use href="#p"/>`, 5000),
		"points":   `<path d="M0 0` + repeat("l.01.1.01-.1", 50000) + `"/>`,
		"contours": `<path d="` + repeat("M0 0v1", 50000) + `"/>`,
		"dashes":   `<path d="M0 0 32 32" stroke="red" stroke-linecap="round" stroke-dasharray=".02"/>`,
		"cells":    `<path d="M0 0` + repeat("l.2 32 .2-32", 80) + `"/>`,
		"rules":    "<style>" + repeat("a,b c,", 9000) + "d{fill:red}</style>",
		"comments": repeat("<!----> ", 90000),
	} {
		for _, size := range []image.Point{{16, 16}, {300, 300}} {
			file := icon(body)
			h, err := decode.ReadHeader(file, size)
			if err != nil {
				t.Fatal(name, err)
			}
			n := check.Allocated(func() { drawn(t, file, size) })
			t.Logf("%s at %v: allocated %d of %d", name, size, n, h.Memory)
			if n > h.Memory {
				t.Fail()
			}
		}
	}
}

func TestMutatedSVGsNeverPanic(t *testing.T) {
	words := strings.Split(string(icon(`<style> g > .a , #b { opacity : .5 } </style><radialGradient id="g" r=" 1 " fx=" .2 "><stop/><stop offset=" 1 "/></radialGradient>`+
		`<mask id="m"><rect width=" 30 " height=" 30 " rx=" 2 " fill="#fff"/></mask><g transform=" rotate( 3 ) scale( 1 ) " mask="url(#m)">`+
		`<path class="a" fill="url(#g)" stroke="hsl( 1 2% 3% )" stroke-width=" 2 " stroke-dasharray=" 3 1 " stroke-dashoffset=" 1 " `+
		`d=" M 1 1 C 9 0 20 9 9 9 A 5 4 3 1 0 20 20 T 3 30 z h 4 "/></g>`)), " ")
	odd := []string{"0", "-1", "1e308", "-1e308", "1e-308", "1e7", "1e-7", "3000", "", "z", "M", ">", "none"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		mutated := append([]string(nil), words...)
		for range 1 + random.IntN(3) {
			mutated[random.IntN(len(words))] = odd[random.IntN(len(odd))]
		}
		file := strings.Join(mutated, " ")
		if _, err := decode.Decode([]byte(file), image.Pt(20, 20), false); err != nil && strings.Contains(err.Error(), "could not be decoded") {
			t.Fatalf("%v\n%s", err, file)
		}
	}
}
