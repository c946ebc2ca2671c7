package host

import (
	"bytes"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
)

const (
	testID   = "org.example.notes"
	patience = 30 * time.Second
)

// realEnviron is for the go command, which needs its caches.
var realEnviron = os.Environ()

// TestMain keeps even a goroutine that outlives its test away from the user's files and session bus.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "host")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	for name, value := range environIn(home) {
		os.Setenv(name, value)
	}
	m.Run()
}

func environIn(home string) map[string]string {
	return map[string]string{
		"HOME": home, "XDG_CONFIG_HOME": home + "/config", "XDG_CACHE_HOME": home + "/cache",
		"DBUS_SESSION_BUS_ADDRESS": "unix:path=" + home + "/no-bus", "FYNE_THEME": "", "LANGUAGE": "en",
	}
}

// newHome gives the test a home with no session bus, and returns Fyne's folder in it.
func newHome(t *testing.T) string {
	home := t.TempDir()
	for name, value := range environIn(home) {
		t.Setenv(name, value)
	}
	return home + "/config/fyne"
}

// loop is a driver with Fyne's test windows and a real main loop.
type loop struct {
	fyne.Driver
	calls chan func()
	quit  chan struct{}
	once  sync.Once
}

func newLoop() *loop {
	return &loop{Driver: test.NewDriver(), calls: make(chan func()), quit: make(chan struct{})}
}

func (l *loop) Clipboard() fyne.Clipboard { return test.NewClipboard() }
func (l *loop) Quit()                     { l.once.Do(func() { close(l.quit) }) }

func (l *loop) Run() {
	for {
		select {
		case f := <-l.calls:
			f()
		case <-l.quit:
			return
		}
	}
}

func (l *loop) DoFromGoroutine(f func(), _ bool) {
	go func() {
		select {
		case l.calls <- f:
		case <-l.quit:
		}
	}()
}

// run runs a until the test ends or calls stop.
func run(t *testing.T, a *App) (stop func()) {
	started, ended := make(chan struct{}), make(chan struct{})
	a.Lifecycle().SetOnStarted(func() { close(started) })
	go func() {
		defer close(ended)
		a.Run()
	}()
	receive(t, started)
	stop = func() {
		a.Driver().Quit()
		receive(t, ended)
	}
	t.Cleanup(stop)
	return stop
}

// newApp returns an app that leaves no save pending when the test ends.
func newApp(t *testing.T, id string) *App {
	a := New(id, newLoop())
	t.Cleanup(a.prefs.stopDelaying)
	return a
}

func receive[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(patience):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o700))
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

type logbook struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func captureLog(t *testing.T) *logbook {
	l := new(logbook)
	log.SetOutput(l)
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
	return l
}

func (l *logbook) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logbook) await(t *testing.T, text string) {
	t.Helper()
	eventually(t, "the log to say "+text, func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return bytes.Contains(l.text.Bytes(), []byte(text))
	})
}
