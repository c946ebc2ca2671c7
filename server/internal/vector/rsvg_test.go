package vector

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

var pictures = flag.String("pictures", "", "a folder in which to leave our picture and librsvg's")

type scene struct {
	name  string
	path  Path
	style *Style
	m     wire.Matrix
}

// scenes each fit 100×100 pixels. Arithmetic checks what Cairo gets wrong, such as a ring wider than its circle.
func scenes() []scene {
	star := polyline(50, 5, 77, 90, 6, 36, 94, 36, 23, 90)
	zigzag := polyline(15, 80, 30, 25, 50, 70, 85, 60, 60, 20)
	wave := Path{}.move(12, 70).cubic(30, -30, 60, 130, 88, 30)
	rings := Path{}.circle(40, 45, 30).circle(62, 55, 28).circle(50, 50, 9)
	dots := polyline(25, 25, 25, 25).move(70, 25).close().move(50, 70)
	list := []scene{
		{"non-zero star", star, &Style{}, identity},
		{"even-odd star", star, evenOdd(), identity},
		{"non-zero rings", rings, &Style{}, identity},
		{"even-odd rings", rings, evenOdd(), identity},
		{"stroked rings", rings, plain(5), identity},
		{"miter limit 2", zigzag, plain(9).limit(2), identity},
		{"miter limit 10", polyline(10, 30, 60, 40, 10, 50), plain(6).limit(10), identity},
		{"reversal", polyline(20, 30, 80, 60, 40, 40), round(14), identity},
		{"short segments", polyline(30, 50, 50, 50, 52, 53, 55, 49, 57, 70), round(30), identity},
		{"tiny closed square", Path{}.rect(47, 47, 53, 53), plain(50), identity},
		{"thin", wave, plain(0.4), identity},
		{"cusp", Path{}.move(20, 80).cubic(90, 15, 10, 15, 80, 80), round(16), identity},
		{"tight curve", Path{}.move(20, 80).quad(50, -30, 60, 80), round(30), identity},
		{"round dots", dots, round(20), identity},
		{"dotted", wave, round(6, 0, 11), identity},
		{"square dotted", polyline(10, 20, 90, 75), stroked(7, protocol.CapSquare, 0, 0, 15), identity},
		{"odd pattern", zigzag, plain(4, 9, 3, 5).offset(7), identity},
		{"negative offset", zigzag, round(4, 14, 9).offset(-30), identity},
		{"dashed ring", Path{}.circle(50, 50, 35), plain(5, 25, 10), identity},
		{"dashes that join", Path{}.rect(20, 20, 80, 80), plain(10, 28, 12).offset(13), identity},
		{"dashes that do not join", Path{}.rect(20, 20, 80, 80), round(10, 25, 25), identity},
		{"all zero is solid", zigzag, plain(4, 0, 0), identity},
		{"squashed", Path{}.circle(50, 50, 35), plain(14), wire.Matrix{1, 0, 0, 0.35, 0, 30}},
		{"sheared", zigzag, round(10, 30, 14), wire.Matrix{0.7, 0.1, 0.5, 0.8, -8, 0}},
		{"mirrored", star.close(), plain(5), wire.Matrix{-0.8, 0, 0, 0.8, 90, 12}},
		{"soft", star, blurred(4.5), wire.Matrix{0.8, 0, 0, 0.8, 10, 10}},
		{"shadow", Path{}.rounded(28, 30, 72, 70, 8), blurred(8), identity},
		{"glow", zigzag, round(8).blur(7), wire.Matrix{0.7, 0, 0, 0.7, 15, 15}},
	}
	for i := range 3 {
		s := stroked(12, protocol.Cap(i), protocol.Join(i))
		list = append(list, scene{fmt.Sprint("corners ", i), zigzag, s, identity}, scene{fmt.Sprint("curve ", i), wave, s, identity})
	}
	return list
}

func (c scene) svg(id int) string {
	var d strings.Builder
	points := c.path.Points
	for _, v := range c.path.Verbs {
		d.WriteByte("MLQCZ"[v])
		for _, p := range points[:pointsOf(v)] {
			fmt.Fprintf(&d, "%g %g ", p.X, p.Y)
		}
		points = points[pointsOf(v):]
	}
	s := c.style
	paint := fmt.Sprintf(`fill="#fff" fill-rule="%s"`, []string{"nonzero", "evenodd"}[s.EvenOdd])
	if s.Width > 0 {
		paint = fmt.Sprintf(`fill="none" stroke="#fff" stroke-width="%g" stroke-linecap="%s" stroke-linejoin="%s" stroke-miterlimit="%g" stroke-dashoffset="%g"`,
			s.Width, []string{"butt", "round", "square"}[s.Cap], []string{"miter", "round", "bevel"}[s.Join], s.miterLimit(), s.DashOffset)
	}
	if s.Pattern != nil {
		paint += fmt.Sprintf(` stroke-dasharray="%s"`, strings.Trim(fmt.Sprint(s.Pattern), "[]"))
	}
	if s.Blur > 0 {
		paint += fmt.Sprintf(` filter="url(#f%d)"`, id)
	}
	return fmt.Sprintf(`<filter id="f%d" filterUnits="userSpaceOnUse" x="-30" y="-30" width="160" height="160"><feGaussianBlur stdDeviation="%g"/></filter>
		<path d="%s" transform="matrix(%s)" %s/>`, id, s.Blur, d.String(), strings.Trim(fmt.Sprint(c.m), "[]"), paint)
}

func TestAgreesWithLibrsvg(t *testing.T) {
	const side, across = 100, 6
	list := scenes()
	page := image.Rect(0, 0, across*side, (len(list)+across-1)/across*side)
	corner := func(i int) image.Point { return image.Pt(i%across*side, i/across*side) }
	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d">`, page.Dx(), page.Dy())
	for i, c := range list {
		fmt.Fprintf(&svg, `<g transform="translate(%d %d)">%s</g>`, corner(i).X, corner(i).Y, c.svg(i))
	}
	svg.WriteString("</svg>")
	cmd := exec.CommandContext(t.Context(), "rsvg-convert", "--background-color=black")
	cmd.Stdin, cmd.Stderr = &svg, t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("rsvg-convert, of the package librsvg2-bin: %v", err)
	}
	theirs, err := png.Decode(bytes.NewReader(out))
	if err != nil {
		t.Fatal(err)
	}
	both := image.NewGray(image.Rect(0, 0, 2*page.Dx(), page.Dy()))
	for i, c := range list {
		t.Run(c.name, func(t *testing.T) {
			got := picture(t, c.path, c.style, c.m, image.Rect(0, 0, side, side))
			want := image.NewGray(got.Rect)
			draw.Draw(want, want.Rect, theirs, corner(i), draw.Src)
			if *pictures != "" {
				draw.Draw(both, got.Rect.Add(corner(i)), got, image.Point{}, draw.Src)
				draw.Draw(both, got.Rect.Add(corner(i)).Add(image.Pt(page.Dx(), 0)), want, image.Point{}, draw.Src)
			}
			if a, b := area(got), area(want); math.Abs(a-b) > 0.015*b {
				t.Errorf("the area is %.1f, want %.1f", a, b)
			}
			// Cairo flattens to a tenth of a pixel and samples 15 rows of each; librsvg blurs with three boxes.
			if c.style.Blur > 0 {
				alike(t, got, want, 10)
			} else {
				alike(t, got, want, 48)
			}
		})
	}
	if *pictures != "" {
		var file bytes.Buffer
		if err := png.Encode(&file, both); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(*pictures, "scenes.png"), file.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
