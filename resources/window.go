package resources

import (
	"cmp"
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A window's slot has content only while a frame is being drawn. The last whole
// frame is in its shown slot.

// OpenWindow gives h a window with no image.
func (c *textureHandles) OpenWindow(h wire.Handle) error {
	return c.create(h, wire.KindWindow, func(sl *slot) error {
		sl.shown = new(slot)
		return nil
	})
}

// BeginFrame gives a window an image of one colour to draw into. If the frame will
// be ended before anything else happens, it reuses the image that is being shown.
func (c *textureHandles) BeginFrame(h wire.Handle, size image.Point, background [4]float32, atOnce bool) error {
	s := c.textures
	defer c.maintain()
	sl, err := c.lookup(h, wire.KindWindow)
	if err != nil {
		return err
	}
	c.assign(sl, nil) // a frame that was never ended
	desc, old := wire.TextureDesc{Width: size.X, Height: size.Y}, sl.shown.texture()
	if atOnce && old != nil && old.desc == desc && old.busy == 0 {
		sl.content, sl.shown.content = old, nil
	} else {
		more := int64(desc.Bytes())
		if old != nil {
			more -= old.logical // the quota is for one image
		}
		if err := cmp.Or(c.quota.check(more), c.quota.checkUnspillable(more)); err != nil {
			return err
		}
		shape := textureShape(desc)
		shape.Frame = true
		why := forWindow
		if others := c.quota.windows + more - int64(desc.Bytes()); others > smallApp {
			why = forFurtherWindow
		}
		frame, err := s.pool.takeTransient(shape, why)
		if err != nil {
			return err
		}
		next := s.lastFrame
		s.lastFrame = nil
		if next == nil {
			next = new(texture)
		}
		entry := next.entry
		*next = s.blank(kindWindow, desc, true)
		next.entry, next.body.texture, next.unspillable = entry, frame, true
		c.index.add(next)
		c.assign(sl, next)
	}
	s.dev.Clear(gpu.Surface{Texture: sl.texture().body.texture}, desc.Bounds(), background)
	return nil
}

// EndFrame makes the frame that was begun, if any, the one that is shown.
func (c *textureHandles) EndFrame(h wire.Handle) {
	sl, err := c.lookup(h, wire.KindWindow)
	if err != nil || sl.content == nil {
		return
	}
	if old := sl.shown.texture(); old != nil && old.desc == sl.texture().desc && old.busy == 0 {
		c.textures.pool.putTransient(old.body.texture)
		old.body, c.textures.lastFrame = body{}, old
	}
	c.assign(sl.shown, nil)
	sl.shown.content, sl.content = sl.content, nil
}

// AbandonFrame frees the frame that was begun, if any.
func (c *textureHandles) AbandonFrame(h wire.Handle) {
	if sl, err := c.lookup(h, wire.KindWindow); err == nil {
		c.assign(sl, nil)
	}
}

// Shown returns a window's last whole frame, or nil.
func (c *textureHandles) Shown(h wire.Handle) *gpu.Texture {
	if sl, err := c.lookup(h, wire.KindWindow); err == nil && sl.shown.content != nil {
		return sl.shown.texture().body.texture
	}
	return nil
}

// ShownSize is the size of a window's last whole frame.
func (c *textureHandles) ShownSize(h wire.Handle) (wire.Size, error) {
	if _, err := c.lookup(h, wire.KindWindow); err != nil {
		return wire.Size{}, err
	}
	sl, err := c.lookupImage(h, true)
	if err != nil {
		return wire.Size{}, err
	}
	return wire.Size{Width: sl.texture().desc.Width, Height: sl.texture().desc.Height}, nil
}

// DropFrames frees a window's images.
func (c *textureHandles) DropFrames(h wire.Handle) {
	if sl, err := c.lookup(h, wire.KindWindow); err == nil {
		c.assign(sl, nil)
		c.assign(sl.shown, nil)
	}
}

// lookupImage is lookup for a texture, or for a window's frame in the making or as
// it is shown.
func (c *textureHandles) lookupImage(h wire.Handle, shown bool) (*slot, error) {
	if h.Kind() != wire.KindWindow {
		return c.lookup(h, wire.KindTexture)
	}
	sl, err := c.lookup(h, wire.KindWindow)
	if err != nil {
		return nil, err
	}
	if shown {
		sl = sl.shown
	}
	if sl.content == nil {
		return nil, wire.Errorf(protocol.CodeInvalid, "the window has no frame: it is hidden, or none has been drawn")
	}
	return sl, nil
}
