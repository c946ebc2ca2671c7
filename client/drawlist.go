package client

import (
	"cmp"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	commandBytes = int(unsafe.Sizeof(wire.Command{}))
	quadBytes    = int(unsafe.Sizeof(wire.Quad{}))
	// drawBytes is the most that one draw adds to a list: a clip and a quad.
	drawBytes = 2*commandBytes + int(unsafe.Sizeof(wire.Rect{})+(wire.MaxTiltedClips+1)*unsafe.Sizeof(wire.Matrix{})) + quadBytes
)

// drawList is the list being recorded. It ends when it is full, at a draw to
// another target, or at any other request, so that calls keep their order.
// Conn.mu guards it.
//
// It is recorded in private memory and copied to staging in one go. Staging was
// last read by the server's core, and small stores to it wait for that cache.
type drawList struct {
	target  *resource // nil if no list is open
	room    []byte
	used    int
	clip    clip
	last    *wire.Command // a run of quads or meshes that can still grow
	lastAt  int           // its place in room
	present bool          // it ends a frame, or commits a scene
	pass    *Pass         // whose command is the last
}

// endList encodes the request for the open list, for the next write to send. An
// error is the connection's, or has been kept, so most callers need not look.
func (c *Conn) endList() error {
	l := c.list
	if l.target == nil {
		return nil
	}
	c.list = drawList{room: l.room}
	room, span, err := c.stage(l.used)
	if err != nil {
		return err
	}
	copy(room, l.room)
	if r := l.target.recording; r != nil {
		h, err := c.handles.take(wire.KindList)
		c.keep(err)
		if err == nil {
			r.parts = append(r.parts, h)
			if r.kept {
				c.rememberList(h, l.room[:l.used])
			}
			c.out.Encode(&wire.CreateList{Handle: h, List: span}, 0, 0)
		}
		return err
	}
	m, seq := &c.frameMessages.Draw, uint64(0)
	*m = wire.Draw{Target: l.target.handle, List: span, Present: l.present}
	if f := l.target.frame; f != nil && !f.begun {
		m.Begin, f.begun = f.size, true
	}
	if l.present {
		c.seq++
		seq = c.seq
	}
	if m.Target.Kind() == wire.KindScene {
		c.frameMessages.EditScene = wire.EditScene{Handle: m.Target, Edits: span, Commit: l.present}
		c.out.Encode(&c.frameMessages.EditScene, seq, 0)
	} else {
		c.out.Encode(m, seq, 0)
	}
	return nil
}

// prepare leaves a list open with cv's target and clip, and room for a draw
// and some extra bytes.
func (c *Conn) prepare(cv *Canvas, extra int) error {
	l := &c.list
	if k := cv.clip.more; k != nil {
		if k.err != nil {
			return k.err
		}
		for i := range k.shapes {
			s := &k.shapes[i]
			extra += s.bytes()
			if s.stored != nil {
				if err := s.stored.usable(c); err != nil {
					return err
				}
			}
		}
	}
	if l.target != cv.target || l.used+drawBytes+extra > chunkBytes {
		if err := cv.target.usable(c); err != nil {
			return err
		}
		if l.target != nil {
			if err := cmp.Or(c.endList(), c.write()); err != nil {
				return err
			}
		}
		l.target = cv.target
		if l.target.handle.Kind() == wire.KindTexture {
			c.changed(l.target.handle)
		}
	}
	if need := l.used + drawBytes + extra; need > len(l.room) {
		larger := make([]byte, min(4*need, chunkBytes))
		copy(larger, l.room[:l.used])
		l.room = larger
		if l.last != nil {
			l.last = (*wire.Command)(unsafe.Pointer(&larger[l.lastAt]))
		}
	}
	if l.clip != cv.clip {
		l.addClip(cv)
	}
	return nil
}

func (l *drawList) addClip(cv *Canvas) {
	k := cv.clip.parts()
	l.clip = cv.clip
	l.add(wire.Command{Op: wire.DrawClip, Count: uint32(len(k.tilted))})
	box := extend[wire.Rect](l)
	*box = wire.RectOf(cv.area())
	l.used += copy(l.room[l.used:], shm.Bytes(k.tilted))
	if cv.target.recording != nil {
		*box = (wire.Rect{})
		if k.exact != nil {
			size := k.exact.Size()
			*extend[wire.Matrix](l) = wire.Matrix{max(size.X, 0), 0, 0, max(size.Y, 0), k.exact.Min.X, k.exact.Min.Y}
			l.last.Count++
		}
	}
	for i := range k.shapes {
		s := &k.shapes[i]
		l.addShape(wire.Command{Op: wire.DrawClipShape}, &wire.Shape{Matrix: s.matrix, Visible: *box}, nil, &s.outline)
	}
}

func (c *Conn) recordClear(cv *Canvas, value wire.Color) error {
	if err := c.prepare(cv, 0); err != nil {
		return err
	}
	c.list.add(wire.Command{Op: wire.DrawClear})
	*extend[wire.Color](&c.list) = value
	return nil
}

// recordQuad returns a record for the caller to fill, under a command like
// head. It returns nil if the draw cannot be recorded, and keeps the error.
func (c *Conn) recordQuad(cv *Canvas, head wire.Command) *wire.Quad {
	l := &c.list
	if l.target != cv.target || l.clip != cv.clip || len(l.room)-l.used < drawBytes {
		if err := c.prepare(cv, 0); err != nil {
			c.keepDrawn(cv.target, err)
			return nil
		}
	}
	if l.last == nil || l.last.Op != head.Op || l.last.Flags != head.Flags || l.last.Object != head.Object {
		l.add(head)
	}
	l.last.Count++
	return extend[wire.Quad](l)
}

func (l *drawList) add(head wire.Command) {
	l.lastAt, l.pass, l.target.lastPass = l.used, nil, nil
	l.last = extend[wire.Command](l)
	*l.last = head
}

// addPadded pads with zeros, so that equal lists are equal bytes.
func (l *drawList) addPadded(data []byte) {
	n := copy(l.room[l.used:], data)
	clear(l.room[l.used+n : l.used+padded(n)])
	l.used += padded(n)
}

// extend adds a record to the list, which prepare has made room for.
func extend[T wire.Command | wire.Rect | wire.Color | wire.Quad | wire.TextRun |
	wire.Matrix | wire.Shape | wire.Paint | wire.Replay | wire.Pass | wire.Edit](l *drawList) *T {
	record := (*T)(unsafe.Pointer(&l.room[l.used]))
	l.used += int(unsafe.Sizeof(*record))
	return record
}
