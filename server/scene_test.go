package server_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"golang.org/x/image/font/gofont/goregular"
	"pgregory.net/rapid"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// expectedNode is what a node must appear to be.
type expectedNode struct {
	node      *client.Node
	parent    *expectedNode
	children  []*expectedNode
	transform client.Transform
	opacity   float32
	clip      *client.Rect
	shows     *nodeContent
}

// nodeContent is one thing, as a node is given it and as a canvas draws it.
type nodeContent struct {
	set  func(*client.Node)
	draw drawing
}

func (w *expectedNode) insert(index int) *expectedNode {
	child := &expectedNode{node: w.node.Insert(index), parent: w, opacity: 1}
	w.children = slices.Insert(w.children, index, child)
	return child
}

func (w *expectedNode) detach() {
	w.parent.children = slices.DeleteFunc(w.parent.children, func(o *expectedNode) bool { return o == w })
}

func (w *expectedNode) under(other *expectedNode) bool {
	return w != nil && (w == other || w.parent.under(other))
}

func (w *expectedNode) paint(cv *client.Canvas) {
	cv = cv.Transform(w.transform)
	if w.clip != nil {
		cv = cv.Clip(*w.clip)
	}
	inside := func(cv *client.Canvas) {
		if w.shows != nil {
			w.shows.draw(cv)
		}
		for _, child := range w.children {
			child.paint(cv)
		}
	}
	if w.opacity < 1 {
		cv.Opacity(w.opacity).Layer(client.LayerOptions{}, inside)
	} else {
		inside(cv)
	}
}

func (w *expectedNode) build(n *client.Node) {
	n.SetTransform(w.transform).SetOpacity(w.opacity)
	if w.clip != nil {
		n.SetClip(*w.clip)
	}
	if w.shows != nil {
		w.shows.set(n)
	}
	for _, child := range w.children {
		child.build(n.Add())
	}
}

// sceneModel edits a scene and its expected tree alike.
type sceneModel struct {
	drawingInputs
	c                *client.Conn
	scene            *client.Scene
	root             *expectedNode
	speck            *client.DisplayList
	direct, retained *client.Texture
}

// pick walks down from the root, so that a node with many children does not take all of the edits.
func (m *sceneModel) pick(t *rapid.T, least int) *expectedNode {
	if len(m.root.children) == 0 {
		m.root.insert(0)
	}
	w := m.root
	for levels := rapid.IntRange(least, 3).Draw(t, "levels"); levels > 0 && len(w.children) > 0; levels-- {
		w = w.children[rapid.IntRange(0, len(w.children)-1).Draw(t, "child")]
	}
	return w
}

func (m *sceneModel) show(t *rapid.T, w *expectedNode) {
	draw := m.someDraw(t)
	text, picture := client.TextOptions{At: somePoint(t), Font: m.font, Size: 20}, client.ImageOptions{At: somePoint(t), Size: client.Pt(32, 16)}
	w.shows = []*nodeContent{
		{func(n *client.Node) { n.SetDrawing(draw) }, draw},
		{func(n *client.Node) { n.SetText("No", text) }, func(cv *client.Canvas) { cv.DrawText("No", text) }},
		{func(n *client.Node) { n.SetImage(m.texture, picture) }, func(cv *client.Canvas) { cv.DrawImage(m.texture, picture) }},
		{func(n *client.Node) { n.SetList(nil) }, func(*client.Canvas) {}},
	}[rapid.IntRange(0, 3).Draw(t, "content")]
	w.shows.set(w.node)
}

func (m *sceneModel) edit(t *rapid.T) {
	switch w := m.pick(t, 0); rapid.IntRange(0, 9).Draw(t, "edit") {
	case 0, 1:
		m.show(t, w.insert(rapid.IntRange(0, len(w.children)).Draw(t, "index")))
	case 2:
		speck := &nodeContent{func(n *client.Node) { n.SetList(m.speck) }, func(cv *client.Canvas) { cv.DrawList(m.speck) }}
		for i, most := len(w.children), rapid.SampledFrom([]int{17, 257, 16, 256, 290}).Draw(t, "children"); i < most; i++ {
			child := w.insert(i)
			child.transform, child.shows = client.Translate(float32(i%20*2-20), float32(i/20*2-20)), speck
			child.build(child.node)
		}
	case 3:
		w = m.pick(t, 1)
		w.node.Remove()
		w.detach()
	case 4:
		if moved := m.pick(t, 1); !w.under(moved) {
			moved.detach()
			index := rapid.IntRange(0, len(w.children)).Draw(t, "index")
			moved.node.MoveTo(w.node, index)
			moved.parent, w.children = w, slices.Insert(w.children, index, moved)
		}
	case 5:
		at := somePoint(t)
		w.transform = rapid.SampledFrom([]client.Transform{{}, client.Scale(1.5, 1.5), client.Affine(0.75, 0.5, -0.5, 0.75, 0, 0), client.Scale(-1, 0.5)}).
			Draw(t, "transform").Then(client.Translate(at.X, at.Y))
		w.node.SetTransform(w.transform)
	case 6:
		w.opacity = rapid.SampledFrom([]float32{0.75, 1, 0.5, 0}).Draw(t, "opacity")
		w.node.SetOpacity(w.opacity)
	case 7:
		if w.clip == nil {
			w.clip = new(someRect(t))
			w.node.SetClip(*w.clip)
		} else {
			w.clip = nil
			w.node.Unclip()
		}
	case 8:
		m.show(t, w)
	default:
		w = m.pick(t, 2)
		w.node.RemoveChildren()
		w.children = nil
	}
}

