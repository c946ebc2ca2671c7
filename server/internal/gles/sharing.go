package gles

import (
	"slices"

	"github.com/go-gl/gl/v4.3-core/gl"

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

// viewed returns t with some parameters, for a draw that reads the textures in some units too. Merged textures and an EGL
// image's siblings are one real texture, which has one set of parameters, so a further set needs a texture view.
//
// Fewer levels need one too: NVIDIA's driver loses the levels below a texture's own base level when it is drawn into.
func (t *realTexture) viewed(view textureView, beside []realUnit) *realTexture {
	if view.base > 0 || view.last < t.levels-1 {
		t = t.nextAlias()
	}
	for t.view != view && slices.ContainsFunc(beside, func(u realUnit) bool { return u.texture == t }) {
		t = t.nextAlias()
	}
	t.setView(view)
	return t
}

func (t *realTexture) nextAlias() *realTexture {
	if t.alias == nil {
		t.alias = &realTexture{shape: t.shape, host: t.host}
		layers := faces(t.target)
		if t.target == gl.TEXTURE_2D_ARRAY {
			layers = t.size.depth
		}
		gl.GenTextures(1, &t.alias.id)
		gl.TextureView(t.alias.id, t.target, t.id, t.format.real, 0, uint32(t.levels), 0, uint32(layers))
	}
	return t.alias
}
