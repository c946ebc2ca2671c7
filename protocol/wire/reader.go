package wire

import (
	"encoding/binary"
	"io"
	"net"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
)

// LostFile takes the place of a descriptor that the receiver could not accept.
const LostFile = -1

// Reader takes messages, and the descriptors that come with them, off a socket.
type Reader struct {
	// Admit, if set, is called with each descriptor as it arrives. If it refuses one, the Reader closes that descriptor
	// and those after it, and reports them as LostFile.
	Admit func(fd int) bool

	conn    *net.UnixConn
	limit   int64
	buf     []byte // received; buf[next:] is not yet returned
	next    int
	body    []byte
	control []byte
	files   []int // received, oldest first
	offered int   // how many of files belong to the current message
	decoder decoder
}

// NewReader returns a Reader that refuses bodies longer than limit.
func NewReader(conn *net.UnixConn, limit int64) *Reader {
	return &Reader{
		conn: conn, limit: limit,
		buf:     make([]byte, 0, 4096),
		control: make([]byte, unix.CmsgSpace(4*MaxFiles)),
	}
}

// Next moves to the next message, and closes descriptors of the last one that
// were not taken. After an error the stream is unusable.
func (r *Reader) Next() (Header, error) {
	CloseFiles(r.TakeFiles())
	if err := r.fill(headerBytes); err != nil {
		return Header{}, err
	}
	head := r.buf[r.next:]
	length := int64(binary.LittleEndian.Uint32(head))
	h := Header{
		Op:    Op(binary.LittleEndian.Uint16(head[4:])),
		Files: int(binary.LittleEndian.Uint16(head[6:])),
		Seq:   binary.LittleEndian.Uint64(head[8:]),
	}
	if err := CheckLimit("message bytes", length, r.limit); err != nil {
		return h, err
	}
	if err := CheckLimit("descriptors with a message", int64(h.Files), MaxFiles); err != nil {
		return h, err
	}
	if lost := slices.Index(r.files, LostFile); lost >= 0 && lost < h.Files {
		r.files = slices.Insert(r.files, lost, slices.Repeat([]int{LostFile}, h.Files-lost-1)...)
	}
	if h.Files > len(r.files) {
		return h, Errorf(protocol.CodeMalformed, "message %d announces %d descriptors but %d came", h.Op, h.Files, len(r.files))
	}
	size := headerBytes + int(length)
	if err := r.fill(size); err != nil {
		return h, err
	}
	r.body = r.buf[r.next+headerBytes : r.next+size]
	r.next += size
	r.offered = h.Files
	return h, nil
}

// Buffered reports whether Next can return without waiting.
func (r *Reader) Buffered() bool {
	rest := r.buf[r.next:]
	return len(rest) >= headerBytes && int64(len(rest)-headerBytes) >= int64(binary.LittleEndian.Uint32(rest))
}

// Ready reports whether a message has at least begun to arrive.
func (r *Reader) Ready() bool {
	waiting := len(r.buf) - r.next
	if raw, err := r.conn.SyscallConn(); err == nil && waiting == 0 {
		_ = raw.Control(func(fd uintptr) { waiting, _ = unix.IoctlGetInt(int(fd), unix.SIOCINQ) }) // A closed socket has no bytes waiting.
	}
	return waiting > 0
}

// Decode fills m from the current message.
func (r *Reader) Decode(m Message) error { return r.decoder.decode(r.body, m) }

// TakeFiles returns the current message's descriptors, for the caller to close.
func (r *Reader) TakeFiles() []int {
	taken := slices.Clone(r.files[:r.offered])
	r.files = slices.Delete(r.files, 0, r.offered)
	r.offered = 0
	return taken
}

// Close closes the descriptors that nobody took. It leaves the socket open.
func (r *Reader) Close() {
	CloseFiles(r.files)
	r.files, r.offered = nil, 0
}

// CloseFiles closes each descriptor.
func CloseFiles(fds []int) {
	for _, fd := range fds {
		_ = unix.Close(fd) // Linux frees the descriptor whatever it returns
	}
}

// fill reads until n unreturned bytes are buffered.
func (r *Reader) fill(n int) error {
	for len(r.buf)-r.next < n {
		r.buf = r.buf[:copy(r.buf, r.buf[r.next:])]
		r.next = 0
		r.buf = slices.Grow(r.buf, n-len(r.buf))
		got, controlLen, flags, _, err := r.conn.ReadMsgUnix(r.buf[len(r.buf):cap(r.buf)], r.control)
		if err != nil {
			return err
		}
		r.buf = r.buf[:len(r.buf)+got]
		if err := r.collect(r.control[:controlLen], flags); err != nil {
			return err
		}
		if got == 0 {
			return io.EOF
		}
	}
	return nil
}

func (r *Reader) collect(control []byte, flags int) error {
	messages, err := unix.ParseSocketControlMessage(control)
	if err != nil {
		return err
	}
	var came []int
	for i := range messages {
		if fds, err := unix.ParseUnixRights(&messages[i]); err == nil {
			came = append(came, fds...)
		}
	}
	kept := 0
	for kept < len(came) && (r.Admit == nil || r.Admit(came[kept])) {
		kept++
	}
	CloseFiles(came[kept:])
	r.files = append(r.files, came[:kept]...)
	if kept < len(came) || flags&unix.MSG_CTRUNC != 0 {
		r.files = append(r.files, LostFile) // One marker stands for all lost descriptors; Next expands it.
	}
	// One read can finish a message and bring the descriptors of the next.
	return CheckLimit("unclaimed descriptors", int64(len(r.files)), MaxWaitingFiles)
}

// Peer returns the process and user at the other end of conn, as the kernel
// recorded them when the connection was made.
func Peer(conn *net.UnixConn) (pid, uid int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, 0, err
	}
	var cred *unix.Ucred
	if closed := raw.Control(func(fd uintptr) {
		cred, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	}); closed != nil {
		return 0, 0, closed
	}
	if err != nil {
		return 0, 0, err
	}
	return int(cred.Pid), int(cred.Uid), nil
}
