package launch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/daemon/instance"
)

// record is what a server leaves beside its socket for the server that replaces it after a crash.
// It exists from when the server is ready until the server exits normally.
type record struct {
	Flags        []string
	Display      []string // the variables that lead to the X display, as NAME=value
	Driver       []string // the variables that choose or tune the driver
	Boot         string
	PIDNamespace string
}

// initialPIDNamespace is the name that Linux always gives to the namespace of the machine's init.
const initialPIDNamespace = "pid:[4026531836]"

// RecordPath is the file that keeps a server's flags for its successor.
func RecordPath(socket string) string { return socket + ".flags" }

// newRecord describes this process. Without /proc, the boot and the namespace are empty.
func newRecord(flags []string) record {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	driver := slices.DeleteFunc(os.Environ(), func(entry string) bool { return !isDriverVariable(entry) })
	return record{Flags: flags, Display: displayVariables(os.Environ()), Driver: driver, Boot: string(bytes.TrimSpace(boot)), PIDNamespace: namespace}
}

// SaveRecord saves the flags of this process, which holds the socket's lock, for its successor.
func SaveRecord(socket string, flags []string) error {
	text, err := json.Marshal(newRecord(flags))
	if err != nil {
		return err
	}
	if bytes.Equal(text, readRecord(socket)) { // A restart then needs no room in the folder.
		return nil
	}
	draft := RecordPath(socket) + ".new"
	err = writePrivate(draft, text)
	if err == nil {
		err = os.Rename(draft, RecordPath(socket))
	}
	if err != nil {
		return fmt.Errorf("saving the server's flags: %w", err)
	}
	return nil
}

// writePrivate makes a new file that only this user can read, or leaves none.
func writePrivate(path string, text []byte) error {
	_ = os.Remove(path) // A process that was killed may have left one.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err := errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
		return err
	}
	return nil
}

// RemoveRecord removes the record, so that the next server that an application starts has the default flags.
func RemoveRecord(socket string) error {
	if err := os.Remove(RecordPath(socket)); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.ENOTDIR) {
		return err
	}
	return nil
}

// SavedFlags returns the flags of a crashed server that an application in this PID namespace would reuse, or nil.
func SavedFlags(socket string) []string {
	last, _ := crashedServer(socket)
	if last == nil {
		return nil
	}
	return last.Flags
}

// crashedServer returns the record of a server that has crashed since the machine started, or nil.
// It fails if that server ran outside all sandboxes and this process runs inside one.
func crashedServer(socket string) (*record, error) {
	var last record
	here := newRecord(nil)
	switch {
	case json.Unmarshal(readRecord(socket), &last) != nil || last.Boot != here.Boot:
		return nil, nil
	case last.PIDNamespace == here.PIDNamespace:
		return &last, nil
	case last.PIDNamespace == initialPIDNamespace:
		return nil, errors.New("the desktop's server has crashed, and an application in a sandbox does not replace it: run `gpusrv start` outside the sandbox")
	}
	return nil, nil
}

// readRecord ignores a file that another user could have written, since the socket may be in /tmp.
func readRecord(socket string) []byte {
	file, err := os.OpenFile(RecordPath(socket), os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || instance.Owner(info) != os.Geteuid() || info.Mode().Perm()&0o022 != 0 {
		return nil
	}
	text, _ := io.ReadAll(file) // A part of the file is not valid JSON.
	return text
}
