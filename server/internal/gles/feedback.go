package gles

import (
	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol/glstream"
)

// feedback is a transform feedback object. In OpenGL ES 3.0 a draw's arguments say how many vertices it captures. So the
// real context captures for one draw at a time, into the ranges that follow those of the draws before.
type feedback struct {
	object
	ranges   [glstream.FeedbackBuffers]bufferRange
	program  *program // while it is active
	paused   bool
	mode     uint32
	vertices int // captured so far
}

func (f *feedback) free(s *Session) {
	f.end(s)
	for i := range f.ranges {
		f.ranges[i].set(s, bufferRange{})
	}
}

func (f *feedback) active() bool { return f.program != nil }

func (f *feedback) capturing() bool { return f.active() && !f.paused }

func (f *feedback) end(s *Session) {
	if f.active() {
		f.program.captures--
	}
	f.paused = false
	assign(s, &f.program, nil)
}

func (c *context) bindTransformFeedback(_, name uint32) {
	require(!c.feedback.capturing(), invalidOperation)
	f := c.defaultFeedback
	if name != 0 {
		f = c.feedbacks.generated(name)
	}
	f.exists = true
	assign(c.Session, &c.feedback, f)
}

func (c *context) unbindFeedback(f *feedback) {
	require(!f.active(), invalidOperation)
	unbind(c.Session, f, c.defaultFeedback, &c.feedback)
}

func (c *context) beginTransformFeedback(mode uint32) {
	f := c.feedback
	require(!f.active() && c.program != nil && len(c.program.linked.strides) > 0, invalidOperation)
	for i := range c.program.linked.strides {
		require(f.ranges[i].buffer != nil, invalidOperation)
	}
	assign(c.Session, &f.program, c.program)
	f.program.captures++
	f.mode, f.vertices = mode, 0
}

func (c *context) pauseTransformFeedback() {
	require(c.feedback.capturing(), invalidOperation)
	c.feedback.paused = true
}

func (c *context) resumeTransformFeedback() {
	require(c.feedback.paused && c.feedback.program == c.program, invalidOperation)
	c.feedback.paused = false
}

func (c *context) endTransformFeedback() {
	require(c.feedback.active(), invalidOperation)
	c.feedback.end(c.Session)
}

// check returns the vertices that a draw will capture, and refuses it if they do not fit.
func (f *feedback) check(mode uint32, count, instances int) (vertices int) {
	if !f.capturing() {
		return 0
	}
	require(mode == f.mode, invalidOperation)
	vertices = (count - count%enumFeedbackPrimitive(mode)) * instances
	for i, stride := range f.program.linked.strides {
		r := &f.ranges[i]
		require((f.vertices+vertices)*stride <= r.available() && !r.buffer.mapped(), invalidOperation)
	}
	return vertices
}

func (c *context) beginCapture(vertices int) {
	f := c.feedback
	for i, stride := range f.program.linked.strides {
		r := &f.ranges[i]
		gl.BindBufferRange(gl.TRANSFORM_FEEDBACK_BUFFER, uint32(i), c.writeBuffer(r.buffer).id, r.offset+f.vertices*stride, vertices*stride)
	}
	gl.BeginTransformFeedback(f.mode)
}

func (c *context) endCapture(vertices int) {
	f := c.feedback
	gl.EndTransformFeedback()
	for i := range f.program.linked.strides {
		gl.BindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, uint32(i), 0)
	}
	f.vertices += vertices
	if q := c.activeQueries[1]; q != nil {
		q.count += vertices / enumFeedbackPrimitive(f.mode)
	}
}
