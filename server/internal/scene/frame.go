package scene

import (
	"time"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

// Frame draws scenes into one draw list, with all animations at the same time.
type Frame struct {
	registry *Registry
	watcher  *Watcher
	now      timestamp
	wait     time.Duration // until a visible animation next changes

	visits         int
	embeddedVisits int // in embedded subtrees, which have a limit of their own
	depth          int // how many embeddings enclose the current node
	failures       int // how many embeddings have failed
}

// NewFrame returns a frame at the present time. If watcher is not nil, it is notified when the frame's scenes change.
func (s *Registry) NewFrame(watcher *Watcher) Frame {
	return Frame{registry: s, watcher: watcher, now: s.now(), wait: never}
}

// NextChange returns the time until an animation changes what has been drawn, and whether any will.
func (f *Frame) NextChange() (wait time.Duration, animated bool) { return f.wait, f.wait != never }

// Draw adds the scene's last commit to a list.
func (f *Frame) Draw(s *Scene, at render.Builder, m wire.Matrix) error {
	root := f.acquire(&s.tree, at)
	if root == nil {
		return nil
	}
	return f.draw(root, at, new(affineOf(new(m.Mat4()))))
}

func (f *Frame) acquire(src *liveTree, at render.Builder) *node {
	root := f.registry.acquire(src, f.watcher)
	if root != nil {
		at.Keep(root)
	}
	return root
}

// evaluate returns n's accumulated matrix and its opacity at the frame's time. An animation affects f.wait only if sees
// reports that the node is visible.
func (f *Frame) evaluate(n *node, parent *affine, visible func(box, affine) bool) (m affine, opacity float32, seen bool, err error) {
	f.visits++
	if f.visits > wire.MaxVisibleNodes {
		return m, 0, false, wire.CheckLimit("nodes in sight", int64(f.visits), wire.MaxVisibleNodes)
	}
	m, opacity = n.matrix.then(parent), n.opacity
	if opacity == 0 {
		return m, 0, false, nil
	}
	if n.motion != nil {
		if !visible(n.motion.sweep(n.bounds), m) {
			return m, 0, false, nil
		}
		fraction, wait := progress(&n.motion.Timing, n.motion.start, f.now)
		m, f.wait = new(n.motion.at(fraction)).then(&m), min(f.wait, wait)
	}
	seen = visible(n.bounds, m)
	if seen && n.fade != nil {
		fraction, wait := progress(&n.fade.Timing, n.fade.start, f.now)
		opacity *= min(max(n.fade.From+(n.fade.To-n.fade.From)*fraction, 0), 1)
		f.wait = min(f.wait, wait)
	}
	return m, opacity, seen && opacity > 0, nil
}

func (f *Frame) draw(n *node, at render.Builder, parent *affine) error {
	m, opacity, seen, err := f.evaluate(n, parent, func(b box, m affine) bool {
		return at.Visible(b.transformed(&m).box2D(), &wire.Matrix{0: 1, 3: 1})
	})
	if !seen {
		return err
	}
	if n.clipped != 0 {
		at, err = at.Clip(n.clip, m.matrix2D())
		if err != nil {
			return err
		}
	}
	if r, ok := n.content.(*render.DisplayList); ok && n.children == 0 && (opacity == 1 || r.SingleDraw) {
		return at.Draw(r, m.matrix2D(), opacity)
	}
	if opacity < 1 {
		return at.Layer(opacity, func(at render.Builder) error { return f.drawInside(n, at, m) })
	}
	return f.drawInside(n, at, m)
}

func (f *Frame) drawInside(n *node, at render.Builder, m affine) (err error) {
	switch c := n.content.(type) {
	case *render.DisplayList:
		if at.Visible(c.Extent, m.matrix2D()) {
			err = at.Draw(c, m.matrix2D(), 1)
		}
	case *camera:
		return f.drawView(n, c, at, m.matrix2D())
	case *publication:
		f.embed(c, at, func(root *node, at render.Builder) error {
			if root.flags&needsIsolation != 0 {
				return at.Layer(1, func(at render.Builder) error { return f.draw(root, at, &m) })
			}
			return f.draw(root, at, &m)
		})
	}
	for _, branch := range n.branches() {
		if err != nil {
			break
		}
		err = f.draw(branch.(*node), at, &m)
	}
	return err
}

// embed calls draw for another client's tree, and reports whether it succeeded. A failure does not affect the rest of
// the frame.
func (f *Frame) embed(o *publication, at render.Builder, draw func(*node, render.Builder) error) bool {
	root := f.acquire(&o.tree, at)
	if root == nil || f.depth == wire.MaxEmbedDepth || f.failures >= wire.MaxEmbedFailures {
		return false
	}
	visits, failures := f.visits, f.failures
	f.depth++
	if f.depth == 1 {
		f.visits = f.embeddedVisits
	}
	before := f.visits
	ok := at.Isolate(func(at render.Builder) error { return draw(root, at) })
	if !ok {
		f.visits, f.failures = before, f.failures+1
	}
	f.depth--
	if f.depth == 0 { // all failures inside one embedded tree count as one
		f.visits, f.embeddedVisits, f.failures = visits, f.visits, min(f.failures, failures+1)
	}
	return ok
}
