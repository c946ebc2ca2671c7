package client

import (
	"slices"
	"time"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// Chunks are small enough to stay in the CPU's cache between the client's
	// copy and the server's, and the lowest free one is always the next used, so
	// only as many pages are touched as are in flight.
	chunkBytes = 256 << 10
	chunkCount = 32
	// The server's CloseReason lies after the chunks.
	stagingBytes     = chunkCount * chunkBytes
	closeReasonBytes = int(unsafe.Sizeof(wire.CloseReason{}))
	// A chunk that has not been used for this long, at most twice over, is given
	// back to the system.
	stagingIdle = 200 * time.Millisecond
)

// staging is the shared memory that bulk bytes travel through. Conn.mu guards
// it.
type staging struct {
	mem     shm.Memory
	chunks  [chunkCount]chunk
	current int         // the chunk being filled
	used    int         // how much of it is taken
	sweeper *time.Timer // nil while no page is resident
}

type chunk struct {
	until    uint64 // the server is done with it once this request is answered
	reading  int    // replies that have been written to it, or will be, and are not copied out yet
	resident bool
	recent   bool // used since the last sweep
}

func newStagingMemory() (shm.Memory, int, error) {
	return shm.Create("gpusrv-staging", stagingBytes+closeReasonBytes)
}

func (c *Conn) isFree(k chunk) bool {
	return k.reading == 0 && k.until <= c.replies.acked.Load()
}

// stage ends the draw list, so that calls keep their order, and returns n bytes
// with their span, for the request that is sent next. The caller holds mu.
func (c *Conn) stage(n int) ([]byte, wire.Span, error) {
	_ = c.endList()
	room, err := c.reserve(n)
	if err != nil {
		return nil, wire.Span{}, err
	}
	return room[:n], c.commit(n), nil
}

// reserve returns the free end of the current chunk, moving on to another chunk
// if that is less than n bytes.
func (c *Conn) reserve(n int) ([]byte, error) {
	s := &c.staging
	if err := c.replies.err(); err != nil {
		return nil, err
	}
	if c.isFree(s.chunks[s.current]) {
		s.used = 0
	}
	if s.used == 0 || chunkBytes-s.used < n {
		if err := c.nextChunk(); err != nil {
			return nil, err
		}
	}
	k := &s.chunks[s.current]
	if !k.resident && n > chunkBytes/2 {
		s.mem[s.current*chunkBytes:][:chunkBytes].Populate()
	}
	k.resident, k.recent = true, true
	if s.sweeper == nil {
		s.sweeper = time.AfterFunc(stagingIdle, c.sweep)
	}
	return s.mem[s.current*chunkBytes:][s.used:chunkBytes], nil
}

// nextChunk waits only when every chunk is in flight.
func (c *Conn) nextChunk() error {
	s := &c.staging
	if s.chunks[s.current].until > c.seq {
		c.seq++
		c.out.Encode(&wire.Ack{}, c.seq, 0)
		if err := c.write(); err != nil {
			return err
		}
	}
	first := func() int { return slices.IndexFunc(s.chunks[:], c.isFree) }
	if i := first(); i < 0 || i > 1 {
		c.replies.poll() // a lower one, which is still in the cache, may have come free
	}
	return c.replies.await(func() bool {
		i := first()
		if i >= 0 {
			s.current, s.used = i, 0
		}
		return i >= 0
	})
}

// commit takes the first n reserved bytes, for the request that is sent next.
func (c *Conn) commit(n int) wire.Span {
	const align = 64 // a cache line
	s := &c.staging
	span := wire.Span{Offset: s.current*chunkBytes + s.used, Length: n}
	s.used += (n + align - 1) / align * align
	s.chunks[s.current].until = c.seq + 1
	return span
}

// sweep gives idle chunks back, and stops running when none is left.
func (c *Conn) sweep() {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &c.staging
	c.replies.poll()
	if c.replies.err() != nil {
		return
	}
	if k := &s.chunks[s.current]; !k.recent {
		if k.until > c.seq {
			c.ask(&wire.Ack{}, nil) // so that the next sweep finds it free
		}
		if c.list.target == nil {
			c.list.room = nil
		}
	}
	resident := false
	for i := range s.chunks {
		k := &s.chunks[i]
		if k.resident && !k.recent && c.isFree(*k) {
			s.mem[i*chunkBytes:][:chunkBytes].Discard()
			k.resident = false
		}
		k.recent = false
		resident = resident || k.resident
	}
	if resident {
		s.sweeper.Reset(stagingIdle)
	} else {
		s.sweeper = nil
	}
}

// replace forgets all that was on its way to another server.
func (s *staging) replace(mem shm.Memory) {
	s.mem.Unmap()
	*s = staging{mem: mem, sweeper: s.sweeper}
}

func (s *staging) close() {
	if s.sweeper != nil {
		s.sweeper.Stop()
	}
	s.mem.Unmap()
}

// payload sends the bulk bytes of one request, in as many parts as they take.
// Conn.mu is held throughout.
type payload struct {
	c       *Conn
	request wire.Message // what carries the next part
	data    *wire.Span   // its Data field
}

// add sends n bytes, at most chunkBytes, that fill writes.
func (p *payload) add(n int, fill func([]byte)) error {
	room, span, err := p.c.stage(n)
	if err != nil {
		return err
	}
	fill(room)
	*p.data = span
	err = p.c.send(p.request)
	if err == nil && n >= chunkBytes/4 {
		err = p.c.write() // the server can copy this part while the next is filled
	}
	more := new(wire.More)
	p.request, p.data = more, &more.Data
	return err
}

// addBytes sends the concatenation of a and b.
func (p *payload) addBytes(a, b []byte) error {
	for len(a)+len(b) > 0 {
		if err := p.add(min(len(a)+len(b), chunkBytes), func(dst []byte) {
			n := copy(dst, a)
			a, b = a[n:], b[copy(dst[n:], b):]
		}); err != nil {
			return err
		}
	}
	return nil
}
