// Package glwindow tests the OpenGL library's windows, with the sanitizers, through the C programs in testdata.
package glwindow

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu/glvnd"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/internal/test/xtest"
	"github.com/gpusrv/gpusrv/server"
)

const sanitizers = "-fsanitize=address,undefined"

func run(t *testing.T, env []string, argv ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, out)
	}
}

func TestWindows(t *testing.T) {
	built := t.TempDir()
	run(t, nil, "make", "-C", "../../../libgl", "OUT="+built, "CFLAGS=-g -Werror -fno-sanitize-recover=all "+sanitizers)
	srv := servertest.NewServer(t, server.Options{})
	watcher := srv.Connect(t, client.Options{})
	draw := func(t *testing.T, name, display string, libraries ...string) {
		program := filepath.Join(built, name)
		run(t, nil, slices.Concat([]string{"cc", "-g", sanitizers, "-o", program, "testdata/" + name + ".c", "-lEGL", "-lGLESv2"}, libraries)...)
		run(t, []string{"GPUSRV_SOCKET=" + srv.Socket, glvnd.FilesVariable + "=" + filepath.Join(built, "gpusrv_egl.json"), "DISPLAY=" + display}, program)
		check.Empty(t, watcher)
	}
	for name, opts := range map[string]xtest.Options{"X11": {}, "X11 without shared memory": {Without: "MIT-SHM"}} {
		t.Run(name, func(t *testing.T) {
			display := check.Must(xtest.Start(opts))
			defer display.Close()
			draw(t, "x11", display.Name, "-lX11")
		})
	}
	t.Run("Wayland", func(t *testing.T) {
		draw(t, "wayland", "", "-pthread", "-lwayland-client", "-lwayland-egl", "-lwayland-server")
	})
}
