package protocol

// Trace is a part of a recording of all connections' work.
type Trace struct {
	_ struct{}

	Clients []TraceClient `msgpack:"clients"` // the connections that Events refer to
	Events  []TraceEvent  `msgpack:"events"`  // the events of one track are in order, and do not overlap
	Dropped int           `msgpack:"dropped"` // the number of later events that did not fit in the recording
}

// TraceClient names a connection in a [Trace], as [ClientStats] does. ID 0 is the server's own work.
type TraceClient struct {
	_ struct{}

	ID   uint64 `msgpack:"id"`
	PID  int    `msgpack:"pid"`
	Name string `msgpack:"name"`
}

// TraceEvent is an interval of one connection's work, or the instant of a frame.
type TraceEvent struct {
	_ struct{}

	Client uint64   `msgpack:"c"`
	Track  Track    `msgpack:"t"`
	Work   Activity `msgpack:"w,omitempty"`
	Start  int64    `msgpack:"s"`           // nanoseconds since the recording began
	Nanos  int64    `msgpack:"n,omitempty"` // the duration
	Bytes  int      `msgpack:"b,omitempty"` // the size of an upload's payload, given with its last interval
}

// Track is where an event takes place.
type Track uint8

// The tracks.
const (
	TrackThread Track = iota // the thread that calls the driver
	TrackGPU                 // from when a slice of work could start until it was seen to be done
	TrackFrames              // the frames that ClientStats.Frames counts
)

// Activity is a set of kinds of work. It is empty for other work, and for all work of a private connection.
type Activity uint8

// The kinds of work.
const (
	ActivityDraw Activity = 1 << iota
	ActivityUpload
	ActivityRead
	ActivityKernel // or any other operation on arrays
	ActivityCompile
)
