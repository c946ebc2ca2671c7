package scene_test

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func drawCallsOf(t *testing.T, c *client.Conn, s *client.Scene) int64 {
	before := check.Must(c.Stats()).Counters.DrawCalls
	check.Committed(t, c, s)
	return check.Must(c.Stats()).Counters.DrawCalls - before
}

func TestNothingShowsBeforeCommit(t *testing.T) {
	c := servertest.ConnectAlone(t)
	s := check.NewScene(t, c)
	old := check.Block(s.Root(), check.SmallRect, check.Black)
	check.Shows(t, check.LastCommit(t, c, s), check.BlackAt(image.Rectangle{}), 0)
	win := check.SceneWindow(t, c, s)
	frames := check.Rests(t, c)

	old.Remove()
	check.Block(s.Root().SetTransform(client.Translate(16, 0)), check.SmallRect, check.Black)
	check.OK(t, c.Sync()) // the server has the edits
	check.Shows(t, check.LastCommit(t, c, s), check.BlackAt(image.Rect(0, 0, 8, 8)), 0)
	check.Equal(t, "frames", check.Rests(t, c), frames)

	check.Shows(t, check.Committed(t, c, s), check.BlackAt(image.Rect(16, 0, 24, 8)), 0)
	check.Becomes(t, win, 20, 4, check.Black)
	check.Equal(t, "frames for all of the edits", check.Rests(t, c), frames+1)
}

func TestANodeKeepsItsTextureAsItWas(t *testing.T) {
	c := gpusrvtest.Connect(t)
	s, picture := check.NewScene(t, c), check.Noise(1, 32, 32)
	texture := check.Texture(c, picture)
	s.Root().SetImage(texture, client.ImageOptions{})
	check.OK(t, texture.Write(image.Point{}, check.Noise(2, 9, 9)))
	texture.Release()
	check.Shows(t, check.Committed(t, c, s), picture, 0)
}

func TestAnUnchangedSceneIsNotRedrawn(t *testing.T) {
	c := servertest.ConnectAlone(t)
	s := check.NewScene(t, c)
	block := check.Block(s.Root(), check.SmallRect, check.Black)
	win := check.SceneWindow(t, c, s)
	frames := check.Rests(t, c)
	check.OK(t, s.Commit())
	block.SetOpacity(0.5).SetOpacity(1).Add().Remove()
	check.OK(t, s.Commit())
	check.Equal(t, "frames", check.Rests(t, c), frames)

	check.OK(t, win.Inject(client.ResizeEvent{Size: client.Pt(32, 32), Scale: 2}))
	check.Becomes(t, win, 15, 15, check.Black)
	check.Equal(t, "a frame event came", slices.ContainsFunc(check.Pending(t, win), check.IsFrameEvent), false)
	s.Release()
	check.Becomes(t, win, 4, 4, check.White)
	win.SetScene(nil)
	check.Next[client.FrameEvent](t, win)
}

func TestASceneInAWindowsOwnFramesAsksForMore(t *testing.T) {
	c := gpusrvtest.Connect(t)
	s, win := check.NewScene(t, c), check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(32, 32)}))
	defer win.Close()
	frame := func(withScene bool) color.Color {
		if cv := check.Next[client.FrameEvent](t, win).Canvas; withScene {
			cv.Transform(client.Translate(8, 0)).DrawScene(s)
		}
		check.OK(t, win.Present())
		return check.Must(win.Image()).At(12, 4)
	}
	quiet := func() {
		t.Helper()
		check.Refreshes(t, c, 3)
		check.Equal(t, "a frame event came", slices.ContainsFunc(check.Pending(t, win), check.IsFrameEvent), false)
	}
	frame(true)
	quiet()
	block := check.Block(s.Root(), check.SmallRect, check.Black)
	check.OK(t, s.Commit())
	check.Equal[color.Color](t, "after a commit", frame(true), check.Black)
	quiet()
	block.SetFade(client.Fade{Timing: client.Timing{Duration: time.Hour}, From: 1})
	check.OK(t, s.Commit())
	frame(true)
	frame(true)
	frame(false)
	block.Remove()
	check.OK(t, s.Commit())
	quiet()
}

func TestAnimationsRunInTheServerAndEnd(t *testing.T) {
	c := servertest.ConnectAlone(t)
	s, timing := check.NewScene(t, c), client.Timing{Duration: 100 * time.Millisecond, Repeat: client.Forever, Alternate: true}
	slider := check.Block(s.Root(), check.SmallRect, check.Black).SetMotion(client.Motion{Timing: timing, To: client.Pose{Move: client.V3(24, 0, 0)}})
	fader := check.Block(s.Root(), client.XYWH(0, 16, 8, 8), check.Black).SetFade(client.Fade{Timing: timing, To: 1})
	win := check.SceneWindow(t, c, s)
	for range 2 {
		check.Becomes(t, win, 16, 4, check.Black)
		check.Becomes(t, win, 16, 4, check.White)
		check.Watch(t, win, 4, 20, func(c color.RGBA) bool { return c.R < 100 })
		check.Watch(t, win, 4, 20, func(c color.RGBA) bool { return c.R > 155 })
	}

	timing = client.Timing{Delay: 150 * time.Millisecond, Duration: 50 * time.Millisecond}
	slider.SetMotion(client.Motion{Timing: timing, To: client.Pose{Move: client.V3(0, 24, 0)}})
	fader.SetFade(client.Fade{})
	check.OK(t, s.Commit())
	check.Becomes(t, win, 4, 31, check.Black)
	check.Rests(t, c)
	check.Becomes(t, win, 4, 20, check.Black)

	slider.SetMotion(client.Motion{Timing: client.Timing{Delay: time.Hour}, To: client.Pose{Angle: 1}})
	check.OK(t, s.Commit())
	check.Becomes(t, win, 4, 4, check.Black)
	check.Rests(t, c) // nothing changes during a delay
}

