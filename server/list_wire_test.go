package server_test

import (
	"bytes"
	"encoding/binary"
	"image/color"
	"io"
	"net"
	"os"
	"sync"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// writeRecorder keeps what a client writes to its socket.
type writeRecorder struct {
	mu   sync.Mutex
	sent bytes.Buffer
}

func (d *desktop) recordedConn(t *testing.T) (*client.Conn, *writeRecorder) {
	var ends [2]*net.UnixConn
	for i, fd := range check.Must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)) {
		file := os.NewFile(uintptr(fd), "writeRecorder")
		ends[i] = check.Must(net.FileConn(file)).(*net.UnixConn)
		check.OK(t, file.Close())
	}
	p, kept := d.dial(t), new(writeRecorder)
	var relays sync.WaitGroup
	relays.Go(func() { _, _ = io.Copy(ends[1], p.socket) })
	relays.Go(func() {
		defer p.socket.Close()
		defer ends[1].Close()
		data, control := make([]byte, 4096), make([]byte, 4096)
		for {
			n, controlLen, _, _, err := ends[1].ReadMsgUnix(data, control)
			if err != nil || n == 0 {
				return
			}
			kept.mu.Lock()
			kept.sent.Write(data[:n])
			kept.mu.Unlock()
			var files []int
			for _, m := range check.Must(unix.ParseSocketControlMessage(control[:controlLen])) {
				files = append(files, check.Must(unix.ParseUnixRights(&m))...)
			}
			p.write(data[:n], files...)
			wire.CloseFiles(files)
		}
	})
	c := check.Must(client.NewConn(t.Context(), ends[0], client.Options{}))
	t.Cleanup(func() {
		check.OK(t, c.Close())
		relays.Wait()
	})
	return c, kept
}

// take returns the bytes written since it was last called, and those of the draw lists and edits that they name.
func (k *writeRecorder) take(t *testing.T) (socket, lists int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for socket = k.sent.Len(); k.sent.Len() > 0; {
		head := k.sent.Next(len(frame(0, 0, 0, "")))
		op, body := wire.Op(binary.LittleEndian.Uint16(head[4:])), k.sent.Next(int(binary.LittleEndian.Uint32(head)))
		if op == wire.OpFor[wire.Draw]() {
			var m wire.Draw
			check.OK(t, msgpack.Unmarshal(body, &m))
			lists += m.List.Length
		}
		if op == wire.OpFor[wire.EditScene]() {
			var m wire.EditScene
			check.OK(t, msgpack.Unmarshal(body, &m))
			lists += m.Edits.Length
		}
	}
	return socket, lists
}

func TestAListReplaysForAFewBytes(t *testing.T) {
	c, writeRecorder := newDesktop(t, server.Options{}).recordedConn(t)
	picture, target := check.Noise(1, 100, 100), keep(t, check.Target(c, 100, 100))
	list := recording(t, c, func(cv *client.Canvas) {
		for i := range 100 * 100 {
			cv.FillRect(client.XYWH(float32(i%100), float32(i/100), 1, 1), picture.At(i%100, i/100))
		}
	})
	path := check.Must(c.StorePath(zigzag(10000)))
	defer path.Release()
	for want, draw := range map[int]drawing{
		60: func(cv *client.Canvas) { cv.DrawList(list) },
		84: func(cv *client.Canvas) { cv.Fill(path, client.FillOptions{Color: color.Transparent}) },
	} {
		check.OK(t, c.Sync())
		writeRecorder.take(t)
		draw(target.Canvas())
		check.OK(t, c.Sync())
		socket, lists := writeRecorder.take(t)
		check.Equal(t, "bytes of draw lists", lists, want)
		check.Equal(t, "only a Draw and a Sync are on the socket", socket < 128, true)
	}
	check.Shows(t, target, picture, 0)
}
