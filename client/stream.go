package client

import (
	"errors"
	"image"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// StreamFormat is the layout of a stream's frames.
type StreamFormat = protocol.StreamFormat

// The stream formats. In the YCbCr ones, chroma has half the width and height,
// rounded up.
const (
	StreamRGBA = protocol.StreamRGBA // one plane of premultiplied RGBA8
	StreamNV12 = protocol.StreamNV12 // Y, then Cb and Cr interleaved
	StreamI420 = protocol.StreamI420 // Y, then Cb, then Cr
)

// StreamOptions describe a stream's frames. YCbCr is taken to be as in HD video
// unless they say otherwise; JPEG and image.YCbCr are BT601 and FullRange.
type StreamOptions struct {
	_ struct{}

	Format    StreamFormat
	BT601     bool // rather than BT.709
	FullRange bool // Y spans 0 to 255 rather than 16 to 235
}

// Stream feeds a texture that changes every frame, such as video. Frames are
// filled in memory that the server uploads from, and are never hashed or shared.
type Stream struct {
	texture *Texture
	desc    wire.StreamDesc
	frames  *frames

	mu       callbackMutex // lets one Update run at a time
	next     int
	uploaded [wire.StreamFrames]*pending
}

// Plane is one plane of a [Stream]'s frame.
type Plane struct {
	Data   []byte
	Stride int // bytes from one row to the next
}

// frames is a stream's memory. It stays mapped until the handle has gone and no
// Update is using it.
type frames struct {
	mem  shm.Memory
	refs atomic.Int32

	// Conn.mu guards these, which are for another server.
	file   int    // -1 once the handle has gone
	last   int    // the frame that the texture shows, or -1
	writes uint32 // its slot's count then
}

func (f *frames) release() {
	if f.refs.Add(-1) == 0 {
		f.mem.Unmap()
	}
}

// NewStream makes a stream whose texture starts transparent.
func (c *Conn) NewStream(size image.Point, opts StreamOptions) (*Stream, error) {
	desc := wire.StreamDesc{Width: size.X, Height: size.Y, Format: opts.Format, BT601: opts.BT601, FullRange: opts.FullRange}
	if err := desc.Check(); err != nil {
		return nil, err
	}
	if err := wire.CheckLimit("stream side", int64(max(size.X, size.Y)), int64(c.Info().TextureSide)); err != nil {
		return nil, err
	}
	s := &Stream{desc: desc, frames: new(frames)}
	var err error
	s.texture, err = c.createTexture(desc.Texture(), false, func(h wire.Handle) error {
		if err := wire.CheckLimit("streams", int64(len(c.streams)+1), wire.MaxStreams); err != nil {
			return err
		}
		mem, fd, err := shm.Create("gpusrv-stream", wire.StreamFrames*desc.FrameBytes())
		if err != nil {
			return err
		}
		if err := c.send(&wire.CreateStream{Handle: h, Desc: desc}, fd); err != nil {
			mem.Unmap()
			wire.CloseFiles([]int{fd})
			return err
		}
		s.frames.mem, s.frames.file, s.frames.last = mem, fd, -1
		c.version(h).reload = c.streamMaker(h, desc, s.frames)
		s.frames.refs.Store(1)
		c.streams[h] = s.frames
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// streamMaker shares the same memory, in which the last frame still lies.
func (c *Conn) streamMaker(own wire.Handle, desc wire.StreamDesc, f *frames) maker {
	return func(h wire.Handle, _ []wire.Handle) (func() error, error) {
		if f.file < 0 || c.handles.at(own).writes != f.writes {
			return nil, errors.New("its stream has been released, or drawn over since the last frame")
		}
		if err := c.send(&wire.CreateStream{Handle: h, Desc: desc}, f.file); err != nil || f.last < 0 {
			return nil, err
		}
		return c.ask(&wire.UpdateStream{Handle: h, Frame: f.last}, nil).wait, nil
	}
}

// endStream lets go of h's frames, if it has any. The caller holds mu.
func (c *Conn) endStream(h wire.Handle) {
	if f, ok := c.streams[h]; ok {
		delete(c.streams, h)
		wire.CloseFiles([]int{f.file})
		f.file = -1
		f.release()
	}
}

// Texture is where the latest frame shows. A clone of it keeps that frame.
func (s *Stream) Texture() *Texture { return s.orPlaceholder().texture }

// Update has fill write the next frame, and sends it. The planes hold some
// earlier frame, and must not be used after fill returns. Update waits only if
// the server has not yet taken the three frames before.
func (s *Stream) Update(fill func(planes []Plane)) error {
	s = s.orPlaceholder()
	res, c := s.texture.res, s.texture.res.conn
	if err := c.refusal(); err != nil {
		return err
	}
	if fill == nil {
		return errNilArgument("function")
	}
	if s.mu.inCallback() {
		return errInCallback("stream")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if uploaded := s.uploaded[s.next]; uploaded != nil {
		s.uploaded[s.next] = nil
		_ = uploaded.wait() // a failure here is the connection's, which is reported below
	}
	if err := res.use(func() error {
		err := c.replies.err()
		if err == nil {
			s.frames.refs.Add(1)
		}
		return err
	}); err != nil {
		return err
	}
	defer s.frames.release()

	var planes []Plane
	rest := s.frames.mem[s.next*s.desc.FrameBytes():]
	for _, shape := range s.desc.Planes() {
		n := shape.X * shape.Y
		planes, rest = append(planes, Plane{rest[:n:n], shape.X}), rest[n:]
	}
	s.mu.call(func() { fill(planes) })
	return res.alter(func() error {
		s.frames.last, s.frames.writes = s.next, c.handles.at(res.handle).writes
		s.uploaded[s.next] = c.ask(&wire.UpdateStream{Handle: res.handle, Frame: s.next}, nil)
		s.next = (s.next + 1) % wire.StreamFrames
		return c.replies.err()
	})
}

// Release gives up the stream and its texture. Releasing the texture does the
// same.
func (s *Stream) Release() { s.orPlaceholder().texture.Release() }
