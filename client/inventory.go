package client

import (
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// ResourceList is a page of one connection's resources. See [protocol.ResourceList] for its fields.
type ResourceList = protocol.ResourceList

// Resources lists what any connection holds, the largest first: up to count of them, after the
// first offset. The connection is named by its ID in [Conn.Stats]. A page has at most 256,
// which is what a count of 0 asks for.
func (c *Conn) Resources(id uint64, offset, count int) (ResourceList, error) {
	var list ResourceList
	err := c.call(&wire.ListResources{Client: id, Offset: offset, Count: count}, &list)
	return list, err
}

// Trace is a part of a recording of all connections' work. See [protocol.Trace] for its fields.
type Trace = protocol.Trace

// ReadTrace returns what has been recorded since it was last called. The first call starts the
// recording, which one connection can have at a time. The server keeps 32,768 events between calls.
func (c *Conn) ReadTrace() (Trace, error) { return c.trace(false) }

// StopTrace is ReadTrace, and ends the recording. Closing the connection ends it too.
func (c *Conn) StopTrace() (Trace, error) { return c.trace(true) }

func (c *Conn) trace(stop bool) (Trace, error) {
	var part Trace
	err := c.call(&wire.GetTrace{Stop: stop}, &part)
	return part, err
}
