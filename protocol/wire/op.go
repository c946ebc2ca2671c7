package wire

import (
	"reflect"

	"github.com/gpusrv/gpusrv/protocol"
)

// Message is a pointer to one of the types in Requests or commonReplies. Its body is a msgpack map, in
// which a missing field is zero and an unknown one is ignored.
type Message any

// Request describes one of Requests.
type Request struct {
	Body Message
	// Reply is the message that answers a successful request. It is nil if the request has no reply, and a Sync if the
	// request is answered as Sync is.
	Reply    Message
	Files    string            // the descriptors that come with it, if any
	Activity protocol.Activity // the kind of work that a trace shows for the request
}

// Op identifies the type of a message in its header.
type Op uint16

const firstReply Op = 0x8000

var opByType = func() map[reflect.Type]Op {
	ops := make(map[reflect.Type]Op)
	replies, next := commonReplies(), firstReply
	for i, request := range Requests() {
		ops[reflect.TypeOf(request.Body)], replies = Op(1+i), append(replies, request.Reply)
	}
	for _, reply := range replies {
		if t := reflect.TypeOf(reply); t != nil && ops[t] == 0 {
			ops[t], next = next, next+1
		}
	}
	return ops
}()

// OpOf returns a message's Op. It panics if the message's type is not listed.
func OpOf(m Message) Op {
	op, listed := opByType[reflect.TypeOf(m)]
	if !listed {
		panic("wire: " + reflect.TypeOf(m).String() + " is not a message")
	}
	return op
}

// OpFor returns the Op of the messages of type *T.
func OpFor[T any]() Op { return OpOf((*T)(nil)) }

// Span is a run of bytes in the connection's staging memory.
type Span struct {
	Offset int `msgpack:"offset"`
	Length int `msgpack:"length"`
}

// LoadedImage is a texture's size and format, or why its handle is still free.
type LoadedImage struct {
	Width  int             `msgpack:"w,omitempty"`
	Height int             `msgpack:"h,omitempty"`
	Format protocol.Format `msgpack:"f,omitempty"`
	Space  protocol.Space  `msgpack:"s,omitempty"`
	Sum    Checksum        `msgpack:"sum,omitempty"` // of the file's bytes, as they were read
	Error  *protocol.Error `msgpack:"error,omitempty"`
}

// Begins reports whether the Draw starts a new frame.
func (m *Draw) Begins() bool { return m.Begin != Size{} }
