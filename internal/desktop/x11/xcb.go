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

// link is a second connection to the X server. It is XCB's, which any goroutine may
// use, and whose calls merely fail once the server has gone.
type link struct {
	inUse  sync.RWMutex // read by whoever could otherwise outlive close
	conn   *C.xcb_connection_t
	root   C.xcb_window_t
	handle cgo.Handle    // by which C names it
	helper uint32        // an unmapped window, for selections and echoes
	echoes uint32        // the main thread's
	ended  chan struct{} // closed when listen returns
}

// notice is an event on the link.
type notice struct {
	kind   noticeKind
	window uint32

	target, property, time uint32 // of a selection's transfer
}

type noticeKind uint8

const (
	noticeWindow   noticeKind = iota // a watched window may have appeared, vanished or had the keyboard back
	noticeEcho                       // the window manager has caught up
	noticeRequest                    // window wants our selection
	noticeAnswer                     // the selection's owner has answered window
	noticeProperty                   // a property of window has a new value
	noticeDisowned                   // the selection is another's
)

func dial(name string) (*link, error) {
	var screen C.int
	l := &link{conn: C.xcb_connect(cString(name), &screen), ended: make(chan struct{})}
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
	l.handle = cgo.NewHandle(l)
	return l, nil
}

// close ends listen, which must have been started.
func (l *link) close() {
	_ = syscall.Shutdown(int(C.xcb_get_file_descriptor(l.conn)), syscall.SHUT_RDWR)
	<-l.ended
	l.inUse.Lock()
	defer l.inUse.Unlock()
	C.xcb_disconnect(l.conn)
	l.conn = nil
	l.handle.Delete()
}

// alive makes a round trip.
func (l *link) alive() bool {
	if l.conn == nil {
		return false
	}
	reply := C.xcb_get_input_focus_reply(l.conn, C.xcb_get_input_focus(l.conn), nil)
	C.free(unsafe.Pointer(reply))
	return reply != nil
}

func (l *link) newWindow(events uint32) uint32 {
	id := C.xcb_generate_id(l.conn)
	C.xcb_create_window(l.conn, 0, id, l.root, 0, 0, 1, 1, 0, C.XCB_WINDOW_CLASS_INPUT_ONLY, 0, C.XCB_CW_EVENT_MASK, unsafe.Pointer(&events))
	return uint32(id)
}

func (l *link) destroyWindow(id uint32) {
	C.xcb_destroy_window(l.conn, C.xcb_window_t(id))
	C.xcb_flush(l.conn)
}

// watch asks for news of a window, and says whether it exists.
func (l *link) watch(id uint32) bool {
	events := uint32(C.XCB_EVENT_MASK_STRUCTURE_NOTIFY | C.XCB_EVENT_MASK_VISIBILITY_CHANGE | C.XCB_EVENT_MASK_FOCUS_CHANGE)
	failure := C.xcb_request_check(l.conn, C.xcb_change_window_attributes_checked(l.conn, C.xcb_window_t(id), C.XCB_CW_EVENT_MASK, unsafe.Pointer(&events)))
	C.free(unsafe.Pointer(failure))
	return failure == nil && C.xcb_connection_has_error(l.conn) == 0
}

// echo resizes the helper. That request goes to the back of the window manager's
// queue, so its effect tells when all that came before has been dealt with.
func (l *link) echo() {
	l.echoes++
	width := 2 + l.echoes%64
	C.xcb_configure_window(l.conn, C.xcb_window_t(l.helper), C.XCB_CONFIG_WINDOW_WIDTH, unsafe.Pointer(&width))
	C.xcb_flush(l.conn)
}

// listen passes on events until the connection ends.
func (l *link) listen(hear func(notice)) {
	defer close(l.ended)
	for {
		event := C.xcb_wait_for_event(l.conn)
		if event == nil {
			return
		}
		if n, ok := l.decode(event); ok {
			hear(n)
		}
		C.free(unsafe.Pointer(event))
	}
}

func (l *link) decode(event *C.xcb_generic_event_t) (notice, bool) {
	const sentByClient = 0x80
	switch p := unsafe.Pointer(event); event.response_type &^ sentByClient {
	case C.XCB_MAP_NOTIFY, C.XCB_UNMAP_NOTIFY, C.XCB_DESTROY_NOTIFY, C.XCB_REPARENT_NOTIFY, C.XCB_VISIBILITY_NOTIFY, C.XCB_FOCUS_IN:
		// All of these have the watched window in the same place.
		return notice{kind: noticeWindow, window: uint32((*C.xcb_map_notify_event_t)(p).event)}, true
	case C.XCB_CONFIGURE_NOTIFY:
		return notice{kind: noticeEcho}, uint32((*C.xcb_configure_notify_event_t)(p).window) == l.helper
	case C.XCB_SELECTION_REQUEST:
		e := (*C.xcb_selection_request_event_t)(p)
		return notice{noticeRequest, uint32(e.requestor), uint32(e.target), uint32(e.property), uint32(e.time)}, true
	case C.XCB_SELECTION_NOTIFY:
		e := (*C.xcb_selection_notify_event_t)(p)
		return notice{kind: noticeAnswer, window: uint32(e.requestor), property: uint32(e.property)}, true
	case C.XCB_PROPERTY_NOTIFY:
		e := (*C.xcb_property_notify_event_t)(p)
		return notice{kind: noticeProperty, window: uint32(e.window), property: uint32(e.atom)}, e.state == C.XCB_PROPERTY_NEW_VALUE
	case C.XCB_SELECTION_CLEAR:
		return notice{kind: noticeDisowned}, true
	}
	return notice{}, false
}
