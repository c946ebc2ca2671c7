package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"strconv"
	"strings"
	"time"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/bench/internal/virpipe"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func virgl(r *harness.Harness) {
	c := r.Connect(r.Serve().Socket)
	for _, size := range []image.Point{{256, 256}, {1920, 1080}} {
		r.Scope(func() {
			app, renderer := virpipe.Start(r, strconv.Itoa(size.X), strconv.Itoa(size.Y))
			// Mesa cuts the server's name for its device short, and puts "llvmpipe" in capitals.
			host, ok := strings.CutPrefix(strings.ToLower(renderer), "virgl (")
			if !ok || !strings.HasPrefix(strings.ToLower(c.Info().Renderer), strings.TrimRight(host, ".)")) {
				r.Fatalf("virgl's client has %s, and gpusrv %s", renderer, c.Info().Renderer)
			}
			theirs := func(way string) harness.Side {
				return func() time.Duration { return harness.Ask[time.Duration](app, way) }
			}

			trip, target := newRoundTrip(r, size), check.Target(c, size.X, size.Y)
			defer target.Release()
			stream := check.Must(c.NewStream(size, client.StreamOptions{}))
			defer stream.Release()
			canvas := target.Canvas()
			ours := trip.side(func(picture, result []byte) {
				check.OK(r, stream.Update(func(planes []client.Plane) { copy(planes[0].Data, picture) }))
				canvas.Clear(trip.background)
				canvas.DrawImage(stream.Texture(), client.ImageOptions{})
				check.OK(r, target.ReadPixels(image.Point{}, client.Pixels{Size: size, Data: result}))
			})
			t := harness.Interleave(r.Rounds, ours, theirs("direct"), theirs("buffered"))
			r.Report(harness.Comparison{
				Name: fmt.Sprintf("upload, draw and read %d×%d", size.X, size.Y), Peer: "virgl", Unit: "frames/s",
				Ours: t[0].Rate(1), Theirs: harness.Fastest(t[1:]...).Rate(1), Target: harness.Target{AtLeast: 1.5},
			})
		})
	}
}

func virglApp(r *harness.Harness, args []string) {
	harness.Answer(virpipe.Open(r))
	size := image.Pt(check.Must(strconv.Atoi(args[0])), check.Must(strconv.Atoi(args[1])))
	trip := newRoundTrip(r, size)
	plain := virpipe.NewClient(r, size, trip.background)
	ways := map[string]harness.Side{"direct": trip.side(plain.Direct), "buffered": trip.side(plain.Buffered)}
	for way := range harness.Commands {
		harness.Answer(ways[way]())
	}
}

// roundTrip is the work of both sides: each picture in turn is uploaded, drawn over a background and read back.
type roundTrip struct {
	r              *harness.Harness
	background     color.RGBA
	pictures, want [3]*image.RGBA
}

func newRoundTrip(r *harness.Harness, size image.Point) *roundTrip {
	p := &roundTrip{r: r, background: color.RGBA{0x33, 0x66, 0x99, 0xff}}
	for i := range p.pictures {
		picture := check.Noise(i, size.X, size.Y)
		// A pixel is opaque or clear, so that blending leaves nothing to round.
		for at := 0; at < len(picture.Pix); at += 4 {
			picture.Pix[at+3] = 0xff
			if picture.Pix[at]%4 == 0 {
				clear(picture.Pix[at : at+4])
			}
		}
		p.pictures[i], p.want[i] = picture, image.NewRGBA(picture.Rect)
		draw.Draw(p.want[i], picture.Rect, image.NewUniform(p.background), image.Point{}, draw.Src)
		draw.Draw(p.want[i], picture.Rect, picture, image.Point{}, draw.Over)
	}
	return p
}

// side times frames, and checks the last one against package draw's.
func (p *roundTrip) side(frame func(picture, result []byte)) harness.Side {
	result, turn := make([]byte, len(p.want[0].Pix)), 0
	frames := harness.Repeated(max(p.r.Count(0, 64<<20, 256<<20)/len(result), 2), func() {
		turn = (turn + 1) % len(p.pictures)
		frame(p.pictures[turn].Pix, result)
	}, func() {})
	return func() time.Duration {
		took := frames()
		if !bytes.Equal(result, p.want[turn].Pix) {
			p.r.Fatalf("the pixels that came back are not those that were drawn")
		}
		return took
	}
}
