package scene

import (
	"time"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

// Frame draws scenes into one draw list, as they are at one moment.
type Frame struct {
	stage   *Stage
	watcher *Watcher
	now     moment
	wait    time.Duration // until an animation in sight changes anything

	visits       int
	othersVisits int // in embedded subtrees, which have a limit of their own
	depth        int // of embeddings
	failures     int // of those
}

// NewFrame returns one that has watcher, if that is not nil, told when its scenes change.
func (s *Stage) NewFrame(watcher *Watcher) Frame {
	return Frame{stage: s, watcher: watcher, now: s.now(), wait: never}
}

// Lasts returns how long what has been drawn stays true, if an animation will end that.
func (f *Frame) Lasts() (wait time.Duration, animated bool) { return f.wait, f.wait != never }

// Draw adds the scene's last commit to a list.
func (f *Frame) Draw(s *Scene, at render.Placer, m wire.Matrix) error {
	root := f.take(&s.source, at)
	if root == nil {
		return nil
	}
	return f.draw(root, at, new(affineOf(new(m.Mat4()))))
}

func (f *Frame) take(src *source, at render.Placer) *node {
	root := f.stage.take(src, f.watcher)
	if root != nil {
		at.Keep(root)
	}
	return root
}

// pose returns n's map to where its parent's leads, and its opacity. It notes animations
// only if they can be seen, by the test given.
func (f *Frame) pose(n *node, parent *affine, sees func(box, affine) bool) (m affine, opacity float32, seen bool, err error) {
	f.visits++
	if f.visits > wire.MaxNodesInSight {
		return m, 0, false, wire.CheckLimit("nodes in sight", int64(f.visits), wire.MaxNodesInSight)
	}
	m, opacity = n.matrix.then(parent), n.opacity
	if opacity == 0 {
		return m, 0, false, nil
	}
	if n.motion != nil {
		if !sees(n.motion.sweep(n.bounds), m) {
			return m, 0, false, nil
		}
		share, wait := progress(&n.motion.Timing, n.motion.start, f.now)
		m, f.wait = new(n.motion.at(share)).then(&m), min(f.wait, wait)
	}
	seen = sees(n.bounds, m)
	if seen && n.fade != nil {
		share, wait := progress(&n.fade.Timing, n.fade.start, f.now)
		opacity *= min(max(n.fade.From+(n.fade.To-n.fade.From)*share, 0), 1)
		f.wait = min(f.wait, wait)
	}
	return m, opacity, seen && opacity > 0, nil
}

func (f *Frame) draw(n *node, at render.Placer, parent *affine) error {
	m, opacity, seen, err := f.pose(n, parent, func(b box, m affine) bool {
		return at.Sees(b.under(&m).shadow(), &wire.Matrix{0: 1, 3: 1})
	})
	if !seen {
		return err
	}
	if n.clipped != 0 {
		at, err = at.Clip(n.clip, m.plane())
		if err != nil {
			return err
		}
	}
	if r, ok := n.content.(*render.Recording); ok && n.children == 0 && (opacity == 1 || r.Single) {
		return at.Draw(r, m.plane(), opacity)
	}
	if opacity < 1 {
		return at.Layer(opacity, func(at render.Placer) error { return f.drawInside(n, at, m) })
	}
	return f.drawInside(n, at, m)
}

func (f *Frame) drawInside(n *node, at render.Placer, m affine) (err error) {
	switch c := n.content.(type) {
	case *render.Recording:
		if at.Sees(c.Extent, m.plane()) {
			err = at.Draw(c, m.plane(), 1)
		}
	case *camera:
		return f.drawView(n, c, at, m.plane())
	case *outlet:
		f.embed(c, at, func(root *node, at render.Placer) error {
			if root.traits&intrusive != 0 {
				return at.Layer(1, func(at render.Placer) error { return f.draw(root, at, &m) })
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

// embed has draw add another client's tree. Whatever is wrong with that, the rest is drawn.
func (f *Frame) embed(o *outlet, at render.Placer, draw func(*node, render.Placer) error) bool {
	root := f.take(&o.source, at)
	if root == nil || f.depth == wire.MaxEmbedDepth || f.failures >= wire.MaxEmbedFailures {
		return false
	}
	visits, failures := f.visits, f.failures
	f.depth++
	if f.depth == 1 {
		f.visits = f.othersVisits
	}
	before := f.visits
	ok := at.Apart(func(at render.Placer) error { return draw(root, at) })
	if !ok {
		f.visits, f.failures = before, f.failures+1
	}
	f.depth--
	if f.depth == 0 { // whatever went wrong inside it is one failure
		f.visits, f.othersVisits, f.failures = visits, f.visits, min(f.failures, failures+1)
	}
	return ok
}
