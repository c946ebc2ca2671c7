package main

import (
	"fmt"
	"image"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/bench/internal/plain"
	"github.com/gpusrv/gpusrv/bench/internal/work"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// oneAppComparison compares one app with a plain program in this process.
type oneAppComparison struct {
	name      string
	conn      *client.Conn
	target    *client.Texture
	ours      func()
	theirs    []func() // the fastest counts
	frames    int
	tolerance int
	goal      harness.Target
}

// oneAppTarget is for frames that are not waited for one by one.
func oneAppTarget() harness.Target { return harness.Target{AtLeast: 0.9} }

func (d oneAppComparison) run(r *harness.Harness) {
	finish := harness.Finisher(r, d.conn)
	for _, theirs := range d.theirs {
		theirs()
		d.ours()
		check.Shows(r, d.target, plain.ReadFrame(), d.tolerance)
	}
	report := func(name string, makeSide func(int, func(), func()) harness.Side, goal harness.Target) {
		sides := []harness.Side{makeSide(d.frames, d.ours, finish)}
		for _, theirs := range d.theirs {
			sides = append(sides, makeSide(d.frames, theirs, gl.Finish))
		}
		t := harness.Interleave(r.Rounds, sides...)
		r.Report(harness.Comparison{Name: name, Peer: "plain go-gl", Unit: "frames/s", Ours: t[0].Rate(1), Theirs: harness.Fastest(t[1:]...).Rate(1), Target: goal})
	}
	report(d.name, harness.Repeated, d.goal)
	report(d.name+", each finished", harness.Waited, harness.Target{})
}

// quads has both sides build and send all 10,000 for every frame.
func quads(r *harness.Harness) {
	c := r.Connect(r.Serve().Socket)
	for _, side := range []int{work.IconSide, 12} {
		r.Scope(func() {
			icons, target := work.Icons(side), work.Target(r, c)
			sprites := icons.Sprites(r, c)
			streamed, _ := plain.Quads(r, icons)
			d := oneAppComparison{conn: c, target: target, theirs: streamed[:], frames: r.Count(1, 6, 400), tolerance: 3}

			d.name, d.goal = fmt.Sprint(side, " px, DrawImages"), oneAppTarget()
			d.ours = work.Frame(target, func(canvas *client.Canvas) { canvas.DrawImages(sprites) })
			d.run(r)

			d.name, d.goal = fmt.Sprint(side, " px, DrawImage"), harness.Target{}
			d.ours = work.Frame(target, func(canvas *client.Canvas) {
				for i := range sprites {
					canvas.DrawImage(sprites[i].Texture, sprites[i].ImageOptions)
				}
			})
			d.run(r)
		})
	}
}

// text sends strings, while the plain program streams quads that are already laid out.
func text(r *harness.Harness) {
	c := r.Connect(r.Serve().Socket)
	draw, glyphs := work.TextScreen(r, c)
	streamed, _ := plain.Quads(r, glyphs)
	target := work.Target(r, c)
	frame := work.Frame(target, draw)
	oneAppComparison{name: "200×60 of Latin", conn: c, target: target, ours: frame, theirs: streamed[:], frames: r.Count(1, 8, 400), tolerance: 2, goal: oneAppTarget()}.run(r)

	before := check.Must(c.Stats()).Counters.DrawCalls
	frame()
	check.OK(r, c.Finish())
	calls := float64(check.Must(c.Stats()).Counters.DrawCalls - before)
	r.Report(harness.Comparison{Name: "its draw calls", Peer: "plain go-gl", Unit: "calls", Ours: harness.Samples{calls}, Theirs: harness.Samples{1}, Form: harness.OursAlone, Target: harness.Target{AtMost: 2}})
}

// draws gives each of 10,000 small triangles a uniform and a draw of its own, and then a change of texture too.
func draws(r *harness.Harness) {
	for _, tc := range []struct {
		name, fragment string
		pictures       int
	}{{"a uniform each", work.ShadedFragment, 0}, {"a texture each", work.TexturedFragment, 16}} {
		r.Scope(func() {
			c, items := r.Connect(r.Serve().Socket), work.Scattered(10_000)
			var pictures []*image.RGBA
			for i := range tc.pictures {
				pictures = append(pictures, check.Noise(i, work.IconSide, work.IconSide))
			}
			theirs := plain.Draws(r, tc.fragment, items, pictures)
			ours, target := work.PipelineDraws(r, c, check.Must(c.NewProgram(work.TriangleProgram(tc.fragment))), items, pictures)
			oneAppComparison{name: tc.name, conn: c, target: target, ours: ours, theirs: []func(){theirs}, frames: r.Count(1, 3, 100), tolerance: 1, goal: oneAppTarget()}.run(r)
		})
	}
}