func TestWhereAMotionIs(t *testing.T) {
	c := gpusrvtest.Connect(t)
	const year = 365 * 24 * time.Hour
	right, down := client.Pose{Move: client.V3(8, 0, 0)}, client.Pose{Move: client.V3(0, 8, 0)}
	for name, test := range map[string]struct {
		motion client.Motion
		want   image.Rectangle
	}{
		"delayed":        {client.Motion{Timing: client.Timing{Delay: year}, From: right, To: down}, image.Rect(16, 0, 24, 4)},
		"starting":       {client.Motion{Timing: client.Timing{Duration: year, Easing: client.EaseInOut}, From: right, To: down}, image.Rect(16, 0, 24, 4)},
		"ended":          {client.Motion{Timing: client.Timing{Duration: 1, Easing: client.EaseOut, Repeat: 2}, From: right, To: down}, image.Rect(0, 16, 8, 20)},
		"there and back": {client.Motion{Timing: client.Timing{Repeat: 1, Alternate: true}, From: right, To: down}, image.Rect(16, 0, 24, 4)},
		"turned":         {client.Motion{To: client.Pose{Angle: math.Pi / 2}, Pivot: client.V3(4, 4, 0)}, image.Rect(12, 0, 16, 8)},
		"flipped":        {client.Motion{To: client.Pose{Angle: math.Pi}, Pivot: client.V3(4, 0, 0), Axis: client.V3(0, 1, 0)}, image.Rect(8, 0, 16, 4)},
		"grown":          {client.Motion{To: client.Pose{Grow: client.V3(1, 2, 0)}}, image.Rect(0, 0, 16, 12)},
		"from far away":  {client.Motion{From: client.Pose{Move: client.V3(-900, 0, 0), Angle: 3}}, image.Rect(0, 0, 8, 4)},
	} {
		t.Run(name, func(t *testing.T) {
			s := check.NewScene(t, c)
			check.Block(s.Root(), client.XYWH(0, 0, 4, 2), check.Black).SetTransform(client.Scale(2, 2)).SetMotion(test.motion)
			check.Shows(t, check.Committed(t, c, s), check.BlackAt(test.want), 2)
		})
	}
}

func TestWhatIsOutOfSightCostsNothing(t *testing.T) {
	c := servertest.ConnectAlone(t)
	s, forever := check.NewScene(t, c), client.Timing{Duration: time.Second, Repeat: client.Forever}
	busy := func(n *client.Node) {
		n.SetMotion(client.Motion{Timing: forever, To: client.Pose{Angle: 6}})
		n.Add().SetText("busy", client.TextOptions{}).SetFade(client.Fade{Timing: forever, To: 1})
		check.Block(n, check.SmallRect, check.Black).SetOpacity(0.5)
	}
	busy(s.Root().Add().SetTransform(client.Translate(500, 0)))
	busy(s.Root().Add().SetOpacity(0))
	busy(s.Root().Add().SetClip(client.XYWH(-50, 0, 10, 10)).Add())
	camera := s.Root().Add().SetCamera(client.Camera{Viewport: client.XYWH(0, 0, 32, 32)})
	for _, at := range []client.Vec3{{Z: 9}, {X: 50, Z: -9}, {Y: -50, Z: -9}} {
		busy(camera.Add().SetMatrix(client.Translate3D(at.Mul(100))).SetMesh(check.Wall(t, c), client.Material{}))
	}
	check.Equal(t, "draw calls", drawCallsOf(t, c, s), 0)
	check.SceneWindow(t, c, s)
	check.Rests(t, c)
}

