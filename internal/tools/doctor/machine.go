package doctor

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const installDriver = "install your GPU's driver, or Mesa (Debian and Ubuntu: apt install libegl1 libegl-mesa0 libgl1-mesa-dri)"

// checkDriver checks the driver and the device. The folder dri holds the render nodes.
func checkDriver(p probeResult, needed Status, dri string) []Finding {
	if p.broken {
		return []Finding{{"driver", needed, "the driver does not start: " + p.Error,
			"reinstall or update it, and restart if it has just been updated; `dmesg` may say more"}}
	}
	var found []Finding
	if p.Error == "" {
		found = append(found, Finding{"driver", OK, p.Driver, ""})
	} else if where, some := eglVendors(); !some {
		return []Finding{{"driver", needed, "there is no EGL vendor in " + where, installDriver + "; unset any __EGL_VENDOR_LIBRARY variable"}}
	} else {
		detail, _, _ := strings.Cut(p.Error, "\ngpusrv needs") // This cuts off the server's own advice.
		found = append(found, Finding{"driver", needed, detail, "gpusrv needs OpenGL 4.3 through EGL: " + installDriver})
	}
	if p.Error == "" && !p.Software {
		return append(found, Finding{"device", OK, p.Renderer, ""})
	}
	nodes, _ := filepath.Glob(filepath.Join(dri, "renderD*")) // Glob fails only for a malformed pattern.
	state := "only the software renderer works, " + p.Renderer
	if p.Error != "" {
		state = "no device works"
	}
	for _, node := range nodes {
		if err := unix.Access(node, unix.R_OK|unix.W_OK); err != nil {
			return append(found, Finding{"device", Warning, fmt.Sprintf("%s, and %s cannot be opened: %v", state, node, err),
				fmt.Sprintf("join its group (sudo usermod -aG %s $USER), and log in again", groupOf(node))})
		}
	}
	switch {
	case len(nodes) > 0:
		found = append(found, Finding{"device", Warning, fmt.Sprintf("%s, although there is %s", state, nodes[0]), "install a driver with OpenGL 4.3 for that GPU"})
	case p.Error == "":
		found = append(found, Finding{"device", OK, p.Renderer + ", in software: there is no GPU in " + dri, ""})
	}
	return found
}

// eglVendors looks for EGL vendor files where GLVND does.
func eglVendors() (where string, found bool) {
	if names, set := os.LookupEnv("__EGL_VENDOR_LIBRARY_FILENAMES"); set {
		return "$__EGL_VENDOR_LIBRARY_FILENAMES", slices.ContainsFunc(filepath.SplitList(names), func(name string) bool {
			info, err := os.Stat(name)
			return err == nil && info.Size() > 0
		})
	}
	where = cmp.Or(os.Getenv("__EGL_VENDOR_LIBRARY_DIRS"), "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d")
	return where, slices.ContainsFunc(filepath.SplitList(where), func(dir string) bool {
		files, _ := filepath.Glob(filepath.Join(dir, "*.json"))
		return len(files) > 0
	})
}

func groupOf(path string) string {
	if info, err := os.Stat(path); err == nil {
		if group, err := user.LookupGroupId(fmt.Sprint(info.Sys().(*syscall.Stat_t).Gid)); err == nil && group.Gid != "0" {
			return group.Name
		}
	}
	return "render"
}

// checkDisplay gives at most a warning, since only windows need a display.
func checkDisplay(p probeResult) Finding {
	name := os.Getenv("DISPLAY")
	switch {
	case name == "" && os.Getenv("WAYLAND_DISPLAY") != "":
		return Finding{"display", Warning, "there is Wayland but no DISPLAY, and windows need X11", "install XWayland, and turn it on in the compositor"}
	case name == "":
		return Finding{"display", Warning, "DISPLAY is not set, so a server started from here refuses windows",
			"start it in the desktop session; `gpusrv serve --headless` has windows off screen"}
	case p.Error != "":
		return Finding{"display", Warning, "there can be no windows: " + p.Error, "see that DISPLAY and XAUTHORITY are the desktop's, and that `xdpyinfo` and `eglinfo` work"}
	}
	return Finding{"display", OK, fmt.Sprintf("%s, driven by %s", name, p.Renderer), ""}
}

func checkFonts(p probeResult) Finding {
	switch {
	case p.Error != "":
		return Finding{"fonts", Warning, "the scan of the installed fonts failed: " + p.Error, "look for a damaged font or a slow mount in the font folders; a first scan may need a longer --timeout"}
	case p.Faces == 0:
		return Finding{"fonts", Warning, "no fonts are installed, so text is drawn in the built-in Go fonts, which have only Latin, Greek and Cyrillic", "install some (Debian and Ubuntu: apt install fonts-dejavu-core)"}
	}
	return Finding{"fonts", OK, fmt.Sprint(p.Faces, " installed"), ""}
}
