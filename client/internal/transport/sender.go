package transport

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client/internal/backoff"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Small requests wait briefly to share a write, since each write wakes the server.
const (
	writeDelay    = time.Millisecond
	maxQueueBytes = 2048
)

// Sender encodes requests and writes them in the order of the calls. The caller of each method holds
// the lock that NewSender was given, unless the method says otherwise. A method's error is the
// connection's: while only the link is cut, requests succeed and are discarded.
type Sender struct {
	lock      sync.Locker
	in        *Receiver
	endBatch  func() error
	onIdle    func()
	encoder   wire.Encoder
	seq       uint64      // the sequence number of the last request that has one
	lateWrite *time.Timer // writes what is queued
	scheduled bool        // lateWrite is running
	staging   staging
}

// NewSender returns a Sender whose replies go to in. It calls endBatch before each request, for its owner
// to encode any draws that come first, and onIdle when nothing has been staged for a while.
func NewSender(lock sync.Locker, in *Receiver, endBatch func() error, onIdle func()) *Sender {
	s := &Sender{lock: lock, in: in, endBatch: endBatch, onIdle: onIdle}
	s.lateWrite = time.AfterFunc(time.Hour, func() {
		lock.Lock()
		defer lock.Unlock()
		_ = s.Write() // A failure ends the connection, which the next call reports.
	})
	s.lateWrite.Stop()
	return s
}

// NextSeq returns the sequence number that the next request with a reply will have.
func (s *Sender) NextSeq() uint64 { return s.seq + 1 }

// Encode queues a request ahead of the open batch, and leaves it for the next write. If the request is
// numbered the server answers it, and an error goes to [Receiver.TakeUnawaited] unless Expect follows.
func (s *Sender) Encode(m wire.Message, numbered bool) {
	seq := uint64(0)
	if numbered {
		s.seq++
		seq = s.seq
	}
	s.encoder.Encode(m, seq, 0)
}

// Expect returns the last numbered request, which has not been written yet and has no result to decode.
func (s *Sender) Expect() *Pending { return s.in.expect(s.seq, false, nil) }

// Send queues a request that has no reply, and has it written soon.
func (s *Sender) Send(m wire.Message, files ...int) error {
	_ = s.endBatch()
	s.encoder.Encode(m, 0, len(files))
	if len(files) > 0 {
		return s.Write(files...)
	}
	return s.WriteSoon()
}

// Ask writes a request, whose reply is decoded into result if that is not nil.
func (s *Sender) Ask(m, result wire.Message, files ...int) *Pending {
	p := s.queue(m, result, false, len(files))
	_ = s.Write(files...) // A failure reaches whoever waits.
	return p
}

// AskBarrier is Ask for a request that the server answers only when it has carried out all earlier ones.
// A recovery then knows that their work was done.
func (s *Sender) AskBarrier(m, result wire.Message) *Pending {
	p := s.queue(m, result, true, 0)
	_ = s.Write() // A failure reaches whoever waits.
	return p
}

// AskLater is Ask, but leaves the request for the next write.
func (s *Sender) AskLater(m, result wire.Message) *Pending { return s.queue(m, result, false, 0) }

// Sync waits for all earlier requests, and returns the first error among them that no reply has carried.
func (s *Sender) Sync() error { return s.AskBarrier(&wire.Sync{}, nil).Wait() }

// SyncLater queues the request of Sync for the next write, and does not wait.
func (s *Sender) SyncLater() *Pending { return s.queue(&wire.Sync{}, nil, true, 0) }

// CollectErrors has the first error among the requests so far sent to [Receiver.TakeUnawaited], so that
// no later request's reply carries it.
func (s *Sender) CollectErrors() {
	_ = s.endBatch()
	s.Encode(&wire.Sync{}, true)
	_ = s.WriteSoon() // A failure ends the connection, which the next call reports.
}

func (s *Sender) queue(m, result wire.Message, barrier bool, files int) *Pending {
	_ = s.endBatch()
	s.seq++
	p := s.in.expect(s.seq, barrier, result)
	s.encoder.Encode(m, s.seq, files)
	return p
}

