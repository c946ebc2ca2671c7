package launch

import (
	"bytes"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxLog        = 1 << 20 // A longer log is cut to its last half.
	maxLogExcerpt = 4 << 10
)

// LogPath is where a server in the background writes.
func LogPath(socket string) string { return socket + ".log" }

func openLog(socket string) (*os.File, error) {
	return os.OpenFile(LogPath(socket), os.O_RDWR|os.O_CREATE|os.O_APPEND|unix.O_NOFOLLOW, 0o600)
}

// LimitLog trims the log that is this process's standard error whenever it grows, until the
// process ends. It watches the file, since the driver and the runtime write there too.
func LimitLog() error {
	const stderr = "/proc/self/fd/2"
	log, err := os.OpenFile(stderr, os.O_RDWR|os.O_APPEND, 0) // systemd opens it for writing only.
	if err != nil {
		return err
	}
	awaitGrowth := watchWrites(stderr)
	go func() {
		for {
			awaitGrowth()
			_, _ = trim(log) // An error could only be written to this log.
		}
	}()
	return nil
}

// watchWrites returns a function that waits until a file may have been written. The function only sleeps if the user
// has no inotify instances left.
func watchWrites(path string) func() {
	pause := func() { time.Sleep(5 * time.Second) }
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return pause
	}
	changes := os.NewFile(uintptr(fd), "inotify")
	if _, err := unix.InotifyAddWatch(fd, path, unix.IN_MODIFY); err != nil {
		_ = changes.Close()
		return pause
	}
	var events [16 * unix.SizeofInotifyEvent]byte
	return func() {
		if _, err := changes.Read(events[:]); err != nil {
			pause()
		}
	}
}

// trim cuts a log that is longer than maxLog, and returns its new length.
func trim(log *os.File) (int64, error) {
	info, err := log.Stat()
	if err != nil {
		return 0, err
	}
	if info.Size() <= maxLog {
		return info.Size(), nil
	}
	kept := make([]byte, maxLog/2)
	if _, err := log.ReadAt(kept, info.Size()-maxLog/2); err != nil {
		return 0, err
	}
	if err := log.Truncate(0); err != nil {
		return 0, err
	}
	n, err := log.Write(kept[bytes.IndexByte(kept, '\n')+1:])
	return int64(n), err
}

// logExcerpt returns the first bytes that were written after an offset, since a crash's cause precedes its stack trace.
func logExcerpt(log *os.File, offset int64) []byte {
	excerpt, _ := io.ReadAll(io.NewSectionReader(log, offset, maxLogExcerpt)) // The caller also prints the log's path.
	return bytes.TrimSpace(excerpt)
}
