package x11

// #cgo LDFLAGS: -lxcb
// #include <stdlib.h>
// #include <xcb/xcb.h>
import "C"

import (
	"runtime/cgo"
	"sync"
	"syscall"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// xcbConn is a second connection to the X server. It uses XCB, which any goroutine may call, and whose calls fail
// harmlessly once the server has gone.
type xcbConn struct {
	inUse  sync.RWMutex // read-locked by each call that could otherwise run during close
	conn   *C.xcb_connection_t
	root   C.xcb_window_t
	self   cgo.Handle    // refers to the connection in C callbacks
	helper uint32        // an unmapped window, for selections and pings
	pings  uint32        // the main thread owns this
	ended  chan struct{} // closed when listen returns
}

// xcbEvent is a decoded event from the XCB connection.
type xcbEvent struct {
	kind   eventKind
	window uint32

	target, property, time uint32 // of a selection's transfer
}

type eventKind uint8

const (
	eventWindow        eventKind = iota // a watched window may have been shown, hidden, destroyed or given the keyboard again
	eventPong                           // the window manager has handled the last ping
	eventRequest                        // window wants our selection
	eventAnswer                         // the selection's owner has answered window
	eventProperty                       // a property of window has a new value
	eventSelectionLost                  // another client has taken the selection
)

func dial(name string) (*xcbConn, error) {
	var screen C.int
	l := &xcbConn{conn: C.xcb_connect(cString(name), &screen), ended: make(chan struct{})}
	if C.xcb_connection_has_error(l.conn) != 0 {
		C.xcb_disconnect(l.conn)
		return nil, wire.Errorf(protocol.CodeDisplay, "the server cannot open the X display %q", name)
	}
	screens := C.xcb_setup_roots_iterator(C.xcb_get_setup(l.conn))
	for range screen {
		C.xcb_screen_next(&screens)
	}
	l.root = screens.data.root
	l.helper = l.newWindow(C.XCB_EVENT_MASK_STRUCTURE_NOTIFY)
	l.self = cgo.NewHandle(l)
	return l, nil
}

// close ends listen, which must have been started.
func (l *xcbConn) close() {
	_ = syscall.Shutdown(int(C.xcb_get_file_descriptor(l.conn)), syscall.SHUT_RDWR)
	<-l.ended
	l.inUse.Lock()
	defer l.inUse.Unlock()
	C.xcb_disconnect(l.conn)
	l.conn = nil
	l.self.Delete()
}

// roundTrip waits until the X server has handled all earlier requests, and reports whether it is still connected.
func (l *xcbConn) roundTrip() bool {
	if l.conn == nil {
		return false
	}
	reply := C.xcb_get_input_focus_reply(l.conn, C.xcb_get_input_focus(l.conn), nil)
	C.free(unsafe.Pointer(reply))
	return reply != nil
}

func (l *xcbConn) newWindow(events uint32) uint32 {
	id := C.xcb_generate_id(l.conn)
	C.xcb_create_window(l.conn, 0, id, l.root, 0, 0, 1, 1, 0, C.XCB_WINDOW_CLASS_INPUT_ONLY, 0, C.XCB_CW_EVENT_MASK, unsafe.Pointer(&events))
	return uint32(id)
}

func (l *xcbConn) destroyWindow(id uint32) {
	C.xcb_destroy_window(l.conn, C.xcb_window_t(id))
	C.xcb_flush(l.conn)
}

// watch subscribes to a window's events, and reports whether the window exists.
func (l *xcbConn) watch(id uint32) bool {
	events := uint32(C.XCB_EVENT_MASK_STRUCTURE_NOTIFY | C.XCB_EVENT_MASK_VISIBILITY_CHANGE | C.XCB_EVENT_MASK_FOCUS_CHANGE)
	failure := C.xcb_request_check(l.conn, C.xcb_change_window_attributes_checked(l.conn, C.xcb_window_t(id), C.XCB_CW_EVENT_MASK, unsafe.Pointer(&events)))
	C.free(unsafe.Pointer(failure))
	return failure == nil && C.xcb_connection_has_error(l.conn) == 0
}

// ping resizes the helper window. The window manager handles requests in order, so the resulting event shows that it
// has handled all earlier ones.
func (l *xcbConn) ping() {
	l.pings++
	width := 2 + l.pings%64
	C.xcb_configure_window(l.conn, C.xcb_window_t(l.helper), C.XCB_CONFIG_WINDOW_WIDTH, unsafe.Pointer(&width))
	C.xcb_flush(l.conn)
}

// listen calls handle for each event, until the connection ends.
func (l *xcbConn) listen(handle func(xcbEvent)) {
	defer close(l.ended)
	for {
		event := C.xcb_wait_for_event(l.conn)
		if event == nil {
			return
		}
		if n, ok := l.decode(event); ok {
			handle(n)
		}
		C.free(unsafe.Pointer(event))
	}
}

func (l *xcbConn) decode(event *C.xcb_generic_event_t) (xcbEvent, bool) {
	const sentByClient = 0x80
	switch p := unsafe.Pointer(event); event.response_type &^ sentByClient {
	case C.XCB_MAP_NOTIFY, C.XCB_UNMAP_NOTIFY, C.XCB_DESTROY_NOTIFY, C.XCB_REPARENT_NOTIFY, C.XCB_VISIBILITY_NOTIFY, C.XCB_FOCUS_IN:
		// All of these have the watched window in the same place.
		return xcbEvent{kind: eventWindow, window: uint32((*C.xcb_map_notify_event_t)(p).event)}, true
	case C.XCB_CONFIGURE_NOTIFY:
		return xcbEvent{kind: eventPong}, uint32((*C.xcb_configure_notify_event_t)(p).window) == l.helper
	case C.XCB_SELECTION_REQUEST:
		e := (*C.xcb_selection_request_event_t)(p)
		return xcbEvent{eventRequest, uint32(e.requestor), uint32(e.target), uint32(e.property), uint32(e.time)}, true
	case C.XCB_SELECTION_NOTIFY:
		e := (*C.xcb_selection_notify_event_t)(p)
		return xcbEvent{kind: eventAnswer, window: uint32(e.requestor), property: uint32(e.property)}, true
	case C.XCB_PROPERTY_NOTIFY:
		e := (*C.xcb_property_notify_event_t)(p)
		return xcbEvent{kind: eventProperty, window: uint32(e.window), property: uint32(e.atom)}, e.state == C.XCB_PROPERTY_NEW_VALUE
	case C.XCB_SELECTION_CLEAR:
		return xcbEvent{kind: eventSelectionLost}, true
	}
	return xcbEvent{}, false
}
