package gles

import (
	"github.com/gpusrv/gpusrv/resources"
)

// unsettle gives a handle whose texture or buffer others may hold a copy of its own. It pauses if it does.
func (s *Session) unsettle(h resources.GLHandle) {
	if !h.Settled() {
		return
	}
	var err error
	s.outside(func() {
		h.Object().(resources.GLData).Unbind()
		err = s.client.Resources.UnsettleGL(h)
	})
	s.issued = true
	require(err == nil, outOfMemory)
}

// withholdCaptured lets a draw write its transform feedback buffers without a pause.
func (c *context) withholdCaptured() {
	for i := range c.feedback.program.linked.strides {
		b := c.feedback.ranges[i].buffer
		c.unsettle(b.handle)
		c.client.Resources.WithholdGL(b.handle)
	}
}

// separateViews copies one texture that has been merged with another, if a draw reads the two with different parameters,
// since a real texture has only one set. It reports whether it has, and so has paused.
func (c *context) separateViews(p *linkedProgram) bool {
	type use struct {
		store *storage
		view  textureView
	}
	uses := make([]use, 0, 8)
	for _, s := range p.samplers {
		t, with := c.sampled(p, s)
		if !t.isComplete(with) {
			continue
		}
		run := t.levels()
		next := use{t.image(0, run.base).store, t.view(run.base, run.last)}
		for _, earlier := range uses {
			if earlier.view != next.view && earlier.store != next.store && earlier.store.real() == next.store.real() {
				c.unsettle(next.store.handle)
				c.client.Resources.WithholdGL(next.store.handle)
				return true
			}
		}
		uses = append(uses, next)
	}
	return false
}
