package transport

import (
	"cmp"
	"slices"
	"time"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// ChunkBytes is small enough for a chunk to stay in the CPU's cache between the client's copy and the server's. The
	// lowest free chunk is always the next used, so only as many pages are touched as are in flight.
	ChunkBytes = 256 << 10
	chunkCount = 32
	// The server's CloseReason lies after the chunks.
	stagingBytes     = chunkCount * ChunkBytes
	closeReasonBytes = int(unsafe.Sizeof(wire.CloseReason{}))
	// A chunk that has not been used for this long, at most twice over, is given back to the system.
	stagingIdle = 200 * time.Millisecond
)

// staging is the shared memory that bulk bytes travel through. A chunk is written again only after the server
// has answered a request that followed its last use.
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

// NewStagingMemory returns the shared memory for one link, and its descriptor.
func NewStagingMemory() (shm.Memory, int, error) {
	return shm.Create("gpusrv-staging", stagingBytes+closeReasonBytes)
}

func (s *Sender) isFree(k chunk) bool {
	return k.reading == 0 && k.until <= s.in.acked.Load()
}

// Stage ends the open batch, and returns n bytes of staging with their span, for the request that is sent next.
func (s *Sender) Stage(n int) ([]byte, wire.Span, error) {
	_ = s.endBatch()
	room, err := s.reserve(n)
	if err != nil {
		return nil, wire.Span{}, err
	}
	return room[:n], s.commit(n), nil
}

// reserve returns the free end of the current chunk, moving on to another chunk if that is less than n bytes.
func (s *Sender) reserve(n int) ([]byte, error) {
	m := &s.staging
	if err := s.in.Err(); err != nil {
		return nil, err
	}
	if s.isFree(m.chunks[m.current]) {
		m.used = 0
	}
	if m.used == 0 || ChunkBytes-m.used < n {
		if err := s.nextChunk(); err != nil {
			return nil, err
		}
	}
	k := &m.chunks[m.current]
	if !k.resident && n > ChunkBytes/2 {
		m.mem[m.current*ChunkBytes:][:ChunkBytes].Populate()
	}
	k.resident, k.recent = true, true
	if m.sweeper == nil {
		m.sweeper = time.AfterFunc(stagingIdle, s.sweep)
	}
	return m.mem[m.current*ChunkBytes:][m.used:ChunkBytes], nil
}

// nextChunk waits only when every chunk is in flight.
func (s *Sender) nextChunk() error {
	m := &s.staging
	if m.chunks[m.current].until > s.seq {
		s.Encode(&wire.Ack{}, true)
		if err := s.Write(); err != nil {
			return err
		}
	}
	first := func() int { return slices.IndexFunc(m.chunks[:], s.isFree) }
	if i := first(); i < 0 || i > 1 {
		s.in.Poll() // a lower one, which is still in the cache, may have come free
	}
	return s.in.await(func() bool {
		i := first()
		if i >= 0 {
			m.current, m.used = i, 0
		}
		return i >= 0
	})
}

// commit takes the first n reserved bytes, for the request that is sent next.
func (s *Sender) commit(n int) wire.Span {
	const align = 64 // a cache line
	m := &s.staging
	span := wire.Span{Offset: m.current*ChunkBytes + m.used, Length: n}
	m.used += (n + align - 1) / align * align
	m.chunks[m.current].until = s.seq + 1
	return span
}

// sweep gives idle chunks back, and stops running when none is left.
func (s *Sender) sweep() {
	s.lock.Lock()
	defer s.lock.Unlock()
	m := &s.staging
	s.in.Poll()
	if s.in.Err() != nil {
		return
	}
	if k := &m.chunks[m.current]; !k.recent {
		if k.until > s.seq {
			s.Ask(&wire.Ack{}, nil) // so that the next sweep finds it free
		}
		s.onIdle()
	}
	resident := false
	for i := range m.chunks {
		k := &m.chunks[i]
		if k.resident && !k.recent && s.isFree(*k) {
			m.mem[i*ChunkBytes:][:ChunkBytes].Discard()
			k.resident = false
		}
		k.recent = false
		resident = resident || k.resident
	}
	if resident {
		m.sweeper.Reset(stagingIdle)
	} else {
		m.sweeper = nil
	}
}

