package server_test

import (
	"encoding/binary"
	"errors"
	"net"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// peer speaks the protocol directly, so that it can get it wrong.
type peer struct {
	t       testing.TB
	socket  *net.UnixConn
	in      *wire.Reader
	staging shm.Memory
}

func (d *desktop) dial(t testing.TB) *peer {
	socket := check.Must(net.DialUnix("unix", nil, &net.UnixAddr{Name: d.Socket}))
	t.Cleanup(func() { _ = socket.Close() })
	return &peer{t: t, socket: socket, in: wire.NewReader(socket, wire.MaxReply)}
}

func (d *desktop) greeted(t testing.TB) *peer {
	p := d.dial(t)
	p.hello(wire.Hello{Version: wire.Version})
	check.OK(t, p.reply())
	return p
}

func (p *peer) hello(m wire.Hello) {
	mem, fd, err := shm.Create("test", 2*mib)
	check.OK(p.t, err)
	defer wire.CloseFiles([]int{fd})
	p.staging = mem
	p.t.Cleanup(mem.Unmap)
	p.send(&m, 1, fd)
}

func (p *peer) send(m wire.Message, seq uint64, files ...int) {
	var out wire.Encoder
	out.Encode(m, seq, len(files))
	p.write(out.Bytes(), files...)
}

// write ignores errors: the server may have hung up already, and reply says why.
func (p *peer) write(data []byte, files ...int) {
	var rights []byte
	if len(files) > 0 {
		rights = unix.UnixRights(files...)
	}
	if n, _, err := p.socket.WriteMsgUnix(data, rights, nil); err == nil { // one sendmsg takes only what fits
		_, _ = p.socket.Write(data[n:])
	}
}

func frame(op wire.Op, length, files int, body string) []byte {
	head := binary.LittleEndian.AppendUint32(nil, uint32(length))
	head = binary.LittleEndian.AppendUint16(head, uint16(op))
	head = binary.LittleEndian.AppendUint16(head, uint16(files))
	return append(append(head, make([]byte, 8)...), body...)
}

var errHungUp = errors.New("the server hung up")

// reply returns the next reply's error, joined with errHungUp if it is the last.
func (p *peer) reply() error {
	h, err := p.in.Next()
	if err == nil && (h.Op == wire.OpFor[wire.Refused]() || h.Op == wire.OpFor[wire.Event]()) {
		return p.reply()
	}
	if err != nil || h.Op != wire.OpFor[protocol.Error]() {
		return err
	}
	refusal := new(protocol.Error)
	check.OK(p.t, p.in.Decode(refusal))
	if h.Seq != 0 {
		return refusal
	}
	if _, err := p.in.Next(); err == nil {
		p.t.Fatal("the connection goes on after its last message")
	}
	return errors.Join(refusal, errHungUp)
}

func (p *peer) sync() error {
	p.send(&wire.Sync{}, 99)
	return p.reply()
}

// draw sends a list of one command with its quads.
func (p *peer) draw(target wire.Handle, head wire.Command, quads ...wire.Quad) {
	n := copy(p.staging[mib:], shm.Bytes([]wire.Command{head}))
	n += copy(p.staging[mib+n:], shm.Bytes(quads))
	p.send(&wire.Draw{Target: target, List: wire.Span{Offset: mib, Length: n}}, 0)
}
