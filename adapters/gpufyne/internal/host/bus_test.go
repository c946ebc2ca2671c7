package host

import (
	"bufio"
	"net"
	"net/url"
	"os"
	"os/exec"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"github.com/godbus/dbus/v5"
)

// busSocket returns a path short enough for a socket, and makes it the session bus.
func busSocket(t *testing.T) string {
	dir, err := os.MkdirTemp("", "bus") //nolint:usetesting // A test's own folder may be too long a path.
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+dir+"/bus")
	return dir + "/bus"
}

// newBus starts a session bus that can launch no services, and returns the desktop's connection to it.
func newBus(t *testing.T) *dbus.Conn {
	socket := busSocket(t)
	write(t, socket+".conf", `<busconfig><listen>unix:path=`+socket+`</listen><policy context="default">
		<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`)
	daemon := exec.CommandContext(t.Context(), "dbus-daemon", "--nofork", "--print-address", "--config-file", socket+".conf")
	out, err := daemon.StdoutPipe()
	check(t, err)
	check(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() })
	_, err = bufio.NewReader(out).ReadString('\n')
	check(t, err)
	conn, err := dbus.Connect("unix:path=" + socket)
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func serve(t *testing.T, conn *dbus.Conn, name string, path dbus.ObjectPath, iface string, methods map[string]any) {
	check(t, conn.ExportMethodTable(methods, path, iface))
	_, err := conn.RequestName(name, 0)
	check(t, err)
}

func TestVariantFollowsTheDesktop(t *testing.T) {
	newHome(t)
	desktop := newBus(t)
	serve(t, desktop, portalName, portalPath, portalSettings, map[string]any{
		"Read": func(_, _ string) (dbus.Variant, *dbus.Error) {
			return dbus.MakeVariant(dbus.MakeVariant(uint32(0))), nil // The real portal wraps it twice too.
		},
	})
	a := newApp(t, testID)
	heard := make(chan fyne.ThemeVariant, 4)
	a.Settings().AddListener(func(s fyne.Settings) { heard <- s.ThemeVariant() })
	run(t, a)
	equal(t, receive(t, heard), theme.VariantLight)
	for _, value := range []dbus.Variant{dbus.MakeVariant("no number"), dbus.MakeVariant(uint32(1))} {
		check(t, desktop.Emit(portalPath, portalSettings+".SettingChanged", appearance, colorScheme, value))
	}
	equal(t, receive(t, heard), theme.VariantDark)
}

func TestNotification(t *testing.T) {
	newHome(t)
	const service = "org.freedesktop.Notifications"
	shown := make(chan []string, 1)
	serve(t, newBus(t), service, "/org/freedesktop/Notifications", service, map[string]any{
		"Notify": func(app string, _ uint32, icon, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
			shown <- []string{app, read(icon), title, body}
			return 1, nil
		},
	})
	a := newApp(t, testID)
	a.SetIcon(fyne.NewStaticResource("icon.png", []byte("picture")))
	a.SendNotification(fyne.NewNotification("Done", "a\x00b\xff"))
	equal(t, receive(t, shown), []string{testID, "picture", "Done", "a\uFFFDb\uFFFD"})
}

func TestFlatpakUsesThePortal(t *testing.T) {
	newHome(t)
	desktop, asked := newBus(t), make(chan string, 1)
	serve(t, desktop, portalName, portalPath, "org.freedesktop.portal.Notification", map[string]any{
		"AddNotification": func(_ string, content map[string]dbus.Variant) *dbus.Error {
			asked <- content["title"].String()
			return nil
		},
	})
	serve(t, desktop, portalName, portalPath, "org.freedesktop.portal.OpenURI", map[string]any{
		"OpenURI": func(_, uri string, _ map[string]dbus.Variant) (dbus.ObjectPath, *dbus.Error) {
			asked <- uri
			return "/request", nil
		},
	})
	a := newApp(t, testID)
	a.build = build{"flatpak"}
	a.SendNotification(fyne.NewNotification("Done", ""))
	equal(t, receive(t, asked), `"Done"`)
	check(t, a.OpenURL(&url.URL{Scheme: "notes", Opaque: "1"}))
	equal(t, receive(t, asked), "notes:1")
}

func TestMissingBusIsLogged(t *testing.T) {
	newHome(t)
	logged := captureLog(t)
	a := newApp(t, testID)
	a.SetSystemTrayMenu(fyne.NewMenu(""))
	run(t, a)
	a.SendNotification(fyne.NewNotification("Done", ""))
	logged.await(t, "Cannot join the system tray")
	logged.await(t, "Cannot send a notification")
}

func TestSilentBusHoldsUpNothing(t *testing.T) {
	newHome(t)
	logged := captureLog(t)
	silent, err := net.Listen("unix", busSocket(t))
	check(t, err)
	a := newApp(t, testID)
	a.SetSystemTrayMenu(fyne.NewMenu(""))
	a.SendNotification(fyne.NewNotification("Done", ""))
	run(t, a)()
	silent.Close()
	logged.await(t, "Cannot join the system tray")
	logged.await(t, "Cannot send a notification")
}
