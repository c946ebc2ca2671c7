package glrun

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/gpu/glvnd"
)

func TestSteeringKeepsTheUsersChoices(t *testing.T) {
	for given, want := range map[string]string{
		"GDK_DEBUG=":                    "GDK_DEBUG=gl-egl,gl-gles",
		"GDK_DEBUG=frames":              "GDK_DEBUG=frames,gl-egl,gl-gles",
		"GDK_DEBUG=frames:GL-GLX":       "GDK_DEBUG=frames:GL-GLX",
		"GDK_DEBUG=gl-legacy":           "GDK_DEBUG=gl-legacy,gl-egl",
		"GDK_DEBUG=all":                 "GDK_DEBUG=all",
		"QT_XCB_GL_INTEGRATION=":        "QT_XCB_GL_INTEGRATION=xcb_egl",
		"QT_XCB_GL_INTEGRATION=xcb_glx": "QT_XCB_GL_INTEGRATION=xcb_glx",
		"SDL_VIDEO_X11_FORCE_EGL=0":     "SDL_VIDEO_X11_FORCE_EGL=0",
	} {
		env := environment{given}
		env.steerToolkits()
		env.steerToolkits() // A program may itself use gpusrv run.
		if !slices.Contains(env, want) || len(env) != 4 {
			t.Errorf("%s became %q, want %s among four", given, env, want)
		}
	}
}

func TestTheLibraryIsBesideTheCommandOrUnderItsPrefix(t *testing.T) {
	prefix := t.TempDir()
	command := filepath.Join(prefix, "bin", "gpusrv")
	if path, err := FindLibrary(command); err == nil {
		t.Errorf("found %s", path)
	}
	for _, dir := range []string{"lib/gpusrv", "bin"} {
		want := filepath.Join(prefix, dir, glvnd.Library)
		if err := os.MkdirAll(filepath.Dir(want), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(want, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := FindLibrary(command); got != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}
