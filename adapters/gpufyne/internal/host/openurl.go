package host

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"

	"github.com/godbus/dbus/v5"
)

// OpenURL hands u to the user's program for it, and does not wait for that.
func (a *App) OpenURL(u *url.URL) error {
	target := u.String()
	if target == "" || strings.HasPrefix(target, "-") { // xdg-open would take it for an option.
		return fmt.Errorf("%q is not a URL", target)
	}
	if a.build.has("flatpak") {
		conn, err := a.bus.connect()
		if err != nil {
			return err
		}
		return conn.Object(portalName, portalPath).
			Call("org.freedesktop.portal.OpenURI.OpenURI", 0, "", target, map[string]dbus.Variant{}).Err
	}
	cmd := exec.Command("xdg-open", target)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // It reports its own failures; this leaves no zombie.
	return nil
}
