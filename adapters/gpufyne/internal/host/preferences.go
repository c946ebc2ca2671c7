package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"fyne.io/fyne/v2"
)

// saveInterval is the least time between two saves. A lone change is saved at once, so that it outlives os.Exit; those
// that follow closely are saved together.
const saveInterval = 100 * time.Millisecond

// values holds preferences as JSON, so that whatever another program stored is written back as it was.
type values map[string]json.RawMessage

// apply makes the edits, among which nil removes a key.
func (v values) apply(edits values) {
	for key, value := range edits {
		if value == nil {
			delete(v, key)
		} else {
			v[key] = value
		}
	}
}

func (v values) equal(w values) bool {
	return maps.EqualFunc(v, w, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) })
}

// preferences holds the content of a file, read on first use, merged with this program's unsaved edits. A save applies
// the edits to the file's current content, so two programs that edit different keys keep each other's changes.
type preferences struct {
	file  preferencesFile // Empty when the app has no ID.
	files *watcher

	mu            sync.Mutex
	current       values // Nil until first use.
	unsaved       values
	pendingNotify bool // A save merged outside changes that the listeners have not been told of.
	listeners     []func()
	pause         *time.Timer // Runs for saveInterval after a save.
	exiting       bool
}

// lock locks p and loads it if need be.
func (p *preferences) lock() {
	p.mu.Lock()
	if p.current != nil {
		return
	}
	p.current, p.unsaved = values{}, values{}
	if p.file != "" {
		p.files.add(string(p.file), p.reload)
		p.report(p.merge())
		p.pendingNotify = false
	}
}

func (p *preferences) report(err error) {
	if err != nil {
		fyne.LogError("Preferences in "+string(p.file), err)
	}
}

// merge reads the file into the current values. If the file is missing, empty or damaged, they are kept.
func (p *preferences) merge() error {
	stored, err := p.file.read()
	if errors.Is(err, errDamaged) {
		salvaged := stored
		stored = maps.Clone(p.current)
		stored.apply(salvaged)
	}
	if stored != nil {
		stored.apply(p.unsaved)
		p.pendingNotify = p.pendingNotify || !stored.equal(p.current)
		p.current = stored
	}
	return err
}

func (p *preferences) reload() {
	p.lock()
	p.report(p.merge())
	changed := p.pendingNotify
	p.pendingNotify = false
	p.mu.Unlock()
	if changed {
		p.notifyListeners()
	}
}

func (p *preferences) notifyListeners() {
	for _, f := range p.ChangeListeners() {
		f()
	}
}

// get returns nil for a missing key.
func (p *preferences) get(key string) json.RawMessage {
	p.lock()
	defer p.mu.Unlock()
	return p.current[key]
}

// set takes nil to remove the key.
func (p *preferences) set(key string, value json.RawMessage) {
	p.lock()
	changed := !bytes.Equal(p.current[key], value)
	if changed {
		p.current.apply(values{key: value})
		p.unsaved[key] = value
		if p.pause == nil || p.exiting {
			p.save()
		}
	}
	p.mu.Unlock()
	if changed {
		p.notifyListeners()
	}
}

// save writes the edits, if there are any. The caller holds the lock. Edits that cannot be written wait for the next
// save.
func (p *preferences) save() {
	if p.file == "" || len(p.unsaved) == 0 {
		return
	}
	err := p.merge()
	if errors.Is(err, errDamaged) {
		err = p.file.backUpDamaged()
	}
	if err == nil {
		err = p.file.write(p.current)
	}
	if err == nil {
		clear(p.unsaved)
	}
	p.report(err)
	if p.exiting {
		return
	}
	failed := maps.Clone(p.unsaved)
	p.pause = time.AfterFunc(saveInterval, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.pause = nil
		if !p.unsaved.equal(failed) { // Trying the same again would keep an idle program busy.
			p.save()
		}
	})
}

// stopDelaying saves now, and after each change from now on.
func (p *preferences) stopDelaying() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.exiting = true
	if p.pause != nil {
		p.pause.Stop()
	}
	p.save()
}

func (p *preferences) AddChangeListener(f func()) {
	p.lock() // Loading starts the watch, so that the listener is told of the file's changes.
	defer p.mu.Unlock()
	p.listeners = append(p.listeners, f)
}

func (p *preferences) ChangeListeners() []func() {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clip(p.listeners)
}

func (p *preferences) setListeners(listeners []func()) {
	p.lock()
	defer p.mu.Unlock()
	p.listeners = slices.Clone(listeners)
}
