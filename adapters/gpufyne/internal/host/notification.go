package host

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"github.com/godbus/dbus/v5"
)

// notifyWait is how long SendNotification waits for the desktop. The wait lets a program notify and then exit, and the
// limit keeps a hung desktop from blocking the main goroutine.
const notifyWait = 250 * time.Millisecond

// SendNotification shows n on the desktop. A failure is logged.
func (a *App) SendNotification(n *fyne.Notification) {
	title, body, icon := busText(n.Title), busText(n.Content), a.iconFile()
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := a.notify(title, body, icon); err != nil {
			fyne.LogError("Cannot send a notification", err)
		}
	}()
	select {
	case <-done:
	case <-time.After(notifyWait):
	}
}

func (a *App) notify(title, body, icon string) error {
	conn, err := a.bus.connect()
	if err != nil {
		return err
	}
	if a.build.has("flatpak") {
		content := map[string]dbus.Variant{
			"title": dbus.MakeVariant(title), "body": dbus.MakeVariant(body), "icon": dbus.MakeVariant(a.id),
		}
		return conn.Object(portalName, portalPath).
			Call("org.freedesktop.portal.Notification.AddNotification", 0, rand.Text(), content).Err
	}

	const service = "org.freedesktop.Notifications"
	const replacesNone, neverExpires = uint32(0), int32(0)
	return conn.Object(service, "/org/freedesktop/Notifications").Call(service+".Notify", 0,
		a.id, replacesNone, icon, title, body, []string{}, map[string]dbus.Variant{}, neverExpires).Err
}

// busText makes s fit for D-Bus, which carries only UTF-8 without NULs.
func busText(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// iconFile returns the path of a copy of the app's icon for the desktop to read, or "".
func (a *App) iconFile() string {
	icon := a.Icon()
	cache, err := os.UserCacheDir()
	if icon == nil || err != nil {
		return ""
	}
	path := filepath.Join(cache, "fyne", a.UniqueID(), "icon.png")
	if old, _ := readFile(path); !bytes.Equal(old, icon.Content()) {
		if err := writeFile(path, icon.Content()); err != nil {
			fyne.LogError("Cannot store the app's icon", err)
			return ""
		}
	}
	return path
}