// replace switches to the memory of a new link, and forgets what was in flight on the old one.
func (s *staging) replace(mem shm.Memory) {
	s.mem.Unmap()
	*s = staging{mem: mem, sweeper: s.sweeper}
}

// Close unmaps the staging memory of a connection that has ended.
func (s *Sender) Close() {
	if s.staging.sweeper != nil {
		s.staging.sweeper.Stop()
	}
	s.staging.mem.Unmap()
}

// Payload sends the bulk bytes of one request, in as many parts as they take. The Sender's lock is held throughout.
type Payload struct {
	out     *Sender
	request wire.Message // the message that carries the next part
	data    *wire.Span   // its Data field
}

// Payload starts the request m, whose Data field is data.
func (s *Sender) Payload(m wire.Message, data *wire.Span) Payload { return Payload{s, m, data} }

// Add sends n bytes, at most ChunkBytes, that fill writes.
func (p *Payload) Add(n int, fill func([]byte)) error {
	room, span, err := p.out.Stage(n)
	if err != nil {
		return err
	}
	fill(room)
	*p.data = span
	err = p.out.Send(p.request)
	if err == nil && n >= ChunkBytes/4 {
		err = p.out.Write() // the server can copy this part while the next is filled
	}
	more := new(wire.More)
	p.request, p.data = more, &more.Data
	return err
}

// SendBytes sends the request m, whose Data field is data, with the concatenation of a and b as its payload.
// It sends nothing if both are empty.
func (s *Sender) SendBytes(m wire.Message, data *wire.Span, a, b []byte) (err error) {
	for p := s.Payload(m, data); len(a)+len(b) > 0 && err == nil; {
		err = p.Add(min(len(a)+len(b), ChunkBytes), func(dst []byte) {
			n := copy(dst, a)
			a, b = a[n:], b[copy(dst[n:], b):]
		})
	}
	return err
}

// Download reads bulk bytes from the server. It keeps a few parts in flight, so that the server reads one while the
// last is copied out. The Sender's lock is held throughout, so no other goroutine's write falls between two parts.
type Download struct {
	out  *Sender
	sent []downloadPart
	err  error
}

// Download starts an empty download.
func (s *Sender) Download() Download { return Download{out: s} }

// downloadPart keeps its chunk of staging taken until its bytes have been copied out.
type downloadPart struct {
	room  []byte
	chunk *chunk
	reply *Pending
	take  func([]byte)
}

// Add asks for n bytes, at most ChunkBytes, and reports whether all parts so far have succeeded.
func (d *Download) Add(n int, request func(into wire.Span) wire.Message, take func([]byte)) bool {
	const ahead = 8
	if len(d.sent) == ahead {
		d.takeOldest()
	}
	room, span, err := d.out.Stage(n)
	d.err = cmp.Or(d.err, err)
	if d.err != nil {
		return false
	}
	k := &d.out.staging.chunks[d.out.staging.current]
	k.reading++
	d.sent = append(d.sent, downloadPart{room, k, d.out.AskBarrier(request(span), nil), take})
	return true
}

func (d *Download) takeOldest() {
	p := d.sent[0]
	d.err = cmp.Or(d.err, p.reply.Wait())
	if d.err == nil {
		p.take(p.room)
	}
	p.chunk.reading--
	d.sent = d.sent[1:]
}

// Finish waits for the rest, and returns the first error.
func (d *Download) Finish() error {
	for len(d.sent) > 0 {
		d.takeOldest()
	}
	return d.err
}

// DownloadBytes fills dst. It asks even for an empty one, since the reply carries errors too.
func (s *Sender) DownloadBytes(dst []byte, request func(at int, into wire.Span) wire.Message) error {
	d := s.Download()
	for at := 0; at == 0 || at < len(dst); at += ChunkBytes {
		part := dst[at:min(at+ChunkBytes, len(dst))]
		if !d.Add(len(part), func(into wire.Span) wire.Message { return request(at, into) }, func(room []byte) { copy(part, room) }) {
			break
		}
	}
	return d.Finish()
}
