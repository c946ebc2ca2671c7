package server_test

import (
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// publisher is an application with one published node.
type publisher struct {
	*client.Conn
	scene *client.Scene
	node  *client.Node
	token string
}

func (d *desktop) publisher() publisher {
	p := publisher{Conn: d.app()}
	p.scene = check.Must(p.NewScene())
	p.node = p.scene.Root().Add()
	p.token = check.Must(p.node.Publish())
	return p
}

var pane = client.XYWH(0, 0, 8, 8)

func (p publisher) paint(t *testing.T, level uint8) {
	t.Helper()
	p.node.SetDrawing(func(cv *client.Canvas) { cv.FillRect(client.XYWH(0, 0, 100, 100), grey(level)) })
	check.OK(t, p.scene.Commit())
}

// embedder is an application whose window has an embedded pane, and then one of its own.
type embedder struct {
	*client.Conn
	scene *client.Scene
	slot  *client.Node
	win   *client.Window
}

const ownLevel, blank = 77, 0xff

func (d *desktop) embedder(token string) embedder {
	e := embedder{Conn: d.app()}
	e.scene, e.win = check.Must(e.NewScene()), check.Must(e.NewWindow(client.WindowOptions{Size: image.Pt(24, 8)}))
	e.slot = e.scene.Root().Add().SetClip(pane).SetEmbed(token)
	check.Block(e.scene.Root(), client.XYWH(16, 0, 8, 8), grey(ownLevel))
	check.OK(d.t, e.scene.Commit())
	e.win.SetScene(e.scene)
	check.Becomes(d.t, e.win, 20, 4, grey(ownLevel))
	return e
}

func (e embedder) sees(t *testing.T, level uint8) {
	t.Helper()
	check.Becomes(t, e.win, 4, 4, grey(level))
	check.Becomes(t, e.win, 12, 4, grey(blank))
	check.Becomes(t, e.win, 20, 4, grey(ownLevel))
}

func TestAnEmbeddingIsLiveWithNoCallByTheEmbedder(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	owner := d.publisher()
	embedders := []embedder{d.embedder(owner.token), d.embedder(owner.token + "\n")}
	embedders[0].sees(t, blank) // it has not been committed
	for level := range uint8(3) {
		frames := check.Rests(t, d.watcher)
		owner.paint(t, level)
		check.Stats(t, d.watcher, func(s client.Stats) bool { return s.Counters.Frames >= frames+2 })
		for _, e := range embedders {
			e.sees(t, level)
		}
	}

	frames := check.Rests(t, d.watcher)
	check.Block(owner.scene.Root(), pane, color.Black)
	check.OK(t, owner.scene.Commit())
	check.Equal(t, "frames after a change to what is not published", check.Rests(t, d.watcher), frames)
}

func TestATokenFollowsItsNode(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	owner := d.publisher()
	e, root := d.embedder(owner.token), owner.scene.Root()
	var sibling *client.Node
	for level, change := range []func(){
		func() { sibling = check.Block(root, pane, color.Black).MoveTo(root, 0) },
		func() {
			for range 300 {
				root.Insert(0)
			}
		},
		func() { owner.node.MoveTo(sibling.SetOpacity(0), 0) }, // what is above it is not embedded
		func() { sibling.MoveTo(root, 0) },
		func() {
			owner.node.MoveTo(root, 5)
			sibling.Remove()
		},
	} {
		change()
		owner.paint(t, uint8(10+level))
		e.sees(t, uint8(10+level))
	}
}

func TestAnOwnerThatStopsMidEditLeavesItsLastCommit(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	owner := d.publisher()
	owner.paint(t, 10)
	owner.node.SetOpacity(0.5).Withdraw()
	check.Block(owner.node, pane, color.Black)
	owner.node.Remove()
	check.OK(t, owner.Sync())
	d.embedder(owner.token).sees(t, 10)
}

func TestAnEmbedderIsToldOfAnEndAndDrawsOn(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	for name, end := range map[string]func(publisher){
		"quit":     func(p publisher) { d.leave(p.Conn) },
		"release":  func(p publisher) { p.scene.Release(); check.OK(t, p.Sync()) },
		"withdraw": func(p publisher) { p.node.Withdraw(); check.OK(t, p.scene.Commit()) },
		"remove":   func(p publisher) { p.scene.Root().RemoveChildren(); check.OK(t, p.scene.Commit()) },
	} {
		t.Run(name, func(t *testing.T) {
			owner := d.publisher()
			owner.paint(t, 10)
			e := d.embedder(owner.token)
			e.sees(t, 10)
			late := check.Must(e.NewScene()) // it commits after the end
			late.Root().SetEmbed(owner.token)
			check.OK(t, e.Sync())

			end(owner)
			want := client.WithdrawnEvent{Token: owner.token}
			check.Equal(t, "the window's event", check.Next[client.WithdrawnEvent](t, e.win), want)
			check.OK(t, late.Commit())
			for _, s := range []*client.Scene{e.scene, late} {
				defer time.AfterFunc(time.Minute, s.Release).Stop()
				var got client.Event
				for got = range s.Events() {
					break
				}
				check.Equal(t, "the scene's event", got, client.Event(want))
			}
			e.sees(t, blank)

			check.Block(e.slot, pane, grey(20))
			check.OK(t, e.scene.Commit())
			e.sees(t, 20)
			check.Equal(t, "it is told again", slices.Contains(check.Pending(t, e.win), client.Event(want)), false)
			e.slot.SetEmbed(owner.token)
			check.Is(t, e.scene.Commit(), client.ErrHandle)
		})
	}
}

func TestCyclesAreRefusedAndCanBeMended(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	for _, length := range []int{1, 2, 4} {
		ring := []publisher{d.publisher()}
		ring[0].paint(t, 10)
		for i := 1; i < length; i++ {
			ring = append(ring, d.publisher())
			ring[i].node.Add().SetEmbed(ring[i-1].token)
			check.OK(t, ring[i].scene.Commit())
		}
		first, last := ring[0], ring[length-1]
		e := d.embedder(last.token)
		e.sees(t, 10)

		loop := first.node.Add().SetEmbed(last.token)
		check.Block(first.node, pane, grey(20))
		for range 2 {
			err := first.scene.Commit()
			check.Is(t, err, client.ErrInvalid)
			check.Equal(t, "the error names the cycle", strings.Contains(err.Error(), "cycle"), true)
		}
		d.embedder(last.token).sees(t, 10)
		loop.MoveTo(first.scene.Root(), 0) // beside the published node, it is no cycle
		check.OK(t, first.scene.Commit())
		e.sees(t, 20)
	}
}

// overGrey draws a scene over grey.
func overGrey(t *testing.T, c *client.Conn, s *client.Scene) *image.RGBA {
	t.Helper()
	target := check.Target(c, 24, 8)
	defer target.Release()
	target.Canvas().Clear(grey(128))
	target.Canvas().DrawScene(s)
	check.OK(t, c.Sync())
	return check.Copy(check.Must(target.Image()))
}

// heavy returns a list that draws nothing in sight, and replays over half of what one draw list may.
func heavy(t *testing.T, c *client.Conn) *client.DisplayList {
	var far client.Path
	far.MoveTo(client.Pt(-1000, 0))
	for i := range 6000 {
		far.LineTo(client.Pt(-1000, float32(i%2)))
	}
	return doubled(t, c, recording(t, c, func(cv *client.Canvas) {
		cv.FillRect(pane, color.Transparent)
		cv.Clip(client.XYWH(-1000, 0, 1, 1)).Fill(&far, client.FillOptions{})
	}), 10)
}

func TestAnOwnerCannotHarmTheEmbeddersFrame(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	layer := func(blend client.BlendMode) func(publisher) {
		return func(p publisher) {
			p.node.SetDrawing(func(cv *client.Canvas) {
				cv.Layer(client.LayerOptions{Blend: blend}, func(cv *client.Canvas) { cv.FillRect(client.XYWH(0, 0, 4, 8), grey(200)) })
			})
		}
	}
	good := d.publisher()
	good.paint(t, 10)
	for name, harm := range map[string]func(publisher){
		"clear":   func(p publisher) { p.node.Add().SetDrawing(func(cv *client.Canvas) { cv.Clear(color.Transparent) }) },
		"mask":    layer(client.BlendMask),
		"replace": layer(client.BlendReplace),
		"too many clips": func(p publisher) {
			n := p.node
			check.Block(n, pane, color.Black) // it is left out whole
			for range wire.MaxRotatedClips + 1 {
				n = check.Block(n, pane, color.Black).SetTransform(client.Rotate(0.01)).SetClip(pane)
			}
		},
		"too large a transform": func(p publisher) {
			check.Block(p.node.SetTransform(client.Scale(1<<30, 1<<30)), pane, color.Black).SetTransform(client.Scale(1<<30, 1<<30))
		},
		"most of a limit": func(p publisher) { p.node.SetList(heavy(t, p.Conn)) },
		"past a limit":    func(p publisher) { p.node.SetList(doubled(t, p.Conn, heavy(t, p.Conn), 8)) },
		"many failures": func(p publisher) {
			inner := p.scene.Root().Add()
			token := check.Must(inner.Publish())
			for range wire.MaxRotatedClips + 1 {
				inner = check.Block(inner, pane, color.Black).SetTransform(client.Rotate(0.01)).SetClip(pane)
			}
			for range 10 {
				p.node.Add().SetEmbed(token)
			}
		},
		"too many vertices": func(p publisher) {
			mesh := check.Must(p.NewMesh(make([]client.MeshVertex, 1), make([]uint32, 1<<16), client.MeshOptions{}))
			defer mesh.Release()
			p.node.SetCamera(client.Camera{Viewport: pane, Projection: client.Identity()})
			for range wire.MaxDrawVertices>>16 + 1 {
				p.node.Add().SetMesh(mesh, client.Material{})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			owner, c := d.publisher(), d.app()
			harm(owner)
			check.OK(t, owner.scene.Commit())
			s := check.Must(c.NewScene())
			s.Root().Add().SetEmbed(owner.token)
			s.Root().Add().SetList(heavy(t, c))
			check.Block(s.Root(), client.XYWH(8, 0, 8, 8), grey(ownLevel))
			s.Root().Add().SetClip(client.XYWH(16, 0, 8, 8)).SetEmbed(good.token)
			check.OK(t, s.Commit())
			m := overGrey(t, c, s)
			check.Equal(t, "what is under it, after it, and another owner's", [...]color.RGBA{m.RGBAAt(6, 4), m.RGBAAt(12, 4), m.RGBAAt(20, 4)},
				[...]color.RGBA{grey(128), grey(ownLevel), grey(10)})
		})
	}
}

func TestEmbeddedMeshesAreLitByTheEmbedderAlone(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	wall := func(c *client.Conn, n *client.Node, x float32) {
		mesh := check.Must(c.NewMesh([]client.MeshVertex{{Pos: client.V3(x, -9, 0)}, {Pos: client.V3(x+1, 0, 0)}, {Pos: client.V3(x, 9, 0)}}, nil, client.MeshOptions{}))
		defer mesh.Release()
		n.Add().SetMesh(mesh, client.Material{Roughness: 1})
	}
	owner, c := d.publisher(), d.app()
	wall(owner.Conn, owner.node, -1)
	for range wire.MaxLights + 1 {
		owner.node.Add().SetLight(client.Light{Intensity: 100})
	}
	check.OK(t, owner.scene.Commit())
	s := check.Must(c.NewScene())
	camera := s.Root().SetCamera(client.Camera{Viewport: client.XYWH(0, 0, 24, 8), Projection: client.Orthographic(client.Pt(2, 2), -1, 1)})
	camera.Add().SetEmbed(owner.token)
	camera.Add().SetLight(client.Light{Color: color.RGBA{0, 0xff, 0, 0xff}})
	wall(c, camera, 0)
	check.OK(t, s.Commit())
	m := overGrey(t, c, s)
	for _, got := range []color.RGBA{m.RGBAAt(4, 4), m.RGBAAt(16, 4)} {
		if got.R > 2 || got.G < 240 {
			t.Errorf("a wall is %v in green light", got)
		}
	}
}

func TestAnEmbeddingOutOfSightCostsNoFrames(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	owner := d.publisher()
	spin := client.Motion{Timing: client.Timing{Duration: time.Second, Repeat: client.Forever}, To: client.Pose{Angle: 1}}
	e := d.embedder(owner.token)
	e.slot.MoveTo(e.scene.Root().Add().SetTransform(client.Translate(500, 0)).SetMotion(spin), 0)
	check.OK(t, e.scene.Commit())
	frames := check.Rests(t, d.watcher)
	owner.node.SetMotion(spin)
	owner.paint(t, 10)
	check.Equal(t, "frames", check.Rests(t, d.watcher), frames)

	e.slot.MoveTo(e.scene.Root(), 0)
	check.OK(t, e.scene.Commit())
	check.Stats(t, d.watcher, func(s client.Stats) bool { return s.Counters.Frames > frames+3 })
}

func TestEmbeddingLimitsAtTheirEdges(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	c := d.app()
	owner, s := check.Must(c.NewScene()), check.Must(c.NewScene())
	token := check.Must(check.Block(owner.Root(), pane, grey(10)).Publish())
	for depth := 1; depth <= wire.MaxEmbedDepth+1; depth++ {
		s.Root().SetEmbed(token)
		check.OK(t, owner.Commit())
		check.OK(t, s.Commit())
		check.Equal(t, "it shows", overGrey(t, c, s).RGBAAt(4, 4) == grey(10), depth <= wire.MaxEmbedDepth)
		token = check.Must(owner.Root().Add().SetEmbed(token).Publish())
	}

	owner = check.Must(c.NewScene())
	s.Root().SetList(nil)
	for range wire.MaxTokens {
		token := check.Must(owner.Root().Publish())
		s.Root().Add().SetEmbed(token)
	}
	check.OK(t, s.Commit())
	_, err := owner.Root().Publish()
	check.Equal(t, "excess tokens", past(t, err, wire.MaxTokens), 1)
	s.Root().SetEmbed(token)
	check.Equal(t, "excess embeddings", past(t, s.Commit(), wire.MaxTokens), 1)
}
