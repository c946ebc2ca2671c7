package protocol

// Trace is a part of a recording of all connections' work.
type Trace struct {
	_ struct{}

	Clients []TraceClient `msgpack:"clients"` // those that the events name
	Events  []TraceEvent  `msgpack:"events"`  // those of one track in order, and not overlapping
	Dropped int           `msgpack:"dropped"` // events that followed these, and found no room
}

// TraceClient names a connection in a [Trace], as [ClientStats] does. ID 0 is the server's own work.
type TraceClient struct {
	_ struct{}

	ID   uint64 `msgpack:"id"`
	PID  int    `msgpack:"pid"`
	Name string `msgpack:"name"`
}

// TraceEvent is a stretch of one connection's work, or the moment of a frame.
type TraceEvent struct {
	_ struct{}

	Client uint64   `msgpack:"c"`
	Track  Track    `msgpack:"t"`
	Work   Activity `msgpack:"w,omitempty"`
	Start  int64    `msgpack:"s"`           // nanoseconds since the recording began
	Nanos  int64    `msgpack:"n,omitempty"` // that it lasted
	Bytes  int      `msgpack:"b,omitempty"` // in the payload of an upload, on its last stretch
}

// Track is where an event takes place.
type Track uint8

// The tracks.
const (
	TrackThread Track = iota // the one that calls the driver
	TrackGPU                 // from when a slice of work could start until it was seen to be done
	TrackFrames              // those that ClientStats.Frames counts
)

// Activity is a set of kinds of work. It is empty for any other, and for all of a private connection's.
type Activity uint8

// The kinds of work.
const (
	ActivityDraw Activity = 1 << iota
	ActivityUpload
	ActivityRead
	ActivityKernel // or any other operation on arrays
	ActivityCompile
)
