// Package wire describes what passes between a gpusrv client and its server: framing,
// messages, draw lists, handles and limits. docs/protocol.md explains how the parts fit
// together. The values in it that applications see too are package protocol's.
//
// It is one of the server's own parts, and may change in any release.
package wire

import (
	"fmt"
	"os"
	"path/filepath"
)

// Version is that of the protocol. Messages, fields and draw commands can be added without
// changing it. A server refuses an older client, and a client an older server.
const Version = 2

// SocketPath returns the socket to use when none is named: $GPUSRV_SOCKET, else
// "socket" in SocketDir.
func SocketPath() string {
	if path := os.Getenv("GPUSRV_SOCKET"); path != "" {
		return path
	}
	return filepath.Join(SocketDir(), "socket")
}

// SocketDir returns the user's private folder for the default socket.
func SocketDir() string {
	if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" {
		return filepath.Join(dir, "gpusrv")
	}
	return filepath.Join(os.TempDir(), fmt.Sprintf("gpusrv-%d", os.Getuid()))
}

// CheckSocketPath refuses a path that a Unix socket address cannot hold.
func CheckSocketPath(path string) error {
	if err := CheckLimit("socket path bytes", int64(len(path)), MaxSocketPath); err != nil {
		return fmt.Errorf("socket %q does not fit in sun_path: %w", path, err)
	}
	return nil
}
