package server

import (
	"cmp"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

func streamHandlers() []handler[*conn] {
	return servedBy(func(c *conn) *streamSet { return &c.streams },
		onCommand((*streamSet).create), on((*streamSet).update), onRelease(wire.KindTexture, (*streamSet).release))
}

// streamSet is the textures of one client that are streams. A stream's frames stay mapped until the
// last job that reads them has run.
type streamSet struct {
	*requestPath
	maxSide int
	streams map[wire.Handle]stream
}

// stream is the frames that a client fills. They go to the device from where
// they lie: nothing in them is hashed or validated, so if the client changes one
// too early it only tears its own picture.
type stream struct {
	desc   wire.StreamDesc
	frames shm.Memory
}

func (set *streamSet) create(m *wire.CreateStream) {
	s, err := set.mapFrames(m)
	if err != nil {
		set.poison(m.Handle, err)
		return
	}
	put(&set.streams, m.Handle, s)
	set.handleList.update(m.Handle, func(e *catalogEntry) { e.stream = true })
	set.jobs.do(m.Handle, func() error { return set.client.CreateTarget(m.Handle, m.Desc.Texture(), true) })
}

func (set *streamSet) mapFrames(m *wire.CreateStream) (stream, error) {
	if _, taken := set.streams[m.Handle]; taken {
		return stream{}, wire.Errorf(protocol.CodeHandle, "the handle is a stream already")
	}
	tooMany := wire.CheckLimit("streams", int64(len(set.streams)+1), wire.MaxStreams)
	if err := cmp.Or(tooMany, m.Desc.Check(), wire.CheckLimit("stream side", int64(max(m.Desc.Width, m.Desc.Height)), int64(set.maxSide))); err != nil {
		return stream{}, err
	}
	size := wire.StreamFrames * m.Desc.FrameBytes()
	frames, err := set.in.mapShared("stream's memory", int64(size))
	if err == nil && len(frames) < size {
		frames.Unmap()
		err = wire.Errorf(protocol.CodeInvalid, "the stream's memory is %d bytes, and its frames need %d", len(frames), size)
	}
	return stream{m.Desc, frames}, err
}

func (set *streamSet) update(seq uint64, m *wire.UpdateStream) error {
	s, known := set.streams[m.Handle]
	set.jobs.do(m.Handle, func() error {
		defer set.out.reply(seq, &wire.Done{}, nil)
		if _, err := set.client.View(m.Handle); err != nil { // the first cause, if its creation failed
			return err
		}
		if !known || m.Frame < 0 || m.Frame >= wire.StreamFrames {
			return wire.Errorf(protocol.CodeInvalid, "not a stream with a frame %d", m.Frame)
		}
		size := s.desc.FrameBytes()
		return set.client.WriteFrame(m.Handle, s.desc, s.frames[m.Frame*size:][:size])
	})
	return nil
}

// release releases a texture and, if it is a stream, unmaps its frames after the work that reads them.
func (set *streamSet) release(h wire.Handle) {
	set.releaseContent(h)
	if s, ok := set.streams[h]; ok {
		delete(set.streams, h)
		set.jobs.queue.Post(sched.Job{Run: func() error {
			s.frames.Unmap()
			return nil
		}})
	}
}

func (set *streamSet) close() {
	for h := range set.streams {
		set.release(h)
	}
}
