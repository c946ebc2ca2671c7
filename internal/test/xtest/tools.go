package xtest

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// Command prepares a program to run against the display. Close kills it.
func (d *Display) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.open, program, args...)
	cmd.Env = append(os.Environ(), "DISPLAY="+d.Name, "WAYLAND_DISPLAY=", "LC_ALL=C.UTF-8")
	return cmd
}

// Run runs a program against the display, and returns its output less any final
// newline. It stops the test if the program fails.
func (d *Display) Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	out, err := d.output(program, args...)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Find waits until a window with this title is on screen, and returns its id in
// decimal.
func (d *Display) Find(t testing.TB, title string) string {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		// A search also fails if any window closes during it, so every failure is retried.
		out, err := d.output("xdotool", "search", "--onlyvisible", "--limit", "1", "--name", "^"+regexp.QuoteMeta(title)+"$")
		if err == nil {
			return strings.TrimSpace(string(out))
		}
		if time.Now().After(deadline) {
			t.Fatalf("no window called %q appeared: %v", title, err)
		}
	}
}

// Screenshot returns what is on screen in a window, without its frame or the pointer.
func (d *Display) Screenshot(t testing.TB, id string) image.Image {
	t.Helper()
	file, err := d.output("import", "-silent", "-screen", "-window", id, "-quality", "10", "png24:-")
	if err != nil {
		t.Fatal(err)
	}
	m, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatalf("the screenshot of window %s: %v", id, err)
	}
	return m
}

// output collects in files, because xclip leaves a child that would hold a pipe open.
func (d *Display) output(program string, args ...string) ([]byte, error) {
	var files [2]*os.File
	for i := range files {
		fd, err := unix.MemfdCreate("output", unix.MFD_CLOEXEC)
		if err != nil {
			return nil, err
		}
		files[i] = os.NewFile(uintptr(fd), fmt.Sprint("/proc/self/fd/", fd))
		defer files[i].Close()
	}
	cmd := d.Command(program, args...)
	cmd.Stdout, cmd.Stderr = files[0], files[1]
	err := cmd.Start()
	if err == nil {
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
		err = cmd.Wait()
	}
	if err != nil {
		errorText, _ := os.ReadFile(files[1].Name())
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, errorText)
	}
	return os.ReadFile(files[0].Name())
}
