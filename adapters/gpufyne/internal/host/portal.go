package host

import (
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

// followColourScheme keeps the settings told of the desktop's choice of light or dark, until the connection closes.
// Many desktops have no portal, so it fails in silence.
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
