package client

import (
	"cmp"
	"image"
	"image/color"
	"iter"
	"math"
	"os"
	"sync/atomic"
	"time"

	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// WindowOptions describe a window. Sizes are in units: pixels, divided by the desktop's scale.
type WindowOptions struct {
	_ struct{}

	Title       string
	Size        image.Point // zero for 800×600
	MinSize     image.Point // see Window.SetMinSize
	Fixed       bool        // the user cannot resize it
	Hidden      bool        // until Window.SetHidden shows it
	Fullscreen  bool
	Undecorated bool        // it has no title bar or border
	Centered    bool        // see Window.Center
	Background  color.Color // what each frame starts as; nil for white
	// KeepOpen leaves it to the application to act on a CloseEvent. Otherwise the window closes after one.
	KeepOpen bool
}

// Window is a window on the desktop or, with a headless server, off screen. Its
// setters do not wait, and their effects come as events; see [Conn.Sync] for errors.
type Window struct {
	res      *resource
	keepOpen bool
	queue    *transport.Events
	scale    atomic.Uint32 // the bits of the last scale that Events has read
	hasScene atomic.Bool   // the server draws the window, so a frame event is stale

	// conn.mu guards these.
	drawing           *resource       // the frame that has not been presented yet
	canvases          [2]*Canvas      // frames use them in turn, so a draw on the last one's is noticed
	loss              error           // why the frame that it shows is not what was drawn
	state             wire.OpenWindow // the request that would open it now, but for the size, which queue has
	cursor            Cursor
	icon, cursorImage *icon // nil for none
	scene             *Scene
}

// frame is what a FrameEvent's canvas draws into.
type frame struct {
	size    wire.Size
	begun   bool
	dropped error // set if the server that asked for the frame has gone
	loss    error // why a draw was left out: it used something lost
}

// NewWindow opens a window. If it could not appear on this process's display, the
// error matches ErrDisplay and says why.
func (c *Conn) NewWindow(opts WindowOptions) (*Window, error) {
	if err := wire.CheckTitle(opts.Title); err != nil {
		return nil, err
	}
	if opts.Background == nil {
		opts.Background = color.White
	}
	m := wire.OpenWindow{
		Title: opts.Title, Size: sizeOf(cmp.Or(opts.Size, image.Pt(800, 600))), MinSize: sizeOf(opts.MinSize),
		Fixed: opts.Fixed, Hidden: opts.Hidden, Fullscreen: opts.Fullscreen, Background: color16(opts.Background),
		Undecorated: opts.Undecorated, Centered: opts.Centered,
		Display: os.Getenv("DISPLAY"), Wayland: os.Getenv("WAYLAND_DISPLAY"),
	}
	w := &Window{keepOpen: opts.KeepOpen, state: m}
	w.scale.Store(math.Float32bits(1))
	return unlessError(w, c.retry(func() error { return w.open(c) }))
}

func (w *Window) open(c *Conn) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	h, err := c.handles.Take(wire.KindWindow)
	if err != nil {
		return err
	}
	c.handles.At(h).NoRecipe = true
	w.state.Handle, w.queue = h, c.in.Listen(h)
	w.queue.SetSize(w.state.Size)
	if err := waitUnlocked(c, c.out.Ask(&w.state, nil)); err != nil {
		w.queue.Close()
		c.handles.Free(h)
		return err
	}
	w.res = newResource(c, h)
	c.handles.Attach(h, windowRecovery{w})
	w.res.cleanup.Stop() // it stays on the screen whether or not the application keeps it
	return nil
}

func sizeOf(p image.Point) wire.Size { return wire.Size{Width: p.X, Height: p.Y} }

// Events yields the window's events until it is closed or the connection ends: see
// [Conn.Err]. While they wait to be read, motion and frames coalesce. One goroutine
// at a time may read them, and another loop goes on where the last stopped.
//
// A FrameEvent comes when the window is shown, resized or recovered, and after RequestFrame.
func (w *Window) Events() iter.Seq[Event] {
	// This is small enough to be inlined in the application's loop, where a frame's event then needs no allocation.
	return func(yield func(Event) bool) {
		for more := true; more; {
			event, frame := w.next()
			if frame.Canvas != nil {
				more = yield(frame)
			} else {
				more = event != nil
				if more {
					more = yield(event)
					w.closeIfAsked(event)
				}
			}
		}
	}
}

