// Package host implements the parts of a [fyne.App] other than its driver: settings, preferences, documents, metadata,
// notifications and the system tray. It uses the same files as Fyne's own app package on Linux, so a program can switch
// between the two, but it needs no cgo.
package host

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"fyne.io/fyne/v2"
	_ "fyne.io/fyne/v2/test" // The only package without cgo that registers the file and http repositories.
)

var errNoID = errors.New("the app has no unique ID: give it one, or set ID in FyneApp.toml")

// Driver is what an [App] needs of the window system.
type Driver interface {
	fyne.Driver
	Clipboard() fyne.Clipboard
}

// App is a Fyne application that runs on a [Driver].
type App struct {
	id          string // Empty when there is none, and then nothing is stored.
	temporaryID func() string
	project     func() *fyne.AppMetadata
	driver      Driver
	build       build
	files       watcher
	bus         bus
	tray        tray
	lifecycle   lifecycle
	settings    *settings
	prefs       *preferences
	docs        documents

	mu    sync.Mutex
	icon  fyne.Resource
	cloud cloud
}

var _ fyne.App = (*App)(nil)

// New returns an app that runs on d, and makes it Fyne's current app. An empty id stands for the metadata's.
func New(id string, d Driver) *App {
	a := &App{id: id, driver: d, build: thisBuild(), files: watcher{driver: d}}
	a.project = sync.OnceValue(a.readProject)
	if id == "" {
		a.id = a.Metadata().ID
	}
	a.temporaryID = sync.OnceValue(func() string {
		fyne.LogError("Preferences and documents are not stored", errNoID)
		return "missing-id-" + rand.Text()
	})

	root := configRoot()
	a.settings = newSettings(filepath.Join(root, "settings.json"), a.build)
	a.files.add(a.settings.path, a.settings.reload)
	a.prefs = &preferences{files: &a.files}
	if a.id != "" {
		a.prefs.file = preferencesFile(filepath.Join(root, a.id, "preferences.json"))
	}
	a.docs = documents{app: a, config: root}

	fyne.SetCurrentApp(a)
	a.settings.SetTheme(nil) // Loading the default theme may consult the current app.
	return a
}

// configRoot returns the folder that all of the user's Fyne programs share.
func configRoot() string {
	dir, err := os.UserConfigDir()
	if err != nil {
		fyne.LogError("Keeping settings in the working directory", err)
	}
	root, _ := filepath.Abs(filepath.Join(dir, "fyne"))
	return root
}

// Run runs the driver until it quits. Call it once, on the main goroutine.
func (a *App) Run() {
	a.files.start()
	go a.followColourScheme()
	a.startTray()
	a.driver.DoFromGoroutine(a.lifecycle.started.fire, false)

	a.driver.Run()

	a.files.stop()
	a.stopTray()
	a.SetForeground(false)
	a.lifecycle.stopped.fire()
	a.prefs.stopDelaying()
	a.bus.close()
}

// Quit closes every window and ends [App.Run].
func (a *App) Quit() {
	// Closing a window may edit the driver's own list.
	for _, w := range slices.Clone(a.driver.AllWindows()) {
		w.Close()
	}
	a.driver.Quit()
}

// Driver returns the driver given to [New].
func (a *App) Driver() fyne.Driver { return a.driver }

// NewWindow creates a window with the driver.
func (a *App) NewWindow(title string) fyne.Window { return a.driver.CreateWindow(title) }

// Clipboard returns the driver's clipboard.
func (a *App) Clipboard() fyne.Clipboard { return a.driver.Clipboard() }

// UniqueID returns the app's ID, or one made up for this run if it has none.
func (a *App) UniqueID() string {
	if a.id == "" {
		return a.temporaryID()
	}
	return a.id
}

// Icon returns the icon given to [App.SetIcon], or else the metadata's, or else nil.
func (a *App) Icon() fyne.Resource {
	a.mu.Lock()
	icon := a.icon
	a.mu.Unlock()
	if icon != nil {
		return icon
	}
	icon = a.Metadata().Icon
	if icon != nil && len(icon.Content()) > 0 {
		return icon
	}
	return nil
}

// SetIcon sets the default icon of windows, notifications and the system tray.
func (a *App) SetIcon(icon fyne.Resource) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.icon = icon
}

// Lifecycle returns the app's hooks. They run on the main goroutine.
func (a *App) Lifecycle() fyne.Lifecycle { return &a.lifecycle }

// SetForeground records whether one of the app's windows has the focus, and runs the hook if that has changed. The
// driver calls it on the main goroutine.
func (a *App) SetForeground(on bool) {
	l := &a.lifecycle
	if l.foreground == on {
		return
	}
	l.foreground = on
	if on {
		l.entered.fire()
	} else {
		l.exited.fire()
	}
}

type lifecycle struct {
	started, stopped, entered, exited hook
	foreground                        bool
}

func (l *lifecycle) SetOnStarted(f func())           { l.started.Store(&f) }
func (l *lifecycle) SetOnStopped(f func())           { l.stopped.Store(&f) }
func (l *lifecycle) SetOnEnteredForeground(f func()) { l.entered.Store(&f) }
func (l *lifecycle) SetOnExitedForeground(f func())  { l.exited.Store(&f) }

// hook is an optional function that any goroutine may set.
type hook struct{ atomic.Pointer[func()] }

func (h *hook) fire() {
	if f := h.Load(); f != nil && *f != nil {
		(*f)()
	}
}