func (m *sceneModel) compare(t *rapid.T) {
	check.OK(t, m.scene.Commit())
	for target, draw := range map[*client.Texture]drawing{m.direct: m.root.paint, m.retained: func(cv *client.Canvas) { cv.DrawScene(m.scene) }} {
		target.Canvas().Clear(color.Gray{0x80})
		draw(target.Canvas().Transform(client.Translate(48, 48)))
	}
	check.Shows(t, m.retained, check.Must(m.direct.Image()), 4)

	before, again := storedNodes(m.c), check.Must(m.c.NewScene())
	defer again.Release()
	m.root.build(again.Root())
	check.OK(t, again.Commit())
	check.Equal(t, "nodes stored, with the scene built directly too", storedNodes(m.c), before)
}

func storedNodes(c *client.Conn) int { return check.Must(c.Stats()).Kinds["scene"].Resources }

func TestASceneIsItsCallsMadeDirectly(t *testing.T) {
	inParallel(t)
	c := newDesktop(t, server.Options{}).app()
	m := sceneModel{c: c, direct: keep(t, check.Target(c, 96, 96)), retained: keep(t, check.Target(c, 96, 96))}
	m.drawingInputs = drawingInputs{keep(t, check.Texture(c, check.Noise(1, 8, 8))), check.Must(c.LoadFont(client.Reader("Go", bytes.NewReader(goregular.TTF)), client.FontOptions{}))}
	defer m.font.Release()
	m.speck = recording(t, c, func(cv *client.Canvas) { cv.FillRect(client.XYWH(0, 0, 1, 1), color.RGBA{0xff, 0, 0, 0xff}) })
	rapid.Check(t, func(t *rapid.T) {
		m.scene = check.Must(c.NewScene())
		defer m.scene.Release()
		m.root = &expectedNode{node: m.scene.Root(), opacity: 1}
		for range 4 {
			for range rapid.IntRange(2, 12).Draw(t, "edits") {
				m.edit(t)
			}
			m.compare(t)
		}
	})
}

// addChildren gives n children that all differ.
func addChildren(n *client.Node, count int) (children []*client.Node) {
	for i := range count {
		children = append(children, n.Add().SetTransform(client.Translate(float32(i), 1)))
	}
	return children
}

func TestEqualSubtreesOfOneAppAreStoredOnce(t *testing.T) {
	inParallel(t)
	for name, sameApp := range map[string]bool{"one app": true, "two apps": false} {
		t.Run(name, func(t *testing.T) {
			d := newDesktop(t, server.Options{})
			c := d.app()
			var stored [2]int
			for i := range stored {
				if !sameApp {
					c = d.app()
				}
				s, icon := check.Must(c.NewScene()), check.Texture(c, check.Noise(1, 8, 8))
				defer s.Release()
				panel := s.Root().SetOpacity(1 - float32(i)/2).Add()
				for _, n := range addChildren(panel, 40) {
					n.SetImage(icon, client.ImageOptions{})
				}
				check.Block(panel, client.XYWH(0, 0, 5, 5), color.Black)
				icon.Release()
				check.OK(t, s.Commit())
				stored[i] = storedNodes(d.watcher)
			}
			check.Equal(t, "nodes, with three groups for the panel's 41", stored[0], 1+1+3+41)
			if sameApp {
				check.Equal(t, "with a second root", stored[1], stored[0]+1)
			} else {
				check.Equal(t, "with a second copy", stored[1], 2*stored[0])
			}
		})
	}
}

