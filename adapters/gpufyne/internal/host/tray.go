package host

import (
	"bytes"
	"cmp"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/systray"
	"github.com/godbus/dbus/v5"
)

var _ desktop.App = (*App)(nil)

// tray holds the program's settings for the system tray. The main goroutine turns them into a [trayView], and
// [App.serveTray] makes all D-Bus calls, so that a slow bus blocks nothing else.
type tray struct {
	mu      sync.Mutex
	menu    *fyne.Menu // Nil while the program wants no tray.
	icon    fyne.Resource
	window  fyne.Window
	running bool
	views   chan trayView // Holds the latest view only. Nil until the first.
}

// trayView shares no memory with the program's menu.
type trayView struct {
	title    string
	icon     []byte
	items    []trayItem
	tappable bool
}

// SetSystemTrayMenu puts the app in the system tray, with this menu. A menu that does not end in Quit gains that.
func (a *App) SetSystemTrayMenu(menu *fyne.Menu) {
	a.editTray(func(t *tray) { t.menu = cmp.Or(menu, &fyne.Menu{}) })
}

// SystemTrayMenu returns the tray's menu, or nil if the app is not in the tray. [fyne.Menu.Refresh] looks for this
// method and for SetSystemTrayMenu on the driver, which should pass both on.
func (a *App) SystemTrayMenu() *fyne.Menu {
	a.tray.mu.Lock()
	defer a.tray.mu.Unlock()
	return a.tray.menu
}

// SetSystemTrayIcon sets the tray's icon in place of the app's.
func (a *App) SetSystemTrayIcon(icon fyne.Resource) {
	a.editTray(func(t *tray) { t.icon = icon })
}

// SetSystemTrayWindow puts the app in the system tray. Closing w then hides it, and a tap on the icon shows it, or
// calls its TrayTapped method if it has one.
func (a *App) SetSystemTrayWindow(w fyne.Window) {
	w.SetCloseIntercept(w.Hide)
	a.editTray(func(t *tray) { t.window, t.menu = w, cmp.Or(t.menu, &fyne.Menu{}) })
}

func (a *App) startTray() {
	a.editTray(func(t *tray) { t.running = true })
}

func (a *App) stopTray() {
	a.editTray(func(t *tray) {
		t.running = false
		if t.views != nil {
			close(t.views)
			t.views = nil
		}
	})
}

// editTray makes a change, and shows it if the app is running.
func (a *App) editTray(edit func(*tray)) {
	t := &a.tray
	t.mu.Lock()
	defer t.mu.Unlock()
	edit(t)
	if !t.running || t.menu == nil {
		return
	}

	icon := t.icon
	if icon == nil {
		icon = a.Icon()
	}
	if icon == nil {
		icon = theme.BrokenImageIcon()
	}
	view := trayView{
		title:    busText(cmp.Or(a.Metadata().Name, a.id, "Fyne")), // Some trays crash on an empty one.
		icon:     icon.Content(),
		items:    a.trayItems(withQuit(t.menu.Items), 0),
		tappable: t.window != nil,
	}

	if t.views == nil {
		t.views = make(chan trayView, 1)
		go a.serveTray(t.views)
	}
	select {
	case <-t.views:
	default:
	}
	t.views <- view
}

func (t *tray) tapped() {
	t.mu.Lock()
	window := t.window
	t.mu.Unlock()
	if w, ok := window.(interface{ TrayTapped() }); ok {
		w.TrayTapped()
	} else {
		window.Show()
	}
}

// serveTray shows each view, and leaves the tray when there are no more.
func (a *App) serveTray(views <-chan trayView) {
	// The library would launch a bus if there were none.
	if _, err := a.bus.connect(); err != nil {
		fyne.LogError("Cannot join the system tray", err)
		return
	}
	shared, err := dbus.SessionBus()
	if err != nil {
		fyne.LogError("Cannot join the system tray", err)
		return
	}
	defer shared.Close() // The library's Quit does the same, but crashes after a failed start.

	start, _ := systray.RunWithExternalLoop(nil, nil)
	start = sync.OnceFunc(start)
	var shown trayView
	for view := range views {
		if view.tappable && !shown.tappable { // The library reads this without a lock.
			systray.SetOnTapped(func() { a.driver.DoFromGoroutine(a.tray.tapped, false) })
		}
		if view.title != shown.title {
			systray.SetTitle(view.title)
		}
		if !bytes.Equal(view.icon, shown.icon) {
			setTrayIcon(view.icon)
		}
		a.showTrayMenu(view.items)
		shown = view
		start() // Last, so that the desktop finds the item complete.
	}
}