func TestAMistakenChangeIsReportedAndLeftOut(t *testing.T) {
	c, other := gpusrvtest.Connect(t), gpusrvtest.Connect(t)
	nan, released := float32(math.NaN()), check.Texture(c, check.Noise(1, 4, 4))
	list, mesh, foreign := check.Recorded(t, c, func(*client.Canvas) {}), check.Wall(t, c), check.Wall(t, other)
	released.Release()
	list.Release()
	mesh.Release()
	mesh2, s := check.Wall(t, c), check.NewScene(t, c)
	n, removed := check.Block(s.Root(), check.SmallRect, check.Black), s.Root().Add()
	inner := removed.Add()
	removed.Remove()
	for code, mistakes := range map[protocol.Code]map[string]func(){
		client.ErrInvalid: {
			"transform":  func() { n.SetTransform(client.Translate(nan, 0)) },
			"matrix":     func() { n.SetMatrix(client.Scale3D(client.V3(1, 1, float32(math.Inf(1))))) },
			"opacity":    func() { n.SetOpacity(nan) },
			"clip":       func() { n.SetClip(client.XYWH(0, 0, nan, 1)) },
			"motion":     func() { n.SetMotion(client.Motion{To: client.Pose{Angle: nan}}) },
			"fade":       func() { n.SetFade(client.Fade{To: nan}) },
			"duration":   func() { n.SetFade(client.Fade{Timing: client.Timing{Duration: -time.Second}}) },
			"easing":     func() { n.SetFade(client.Fade{Timing: client.Timing{Easing: 9}}) },
			"camera":     func() { n.SetCamera(client.Camera{View: client.Mat4{nan}}) },
			"light":      func() { n.SetLight(client.Light{Intensity: nan}) },
			"light kind": func() { n.SetLight(client.Light{Kind: 9}) },
			"material":   func() { n.SetMesh(mesh2, client.Material{Roughness: nan}) },
			"alpha mode": func() { n.SetMesh(mesh2, client.Material{Alpha: 9}) },
			"token":      func() { n.SetEmbed("abc") },
			"the root":   s.Root().Remove,
			"a loop":     func() { s.Root().MoveTo(n, 0) },
			"in a layer": func() { check.Recorded(t, c, func(cv *client.Canvas) { cv.DrawScene(s) }) },
		},
		client.ErrHandle: {
			"texture":        func() { n.SetImage(released, client.ImageOptions{}) },
			"nil texture":    func() { n.SetImage(nil, client.ImageOptions{}) },
			"list":           func() { n.SetList(list) },
			"mesh":           func() { n.SetMesh(mesh, client.Material{}) },
			"nil mesh":       func() { n.SetMesh(nil, client.Material{}) },
			"another's mesh": func() { n.SetMesh(foreign, client.Material{}) },
			"map":            func() { n.SetMesh(mesh2, client.Material{NormalMap: client.Map{Texture: released}}) },
			"unknown token":  func() { n.SetEmbed("00112233445566778899aabbccddeeff") },
			"removed node":   func() { inner.Add().SetOpacity(0) },
			"removed parent": func() { n.MoveTo(removed, 0) },
			"another scene":  func() { n.MoveTo(check.NewScene(t, c).Root(), 0) },
			"nil scene":      func() { check.Drawn(t, c, 1, 1, func(cv *client.Canvas) { cv.DrawScene(nil) }) },
		},
	} {
		for name, mistake := range mistakes {
			t.Run(name, func(t *testing.T) {
				mistake()
				check.Is(t, s.Commit(), code)
				check.Shows(t, check.Committed(t, c, s), check.BlackAt(image.Rect(0, 0, 8, 8)), 0)
			})
		}
	}

	s.Release()
	s.Release()
	check.Is(t, s.Commit(), client.ErrHandle)
	_, err := n.Publish()
	check.Is(t, err, client.ErrHandle)
	for _, use := range []func(){func() { n.Add() }, n.Remove, func() { check.Drawn(t, c, 1, 1, func(cv *client.Canvas) { cv.DrawScene(s) }) }} {
		use()
		check.Is(t, c.Sync(), client.ErrHandle)
	}
}

func TestSceneDepthAtItsEdge(t *testing.T) {
	c := gpusrvtest.Connect(t)
	s := check.NewScene(t, c)
	chain := []*client.Node{s.Root()}
	for i := range wire.MaxSceneDepth - 1 {
		chain = append(chain, chain[i].Add())
	}
	deepest, beside := check.Block(chain[len(chain)-1], check.SmallRect, check.Black), s.Root().Add()
	check.Shows(t, check.Committed(t, c, s), check.BlackAt(image.Rect(0, 0, 8, 8)), 0)
	deepest.Add()
	check.JustPast(t, s.Commit(), wire.MaxSceneDepth)
	chain[1].MoveTo(beside, 0)
	check.JustPast(t, s.Commit(), wire.MaxSceneDepth)
	deepest.Remove() // which makes room, in the same commit
	chain[1].MoveTo(beside, 0)
	check.OK(t, s.Commit())
}

func TestSceneCountsAtTheirEdges(t *testing.T) {
	c := servertest.ConnectAlone(t)
	s := check.NewScene(t, c)
	for range wire.MaxSceneNodes - 1 {
		s.Root().Add()
	}
	check.OK(t, c.Sync())
	s.Root().Add()
	check.JustPast(t, c.Sync(), wire.MaxSceneNodes)
	s.Root().RemoveChildren()
	s.Root().Add()
	check.OK(t, s.Commit())

	for range wire.MaxScenes - 1 {
		check.Must(c.NewScene())
	}
	check.OK(t, c.Sync())
	check.JustPast(t, check.Must(c.NewScene()).Commit(), wire.MaxScenes)
}
