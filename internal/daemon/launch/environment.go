package launch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// environment returns the server's environment: the application's, without its per-process variables.
func environment(inherited []string, socket string) []string {
	dropped := []string{
		"NOTIFY_SOCKET", "LISTEN_PID", "LISTEN_FDS", "LISTEN_FDNAMES", "JOURNAL_STREAM", // an application may be a service
		"INVOCATION_ID", "WATCHDOG_PID", "WATCHDOG_USEC", "MAINPID", "MANAGERPID", "SYSTEMD_EXEC_PID",
		"DESKTOP_STARTUP_ID", "XDG_ACTIVATION_TOKEN", "LD_PRELOAD", "GOGC", "GOMEMLIMIT", "GOMAXPROCS", "GODEBUG",
	}
	// The session's server must not show the desktop's windows on another machine.
	if isDisplayForwarded() && filepath.Dir(socket) == wire.SocketDir() {
		dropped = append(dropped, "DISPLAY")
	}
	return slices.DeleteFunc(inherited, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(dropped, name)
	})
}

// isDriverOverride matches the variables with which a launcher tunes or debugs the driver for one application.
func isDriverOverride(entry string) bool {
	return hasAnyPrefix(entry, "LP_", "MESA_GL", "MESA_EXTENSION_", "MESA_NO_ERROR=", "GALLIUM_HUD", "MANGOHUD", "vblank_mode=", "__GL_", "LIBGL_ALWAYS_")
}

// isDriverVariable also matches those that choose the driver or the GPU.
func isDriverVariable(entry string) bool {
	return isDriverOverride(entry) || hasAnyPrefix(entry, "MESA_", "GALLIUM_", "LIBGL_", "DRI_PRIME=", "__NV_", "__EGL_", "__GLX_", "LD_LIBRARY_PATH=")
}

func hasAnyPrefix(entry string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
}

// isDisplayForwarded reports whether $DISPLAY is forwarded by ssh.
func isDisplayForwarded() bool {
	host, _, _ := strings.Cut(os.Getenv("DISPLAY"), ":")
	return os.Getenv("SSH_CONNECTION") != "" && host != "" && host != "unix"
}

// displayVariables returns the entries of env that lead to an X display, or nil if it has no display.
func displayVariables(env []string) []string {
	if !slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "DISPLAY=") && entry != "DISPLAY=" }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return !strings.HasPrefix(entry, "DISPLAY=") && !strings.HasPrefix(entry, "XAUTHORITY=")
	})
}