// next returns the next event, as a FrameEvent or as any other Event. At the end it returns neither.
func (w *Window) next() (Event, FrameEvent) {
	if w == nil || w.res == nil || w.res.conn.checkCaller() != nil {
		return nil, FrameEvent{}
	}
	for {
		e, recovered, ok := w.queue.Next()
		if !ok || e.Kind == wire.EventGone {
			w.Close()
			return nil, FrameEvent{}
		}
		if e.Scale > 0 {
			w.scale.Store(math.Float32bits(e.Scale))
		}
		if recovered != nil {
			return RecoveredEvent{Cause: recovered.Cause, Lost: recovered.Lost}, FrameEvent{}
		}
		if e.Kind == wire.EventFrame && !w.hasScene.Load() {
			return nil, w.newFrame(&e)
		}
		if event := eventOf(&e, math.Float32frombits(w.scale.Load())); event != nil {
			return event, FrameEvent{}
		}
	}
}

func (w *Window) closeIfAsked(event Event) {
	if _, closes := event.(CloseEvent); closes && !w.keepOpen {
		w.Close()
	}
}

func (w *Window) newFrame(e *wire.Event) FrameEvent {
	c, pixels := w.res.conn, image.Pt(e.Width, e.Height)
	c.mu.Lock()
	defer c.mu.Unlock()
	w.abandonFrame()
	w.canvases[0], w.canvases[1] = w.canvases[1], w.canvases[0]
	cv, matrix := w.canvases[0], Scale(e.Scale, e.Scale).m
	if cv == nil || cv.bounds.Max != pixels || cv.matrix != matrix {
		cv = &Canvas{target: &resource{conn: c, handle: w.res.handle, frame: new(frame)}, bounds: image.Rectangle{Max: pixels}, matrix: matrix, opacity: 1}
	}
	w.canvases[0], w.drawing = cv, cv.target
	*w.drawing.frame, w.drawing.released = frame{size: sizeOf(pixels)}, w.res.released
	if recovered := w.queue.UnreadRecovery(); recovered != nil { // A recovery has come since the event.
		w.dropFrame(recovered.Cause)
	}
	return FrameEvent{
		Canvas: cv, Size: Point{float32(e.Width) / e.Scale, float32(e.Height) / e.Scale}, Pixels: pixels, Scale: e.Scale, Time: time.Duration(e.Time),
	}
}

func (w *Window) abandonFrame() {
	if c := w.res.conn; w.drawing != nil {
		if c.list.target == w.drawing {
			c.list = drawList{room: c.list.room}
		}
		w.drawing.released, w.drawing = true, nil
	}
}

// Present shows the frame that has been drawn, all at once. It does not wait. It returns what Sync would for earlier
// frames, as far as the server has got. After Close, which another goroutine may call in the middle of a frame, the
// error matches ErrHandle.
func (w *Window) Present() error {
	w = w.orPlaceholder()
	c := w.res.conn
	return c.firstError(w.res.use(func() error {
		target := w.drawing
		if target == nil {
			return wire.Errorf(ErrInvalid, "there is no frame to present: each needs a FrameEvent")
		}
		if c.list.target != target {
			if err := (&Canvas{target: target}).prepare(0); err != nil {
				return err
			}
		}
		c.list.present = true
		err := c.out.Flush()
		target.released, w.drawing, w.loss = true, nil, cmp.Or(target.frame.dropped, target.frame.loss)
		return err
	}))
}

// Image reads back the frame that the window shows. A hidden window has none. The error
// matches ErrLost if the frame lacks something lost, or if there has been none since a recovery.
func (w *Window) Image() (img image.Image, err error) {
	w = w.orPlaceholder()
	c := w.res.conn
	err = c.firstError(w.res.useWithRetry(func() error {
		var shown wire.FrameInfo
		err, loss := c.out.Ask(&wire.GetFrame{Handle: w.res.handle}, &shown).Wait(), w.loss
		if w.scene != nil && err == nil {
			loss = w.scene.loss()
		}
		err = cmp.Or(c.in.Failure(), loss, err)
		if err == nil {
			img, err = imageOf(wire.TextureDesc{Width: shown.Size.Width, Height: shown.Size.Height}, func(p Pixels) error { return readTexture(c, w.res, image.Point{}, p) })
		}
		return err
	}))
	if err != nil {
		return nil, err
	}
	return img, nil
}

// RequestFrame asks for a FrameEvent, which comes no sooner than the next refresh of
// the monitor. An animation calls it in each frame.
func (w *Window) RequestFrame() { w.set(wire.SetWindow{Frame: true}, nil) }

