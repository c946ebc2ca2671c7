package client

import (
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A pass's steps go straight into the draw list. Conn.mu is held throughout.

const (
	stepBytes = int(unsafe.Sizeof(wire.Step{}))
	callBytes = int(unsafe.Sizeof(wire.Call{}))
	// smallStepBytes is the most that any step but a uniform takes.
	smallStepBytes = stepBytes + int(max(unsafe.Sizeof(wire.Bound{}), unsafe.Sizeof(wire.Rect{})))
)

type stepRecord interface {
	wire.Handle | wire.Bound | wire.Rect | float32
}

// step adds one to a list that has room, and returns where its record of n bytes goes.
func (l *drawList) step(head wire.Step, n int) unsafe.Pointer {
	at := unsafe.Pointer(&l.room[l.used:][:stepBytes+n+1][0])
	*(*wire.Step)(at) = head
	l.used += stepBytes + n
	l.last.Count += uint32(stepBytes + n)
	return unsafe.Add(at, stepBytes)
}

func putStep[T stepRecord](l *drawList, head wire.Step, record T) {
	*(*T)(l.step(head, int(unsafe.Sizeof(record)))) = record
}

func (l *drawList) putBytes(head wire.Step, record []byte) {
	l.step(head, len(record))
	copy(l.room[l.used-len(record):], record)
}

func addStep[T stepRecord](p *Pass, head wire.Step, record T) error {
	err := p.makeRoom(int(unsafe.Sizeof(record)))
	if err == nil {
		putStep(&p.conn.list, head, record)
	}
	return err
}

func (p *Pass) addBytes(head wire.Step, record []byte) error {
	err := p.makeRoom(len(record))
	if err == nil {
		p.conn.list.putBytes(head, record)
	}
	return err
}

// makeRoom leaves the list open in this pass, with room for a step whose record is n bytes.
func (p *Pass) makeRoom(n int) error {
	if l := &p.conn.list; l.pass == p && len(l.room)-l.used > stepBytes+n {
		return nil
	}
	return p.resume(n)
}

// resume starts a command, unless the last one is this pass's, and repeats the pass's state in it. Released
// resources are left out, so a draw that needs one is refused.
func (p *Pass) resume(n int) error {
	c, l, head := p.conn, &p.conn.list, wire.Pass{}
	if p.ended {
		return errPassOver()
	}
	if p.depth != nil {
		if err := p.depth.checkUsable(c); err != nil {
			return err
		}
	}
	for i := range p.bound {
		if b := &p.bound[i]; b.res != nil && !b.res.released && !b.res.isUsable(c) {
			err := b.res.checkUsable(c)
			b.clear()
			return err
		}
	}
	n += (5 + len(p.bound)) * smallStepBytes
	for _, value := range p.uniforms {
		n += stepBytes + len(value)
	}
	if err := p.cv.prepare(n); err != nil || l.pass == p {
		return err
	}
	p.markWrites()
	if p.depth != nil {
		head = wire.Pass{Depth: p.depth.handle, Resumed: uint32(bit(l.target.lastPass == p && p.depth.lastPass == p))}
		p.depth.lastPass = p
	}
	l.add(wire.Command{Op: wire.DrawPass})
	*extend[wire.Pass](l), l.pass, l.target.lastPass = head, p, p
	putStep(l, wire.Step{Op: wire.StepViewport}, p.viewport)
	putStep(l, wire.Step{Op: wire.StepScissor}, p.scissor)
	if p.stencil != 0 {
		l.step(wire.Step{Op: wire.StepStencil, Index: uint16(p.stencil)}, 0)
	}
	if !p.hasPipeline() {
		return nil
	}
	putStep(l, wire.Step{Op: wire.StepUse}, p.pipeline.res.handle)
	for i := range p.bound {
		if b := &p.bound[i]; b.res != nil && !b.res.released {
			putStep(l, b.head, b.record)
		}
	}
	for i, value := range p.uniforms {
		if len(value) > 0 {
			l.putBytes(wire.Step{Op: wire.StepUniform, Index: uint16(i)}, value)
		}
	}
	return nil
}
