package x11

// #include <stdlib.h>
// #include <xcb/xcb.h>
import "C"

import "unsafe"

// These are the XCB connection's requests for selections and for the properties that carry them.

const (
	atomAtom        = C.XCB_ATOM_ATOM
	atomLatin1      = C.XCB_ATOM_STRING
	propertyChanges = C.XCB_EVENT_MASK_PROPERTY_CHANGE
)

func (l *xcbConn) atom(name string) uint32 {
	reply := C.xcb_intern_atom_reply(l.conn, C.xcb_intern_atom(l.conn, 0, C.uint16_t(len(name)), cString(name)), nil)
	if reply == nil {
		return 0
	}
	defer C.free(unsafe.Pointer(reply))
	return uint32(reply.atom)
}

// owner returns 0 for a selection that has none.
func (l *xcbConn) owner(selection uint32) uint32 {
	reply := C.xcb_get_selection_owner_reply(l.conn, C.xcb_get_selection_owner(l.conn, C.xcb_atom_t(selection)), nil)
	if reply == nil {
		return 0
	}
	defer C.free(unsafe.Pointer(reply))
	return uint32(reply.owner)
}

func (l *xcbConn) own(selection uint32) {
	C.xcb_set_selection_owner(l.conn, C.xcb_window_t(l.helper), C.xcb_atom_t(selection), C.XCB_CURRENT_TIME)
}

// convert asks the owner to write a selection, converted to target, into the window's property that has the selection's
// name.
func (l *xcbConn) convert(window, selection, target uint32) {
	C.xcb_convert_selection(l.conn, C.xcb_window_t(window), C.xcb_atom_t(selection), C.xcb_atom_t(target), C.xcb_atom_t(selection), C.XCB_CURRENT_TIME)
	C.xcb_flush(l.conn)
}

// answer tells a requestor that its property is ready. If request.property is 0, it refuses the request.
func (l *xcbConn) answer(selection uint32, request xcbEvent) {
	var event struct {
		notify C.xcb_selection_notify_event_t
		_      [8]byte // XCB sends 32 bytes
	}
	event.notify = C.xcb_selection_notify_event_t{
		response_type: C.XCB_SELECTION_NOTIFY, time: C.xcb_timestamp_t(request.time), requestor: C.xcb_window_t(request.window),
		selection: C.xcb_atom_t(selection), target: C.xcb_atom_t(request.target), property: C.xcb_atom_t(request.property),
	}
	C.xcb_send_event(l.conn, 0, event.notify.requestor, 0, (*C.char)(unsafe.Pointer(&event)))
	C.xcb_flush(l.conn)
}

// maxPropertyBytes returns the most bytes that setProperty can write, which is nearly 16 MiB on common servers.
func (l *xcbConn) maxPropertyBytes() int {
	const header = 32
	return 4*int(C.xcb_get_maximum_request_length(l.conn)) - header
}

func setProperty[E byte | uint32](l *xcbConn, window, property, kind uint32, data []E) {
	bits := C.uint8_t(8 * unsafe.Sizeof(data[0]))
	C.xcb_change_property(l.conn, C.XCB_PROP_MODE_REPLACE, C.xcb_window_t(window), C.xcb_atom_t(property), C.xcb_atom_t(kind), bits, C.uint32_t(len(data)), unsafe.Pointer(unsafe.SliceData(data)))
}

// getProperty returns a property's type (0 if it does not exist), at most about limit bytes of it, and its whole size.
// If remove is set, it deletes the property.
func (l *xcbConn) getProperty(window, property uint32, limit int, remove bool) (kind uint32, data []byte, size int) {
	w, p, deletes := C.xcb_window_t(window), C.xcb_atom_t(property), C.uint8_t(0)
	if remove {
		deletes = 1
	}
	reply := C.xcb_get_property_reply(l.conn, C.xcb_get_property(l.conn, deletes, w, p, C.XCB_GET_PROPERTY_TYPE_ANY, 0, C.uint32_t(max(limit, 0)/4+1)), nil)
	if reply == nil {
		return 0, nil, 0
	}
	defer C.free(unsafe.Pointer(reply))
	if remove && reply.bytes_after > 0 { // X deletes only what has been read to its end
		C.xcb_delete_property(l.conn, w, p)
		C.xcb_flush(l.conn)
	}
	data = C.GoBytes(C.xcb_get_property_value(reply), C.xcb_get_property_value_length(reply))
	return uint32(reply._type), data, len(data) + int(reply.bytes_after)
}
