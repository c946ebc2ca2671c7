// Package wire describes what passes between a gpusrv client and its server: framing,
// messages, draw lists, handles and limits. docs/protocol.md explains how the parts fit
// together. The values in it that applications see too are package protocol's.
package wire

import (
	"fmt"
	"os"
	"path/filepath"
)

// Version is the newest protocol version that this package speaks. A later
// version only adds messages and fields, and a server speaks every earlier one.
const Version = 1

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
