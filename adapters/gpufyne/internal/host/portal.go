package host

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"

	"fyne.io/fyne/v2/theme"
	"github.com/godbus/dbus/v5"
)

const (
	portalName     = "org.freedesktop.portal.Desktop"
	portalPath     = "/org/freedesktop/portal/desktop"
	portalSettings = "org.freedesktop.portal.Settings"

	appearance  = "org.freedesktop.appearance"
	colorScheme = "color-scheme"
	preferDark  = 1 // The others are "light" and "no preference", which is how GNOME says light.
)

// followColourScheme passes the desktop's choice of light or dark to the settings, until the connection closes. It logs
// no errors, since many desktops have no portal.
func (a *App) followColourScheme() {
	conn, err := a.bus.connect()
	if err != nil {
		return
	}
	signals := make(chan *dbus.Signal, 8)
	conn.Signal(signals)
	err = conn.AddMatchSignal(dbus.WithMatchSender(portalName), dbus.WithMatchInterface(portalSettings),
		dbus.WithMatchMember("SettingChanged"), dbus.WithMatchArg(0, appearance), dbus.WithMatchArg(1, colorScheme))
	if err != nil {
		return
	}

	var scheme uint32
	if conn.Object(portalName, portalPath).Call(portalSettings+".Read", 0, appearance, colorScheme).Store(&scheme) == nil {
		a.setColourScheme(scheme)
	}
	for signal := range signals {
		var namespace, key string
		if signal.Name == portalSettings+".SettingChanged" && dbus.Store(signal.Body, &namespace, &key, &scheme) == nil {
			a.setColourScheme(scheme)
		}
	}
}

func (a *App) setColourScheme(scheme uint32) {
	variant := theme.VariantLight
	if scheme == preferDark {
		variant = theme.VariantDark
	}
	a.driver.DoFromGoroutine(func() { a.settings.setDesktopVariant(variant) }, false)
}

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
