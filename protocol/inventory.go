package protocol

import (
	"path/filepath"
	"strings"
)

// SetLabel names a handle in statistics and in the server's log, or with no text takes its name away.
type SetLabel struct {
	Handle Handle `msgpack:"handle"`
	Label  string `msgpack:"label,omitempty"`
}

// CheckLabel refuses one that is too long.
func CheckLabel(label string) error { return CheckLimit("label bytes", int64(len(label)), MaxLabel) }

// FileLabel is the label of what comes from a file: as much of its name as fits, without its folder.
func FileLabel(path string) string {
	_, name := filepath.Split(path)
	return strings.ToValidUTF8(name[:min(len(name), MaxLabel)], "")
}

// ListResources asks for a page of any connection's resources, the largest first. The reply is ResourceList.
type ListResources struct {
	Client uint64 `msgpack:"client"` // as in ClientStats.ID
	Offset int    `msgpack:"offset,omitempty"`
	Count  int    `msgpack:"count,omitempty"` // the most that are wanted; 0 for as many as a page can have
}

// ResourceList is a page of one connection's resources. It is empty if the connection has gone.
type ResourceList struct {
	Total     int            `json:"total" msgpack:"total"` // on all pages
	Resources []ResourceInfo `json:"resources" msgpack:"resources"`
}

// ResourceInfo describes what one handle holds. Of a private one it has only
// the bytes. Label is the client's own text: quote it before showing it.
type ResourceInfo struct {
	Kind        string `json:"kind" msgpack:"kind"` // as Kind.String has it, or "target", or "private"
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

// Op implements Message.
func (*SetLabel) Op() Op { return OpSetLabel }

// Op implements Message.
func (*ListResources) Op() Op { return OpListResources }

// Op implements Message.
func (*ResourceList) Op() Op { return OpResourceList }
