package worker

import (
	"net"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Jobs and replies have the framing of the wire, whose reader trusts nothing that it receives.

func send(socket *net.UnixConn, message any, files []int) error {
	var frame wire.Encoder
	frame.EncodeAs(0, message, 0, len(files))
	var rights []byte
	if len(files) > 0 {
		rights = unix.UnixRights(files...)
	}
	sent, _, err := socket.WriteMsgUnix(frame.Bytes(), rights, nil)
	if err == nil && sent < frame.Len() {
		_, err = socket.Write(frame.Bytes()[sent:])
	}
	return err
}

func receive(from *wire.Reader, message any) error {
	if _, err := from.Next(); err != nil {
		return err
	}
	return from.Decode(message)
}
