package client

import (
	"cmp"
	"image"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// DisplayList is a recorded drawing, kept in the server. Drawing it sends 60 bytes,
// and its text and shapes stay sharp under any transform.
type DisplayList struct{ res *resource }

// recording is a display list in the making. Whatever ends a draw list leaves a part
// of it on the server, so calls keep their order here too.
type recording struct {
	parts []wire.Handle
	kept  bool  // it outlasts the call that makes it, so its parts have recipes
	flaw  error // something lost was left out
}

// lasting reports whether what is drawn on a target is kept as a list.
func (r *resource) lasting() bool { return r.recording != nil && r.recording.kept }

// Record returns what draw draws, on a canvas that has no edges and is of no use
// afterwards. The list keeps the textures, meshes and fonts that it uses as they
// were, whether they are then written or released. Equal lists are stored once.
// Like other creation, it does not wait for the server: see [Conn.Sync].
// If draw uses something that is lost, the error matches ErrLost.
func (c *Conn) Record(draw func(*Canvas)) (*DisplayList, error) {
	const far = 1 << 22 // to here, single precision still has half pixels
	res, err := c.record(Canvas{bounds: image.Rect(-far, -far, far, far), matrix: Transform{}.matrix()}, true, draw)
	if err != nil {
		if res != nil {
			res.release()
		}
		return nil, err
	}
	return &DisplayList{res}, nil
}

// record has draw use a canvas with the bounds and transform of like. With an error
// that matches ErrLost there may still be a list, of the rest.
func (c *Conn) record(like Canvas, kept bool, draw func(*Canvas)) (res *resource, err error) {
	if err := c.refusal(); err != nil {
		return nil, err
	}
	if draw == nil {
		return nil, errNilArgument("function")
	}
	target := &resource{conn: c, recording: &recording{kept: kept}}
	defer func() { // even after a panic, so that the parts are not left behind
		c.mu.Lock()
		defer c.mu.Unlock()
		res, err = c.endRecording(target)
		if err != nil {
			res = nil
		} else {
			err = target.recording.flaw
			if !kept || err != nil {
				res.hide()
			}
		}
	}()
	draw(&Canvas{target: target, bounds: like.bounds, matrix: like.matrix, opacity: 1})
	return
}

// endRecording joins the parts into one list.
func (c *Conn) endRecording(target *resource) (*resource, error) {
	r, whole := target.recording, &Canvas{target: target, matrix: Transform{}.matrix()}
	for {
		if len(r.parts) == 0 {
			if err := c.prepare(whole, 0); err != nil {
				return nil, err
			}
		}
		if err := c.endList(); err != nil {
			return nil, err
		}
		parts := r.parts
		r.parts = nil
		if err := c.checkParts(parts); err != nil {
			target.released = true
			return nil, err
		}
		if len(parts) == 1 {
			target.released = true
			return c.adopt(parts[0]), c.linger()
		}
		for _, part := range parts {
			if err := c.recordReplay(whole, part, 0, wire.Replay{Matrix: whole.matrix, Opacity: 1}); err != nil {
				return nil, err
			}
		}
		for _, part := range parts {
			if err := c.release(part); err != nil {
				return nil, err
			}
		}
	}
}

// checkParts releases them all if one has been lost while the rest were recorded.
func (c *Conn) checkParts(parts []wire.Handle) (err error) {
	for _, part := range parts {
		err = cmp.Or(err, c.handles.lost(part))
	}
	for i := 0; err != nil && i < len(parts); i++ {
		_ = c.release(parts[i]) // if the connection has ended, nothing is left
	}
	return err
}

// Release gives the list up. Releasing it again does nothing.
func (l *DisplayList) Release() { l.orPlaceholder().res.release() }

// DrawList draws l, as if its calls were made on cv.
func (cv *Canvas) DrawList(l *DisplayList) {
	cv = cv.orPlaceholder()
	c := cv.target.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	if l == nil {
		c.keep(wire.Errorf(ErrHandle, "the display list is nil"))
	} else if err := l.res.usable(c); err != nil {
		c.keepDrawn(cv.target, err)
	} else {
		c.keepDrawn(cv.target, c.recordReplay(cv, l.res.handle, 0, wire.Replay{Matrix: cv.matrix, Opacity: cv.opacity}))
	}
}

func (c *Conn) recordReplay(cv *Canvas, list wire.Handle, flags wire.DrawFlags, record wire.Replay) error {
	if err := c.prepare(cv, int(unsafe.Sizeof(record))); err != nil {
		return err
	}
	record.Visible = wire.RectOf(cv.area())
	c.list.add(wire.Command{Op: wire.DrawList, Flags: flags, Object: list})
	*extend[wire.Replay](&c.list) = record
	return nil
}

// BlendMode says how a layer meets what is under it.
type BlendMode = protocol.BlendMode

// The blend modes. Up to BlendLuminosity they are those of CSS.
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

// Layer has draw draw on a transparent sheet, and then puts the sheet on cv. So cv's
// opacity and clip apply to the drawing as a whole, and its parts do not show through
// one another. The sheet's canvas has cv's transform, and is of no use afterwards.
//
//	cv.Opacity(0.5).Layer(client.LayerOptions{}, func(cv *client.Canvas) { ... })
func (cv *Canvas) Layer(opts LayerOptions, draw func(*Canvas)) {
	cv = cv.orPlaceholder()
	c := cv.target.conn
	sheet, err := c.record(*cv, cv.target.lasting(), draw)
	c.mu.Lock()
	defer c.mu.Unlock()
	if sheet != nil {
		failure := sheet.usable(c)
		if failure == nil {
			failure = c.recordReplay(cv, sheet.handle, wire.DrawLayer, wire.Replay{Matrix: Transform{}.matrix(), Opacity: cv.opacity, Blend: opts.Blend})
		}
		err = cmp.Or(err, failure)
		sheet.releaseLocked()
	}
	c.keepDrawn(cv.target, err)
}
