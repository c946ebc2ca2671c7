package client

import (
	"errors"
	"image"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/client/internal/callback"
	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// StreamFormat is the layout of a stream's frames.
type StreamFormat = protocol.StreamFormat

// These are the stream formats. In the YCbCr ones, chroma has half the width and height, rounded up.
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

	mu       callback.Mutex // lets one Update run at a time
	next     int
	uploaded [wire.StreamFrames]*transport.Pending
}

// Plane is one plane of a [Stream]'s frame.
type Plane struct {
	Data   []byte
	Stride int // bytes from one row to the next
}

// frames is a stream's memory. It stays mapped until the handle has gone and no Update is using it.
type frames struct {
	mem  shm.Memory
	refs atomic.Int32

	// Conn.mu guards these, which are for another server.
	file   int    // -1 once the handle has gone
	last   int    // the frame that the texture shows, or -1
	writes uint32 // the slot's Writes when that frame was sent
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
	s.texture, err = createTexture(c, desc.Texture(), false, func(h wire.Handle) error {
		if err := wire.CheckLimit("streams", int64(countStreams(c)+1), wire.MaxStreams); err != nil {
			return err
		}
		mem, fd, err := shm.Create("gpusrv-stream", wire.StreamFrames*desc.FrameBytes())
		if err != nil {
			return err
		}
		if err := c.out.Send(&wire.CreateStream{Handle: h, Desc: desc}, fd); err != nil {
			mem.Unmap()
			wire.CloseFiles([]int{fd})
			return err
		}
		s.frames.mem, s.frames.file, s.frames.last = mem, fd, -1
		c.handles.Version(h).Reload = streamMaker(c, h, desc, s.frames)
		s.frames.refs.Store(1)
		c.handles.Attach(h, s.frames)
		return nil
	})
	return unlessError(s, err)
}

// streamMaker returns the Maker of a stream. That sends the same memory again, which still holds the last frame.
func streamMaker(c *Conn, own wire.Handle, desc wire.StreamDesc, f *frames) handle.Maker {
	return func(h wire.Handle, _ []wire.Handle) (func() error, error) {
		if f.file < 0 || c.handles.At(own).Writes != f.writes {
			return nil, errors.New("its stream has been released, or drawn over since the last frame")
		}
		if err := c.out.Send(&wire.CreateStream{Handle: h, Desc: desc}, f.file); err != nil || f.last < 0 {
			return nil, err
		}
		return c.out.Ask(&wire.UpdateStream{Handle: h, Frame: f.last}, nil).Wait, nil
	}
}

// Detach closes the stream's descriptor, and drops the handle's reference to the memory.
func (f *frames) Detach() {
	wire.CloseFiles([]int{f.file})
	f.file = -1
	f.release()
}

func isStream(c *Conn, h wire.Handle) bool {
	_, is := c.handles.Attachments()[h].(*frames)
	return is
}

func countStreams(c *Conn) (n int) {
	for h := range c.handles.Attachments() {
		n += int(bit(isStream(c, h)))
	}
	return n
}

// Texture returns the texture that shows the latest frame. A clone of it keeps that frame.
func (s *Stream) Texture() *Texture { return orZero(s).texture }

// Update has fill write the next frame, and sends it. The planes hold some earlier frame, and must not be used after
// fill returns. Update waits only if the server has not yet taken the three frames before.
func (s *Stream) Update(fill func(planes []Plane)) error {
	res := s.resource()
	c := res.conn
	if err := c.checkCaller(); err != nil {
		return err
	}
	if fill == nil {
		return errNilArgument("function")
	}
	if s.mu.InCallback() {
		return errInCallback("stream")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if uploaded := s.uploaded[s.next]; uploaded != nil {
		s.uploaded[s.next] = nil
		_ = uploaded.Wait() // a failure here is the connection's, which is reported below
	}
	if err := res.use(func() error {
		err := c.in.Err()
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
	s.mu.Call(func() { fill(planes) })
	return res.useForWrite(func() error {
		s.frames.last, s.frames.writes = s.next, c.handles.At(res.handle).Writes
		s.uploaded[s.next] = c.out.Ask(&wire.UpdateStream{Handle: res.handle, Frame: s.next}, nil)
		s.next = (s.next + 1) % wire.StreamFrames
		return c.in.Err()
	})
}

// Release frees the stream and its texture. Releasing the texture does the same.
func (s *Stream) Release() { s.resource().release() }

// Lost returns why a recovery has lost the stream, or nil: see [Texture.Lost].
func (s *Stream) Lost() error { return s.resource().lost() }

// SetLabel names the stream in statistics: see [Texture.SetLabel].
func (s *Stream) SetLabel(label string) error { return s.resource().setLabel(label) }

func (s *Stream) resource() *resource { return orZero(orZero(s).texture).res.orPlaceholder("stream") }
