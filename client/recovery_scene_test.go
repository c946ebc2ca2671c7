package client_test

import (
	"errors"
	"image"
	"image/color"
	"slices"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

func TestRecoverAWindow(t *testing.T) {
	t.Parallel()
	r := relayed(t)
	win := check.Must(r.NewWindow(client.WindowOptions{Title: "first", Size: image.Pt(16, 16), Background: check.Blue}))
	hidden := check.Must(r.NewWindow(client.WindowOptions{Size: image.Pt(16, 16)}))
	hidden.SetHidden(true)
	win.SetTitle("second")
	check.OK(t, win.Inject(client.ResizeEvent{Size: client.Pt(24, 12)}))
	plain, file := check.TextureOf(t, r.Conn, check.Filled(4, 4, check.Lime), client.TextureOptions{}), loaded(t, r.Conn, check.Filled(4, 4, check.Red))
	before := check.Next[client.FrameEvent](t, win)
	before.Canvas.Clear(check.White)

	r.crash()
	before.Canvas.DrawImage(plain, client.ImageOptions{}) // the application has not heard yet
	check.OK(t, win.Present())
	check.Is(t, check.ErrorOf(win.Image()), client.ErrLost)
	check.Equal(t, "lost", check.Next[client.RecoveredEvent](t, win).Lost, 1)
	after := check.Next[client.FrameEvent](t, win)
	check.Equal(t, "size", after.Pixels, image.Pt(24, 12))
	check.Equal(t, "time goes on", after.Time > before.Time, true)
	after.Canvas.DrawImage(file, client.ImageOptions{})
	check.OK(t, win.Present())
	check.Becomes(t, win, 0, 0, check.Red)
	check.Becomes(t, win, 8, 8, check.Blue)
	check.OK(t, r.Inject("second", client.TextEvent{Text: "found"}))
	check.Next[client.RecoveredEvent](t, hidden)
	check.Equal(t, "the hidden one gets a frame", slices.ContainsFunc(check.Pending(t, hidden), check.IsFrameEvent), false)

	win.RequestFrame()
	check.Next[client.FrameEvent](t, win).Canvas.DrawImage(plain, client.ImageOptions{})
	check.Is(t, win.Present(), client.ErrLost)
	check.Is(t, check.ErrorOf(win.Image()), client.ErrLost)
}

// One scene is edited at random and crashes, and its twin is only edited.
func TestRecoverScenesAsCommittedWithEditsPending(t *testing.T) {
	t.Parallel()
	srv, _ := softServer(t, server.Options{})
	for seed := range 8 {
		sides, random := [2]*relay{newRelay(t, srv, client.Options{}), newRelay(t, srv, client.Options{})}, check.Seeded(seed)
		var scenes [2]*client.Scene
		var nodes [2][]*client.Node
		var pictures [2]*client.Texture
		for i, r := range sides {
			scenes[i], pictures[i] = check.NewScene(t, r.Conn), loaded(t, r.Conn, check.Noise(seed, 6, 6))
			nodes[i] = []*client.Node{scenes[i].Root()}
		}
		edit := func() {
			op, a, b, n := random.IntN(14), random.IntN(len(nodes[0])), random.IntN(len(nodes[0])), random.IntN(24)
			for i := range sides {
				switch node, tint := nodes[i][a], (color.RGBA{uint8(10 * n), uint8(40 * b), uint8(90 * a), 0xff}); op {
				case 0:
					node.Remove()
				case 1:
					nodes[i][max(a, b)].RemoveChildren()
				case 2, 3:
					node.MoveTo(nodes[i][b], n%3)
				case 4:
					node.SetTransform(client.Translate(float32(n%5), float32(n/5)))
				case 5:
					node.SetOpacity(0.5 + float32(n)/48).SetClip(client.XYWH(0, 0, 30, float32(8+n)))
				case 6:
					node.SetImage(pictures[i], client.ImageOptions{At: client.Pt(float32(n), 3)}).Unclip()
				case 7:
					node.SetText("abc"[:n%4], client.TextOptions{Color: tint})
				default:
					nodes[i] = append(nodes[i], nodes[i][min(a, b)].Insert(n%3).SetDrawing(func(cv *client.Canvas) { cv.FillRect(client.XYWH(float32(n), float32(b%24), 8, 8), tint) }))
				}
			}
		}
		same := func() {
			t.Helper()
			for _, r := range sides {
				check.Equal(t, "something is lost", errors.Is(r.Sync(), client.ErrLost), false) // some edits are mistaken
			}
			draw := func(i int) []byte {
				return check.OnWhite(sides[i].Conn, 32, 32, func(cv *client.Canvas) { cv.DrawScene(scenes[i]) }).Pix
			}
			check.SameBits(t, "pixels", draw(0), draw(1))
		}
		for round := range 4 {
			for range 25 {
				edit()
			}
			same()
			if round%2 == 1 {
				sides[0].crash()
				same()
				edit()
				same()
				sides[0].dieAt(wire.OpFor[wire.EditScene](), round/2)
			}
			check.OK(t, errors.Join(scenes[0].Commit(), scenes[1].Commit()))
			same()
		}
	}
}

func TestRecoverAfterARefusedCommit(t *testing.T) {
	t.Parallel()
	r := relayed(t)
	s := check.NewScene(t, r.Conn)
	block := check.Block(s.Root(), check.SmallRect, check.Black)
	token := check.Must(block.Publish())
	check.OK(t, s.Commit())
	loop := block.SetTransform(client.Translate(8, 0)).Add().SetEmbed(token)
	check.Is(t, s.Commit(), client.ErrInvalid)
	r.crash()
	check.Shows(t, check.LastCommit(t, r.Conn, s), check.BlackAt(image.Rect(0, 0, 8, 8)), 0)
	loop.Remove()
	check.Shows(t, check.Committed(t, r.Conn, s), check.BlackAt(image.Rect(8, 0, 16, 8)), 0)
}

func TestRecoverASceneWithALostNode(t *testing.T) {
	t.Parallel()
	r := relayed(t)
	s, plain := check.NewScene(t, r.Conn), check.TextureOf(t, r.Conn, check.Filled(8, 8, check.Red), client.TextureOptions{})
	sound, doomed := check.Block(s.Root(), check.SmallRect, check.Black), s.Root().Add().SetImage(plain, client.ImageOptions{})
	win := check.SceneWindow(t, r.Conn, s)
	check.Equal(t, "lost", r.crash().Lost, 2)
	check.OK(t, sound.Lost())
	for _, err := range []error{doomed.Lost(), s.Lost(), s.Commit(), s.Commit(), check.ErrorOf(win.Image())} {
		check.Is(t, err, client.ErrLost)
	}
	target := check.Target(r.Conn, 8, 8)
	target.Canvas().DrawScene(s)
	check.Is(t, r.Sync(), client.ErrLost)
	check.Is(t, target.Lost(), client.ErrLost)

	doomed.Remove()
	check.OK(t, errors.Join(s.Commit(), s.Lost()))
	check.Becomes(t, win, 0, 0, check.Black)
	sound.SetImage(plain, client.ImageOptions{})
	check.Is(t, s.Commit(), client.ErrLost)

	s.Release()
	r.crash()
	check.Becomes(t, win, 0, 0, check.White)
}

func TestRecoverAnimationsWhereTheyWere(t *testing.T) {
	t.Parallel()
	r := relayed(t)
	s := check.NewScene(t, r.Conn)
	check.Block(s.Root(), check.SmallRect, check.Black).SetMotion(client.Motion{Timing: client.Timing{Duration: 200 * time.Millisecond}, To: client.Pose{Move: client.V3(16, 0, 0)}})
	win := check.SceneWindow(t, r.Conn, s)
	check.Rests(t, r.Conn)
	s.Root().Add() // so the draft is sent too
	r.crash()
	check.Shows(t, check.LastCommit(t, r.Conn, s), check.BlackAt(image.Rect(16, 0, 24, 8)), 0)
	check.Shows(t, check.Committed(t, r.Conn, s), check.BlackAt(image.Rect(16, 0, 24, 8)), 0)
	check.Becomes(t, win, 23, 0, check.Black)
}

func TestRecoverTokensInEitherOrder(t *testing.T) {
	t.Parallel()
	srv, _ := softServer(t, server.Options{})
	owner, embedder, hasty := newRelay(t, srv, client.Options{}), newRelay(t, srv, client.Options{}), newRelay(t, srv, client.Options{Patience: time.Second})
	theirs := check.NewScene(t, owner.Conn)
	theirs.Root().Add()
	token := check.Must(check.Block(theirs.Root(), check.SmallRect, check.Red).Publish())
	check.OK(t, theirs.Commit())
	ours := check.NewScene(t, embedder.Conn)
	ours.Root().SetEmbed(token)
	win := check.SceneWindow(t, embedder.Conn, ours)
	for _, order := range [][2]*relay{{owner, embedder}, {embedder, owner}} {
		order[1].down.Store(true)
		order[1].kill()
		check.Stats(t, hasty.Conn, func(s client.Stats) bool { return s.Totals.Clients == 1 })
		order[0].crash()
		order[1].down.Store(false)
		recovery(t, order[1].Conn)
		check.Becomes(t, win, 0, 0, check.Red)
	}

	waiting := check.NewScene(t, hasty.Conn)
	waiting.Root().SetEmbed(token)
	check.OK(t, errors.Join(waiting.Commit(), embedder.Close()))
	hasty.down.Store(true)
	hasty.kill()
	owner.close()
	hasty.down.Store(false)
	var last client.Event
	for ev := range waiting.Events() {
		if _, back := last.(client.RecoveredEvent); back {
			check.Equal[client.Event](t, "event", ev, client.WithdrawnEvent{Token: token})
			break
		}
		last = ev
	}
	waiting.Release()
	check.Empty(t, hasty.Conn)
}
