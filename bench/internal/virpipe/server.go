// Package virpipe runs virglrenderer's test server, and gives a process a GL context that draws through it.
package virpipe

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// socket is the server's default, and the only path that Mesa 22 connects to.
const socket = "/tmp/.virgl_test"

// Start runs a server until the end of the row, and the row's app as its client, whose first answer
// must be what Open returned. The socket is then removed, so that it is not used by another or left behind.
func Start(r *harness.Harness, args ...string) (app harness.App, renderer string) {
	program := r.Need("virgl_test_server", "virgl-server")
	// The server would replace it.
	if taken() {
		r.NotRun("Mesa connects only to " + socket + ", and something is there already")
	}
	server := r.Start("virgl_test_server", []string{program, "--use-egl-surfaceless"})
	for !taken() {
		if server.Gone() {
			check.OK(r, server.Failure("exited"))
		}
		time.Sleep(2 * time.Millisecond)
	}
	defer os.Remove(socket)

	// The client needs Mesa, whichever vendor's driver the server has.
	vendor := r.Dir().NewPath(".json")
	check.OK(r, os.WriteFile(vendor, []byte(`{"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_mesa.so.0"}}`), 0o600))
	app = r.StartApp(args, "__EGL_VENDOR_LIBRARY_FILENAMES="+vendor, "LIBGL_ALWAYS_SOFTWARE=1", "GALLIUM_DRIVER=virpipe")
	return app, harness.Receive[string](app)
}

func taken() bool {
	_, err := os.Lstat(socket)
	return !errors.Is(err, fs.ErrNotExist)
}
