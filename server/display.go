package server

import (
	"image"
	"log/slog"
	"sync"

	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// display is the desktop, with all clients' windows on it.
type display struct {
	desktop     desktop.Desktop
	dev         gpu.Device // belongs to the GPU's thread
	log         *slog.Logger
	maxSide     int // of a frame
	headless    bool
	allowInject bool // as in Options
	index       windowIndex
}

func (d *display) checkSize(size wire.Size, least int) error {
	if size.Width < least || size.Height < least {
		return wire.Errorf(protocol.CodeInvalid, "a window cannot be %d×%d", size.Width, size.Height)
	}
	return wire.CheckLimit("window side", int64(max(size.Width, size.Height)), int64(d.maxSide))
}

func pointOf(s wire.Size) image.Point { return image.Pt(s.Width, s.Height) }

// displayError gives a code to what the desktop has said, unless it has one.
func displayError(err error) error {
	if err == nil {
		return nil
	}
	coded := wire.AsError(err, 0)
	if coded.Code == protocol.CodeDevice {
		coded.Code = protocol.CodeDisplay
	}
	return coded
}

// windowIndex has the title of every open window. Any goroutine may use it.
type windowIndex struct {
	mu     sync.Mutex
	titles map[*window]string
}

func (x *windowIndex) setTitle(w *window, title string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	put(&x.titles, w, title)
}

func (x *windowIndex) remove(w *window) {
	x.mu.Lock()
	defer x.mu.Unlock()
	delete(x.titles, w)
}

// find returns the windows that match, given each one's owner and title.
func (x *windowIndex) find(match func(owner *resources.Client, title string) bool) (found []*window) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for w, title := range x.titles {
		if match(w.painter.client, title) {
			found = append(found, w)
		}
	}
	return found
}

func clipboardHandlers() []handler[*conn] {
	return servedBy(func(c *conn) *windowSet { return &c.windows }, on(getClipboard), on(setClipboard))
}

// getClipboard runs asynchronously, since the clipboard's owner may be slow.
func getClipboard(set *windowSet, seq uint64, _ *wire.GetClipboard) error {
	if err := checkClipboardUse(set); err != nil {
		set.out.reply(seq, nil, err)
		return nil
	}
	set.jobs.runAsync(func() {
		text, err := set.display.desktop.Clipboard()
		set.out.reply(seq, &wire.Clipboard{Text: text}, displayError(err))
	})
	return nil
}

func setClipboard(set *windowSet, _ uint64, m *wire.SetClipboard) error {
	if err := wire.CheckLimit("clipboard bytes", int64(m.Length), wire.MaxClipboard); err != nil {
		return err
	}
	return set.in.withPayload(0, m.Data, int(m.Length), set.jobs.refuse, func(text []byte) (work, error) {
		if err := checkClipboardUse(set); err != nil {
			return work{}, err
		}
		return work{}, displayError(set.display.desktop.SetClipboard(string(text)))
	})
}

// checkClipboardUse leaves it to the user whether a sandboxed client reaches the clipboard. An
// offscreen window has the focus whenever its client likes, so that does not count.
func checkClipboardUse(set *windowSet) error {
	if !set.client.Sandboxed {
		return nil
	}
	for _, w := range set.windows {
		if !set.display.headless && w.state().focused {
			return nil
		}
	}
	return errSandboxed("use the clipboard while none of its windows has the keyboard's focus")
}
