package protocol

// ResourceList is a page of one connection's resources. It is empty if the connection has gone.
type ResourceList struct {
	_ struct{}

	Total     int            `json:"total" msgpack:"total"` // on all pages
	Resources []ResourceInfo `json:"resources" msgpack:"resources"`
}

// ResourceInfo describes what one handle holds. Of a private one it has only
// the bytes. Label is the client's own text: quote it before showing it.
type ResourceInfo struct {
	_ struct{}

	Kind        string `json:"kind" msgpack:"kind"` // such as "texture", "target" or "display list"; or "private"
	Private     bool   `json:"private" msgpack:"private"`
	Bytes       int64  `json:"bytes" msgpack:"bytes"` // with nothing shared: the sum of the next three
	DeviceBytes int64  `json:"device_bytes" msgpack:"device_bytes"`
	HostBytes   int64  `json:"host_bytes" msgpack:"host_bytes"`
	FileBytes   int64  `json:"file_bytes" msgpack:"file_bytes"`
	Label       string `json:"label,omitempty" msgpack:"label,omitempty"`
	Shape       []int  `json:"shape,omitempty" msgpack:"shape,omitempty"` // a picture's width and height, or an array's length
	// SharedWith is the number of other connections that hold some of the same memory. Sharers
	// has the IDs of the first few.
	SharedWith int      `json:"shared_with,omitempty" msgpack:"shared_with,omitempty"`
	Sharers    []uint64 `json:"sharers,omitempty" msgpack:"sharers,omitempty"`
}