func TestAnEditStoresOnlyAPath(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	c := d.app()
	var s *client.Scene
	var leaves []*client.Node
	for range 2 {
		s = check.Must(c.NewScene())
		defer s.Release()
		leaves = addChildren(s.Root().Add(), 1000)
		check.OK(t, s.Commit())
	}
	before := storedNodes(d.watcher)
	leaves[700].SetOpacity(0.5)
	check.OK(t, s.Commit())
	check.Equal(t, "the leaf, two groups of siblings, its parent and the root", storedNodes(d.watcher)-before, 5)
	leaves[700].SetOpacity(1)
	check.OK(t, s.Commit())
	check.Equal(t, "once it is undone", storedNodes(d.watcher), before)
	leaves[999].Remove()
	check.OK(t, s.Commit())
	check.Equal(t, "for the removal of a last child", storedNodes(d.watcher)-before, 4)
}

func TestOneChangeInALargeSceneSendsAFewBytes(t *testing.T) {
	inParallel(t)
	c, byteCounter := newDesktop(t, server.Options{}).recordedConn(t)
	s := check.Must(c.NewScene())
	var last *client.Node
	for range 100000 {
		last = s.Root().Add()
	}
	check.OK(t, s.Commit())
	byteCounter.take(t)
	last.SetTransform(client.Rotate(1))
	check.OK(t, s.Commit())
	if socket, staged := byteCounter.take(t); staged == 0 || socket+staged >= 256 {
		t.Errorf("%d bytes went on the socket and %d through staging", socket, staged)
	}
}

func TestASceneCountsAgainstTheQuota(t *testing.T) {
	inParallel(t)
	const quota = mib
	d := newDesktop(t, server.Options{Quota: quota})
	c := d.app()
	s := check.Must(c.NewScene())
	check.Block(s.Root(), client.XYWH(0, 0, 8, 8), color.Black)
	big := s.Root().Add()
	check.OK(t, s.Commit())
	before := storedNodes(c)
	addChildren(big, 5000)
	past(t, s.Commit(), quota)
	check.Equal(t, "nodes after a refusal", storedNodes(c), before)
	big.RemoveChildren()
	check.OK(t, s.Commit())

	// A node keeps its texture, and is charged for it.
	texture := check.Texture(c, check.Noise(1, 300, 300))
	big.SetImage(texture, client.ImageOptions{})
	texture.Release()
	check.OK(t, s.Commit())
	spare := quota - d.stats().Totals.LogicalBytes
	check.Equal(t, "the texture is charged", spare < quota-4*300*300, true)

	// With no room for a second path, a commit can still replace the first.
	ballast := check.Must(c.NewEmptyBuffer(int(spare), client.BufferOptions{}))
	defer ballast.Release()
	check.OK(t, c.Sync())
	big.SetOpacity(0.5)
	check.OK(t, s.Commit())
	big.Add().SetOpacity(0.25)
	past(t, s.Commit(), quota)
	big.Remove()
	check.OK(t, s.Commit())
}

func wireEdit(op wire.EditOp, path []uint64, record ...byte) []byte {
	var way []byte
	for _, index := range path {
		way = binary.AppendUvarint(way, index)
	}
	head := shm.Bytes([]wire.Edit{{Op: op, PathBytes: uint16(len(way)), Bytes: uint32(len(record))}})
	return slices.Concat(head, way, make([]byte, -len(way)&3), record)
}

func (p *peer) editScene(h wire.Handle, commit bool, edits ...[]byte) error {
	n := copy(p.staging, slices.Concat(edits...))
	p.send(&wire.EditScene{Handle: h, Edits: wire.Span{Length: n}, Commit: commit}, 7)
	return p.reply()
}

func (p *peer) newScene(slot int) wire.Handle {
	h := wire.NewHandle(wire.KindScene, 0, slot)
	p.send(&wire.CreateScene{Handle: h}, 0)
	return h
}

