package glrun

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// ExecError says why a program could not be run.
type ExecError struct {
	Name string
	Err  error
}

func (e *ExecError) Error() string { return fmt.Sprintf("cannot run %q: %v", e.Name, e.Err) }

// ExitStatus is a shell's: 127 for a program that was not found, and otherwise 126.
func (e *ExecError) ExitStatus() int {
	if errors.Is(e.Err, unix.ENOENT) {
		return 127
	}
	return 126
}

// Find returns the file that a shell would run for a name.
func Find(name string) (string, error) {
	if strings.Contains(name, "/") {
		if err := checkExecutable(name); err != nil {
			return "", &ExecError{name, err}
		}
		return name, nil
	}
	failure := &ExecError{name, unix.ENOENT}
	for _, dir := range filepath.SplitList(cmp.Or(os.Getenv("PATH"), "/bin:/usr/bin")) {
		path := cmp.Or(dir, ".") + "/" + name
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			continue
		}
		failure.Err = checkExecutable(path)
		if failure.Err == nil {
			return path, nil
		}
	}
	return "", failure
}

func checkExecutable(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return unix.EISDIR
	}
	return unix.Access(path, unix.X_OK)
}

// Exec replaces this process with the program at path, and returns only if that fails. Like a shell, it takes a text that
// has no "#!" line for a shell script.
func Exec(path string, argv, env []string) error {
	err := unix.Exec(path, argv, env)
	if errors.Is(err, unix.ENOEXEC) && isText(path) {
		err = unix.Exec("/bin/sh", append([]string{"sh", "--", path}, argv[1:]...), env)
	}
	return &ExecError{argv[0], err}
}

// isText reports whether the start of a file's first line has no NUL byte.
func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [80]byte
	n, _ := file.Read(start[:]) // An empty file is a script too.
	line, _, _ := strings.Cut(string(start[:n]), "\n")
	return !strings.Contains(line, "\x00")
}
