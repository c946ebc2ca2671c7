package e2e_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
	"github.com/gpusrv/gpusrv/internal/test/xtest"
	"github.com/gpusrv/gpusrv/internal/tools/doctor"
)

func doctorTests() map[string]func(shell) {
	return map[string]func(shell){"displays": displays, "drivers": drivers, "sockets": sockets, "servers": servers}
}

// finds checks the doctor's exit code, and that a finding such as "warning socket" has some words.
func (s shell) finds(code int, finding, words string, flags ...string) {
	s.Helper()
	var report doctor.Report
	out := s.run(code, "", "gpusrv", append([]string{"doctor", "--json"}, flags...)...)
	check.OK(s, json.Unmarshal([]byte(out), &report))
	check.Equal(s, "ok", report.OK, code == 0)
	for _, f := range report.Findings {
		if string(f.Status)+" "+f.Check == finding && strings.Contains(f.Detail+"\n"+f.Remedy, words) && f.Remedy != "" {
			return
		}
	}
	s.Fatalf("no %s with %q in %s", finding, words, out)
}

func displays(s shell) {
	s.finds(0, "warning display", "DISPLAY is not set")
	s.nothingStarted()
	s.Setenv("WAYLAND_DISPLAY", "wayland-0")
	s.finds(0, "warning display", "XWayland")
	s.Setenv("DISPLAY", ":none")
	s.finds(0, "warning display", "cannot open the X display")

	x := check.Must(xtest.Start(xtest.Options{DPI: 96}))
	defer x.Close()
	s.run(0, "", "gpusrv", "start")
	s.Setenv("DISPLAY", x.Name)
	s.says(s.run(0, "", "gpusrv", "doctor"), "ok       driver", "ok       device", "ok       display  "+x.Name, "ok       socket", "ok       fonts",
		`warning  server   its DISPLAY is ":none"`, "to mend: `gpusrv stop`")
}

func drivers(s shell) {
	s.Setenv("__EGL_VENDOR_LIBRARY_FILENAMES", os.DevNull)
	s.finds(1, "failure driver", "no EGL vendor")
	s.hangDriver()
	s.finds(1, "failure driver", "has not answered", "--timeout=300ms")

	library, vendor := filepath.Join(s.TempDir(), "crash.so"), filepath.Join(s.TempDir(), "vendor.json")
	cc := exec.Command("gcc", "-shared", "-fPIC", "-o", library, "-xc", "-")
	cc.Stdin = strings.NewReader("void abort(void); int __egl_Main(void) { abort(); }")
	check.OK(s, cc.Run())
	check.OK(s, os.WriteFile(vendor, fmt.Appendf(nil, `{"file_format_version": "1.0.0", "ICD": {"library_path": %q}}`, library), 0o600))
	s.Setenv("__EGL_VENDOR_LIBRARY_FILENAMES", vendor)
	s.finds(1, "failure driver", "crashed")
}

func sockets(s shell) {
	s.finds(1, "failure socket", "107 allowed", "--socket=/"+strings.Repeat("x", 107))
	foreign := s.listen()
	s.finds(1, "failure server", "does not answer as a gpusrv", "--timeout=300ms")
	check.OK(s, foreign.Close())
	s.finds(0, "warning socket", "stale")
	dir := filepath.Dir(s.socket)
	if os.Geteuid() == 0 { // nobody else can give a file away
		check.OK(s, os.Chown(s.socket, 12345, 12345))
		s.finds(1, "failure socket", "belongs to user 12345")
	}
	check.OK(s, errors.Join(os.Remove(s.socket), os.Chmod(dir, 0o755)))
	s.finds(1, "failure socket", "chmod 700")
	check.OK(s, os.WriteFile(s.socket, nil, 0o600))
	s.finds(1, "failure socket", "is not a socket")
}

func servers(s shell) {
	s.Setenv("PATH", s.TempDir())
	s.finds(1, "failure path", "not on PATH")
	pid := e2e.Serve(s, s.bin, s.socket).Process.Pid
	s.finds(0, "warning path", "not on PATH")
	check.OK(s, os.Chmod(s.socket, 0o666))
	s.finds(0, "warning socket", "chmod 600")
	s.pause(pid)
	s.finds(1, "failure server", fmt.Sprint("kill -CONT ", pid))
}
