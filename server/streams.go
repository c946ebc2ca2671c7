package server

import (
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// stream is the frames that a client fills. They go to the device from where
// they lie: nothing in them is hashed or validated, so if the client changes one
// too early it only tears its own picture.
type stream struct {
	desc   wire.StreamDesc
	frames shm.Memory
}

func (c *conn) createStream(_ uint64, m *wire.CreateStream) error {
	s, err := c.openStream(m)
	if err != nil {
		c.poison(m.Handle, err)
		return nil
	}
	if c.streams == nil {
		c.streams = make(map[wire.Handle]stream)
	}
	c.streams[m.Handle] = s
	c.register.change(m.Handle, func(e *registered) { e.stream = true })
	c.do(m.Handle, func() error { return c.client.CreateTarget(m.Handle, m.Desc.Texture(), true) })
	return nil
}

func (c *conn) openStream(m *wire.CreateStream) (stream, error) {
	if _, taken := c.streams[m.Handle]; taken {
		return stream{}, wire.Errorf(protocol.CodeHandle, "the handle is a stream already")
	}
	if err := wire.CheckLimit("streams", int64(len(c.streams)+1), wire.MaxStreams); err != nil {
		return stream{}, err
	}
	if err := m.Desc.Check(); err != nil {
		return stream{}, err
	}
	if err := wire.CheckLimit("stream side", int64(max(m.Desc.Width, m.Desc.Height)), int64(c.welcome.MaxSide)); err != nil {
		return stream{}, err
	}
	size := wire.StreamFrames * m.Desc.FrameBytes()
	frames, err := c.mapShared("stream's memory", int64(size))
	if err == nil && len(frames) < size {
		frames.Unmap()
		err = wire.Errorf(protocol.CodeInvalid, "the stream's memory is %d bytes, and its frames need %d", len(frames), size)
	}
	return stream{m.Desc, frames}, err
}

func (c *conn) updateStream(seq uint64, m *wire.UpdateStream) error {
	s, known := c.streams[m.Handle]
	c.do(m.Handle, func() error {
		defer c.reply(seq, &wire.Done{}, nil)
		if _, err := c.client.View(m.Handle); err != nil { // the first cause, if its creation failed
			return err
		}
		if !known || m.Frame < 0 || m.Frame >= wire.StreamFrames {
			return wire.Errorf(protocol.CodeInvalid, "not a stream with a frame %d", m.Frame)
		}
		size := s.desc.FrameBytes()
		return c.client.WriteFrame(m.Handle, s.desc, s.frames[m.Frame*size:][:size])
	})
	return nil
}

// endStream unmaps h's frames, if it has any, after the work that reads them.
func (c *conn) endStream(h wire.Handle) {
	if s, ok := c.streams[h]; ok {
		delete(c.streams, h)
		c.queue.post(job{run: func() error {
			s.frames.Unmap()
			return nil
		}})
	}
}
