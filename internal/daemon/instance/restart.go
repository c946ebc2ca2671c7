package instance

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// restartVariable holds the process id, the descriptors of the lock and the socket, the borrowed flag, and the path.
const restartVariable = "GPUSRV_RESTART"

// Restart executes the program again in this process, which is the only way to end a thread that is stuck in the
// driver. Claim and Listen in the new program take s over, so the socket never refuses a client and no other server can
// take it. Restart returns only if it fails.
func (s *Socket) Restart() error {
	listener := s.listener.Load()
	if listener == nil {
		return errors.New("the socket is not listening")
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	// These copies are the only descriptors that are not closed on exec.
	var kept [2]int
	for i, file := range [...]syscall.Conn{s.lock, listener} {
		raw, err := file.SyscallConn()
		if err != nil {
			return err
		}
		if closed := raw.Control(func(fd uintptr) { kept[i], err = unix.Dup(int(fd)) }); closed != nil || err != nil {
			return errors.Join(closed, err)
		}
		defer unix.Close(kept[i])
	}
	return unix.Exec(program, os.Args, append(os.Environ(), fmt.Sprintf("%s=%d %d %d %t %q", restartVariable, os.Getpid(), kept[0], kept[1], s.borrowed, s.path)))
}

// socketFromRestart returns the Socket that Restart has passed to this program, or nil.
func socketFromRestart() *Socket {
	var pid, lock, listener int
	s := new(Socket)
	if _, err := fmt.Sscanf(os.Getenv(restartVariable), "%d %d %d %t %q", &pid, &lock, &listener, &s.borrowed, &s.path); err != nil || pid != os.Getpid() {
		return nil
	}
	_ = os.Unsetenv(restartVariable) // Unsetenv fails only for an invalid name.
	unix.CloseOnExec(lock)
	unix.CloseOnExec(listener)
	s.lock, s.passed = os.NewFile(uintptr(lock), "lock"), os.NewFile(uintptr(listener), s.path)
	return s
}
