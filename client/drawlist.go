package client

import (
	"unsafe"

	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	commandBytes = int(unsafe.Sizeof(wire.Command{}))
	quadBytes    = int(unsafe.Sizeof(wire.Quad{}))
	// drawBytes is the most that one draw adds to a list: a clip and a quad.
	drawBytes = 2*commandBytes + int(unsafe.Sizeof(wire.Rect{})+(wire.MaxRotatedClips+1)*unsafe.Sizeof(wire.Matrix{})) + quadBytes
)

// drawList is the list being recorded. It ends when it is full, at a draw to another target, or at any other request,
// so that calls keep their order. Conn.mu guards it.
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

// endList encodes the request for the open list, for the next write to send. Its error is the connection's, or
// has been deferred, so most callers ignore it.
func (c *Conn) endList() error {
	l := c.list
	if l.target == nil {
		return nil
	}
	c.list = drawList{room: l.room}
	room, span, err := c.out.Stage(l.used)
	if err != nil {
		return err
	}
	copy(room, l.room)
	if r := l.target.builder; r != nil {
		h, err := c.handles.Take(wire.KindList)
		c.deferError(err)
		if err == nil {
			r.parts = append(r.parts, h)
			if r.retained {
				setListRecipe(c, h, l.room[:l.used])
			}
			c.out.Encode(&wire.CreateList{Handle: h, List: span}, false)
		}
		return err
	}
	m := &c.frameMessages.Draw
	*m = wire.Draw{Target: l.target.handle, List: span, Present: l.present}
	if f := l.target.frame; f != nil && !f.begun {
		m.Begin, f.begun = f.size, true
	}
	if m.Target.Kind() == wire.KindScene {
		c.frameMessages.EditScene = wire.EditScene{Handle: m.Target, Edits: span, Commit: l.present}
		c.out.Encode(&c.frameMessages.EditScene, l.present)
	} else {
		c.out.Encode(m, l.present)
	}
	return nil
}

// prepare leaves a list open with cv's target and clip, and room for a draw and some extra bytes.
func (cv *Canvas) prepare(extra int) error {
	c := cv.target.conn
	l := &c.list
	if k := cv.clip.more; k != nil {
		if k.err != nil {
			return k.err
		}
		for i := range k.shapes {
			s := &k.shapes[i]
			extra += s.bytes()
			if s.stored != nil {
				if err := s.stored.checkUsable(c); err != nil {
					return err
				}
			}
		}
	}
	if l.target != cv.target || l.used+drawBytes+extra > transport.ChunkBytes {
		if err := cv.target.checkUsable(c); err != nil {
			return err
		}
		if l.target != nil {
			if err := c.out.Flush(); err != nil {
				return err
			}
		}
		l.target = cv.target
		if l.target.handle.Kind() == wire.KindTexture {
			l.target.changed()
		}
	}
	if need := l.used + drawBytes + extra; need > len(l.room) {
		larger := make([]byte, min(4*need, transport.ChunkBytes))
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

// trim frees the memory of a list that is not open.
func (l *drawList) trim() {
	if l.target == nil {
		l.room = nil
	}
}

func (l *drawList) addClip(cv *Canvas) {
	k := cv.clip.parts()
	l.clip = cv.clip
	l.add(wire.Command{Op: wire.DrawClip, Count: uint32(len(k.tilted))})
	box := extend[wire.Rect](l)
	*box = wire.RectOf(cv.area())
	l.used += copy(l.room[l.used:], shm.Bytes(k.tilted))
	if cv.target.builder != nil {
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

// recordQuad returns a record for the caller to fill, under a command like
// head. It returns nil if the draw cannot be recorded, and keeps the error.
func (cv *Canvas) recordQuad(head wire.Command) *wire.Quad {
	l := &cv.target.conn.list
	if l.target != cv.target || l.clip != cv.clip || len(l.room)-l.used < drawBytes {
		if err := cv.prepare(0); err != nil {
			cv.target.deferDrawError(err)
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