// SetTitle changes the title.
func (w *Window) SetTitle(title string) {
	w.set(wire.SetWindow{Title: &title}, wire.CheckTitle(title))
}

// SetSize asks for a size, in units, even for a fixed window.
func (w *Window) SetSize(size image.Point) { w.set(wire.SetWindow{Size: new(sizeOf(size))}, nil) }

// SetMinSize sets the least size, in units, and enlarges a window that is smaller. Zero is no limit.
func (w *Window) SetMinSize(size image.Point) {
	w.set(wire.SetWindow{MinSize: new(sizeOf(size))}, nil)
}

// SetFixed stops the user from resizing the window, or allows it.
func (w *Window) SetFixed(fixed bool) { w.set(wire.SetWindow{Fixed: &fixed}, nil) }

// Center moves the window to the middle of its monitor. A hidden window goes to the
// middle of the pointer's when it is shown, and a full-screen one waits until that ends.
func (w *Window) Center() { w.set(wire.SetWindow{Center: true}, nil) }

// RequestFocus asks for the window to be raised and given the keyboard, which a window
// manager may decline. It does nothing to a hidden window.
func (w *Window) RequestFocus() { w.set(wire.SetWindow{Focus: true}, nil) }

// SetFullscreen covers the window's monitor, or stops doing so.
func (w *Window) SetFullscreen(on bool) { w.set(wire.SetWindow{Fullscreen: &on}, nil) }

// SetHidden hides the window, which frees its image, or shows it.
func (w *Window) SetHidden(hidden bool) { w.set(wire.SetWindow{Hidden: &hidden}, nil) }

// SetCursor chooses the pointer's shape over the window, in place of any image.
func (w *Window) SetCursor(cursor Cursor) { w.set(wire.SetWindow{Cursor: &cursor}, nil) }

// set sends m, or defers callErr. It leaves the draw list open, since a frame that is sent in one piece needs
// no second image. It does nothing to a closed window, which the user can close at any time.
func (w *Window) set(m wire.SetWindow, callErr error) {
	w = w.orPlaceholder()
	w.res.conn.mu.Lock()
	defer w.res.conn.mu.Unlock()
	w.setLocked(m, callErr)
}

func (w *Window) setLocked(m wire.SetWindow, callErr error) {
	c := w.res.conn
	callErr = cmp.Or(c.checkCaller(), callErr)
	c.deferError(callErr)
	if callErr == nil && w.res.isUsable(c) {
		m.Handle = w.res.handle
		w.recordState(&m)
		c.frameMessages.SetWindow = m
		c.out.Encode(&c.frameMessages.SetWindow, false)
		_ = c.out.WriteSoon() // A failure ends the connection, which ends Events.
	}
}

// Inject has a headless server report an event of any type that the desktop sends, as if the
// user had caused it. A ResizeEvent or a VisibleEvent takes effect too.
func (w *Window) Inject(e Event) error {
	w = w.orPlaceholder()
	if isNil(e) {
		return errNilArgument("event")
	}
	event := e.wire(math.Float32frombits(w.scale.Load()))
	event.Window = w.res.handle
	return inject(w.res.conn, "", event)
}

// Inject injects an event, as [Window.Inject] does, into the window that has the title. Positions are in pixels. It
// finds only c's own windows, unless the server was started with --allow-inject, as that of gpusrvtest is. Then it
// finds those of any application that is not private, so that a test can drive another process.
func (c *Conn) Inject(title string, e Event) error {
	if isNil(e) {
		return errNilArgument("event")
	}
	return inject(c, title, e.wire(1))
}

// inject checks what the server does, since a request that is too long ends the connection.
func inject(c *Conn, title string, e wire.Event) error {
	m := wire.Inject{Title: title, Event: e}
	if err := m.Check(); err != nil {
		return err
	}
	return c.attempt(1, func() error { return roundTrip(c, &m, nil) })
}

// Close takes the window off the screen, and ends Events. Closing it again does nothing.
func (w *Window) Close() {
	w = w.orPlaceholder()
	w.queue.Close()
	c := w.res.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	w.abandonFrame()
	w.res.releaseLocked()
}

// SetLabel names the window in statistics: see [Texture.SetLabel].
func (w *Window) SetLabel(label string) error { return w.orPlaceholder().res.setLabel(label) }

func (w *Window) orPlaceholder() *Window {
	if w == nil || w.res == nil {
		res := nilResource("window")
		return &Window{res: res, queue: res.conn.events}
	}
	return w
}
