package host

import (
	"os"
	"path/filepath"
	"sync"

	"fyne.io/fyne/v2"
	"github.com/fsnotify/fsnotify"
)

// watcher reloads files as they change, between start and stop. It watches their folders, since a file may not exist
// yet or may be replaced.
type watcher struct {
	driver Driver

	mu      sync.Mutex
	reloads map[string]func()
	inotify *fsnotify.Watcher
}

// add has reload called on the main goroutine whenever the file at path may have changed.
func (w *watcher) add(path string, reload func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.reloads == nil {
		w.reloads = make(map[string]func())
	}
	w.reloads[path] = reload
	if w.inotify != nil {
		w.watchFolderOf(path)
	}
}

func (w *watcher) watchFolderOf(path string) {
	dir := filepath.Dir(path)
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = w.inotify.Add(dir)
	}
	if err != nil {
		fyne.LogError("Cannot watch "+path, err)
	}
}

func (w *watcher) start() {
	inotify, err := fsnotify.NewWatcher()
	if err != nil {
		fyne.LogError("Cannot watch the settings and preferences", err)
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inotify = inotify
	for path := range w.reloads {
		w.watchFolderOf(path)
	}
	go w.follow(inotify)
}

func (w *watcher) follow(inotify *fsnotify.Watcher) {
	w.reload("") // For what changed before the watch began.
	for {
		select {
		case event, ok := <-inotify.Events:
			if !ok {
				return
			}
			if event.Has(fsnotify.Create | fsnotify.Write) {
				w.reload(event.Name)
			}
		case _, ok := <-inotify.Errors:
			if !ok {
				return
			}
			w.reload("") // Events were lost.
		}
	}
}

// reload reloads the file at path, or every file if path is empty.
func (w *watcher) reload(path string) {
	var due []func()
	w.mu.Lock()
	for watched, reload := range w.reloads {
		if w.inotify != nil && (path == "" || path == watched) {
			due = append(due, reload)
		}
	}
	w.mu.Unlock()
	for _, reload := range due {
		w.driver.DoFromGoroutine(reload, false)
	}
}

func (w *watcher) stop() {
	w.mu.Lock()
	inotify := w.inotify
	w.inotify = nil
	w.mu.Unlock()
	if inotify != nil {
		inotify.Close()
	}
}