func TestMalformedEdits(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	p, unharmed, first := d.greeted(t), bystander(t, d), []uint64{0}
	insert := wireEdit(wire.EditInsert, first)
	mesh := func(m wire.Mesh) []byte {
		return wireEdit(wire.EditMesh, first, shm.Bytes([]wire.Mesh{m})...)
	}
	for slot, test := range []struct {
		name  string
		edit  []byte
		code  error
		fatal bool // to the scene
	}{
		{"half a head", wireEdit(wire.EditEmpty, nil)[:4], client.ErrInvalid, true},
		{"no op", wireEdit(0, nil), client.ErrInvalid, true},
		{"a cut record", wireEdit(wire.EditTransform, first, make([]byte, 64)...)[:40], client.ErrInvalid, true},
		{"an unpadded record", wireEdit(wire.EditOpacity, first, 1, 2, 3), client.ErrInvalid, true},
		{"an endless index", slices.Concat(shm.Bytes([]wire.Edit{{Op: wire.EditEmpty, PathBytes: 4}}), []byte{0xff, 0xff, 0xff, 0xff}), client.ErrInvalid, true},
		{"a huge index", wireEdit(wire.EditEmpty, []uint64{math.MaxUint64}), client.ErrInvalid, true},
		{"a missing node", wireEdit(wire.EditClip, []uint64{1}), client.ErrInvalid, true},
		{"an insertion past the end", wireEdit(wire.EditInsert, []uint64{2}), client.ErrInvalid, true},
		{"removing the root", wireEdit(wire.EditRemove, nil), client.ErrInvalid, true},
		{"a move into itself", wireEdit(wire.EditMove, first, make([]byte, 8)...), client.ErrInvalid, true},
		{"a move to nowhere", wireEdit(wire.EditMove, first), client.ErrInvalid, true},
		{"a long path", wireEdit(wire.EditEmpty, make([]uint64, wire.MaxSceneDepth+1)), client.ErrLimit, true},
		{"an unknown op", wireEdit(999, first), protocol.CodeUnsupported, false},
		{"a short transform", wireEdit(wire.EditTransform, first, make([]byte, 60)...), client.ErrInvalid, false},
		{"a long opacity", wireEdit(wire.EditOpacity, first, make([]byte, 8)...), client.ErrInvalid, false},
		{"a short motion", wireEdit(wire.EditMotion, first, make([]byte, 4)...), client.ErrInvalid, false},
		{"a short camera", wireEdit(wire.EditCamera, first), client.ErrInvalid, false},
		{"a short token", wireEdit(wire.EditEmbed, first, make([]byte, 4)...), client.ErrInvalid, false},
		{"placing a stranger's token", wireEdit(wire.EditPlace, first, make([]byte, 16)...), client.ErrHandle, false},
		{"a cut drawing", wireEdit(wire.EditDrawing, first, shm.Bytes([]wire.Command{{Op: wire.DrawQuads, Count: 9}})...), client.ErrInvalid, false},
		{"a scene in a drawing", wireEdit(wire.EditDrawing, first, slices.Concat(shm.Bytes([]wire.Command{{Op: wire.DrawScene}}), shm.Bytes([]wire.Replay{{}}))...), client.ErrInvalid, false},
		{"an empty mesh", mesh(wire.Mesh{}), client.ErrInvalid, false},
		{"a mesh with no buffer", mesh(wire.Mesh{Vertices: 3}), client.ErrHandle, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			h := p.newScene(slot)
			check.OK(t, p.editScene(h, true, insert))
			check.Is(t, p.editScene(h, true, test.edit), test.code)
			check.Equal(t, "later edits are refused", p.editScene(h, true, insert) != nil, test.fatal)
		})
	}
	check.Is(t, p.editScene(wire.NewHandle(wire.KindScene, 0, 99), true), client.ErrHandle)
	p.newScene(0)
	check.Is(t, p.sync(), client.ErrHandle)
	p.send(&wire.EditScene{Edits: wire.Span{Offset: 2 * mib, Length: 8}}, 0)
	check.Is(t, p.sync(), errHungUp)
	unharmed(t)
}

func TestMovesCannotDeepenASceneBeyondItsLimit(t *testing.T) {
	inParallel(t)
	p := newDesktop(t, server.Options{}).greeted(t)
	for slot, committed := range []bool{false, true} {
		h := p.newScene(slot)
		var chain []byte
		for depth := range wire.MaxSceneDepth {
			chain = append(chain, wireEdit(wire.EditInsert, make([]uint64, depth+1))...)
		}
		check.OK(t, p.editScene(h, committed, chain))
		down := wireEdit(wire.EditMove, []uint64{0}, make([]byte, 8)...)
		check.Equal(t, "the excess", past(t, p.editScene(h, true, wireEdit(wire.EditInsert, []uint64{1}), down), wire.MaxSceneDepth), 1)
		check.OK(t, p.editScene(h, true, wireEdit(wire.EditRemove, make([]uint64, wire.MaxSceneDepth))))
	}
}

// A frame that the client was asked for before it set the scene may still come.
func TestALateFrameDoesNotReplaceAWindowsScene(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	c := d.app()
	s, win := check.Must(c.NewScene()), check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(8, 8)}))
	late := check.Next[client.FrameEvent](t, win)
	block := check.Block(s.Root(), client.XYWH(0, 0, 8, 8), grey(10))
	check.OK(t, s.Commit())
	win.SetScene(s)
	check.Becomes(t, win, 4, 4, grey(10))
	late.Canvas.Clear(grey(99))
	check.OK(t, win.Present())
	check.Becomes(t, win, 4, 4, grey(10))
	block.Remove()
	check.OK(t, s.Commit())
	check.Becomes(t, win, 4, 4, grey(0xff))
}
