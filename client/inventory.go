package client

import (
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// ResourceList is a page of one connection's resources. See [protocol.ResourceList] for its fields.
type ResourceList = protocol.ResourceList

// Resources lists what any connection holds, the largest first: up to count of them, after the first offset. The
// connection is named by its ID in [Conn.Stats]. A page has at most 256, which is what a count of 0 asks for.
func (c *Conn) Resources(id uint64, offset, count int) (ResourceList, error) {
	return query[ResourceList](c, &wire.ListResources{Client: id, Offset: offset, Count: count})
}

// Trace is a part of a recording of all connections' work. See [protocol.Trace] for its fields.
type Trace = protocol.Trace

// ReadTrace returns what has been recorded since it was last called. The first call starts the
// recording, which one connection can have at a time. The server keeps 32,768 events between calls.
func (c *Conn) ReadTrace() (Trace, error) { return query[Trace](c, &wire.GetTrace{}) }

// StopTrace returns what ReadTrace would, and ends the recording. Closing the connection ends it too.
func (c *Conn) StopTrace() (Trace, error) { return query[Trace](c, &wire.GetTrace{Stop: true}) }

// Stats is the server's account of its memory. See [protocol.Stats] for its fields.
type Stats = protocol.Stats

// Stats returns the server's account of its memory. This connection is among the clients only if it holds a resource.
func (c *Conn) Stats() (Stats, error) { return query[Stats](c, &wire.GetStats{}) }

// GC empties the server's cache of content that nobody holds, and returns the bytes freed.
func (c *Conn) GC() (int64, error) {
	freed, err := query[wire.Collected](c, &wire.GC{})
	return freed.Bytes, err
}
