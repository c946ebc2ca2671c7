package client

import (
	"errors"
	"fmt"
	"net"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Small requests wait a moment for company, since each write wakes the server.
const (
	lingerFor   = time.Millisecond
	lingerBytes = 2048 // of messages
)

// send queues a request that has no reply. The caller holds mu.
func (c *Conn) send(m wire.Message, files ...int) error {
	_ = c.endList()
	c.out.Encode(m, 0, len(files))
	if len(files) > 0 {
		return c.write(files...)
	}
	return c.linger()
}

// linger has what has been encoded written soon.
func (c *Conn) linger() error {
	if c.out.Len() >= lingerBytes {
		return c.write()
	}
	if !c.lingering {
		c.lingering = true
		c.lateWrite.Reset(lingerFor)
	}
	return c.replies.err()
}

// writeLate sends what is still lingering.
func (c *Conn) writeLate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.write() // a failure ends the connection, which the next call reports
}

// writeLast is writeLate for Close, and never waits. Without it, the server would take the
// last resources that were released for leaks.
func (c *Conn) writeLast() {
	if !c.mu.TryLock() {
		return
	}
	defer c.mu.Unlock()
	if !c.lingering { // which is always so if the connection never had a link
		return
	}
	if raw, err := c.replies.link.Load().socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.Send(int(fd), c.out.Next(c.out.Len()), unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL) })
	}
}

// ask writes a request, whose reply is decoded into result if that is not nil.
// The caller holds mu.
func (c *Conn) ask(m, result wire.Message, files ...int) *pending {
	p := c.askLater(m, result, files...)
	_ = c.write(files...) // a failure reaches whoever waits
	return p
}

// askLater is ask, but leaves the request for the next write.
func (c *Conn) askLater(m, result wire.Message, files ...int) *pending {
	_ = c.endList()
	c.seq++
	p := c.replies.expect(c.seq, wire.OpOf(m), result)
	c.out.Encode(m, c.seq, len(files))
	return p
}

// call makes a request that names no resource, and waits for its reply.
func (c *Conn) call(m, result wire.Message) error {
	return c.retry(func() error { return c.callOnce(m, result) })
}

func (c *Conn) callOnce(m, result wire.Message) error {
	c.mu.Lock()
	p := c.ask(m, result)
	c.mu.Unlock()
	return p.wait()
}

// write sends what has been encoded. The caller holds mu.
func (c *Conn) write(files ...int) error {
	if c.lingering {
		c.lingering = false
		c.lateWrite.Stop()
	}
	// The server stops reading once it holds too many replies, and nobody may be waiting for them.
	const mostUnread = 256
	if c.seq > c.replies.acked.Load()+mostUnread {
		c.replies.poll()
	}
	data := c.out.Next(c.out.Len())
	socket := c.replies.link.Load().socket
	var err error
	if len(files) > 0 {
		data, err = c.writeFiles(socket, data, files)
	}
	if err == nil && len(data) > 0 {
		_, err = socket.Write(data)
	}
	if errors.Is(err, unix.EPIPE) || errors.Is(err, unix.ECONNRESET) || errors.Is(err, net.ErrClosed) {
		c.replies.drain() // the server's last message says why it hung up
	} else if err != nil {
		c.replies.fail(fmt.Errorf("%w: %w", ErrClosed, err))
	}
	return c.replies.err()
}

// writeFiles sends descriptors with as much of data as the socket takes, and returns the rest.
//
// Linux refuses them while more of the user's are in flight than this process may have open.
// That passes as they are received, but nothing tells when.
func (c *Conn) writeFiles(socket *net.UnixConn, data []byte, files []int) (rest []byte, err error) {
	for try := 1; ; try++ {
		n, _, err := socket.WriteMsgUnix(data, unix.UnixRights(files...), nil)
		if err == nil {
			return data[n:], nil
		}
		if !errors.Is(err, unix.ETOOMANYREFS) {
			return nil, err
		}
		c.replies.poll() // the server may be waiting for room before it reads on
		pauseForFiles(min(try, loadTries))
	}
}
