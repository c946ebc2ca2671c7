package client

import (
	"errors"
	"image"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// icon is a window's or a cursor's picture, kept to be sent to another server.
type icon struct {
	request wire.SetIcon
	pixels  []byte
}

// SetIcon sets the picture that stands for the window in task bars and the like; nil is none.
// It waits while t is read, so t may then be changed or released. A texture with a side of more
// than 128 pixels is scaled down. See [Conn.Sync] for errors.
func (w *Window) SetIcon(t *Texture) { w.setIcon(t, false, image.Point{}) }

// SetCursorImage makes t the pointer over the window, until the next SetCursor; nil is the
// arrow. The pixel that points is hot, or the nearest in t. The texture is taken as SetIcon
// takes it, and shown in pixels, whatever the desktop's scale.
func (w *Window) SetCursorImage(t *Texture, hot image.Point) {
	if t == nil {
		w.SetCursor(CursorArrow)
		return
	}
	w.setIcon(t, true, hot)
}

func (w *Window) setIcon(t *Texture, cursor bool, hot image.Point) {
	w = w.orPlaceholder()
	c, made := w.res.conn, &icon{request: wire.SetIcon{Handle: w.res.handle, Cursor: cursor}}
	earlier, err := error(nil), c.checkCaller()
	if t != nil && err == nil {
		earlier = c.Sync() // The read would otherwise report this error as its own.
		err = made.read(c, t, hot)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deferError(errors.Join(earlier, err))
	if err != nil || !w.res.isUsable(c) {
		return
	}
	if cursor {
		w.cursorImage = made
	} else {
		w.icon = made
	}
	_ = made.send(c) // A failure ends the connection, which ends Events.
}

// read reads the pixels of t, scaled to a size within the limit.
func (i *icon) read(c *Conn, t *Texture, hot image.Point) error {
	from, size := t.Size(), t.Size()
	if side := max(from.X, from.Y); side > wire.MaxIconSide {
		size = from.Mul(wire.MaxIconSide).Add(image.Pt(side/2, side/2)).Div(side)
		size = image.Pt(max(size.X, 1), max(size.Y, 1))
	}
	small, err := scaledTarget(c, t, size)
	if err != nil {
		return err
	}
	defer small.Release()
	nearest := func(at, from, to int) int { return min(max(at, 0), from-1) * to / from }
	i.request.Size, i.request.HotX, i.request.HotY = sizeOf(size), nearest(hot.X, from.X, size.X), nearest(hot.Y, from.Y, size.Y)
	i.pixels = make([]byte, small.desc.Bytes())
	if err := c.Finish(); err != nil { // so that it is not the server's thread that waits for the GPU
		return err
	}
	return small.ReadPixels(image.Point{}, Pixels{Size: size, Data: i.pixels})
}

// scaledTarget draws t into a new target. It gets there by halves, each of which averages four pixels,
// from a size that bounds the memory and the work.
func scaledTarget(c *Conn, t *Texture, size image.Point) (*Texture, error) {
	const largestStep = 8 * wire.MaxIconSide
	if twice := size.Mul(2); max(twice.X, twice.Y) <= largestStep && (twice.X < t.desc.Width || twice.Y < t.desc.Height) {
		step, err := scaledTarget(c, t, twice)
		if err != nil {
			return nil, err
		}
		defer step.Release()
		t = step
	}
	target, err := c.NewTarget(size, TargetOptions{Private: true})
	if err == nil {
		target.Canvas().DrawImage(t, ImageOptions{Size: Pt(float32(size.X), float32(size.Y))})
	}
	return target, err
}

// send sends the icon. The caller holds mu.
func (i *icon) send(c *Conn) error {
	m := i.request
	if len(i.pixels) == 0 {
		return c.out.Send(&m)
	}
	return c.out.SendBytes(&m, &m.Data, i.pixels, nil)
}
