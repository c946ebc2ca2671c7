package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/daemon/instance"
	"github.com/gpusrv/gpusrv/internal/daemon/launch"
	"github.com/gpusrv/gpusrv/internal/tools/child"
)

const (
	elsewhere = "name another socket in $GPUSRV_SOCKET"
	ownFolder = "see that $XDG_RUNTIME_DIR is a folder of your own (su and sudo may keep another's), or " + elsewhere
)

// checkSocket checks the socket's path, and reports whether a server could be listening there.
func checkSocket(path string) (Finding, bool) {
	fail := func(detail, remedy string) (Finding, bool) { return Finding{"socket", Failure, detail, remedy}, false }
	if err := instance.CheckPath(path); err != nil {
		return fail(err.Error(), "name a file with a short path in $GPUSRV_SOCKET")
	}
	dir := filepath.Dir(path)
	info, err := os.Lstat(path)
	if err == nil && instance.Owner(info) != os.Geteuid() {
		return fail(fmt.Sprintf("%q belongs to user %d, not to you", path, instance.Owner(info)), ownFolder)
	}
	if errors.Is(err, fs.ErrPermission) {
		return fail(err.Error(), ownFolder)
	}
	if err == nil && info.Mode().Type() == fs.ModeSocket && unix.Access(path, unix.W_OK) != nil {
		return fail(fmt.Sprintf("%q has mode %#o, which keeps you out", path, info.Mode().Perm()), "chmod 600 it")
	}
	state, err := instance.Probe(path)
	if err != nil {
		return fail(err.Error(), "move what is in the way, or "+elsewhere)
	}
	if err := instance.CheckFolder(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		const remedy = "chmod 700 it if it is yours, or else " + elsewhere
		if state == instance.Bound {
			return Finding{"socket", Warning, err.Error() + ", or the next server will not start", remedy}, true
		}
		return fail(err.Error(), remedy)
	}
	if err := instance.CheckFreeSpace(nearestFolder(dir)); err != nil {
		const remedy = "free some room there (`df` and `df -i` show what has run out), or " + elsewhere
		if state == instance.Bound {
			return Finding{"socket", Warning, err.Error() + "; the log is losing lines, and the next server may not start", remedy}, true
		}
		return fail(err.Error(), remedy)
	}
	if state == instance.Bound {
		if info != nil && info.Mode().Perm()&0o077 != 0 { // info is nil if the socket appeared after Lstat.
			return Finding{"socket", Warning, fmt.Sprintf("%q has mode %#o, so other users can connect, though only to be refused", path, info.Mode().Perm()), "chmod 600 it"}, true
		}
		return Finding{"socket", OK, path, ""}, true
	}
	folder := nearestFolder(dir)
	if err := unix.Access(folder, unix.W_OK|unix.X_OK); err != nil {
		return fail(fmt.Sprintf("no socket can be made under %q: %v", folder, err), ownFolder)
	}
	if state == instance.Stale {
		return Finding{"socket", Warning, fmt.Sprintf("%q is stale: its server died", path),
			"nothing need be done, as the next server replaces it; the cause may be in " + launch.LogPath(path)}, true
	}
	return Finding{"socket", OK, path + " is free", ""}, true
}

// nearestFolder returns dir, or the nearest folder above it that exists.
func nearestFolder(dir string) string {
	for errors.Is(unix.Access(dir, unix.F_OK), fs.ErrNotExist) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// checkServer checks the server, and reports whether it answers. It starts no server, though systemd may.
func (o Options) checkServer(ctx context.Context) ([]Finding, bool) {
	state, _ := instance.Probe(o.Socket) // Probe has already succeeded in checkSocket.
	process, findErr := instance.Find(o.Socket)
	one := func(status Status, detail, remedy string) ([]Finding, bool) {
		return []Finding{{"server", status, detail, remedy}}, false
	}
	name, replace := "the server", "end the program that holds it (`ss -xlp` names it), or "+elsewhere+"; for systemd's, see `journalctl --user -u gpusrv`"
	if process != nil {
		defer process.Close()
		name, replace = fmt.Sprint("process ", process.PID), fmt.Sprintf("`kill -KILL %d`; its applications then recover", process.PID)
		if process.Paused() {
			return one(Failure, name+" is stopped, and applications wait for it", fmt.Sprintf("`kill -CONT %d`", process.PID))
		}
	}
	if errors.Is(findErr, instance.ErrNone) {
		name = "what holds the socket"
		if state != instance.Bound {
			detail := "none is running; the first application starts one, unless it is told not to"
			if flags := launch.SavedFlags(o.Socket); len(flags) > 0 {
				detail += fmt.Sprintf("\nit will have the flags of the one that crashed (%s), which `gpusrv stop` forgets", strings.Join(flags, " "))
			}
			return one(OK, detail, "")
		}
	}
	info, err := o.ask(ctx)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ECONNREFUSED):
		return one(Failure, name+" has the socket's lock and does not listen: it is stuck in starting, or its socket was removed", replace)
	case err != nil:
		return one(Failure, fmt.Sprintf("%s does not answer as a gpusrv should: %v", name, err), replace)
	}
	found := []Finding{{"server", OK, fmt.Sprintf("%s answers, with %s", name, info.Renderer), ""}}
	if ours := os.Getenv("DISPLAY"); process != nil && ours != "" && !info.Headless && process.Getenv("DISPLAY") != ours {
		found = append(found, Finding{"server", Warning, fmt.Sprintf("its DISPLAY is %q and yours is %q, so windows do not open here", process.Getenv("DISPLAY"), ours),
			"`gpusrv stop`, and start it from this desktop; under systemd, first `systemctl --user import-environment DISPLAY XAUTHORITY`"})
	}
	if process != nil {
		found = append(found, checkInherited(process.PID)...)
	}
	return found, true
}

// ask waits for a starting server to listen, and then for the answer to a request that needs the GPU.
func (o Options) ask(ctx context.Context) (client.Info, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, o.Timeout, fmt.Errorf("there is no answer in %v, so it may be hung", o.Timeout))
	defer cancel()
	for {
		if state, _ := instance.Probe(o.Socket); state == instance.Bound {
			break
		}
		if child.Sleep(ctx, 10*time.Millisecond) != nil {
			return client.Info{}, fs.ErrNotExist
		}
	}
	c, err := client.Dial(ctx, client.Options{Name: "gpusrv doctor", Socket: o.Socket, Patience: -1, NoStart: true})
	if err != nil {
		return client.Info{}, err
	}
	defer c.Close()
	context.AfterFunc(ctx, func() { _ = c.Close() })
	if err := c.Finish(); err != nil {
		return client.Info{}, cmp.Or(context.Cause(ctx), err)
	}
	return c.Info(), nil
}
