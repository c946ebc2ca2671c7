package launch

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/gpusrv/gpusrv/internal/daemon/instance"
	"github.com/gpusrv/gpusrv/internal/daemon/pdeathsig"
)

// managerTimeout is how long the user manager may take to start the server's program.
const managerTimeout = 5 * time.Second

// hasUserManager reports whether a systemd user manager has made its control socket.
func hasUserManager() bool {
	dir := os.Getenv("XDG_RUNTIME_DIR")
	info, err := os.Stat(filepath.Join(dir, "systemd", "private"))
	return dir != "" && err == nil && info.Mode().Type() == fs.ModeSocket && instance.Owner(info) == os.Geteuid()
}

// runAsService has the user manager run the server as a transient service, and returns when the
// server has reported that it is ready. The server is then the manager's child, in a control
// group of its own, and takes only its environment from this process.
func (s *server) runAsService(ctx context.Context) error {
	// The environment goes by a private file, since any user can read a command line.
	envFile := s.socket + ".env"
	if err := writeEnvironment(envFile, s.env); err != nil {
		return err
	}
	defer os.Remove(envFile)

	// The manager may not have removed the unit of a server that has just crashed, so each has a new name.
	cmd := exec.Command("systemd-run", "--user", "--quiet", "--collect", "--service-type=notify", "--slice=session.slice",
		"--unit=gpusrv-"+strings.ToLower(rand.Text()[:8]), "--description=Shared GPU server", "--working-directory=/",
		"--property=EnvironmentFile="+envFile, "--property=StandardOutput=append:"+LogPath(s.socket), "--property=StandardError=inherit",
		"--property=OOMPolicy=continue", // When memory runs out the kernel ends a worker first, and the server carries on.
		"--", s.argv[0])
	for _, arg := range s.argv[1:] {
		cmd.Args = append(cmd.Args, strings.ReplaceAll(arg, "$", "$$")) // The manager expands variables.
	}
	var output strings.Builder
	cmd.Stderr, cmd.WaitDelay = &output, time.Second
	if err := pdeathsig.Start(cmd, syscall.SIGKILL); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	defer time.AfterFunc(managerTimeout, func() {
		if free, _ := isUnused(s.socket); free {
			_ = cmd.Process.Kill()
		}
	}).Stop()
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("systemd-run: %w: %s", err, strings.TrimSpace(output.String()))
	}
	if state, _ := instance.Probe(s.socket); state != instance.Bound {
		return errors.New("the server that systemd has started does not listen at this path")
	}
	return nil
}

// writeEnvironment writes the variables that systemd accepts, in the syntax of EnvironmentFile.
func writeEnvironment(path string, env []string) error {
	validName := regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", `$`, `\$`)
	var text []byte
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); validName.MatchString(name) && utf8.ValidString(value) {
			text = fmt.Appendf(text, "%s=\"%s\"\n", name, escape.Replace(value))
		}
	}
	return writePrivate(path, text)
}
