package x11

/*
#cgo LDFLAGS: -lX11
#include <langinfo.h>
#include <locale.h>
#include <X11/Xatom.h>
#include <X11/XKBlib.h>
#include <X11/Xutil.h>

void window_set_error_handlers(void);
void window_set_loss_handler(Display *);
int window_is_lost(Display *);
*/
import "C"

import (
	"image"
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/gpusrv/gpusrv/protocol"
)

// xlib is GLFW's own connection, for the requests that must stay in order with
// GLFW's. It belongs to the main thread.
type xlib struct {
	display *C.Display
	root    C.Window
}

// prepareXlib sets process-wide state, which the GL driver shares. It must run once, before the driver starts threads,
// because setlocale is not thread-safe.
func prepareXlib() {
	C.XInitThreads()
	C.window_set_error_handlers()
	// In any other locale, Xlib composes only the characters of that locale.
	C.setlocale(C.LC_CTYPE, cString(""))
	if C.GoString(C.nl_langinfo(C.CODESET)) != "UTF-8" {
		C.setlocale(C.LC_CTYPE, cString("C.UTF-8"))
	}
}

func adoptXlib() xlib {
	display := (*C.Display)(unsafe.Pointer(glfw.GetX11Display()))
	C.window_set_loss_handler(display)
	return xlib{display, C.XDefaultRootWindow(display)}
}

// windowDisplayLost ends WaitEvents, which would spin on the dead socket.
//
//export windowDisplayLost
func windowDisplayLost() { wake() }

// cString returns Go memory, so the C function must not keep it.
func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }

func (x xlib) lost() bool              { return C.window_is_lost(x.display) != 0 }
func (x xlib) sync()                   { C.XSync(x.display, C.False) }
func (x xlib) pending() bool           { return C.XQLength(x.display) > 0 }
func (x xlib) screen() C.int           { return C.XDefaultScreen(x.display) }
func (x xlib) atom(name string) C.Atom { return C.XInternAtom(x.display, cString(name), C.False) }

// visual returns the visual that GLFW gives to a window with no context.
func (x xlib) visual() uint32 {
	return uint32(C.XVisualIDFromVisual(C.XDefaultVisual(x.display, x.screen())))
}

func (x xlib) show(id uint32) { C.XMapRaised(x.display, C.Window(id)) }

// withdraw, unlike unmapping, also hides a window that is iconified.
func (x xlib) withdraw(id uint32) { C.XWithdrawWindow(x.display, C.Window(id), x.screen()) }

func (x xlib) focus(id uint32) {
	C.XSetInputFocus(x.display, C.Window(id), C.RevertToPointerRoot, C.CurrentTime)
}

func (x xlib) place(id uint32, r image.Rectangle) {
	C.XMoveResizeWindow(x.display, C.Window(id), C.int(r.Min.X), C.int(r.Min.Y), C.uint(r.Dx()), C.uint(r.Dy()))
	C.XRaiseWindow(x.display, C.Window(id))
}

// managed says whether a window manager is running at this moment.
func (x xlib) managed() bool {
	var a C.XWindowAttributes
	C.XGetWindowAttributes(x.display, x.root, &a)
	return a.all_event_masks&C.SubstructureRedirectMask != 0
}

// markFullscreen sets the state that a window manager reads when a withdrawn window is mapped.
func (x xlib) markFullscreen(id uint32, on bool) {
	state, count := x.atom("_NET_WM_STATE_FULLSCREEN"), C.int(0)
	if on {
		count = 1
	}
	C.XChangeProperty(x.display, C.Window(id), x.atom("_NET_WM_STATE"), C.XA_ATOM, 32, C.PropModeReplace, (*C.uchar)(unsafe.Pointer(&state)), count)
}

// fromApplication tells a window manager that a request is not a pager's.
const fromApplication = 1

// askFullscreen asks the window manager to change the state of a mapped window.
func (x xlib) askFullscreen(id uint32, on bool) {
	const remove, add = 0, 1
	data := [5]C.long{remove, C.long(x.atom("_NET_WM_STATE_FULLSCREEN")), 0, fromApplication}
	if on {
		data[0] = add
	}
	x.askManager(id, "_NET_WM_STATE", data)
}

// activate raises a window and gives it the keyboard, unless a window manager declines.
func (x xlib) activate(id uint32) {
	if x.managed() {
		x.askManager(id, "_NET_ACTIVE_WINDOW", [5]C.long{fromApplication, C.CurrentTime})
		return
	}
	C.XRaiseWindow(x.display, C.Window(id))
	x.focus(id)
}

func (x xlib) askManager(id uint32, request string, data [5]C.long) {
	var event C.XEvent
	message := (*C.XClientMessageEvent)(unsafe.Pointer(&event))
	message._type, message.window, message.message_type, message.format = C.ClientMessage, C.Window(id), x.atom(request), 32
	*(*[5]C.long)(unsafe.Pointer(&message.data)) = data
	C.XSendEvent(x.display, x.root, C.False, C.SubstructureNotifyMask|C.SubstructureRedirectMask, &event)
}

func (x xlib) state(id uint32) (exists, viewable bool) {
	var a C.XWindowAttributes
	exists = C.XGetWindowAttributes(x.display, C.Window(id), &a) != 0
	return exists, a.map_state == C.IsViewable
}

// topLevel returns the child of the root that holds the window, or is it.
func (x xlib) topLevel(id uint32) uint32 {
	for {
		var root, parent C.Window
		var children *C.Window
		var count C.uint
		if C.XQueryTree(x.display, C.Window(id), &root, &parent, &children, &count) == 0 {
			return id
		}
		C.XFree(unsafe.Pointer(children))
		if parent == root {
			return id
		}
		id = uint32(parent)
	}
}

// pointer returns where the pointer is now in a window, and the modifiers now held.
func (x xlib) pointer(id uint32) (at image.Point, mods protocol.Modifiers) {
	var root, child C.Window
	var rootX, rootY C.int
	var mask C.uint
	atX, atY := C.int(-1), C.int(-1) // for a window that has gone
	C.XQueryPointer(x.display, C.Window(id), &root, &child, &rootX, &rootY, &atX, &atY, &mask)
	for i, bit := range [...]C.uint{C.ShiftMask, C.ControlMask, C.Mod1Mask, C.Mod4Mask} {
		if mask&bit != 0 {
			mods |= protocol.ModShift << i
		}
	}
	return image.Pt(int(atX), int(atY)), mods
}

// keysDown returns a bit for each key code, which is set if the key is held.
func (x xlib) keysDown() (down [32]byte) {
	C.XQueryKeymap(x.display, (*C.char)(unsafe.Pointer(&down)))
	return down
}

// keysym returns a key's unshifted meaning in the current layout.
func (x xlib) keysym(code int, numLock bool) uint32 {
	const groupShift = 13 // where an event's state holds the layout
	var keyboard C.XkbStateRec
	C.XkbGetState(x.display, C.XkbUseCoreKbd, &keyboard)
	state := C.uint(keyboard.group) << groupShift
	if numLock {
		state |= C.Mod2Mask
	}
	var consumed C.uint
	var sym C.KeySym
	C.XkbLookupKeySym(x.display, C.KeyCode(code), state, &consumed, &sym)
	return uint32(sym)
}
