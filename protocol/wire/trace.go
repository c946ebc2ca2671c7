package wire

import "github.com/gpusrv/gpusrv/protocol"

// GetTrace asks for what has been recorded since the last one. The first starts the recording,
// which one connection can have at a time, and which ends with that. The reply is Trace.
type GetTrace struct {
	Stop bool `msgpack:"stop,omitempty"` // and end it
}

// Op implements Message.
func (*GetTrace) Op() Op { return OpGetTrace }

// TraceReply is that as a message.
type TraceReply protocol.Trace

// Op implements Message.
func (*TraceReply) Op() Op { return OpTrace }
