package client

import (
	"bytes"
	"cmp"
	"image"
	"unsafe"

	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// DisplayList is a recorded drawing, kept in the server. Drawing it sends 60 bytes,
// and its text and shapes stay sharp under any transform.
type DisplayList struct{ res *resource }

// listBuilder is a display list that is being recorded. Whatever ends a draw list stores a part of the display
// list on the server, so calls keep their order here too.
type listBuilder struct {
	parts    []wire.Handle
	retained bool  // it outlasts the call that makes it, so its parts have recipes
	loss     error // why a draw was left out: it used something lost
}

// isRetained reports whether r is a display list that outlasts the call that records it.
func (r *resource) isRetained() bool { return r.builder != nil && r.builder.retained }

// Record returns what draw draws, on a canvas that has no edges and is of no use afterwards. The list keeps the
// textures, meshes and fonts that it uses as they were, whether they are then written or released. Equal lists are
// stored once. Like other creation, it does not wait for the server: see [Conn.Sync]. If draw uses something that is
// lost, the error matches ErrLost.
func (c *Conn) Record(draw func(*Canvas)) (*DisplayList, error) {
	const far = 1 << 22 // to here, single precision still has half pixels
	res, err := recordList(c, Canvas{bounds: image.Rect(-far, -far, far, far), matrix: Transform{}.matrix()}, true, draw)
	if err != nil {
		if res != nil {
			res.release()
		}
		return nil, err
	}
	return &DisplayList{res}, nil
}

// recordList calls draw with a canvas that has the bounds and the transform of like. With an error that
// matches ErrLost it may still return a list, of the other draws.
func recordList(c *Conn, like Canvas, retained bool, draw func(*Canvas)) (res *resource, err error) {
	if err := c.checkCaller(); err != nil {
		return nil, err
	}
	if draw == nil {
		return nil, errNilArgument("function")
	}
	target := &resource{conn: c, builder: &listBuilder{retained: retained}}
	defer func() { // even after a panic, so that the parts are not left behind
		c.mu.Lock()
		defer c.mu.Unlock()
		res, err = endRecording(c, target)
		if err != nil {
			res = nil
		} else {
			err = target.builder.loss
			if !retained || err != nil {
				res.hideLoss()
			}
		}
	}()
	draw(&Canvas{target: target, bounds: like.bounds, matrix: like.matrix, opacity: 1})
	return
}

// endRecording joins the parts into one list.
func endRecording(c *Conn, target *resource) (*resource, error) {
	r, whole := target.builder, &Canvas{target: target, matrix: Transform{}.matrix()}
	for {
		if len(r.parts) == 0 {
			if err := whole.prepare(0); err != nil {
				return nil, err
			}
		}
		if err := c.endList(); err != nil {
			return nil, err
		}
		parts := r.parts
		r.parts = nil
		if err := checkParts(c, parts); err != nil {
			target.released = true
			return nil, err
		}
		if len(parts) == 1 {
			target.released = true
			return newResource(c, parts[0]), c.out.WriteSoon()
		}
		for _, part := range parts {
			if err := whole.recordReplay(wire.DrawList, part, 0, wire.Replay{Matrix: whole.matrix, Opacity: 1}); err != nil {
				return nil, err
			}
		}
		for _, part := range parts {
			if err := releaseHandle(c, part); err != nil {
				return nil, err
			}
		}
	}
}

// checkParts releases all parts of a display list, and fails, if one was lost while the rest were recorded.
func checkParts(c *Conn, parts []wire.Handle) (err error) {
	for _, part := range parts {
		err = cmp.Or(err, c.handles.Lost(part))
	}
	for i := 0; err != nil && i < len(parts); i++ {
		_ = releaseHandle(c, parts[i]) // If the connection has ended, nothing is left to release.
	}
	return err
}

// Release frees the list. Releasing it again does nothing.
func (l *DisplayList) Release() { l.resource().release() }

// DrawList draws l, as if its calls were made on cv.
func (cv *Canvas) DrawList(l *DisplayList) {
	cv = cv.orPlaceholder()
	c := cv.target.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := l.resource().checkUsable(c); err != nil {
		cv.target.deferDrawError(err)
	} else {
		cv.target.deferDrawError(cv.recordReplay(wire.DrawList, l.res.handle, 0, wire.Replay{Matrix: cv.matrix, Opacity: cv.opacity}))
	}
}

func (cv *Canvas) recordReplay(op wire.DrawOp, object wire.Handle, flags wire.DrawFlags, record wire.Replay) error {
	if err := cv.prepare(int(unsafe.Sizeof(record))); err != nil {
		return err
	}
	record.Visible = wire.RectOf(cv.area())
	l := &cv.target.conn.list
	l.add(wire.Command{Op: op, Flags: flags, Object: object})
	*extend[wire.Replay](l) = record
	return nil
}

// BlendMode says how a layer is blended with what is under it.
type BlendMode = protocol.BlendMode

// These are the blend modes. Up to BlendLuminosity they are those of CSS.
const (
	BlendNormal     = protocol.BlendNormal
	BlendMultiply   = protocol.BlendMultiply
	BlendScreen     = protocol.BlendScreen
	BlendOverlay    = protocol.BlendOverlay
	BlendDarken     = protocol.BlendDarken
	BlendLighten    = protocol.BlendLighten
	BlendColorDodge = protocol.BlendColorDodge
	BlendColorBurn  = protocol.BlendColorBurn
	BlendHardLight  = protocol.BlendHardLight
	BlendSoftLight  = protocol.BlendSoftLight
	BlendDifference = protocol.BlendDifference
	BlendExclusion  = protocol.BlendExclusion
	BlendHue        = protocol.BlendHue
	BlendSaturation = protocol.BlendSaturation
	BlendColor      = protocol.BlendColor
	BlendLuminosity = protocol.BlendLuminosity
	BlendAdd        = protocol.BlendAdd
	BlendErase      = protocol.BlendErase   // the layer cuts holes
	BlendAtop       = protocol.BlendAtop    // it shows only where there is something under it
	BlendMask       = protocol.BlendMask    // within the clip, only what is under it stays
	BlendReplace    = protocol.BlendReplace // within the clip, only it stays
)

// LayerOptions say how a layer is put on its canvas.
type LayerOptions struct {
	_ struct{}

	Blend BlendMode
}

// Layer calls draw to draw on a transparent layer, and then blends the layer onto cv. So cv's opacity and clip
// apply to the drawing as a whole, and its parts do not show through one another. The layer's canvas has cv's
// transform, and cannot be used afterwards.
//
//	cv.Opacity(0.5).Layer(client.LayerOptions{}, func(cv *client.Canvas) { ... })
func (cv *Canvas) Layer(opts LayerOptions, draw func(*Canvas)) {
	cv = cv.orPlaceholder()
	c := cv.target.conn
	layer, err := recordList(c, *cv, cv.target.isRetained(), draw)
	c.mu.Lock()
	defer c.mu.Unlock()
	if layer != nil {
		failure := layer.checkUsable(c)
		if failure == nil {
			failure = cv.recordReplay(wire.DrawList, layer.handle, wire.DrawLayer, wire.Replay{Matrix: Transform{}.matrix(), Opacity: cv.opacity, Blend: opts.Blend})
		}
		err = cmp.Or(err, failure)
		layer.releaseLocked()
	}
	cv.target.deferDrawError(err)
}

func setListRecipe(c *Conn, h wire.Handle, list []byte) {
	list = bytes.Clone(list)
	c.handles.SetRecipe(h, func(h wire.Handle, parts []wire.Handle) (func() error, error) {
		named := bytes.Clone(list)
		handle.ResolveParts(wire.EditDrawing, named, parts)
		room, span, err := c.out.Stage(len(named))
		copy(room, named)
		if err != nil {
			return nil, err
		}
		return nil, c.out.Send(&wire.CreateList{Handle: h, List: span})
	}, c.handles.CaptureParts(wire.EditDrawing, list, nil)...)
}

// Lost returns why a recovery has lost the list, or nil: see [Texture.Lost].
func (l *DisplayList) Lost() error { return l.resource().lost() }

// SetLabel names the list in statistics: see [Texture.SetLabel].
func (l *DisplayList) SetLabel(label string) error { return l.resource().setLabel(label) }

func (l *DisplayList) resource() *resource { return orZero(l).res.orPlaceholder("display list") }