// WriteSoon has the queued requests written within writeDelay.
func (s *Sender) WriteSoon() error {
	if s.encoder.Len() >= maxQueueBytes {
		return s.Write()
	}
	if !s.scheduled {
		s.scheduled = true
		s.lateWrite.Reset(writeDelay)
	}
	return s.in.Err()
}

// TryWrite writes as much of what WriteSoon has left as the socket takes without waiting. The connection
// must end afterwards.
func (s *Sender) TryWrite() {
	if raw, err := s.in.Link().socket.SyscallConn(); err == nil && s.scheduled {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.Send(int(fd), s.encoder.Next(s.encoder.Len()), unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL)
		})
	}
}

// Flush ends the open batch, and writes all that is queued.
func (s *Sender) Flush() error { return cmp.Or(s.endBatch(), s.Write()) }

// Write writes the queued requests, and leaves the open batch as it is.
func (s *Sender) Write(files ...int) error {
	if s.scheduled {
		s.scheduled = false
		s.lateWrite.Stop()
	}
	// The server stops reading once it holds too many replies, and nobody may be waiting for them.
	const mostUnread = 256
	if s.seq > s.in.acked.Load()+mostUnread {
		s.in.Poll()
	}
	data := s.encoder.Next(s.encoder.Len())
	socket := s.in.Link().socket
	var err error
	if len(files) > 0 {
		data, err = s.writeFiles(socket, data, files)
	}
	if err == nil && len(data) > 0 {
		_, err = socket.Write(data)
	}
	if errors.Is(err, unix.EPIPE) || errors.Is(err, unix.ECONNRESET) || errors.Is(err, net.ErrClosed) {
		s.in.Drain() // the server's last message says why it hung up
	} else if err != nil {
		s.in.Fail(fmt.Errorf("%w: %w", ErrClosed, err))
	}
	return s.in.Err()
}

// writeFiles sends descriptors with as much of data as the socket takes, and returns the rest.
//
// Linux refuses them while more of the user's are in flight than this process may have open.
// That passes as they are received, but nothing tells when.
func (s *Sender) writeFiles(socket *net.UnixConn, data []byte, files []int) (rest []byte, err error) {
	for try := 1; ; try++ {
		n, _, err := socket.WriteMsgUnix(data, unix.UnixRights(files...), nil)
		if err == nil {
			return data[n:], nil
		}
		if !errors.Is(err, unix.ETOOMANYREFS) {
			return nil, err
		}
		s.in.Poll() // the server may be waiting for room before it reads on
		backoff.SleepForFiles(min(try, backoff.FileTries))
	}
}

// The server works on wire.MaxLoads of a connection's loads and compilations at once, and one more
// would hold up all of its other calls. A load stops counting as soon as its reply has come, whether or
// not its caller has taken the reply, since the caller may be in an fs.FS that is itself waiting to load.

// AwaitLoadRoom returns when another load may be sent. The caller does not hold the lock.
func (s *Sender) AwaitLoadRoom() {
	_ = s.in.await(s.in.hasLoadRoom) // A failure reaches whoever waits for the request.
}

// LockForLoad takes the lock at a time when another load may be sent.
func (s *Sender) LockForLoad() {
	for {
		s.AwaitLoadRoom()
		s.lock.Lock()
		s.in.mu.Lock()
		free := s.in.hasLoadRoom()
		s.in.mu.Unlock()
		if free {
			return
		}
		s.lock.Unlock()
	}
}

// AskLoad is Ask for a load or a compilation. The caller has held the lock since LockForLoad.
func (s *Sender) AskLoad(m, result wire.Message, files ...int) *Pending {
	p := s.Ask(m, result, files...)
	s.in.mu.Lock()
	defer s.in.mu.Unlock()
	s.in.loads = append(s.in.loads, p)
	return p
}

// hasLoadRoom runs under mu.
func (r *Receiver) hasLoadRoom() bool {
	r.loads = slices.DeleteFunc(r.loads, func(p *Pending) bool { return p.answered })
	return len(r.loads) < wire.MaxLoads || r.Err() != nil
}
