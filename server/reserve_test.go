package server_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu/fault"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

func TestWorkIsRefusedBeforeItsMemoryIsTaken(t *testing.T) {
	d := newDesktop(t, server.Options{Budget: 64 * mib})
	c, unharmed := d.app(), bystander(t, d)
	canvas := keep(t, check.Target(c, 1024, 1024)).Canvas()
	dots := doubled(t, c, recording(t, c, func(cv *client.Canvas) {
		for range 1000 {
			cv.FillRect(client.XYWH(0, 0, 1, 1), color.White)
		}
	}), 20)
	svg := `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><path d="M0 0` + strings.Repeat("h1v1", 200_000) + `"/></svg>`
	for name, work := range map[string]func() error{
		"dashes": func() error {
			canvas.Stroke(client.Circle(client.Pt(512, 512), 500), client.StrokeOptions{Dashes: []float32{0.001}})
			return c.Sync()
		},
		"replays": func() error {
			canvas.DrawList(dots)
			return c.Sync()
		},
		"an SVG": func() error {
			return check.ErrorOf(c.LoadTexture(client.Reader("svg", strings.NewReader(svg)), client.TextureOptions{}))
		},
	} {
		t.Log(name)
		check.Allocates(t, 4*64*mib, func() { // with every slice that has been outgrown
			refusal, _ := errors.AsType[*client.Error](work())
			check.Equal(t, "refused within 64 MiB", refusal != nil && refusal.Code == client.ErrLimit && refusal.Allowed <= 64*mib, true)
		})
		unharmed(t)
	}
}

func TestPicturesThatCannotFitAreRefusedFromTheHeader(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Quota: 11*mib + mib/2})
	file := check.PNG(check.Filled(512, 512, color.White))
	source := func(i int) client.Source {
		return client.Reader("photo", bytes.NewReader(fmt.Append(bytes.Clone(file), i)))
	}
	var sources []client.Source
	for i := range 200 {
		sources = append(sources, source(i))
	}
	textures, errs := d.app().LoadTextures(sources, client.TextureOptions{})
	second, loaded := d.app(), 0
	for i, err := range errs {
		if err != nil {
			check.Equal(t, "the limit", refusalOf(t, err).Limit, wire.LimitQuota)
			continue
		}
		keep(t, textures[i])
		keep(t, check.Must(second.LoadTexture(source(i), client.TextureOptions{})))
		loaded++
	}
	check.Equal(t, "pictures loaded, and decodes", [2]int64{int64(loaded), d.stats().Counters.Decodes}, [2]int64{11, 11})
}

func TestANewAppOpensAWindowWhateverOthersLeak(t *testing.T) {
	inParallel(t)
	seed := 0
	for name, tc := range map[string]struct {
		apps int
		leak func(t *testing.T, c *client.Conn, side int)
	}{
		"textures": {3, func(t *testing.T, c *client.Conn, side int) {
			seed++
			keep(t, check.Texture(c, check.Noise(seed, side, side)))
		}},
		"depth buffers": {2, func(t *testing.T, c *client.Conn, side int) {
			owned(t, check.Must(c.NewDepthBuffer(image.Pt(side, side), client.DepthBufferOptions{})))
		}},
		"windows": {2, func(t *testing.T, c *client.Conn, side int) {
			win := check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(side, side)}))
			check.Next[client.FrameEvent](t, win)
			_ = win.Present()
		}},
		"paths": {4, func(t *testing.T, c *client.Conn, side int) {
			seed++
			owned(t, check.Must(c.StorePath(zigzag(side*side/16+seed))))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesktop(t, server.Options{Budget: 32 * mib, Spill: 4 * mib, Items: 8 * mib})
			for range tc.apps {
				c := d.app()
				for _, side := range []int{1024, 256} {
					var err error
					for err == nil {
						tc.leak(t, c, side)
						err = c.Sync()
					}
					check.Is(t, err, client.ErrLimit)
				}
			}
			c := d.app()
			win := check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(800, 600)}))
			check.Next[client.FrameEvent](t, win).Canvas.DrawText("Hello", client.TextOptions{})
			check.OK(t, errors.Join(win.Present(), c.Sync()))
			shown := check.Copy(check.Must(win.Image()))
			check.Equal(t, "whether the text is drawn", bytes.Equal(shown.Pix[4:], shown.Pix[:len(shown.Pix)-4]), false)
		})
	}
}

func TestTinyResourcesAndDraftsCountAgainstItems(t *testing.T) {
	inParallel(t)
	c := newDesktop(t, server.Options{Items: 2 * mib}).app()
	for range 8000 {
		owned(t, check.Must(c.NewEmptyBuffer(4, client.BufferOptions{})))
	}
	past(t, c.Sync(), mib)
	s := owned(t, check.Must(c.NewScene()))
	addChildren(s.Root(), 5000)
	check.Mentions(t, s.Commit(), client.ErrLimit, "wait for a commit")
}

func TestAPurgeIsALostContextThatBlamesNobody(t *testing.T) {
	inParallel(t)
	var faults fault.Injector
	c, picture := servertest.NewServer(t, server.Options{Wrap: &faults}).Connect(t, client.Options{}), check.Noise(1, 8, 8)
	loaded := check.Must(c.LoadTexture(client.File(fileWith(t, check.PNG(picture))), client.TextureOptions{}))
	faults.Purge()
	check.Shows(t, loaded, picture, 0)

	// After a reset, a shader that has run for this long is blamed.
	program := check.Must(c.NewProgram(client.ProgramOptions{Vertex: check.CoverVertex, Fragment: "out vec4 " + fault.HangOnGPU + "; void main() { " + fault.HangOnGPU + " = vec4(1); }"}))
	pipeline := check.Must(c.NewPipeline(program, client.PipelineOptions{}))
	keep(t, check.Target(c, 8, 8)).Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.Draw(check.ThreeVertices)
	})
	check.OK(t, c.Sync())
	time.Sleep(600 * time.Millisecond)
	faults.Purge()
	err := c.Finish()
	check.Equal(t, "whether the app is blamed", errors.Is(err, client.ErrGuilty) || errors.Is(pipeline.Lost(), client.ErrGuilty), false)
	check.Shows(t, loaded, picture, 0)
	check.Equal(t, "contexts", faults.Opened(), 3)
}
