package driver

import (
	"math"
	"os"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"
	"github.com/godbus/dbus/v5"

	"github.com/gpusrv/gpusrv/client"
)

// Device describes a desktop.
func (d *Driver) Device() fyne.Device { return device{d.conn} }

type device struct{ conn *client.Conn }

func (device) Orientation() fyne.DeviceOrientation        { return fyne.OrientationHorizontalLeft }
func (device) IsMobile() bool                             { return false }
func (device) IsBrowser() bool                            { return false }
func (device) HasKeyboard() bool                          { return true }
func (device) Locale() fyne.Locale                        { return lang.SystemLocale() }
func (d device) SystemScaleForWindow(fyne.Window) float32 { return d.conn.Info().Scale }

// userScale returns the user's scale factor, which multiplies the desktop's.
func userScale(settings fyne.Settings) float32 {
	asked := os.Getenv("FYNE_SCALE")
	if scale, err := strconv.ParseFloat(asked, 32); err == nil && scale > 0 && !math.IsInf(scale, 0) {
		return float32(scale)
	}
	if scale := settings.Scale(); scale > 0 && asked != "auto" {
		return scale
	}
	return 1
}

// Clipboard returns the desktop's clipboard.
func (d *Driver) Clipboard() fyne.Clipboard { return clipboard{d.conn} }

type clipboard struct{ conn *client.Conn }

func (c clipboard) Content() string {
	text, err := c.conn.Clipboard()
	report("read the clipboard", err)
	return text
}

func (c clipboard) SetContent(text string) { report("set the clipboard", c.conn.SetClipboard(text)) }

// SystemTrayMenu forwards to the app. Fyne's Menu.Refresh finds it and SetSystemTrayMenu by a type assertion.
func (d *Driver) SystemTrayMenu() *fyne.Menu { return d.app.SystemTrayMenu() }

// SetSystemTrayMenu forwards to the app.
func (d *Driver) SetSystemTrayMenu(menu *fyne.Menu) { d.app.SetSystemTrayMenu(menu) }

// SetDisableScreenBlanking asks the desktop's screen saver to stay off, or lets it start again.
func (d *Driver) SetDisableScreenBlanking(disable bool) {
	if disable == (d.inhibitCookie != 0) {
		return
	}
	bus, err := dbus.SessionBus()
	if err == nil {
		const name = "org.freedesktop.ScreenSaver"
		saver := bus.Object(name, "/org/freedesktop/ScreenSaver")
		if disable {
			err = saver.Call(name+".Inhibit", 0, d.app.Metadata().ID, "The application asked for it").Store(&d.inhibitCookie)
		} else {
			err, d.inhibitCookie = saver.Call(name+".UnInhibit", 0, d.inhibitCookie).Err, 0
		}
	}
	report("reach the screen saver", err)
}

// report logs a failure, since Fyne's interfaces return no errors.
func report(attempt string, err error) {
	if err != nil {
		fyne.LogError("Failed to "+attempt, err)
	}
}
