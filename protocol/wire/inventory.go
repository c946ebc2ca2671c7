package wire

import (
	"github.com/gpusrv/gpusrv/protocol"
)

// SetLabel names a handle in statistics and in the server's log, or with no text takes its name away.
type SetLabel struct {
	Handle Handle `msgpack:"handle"`
	Label  string `msgpack:"label,omitempty"`
}

// CheckLabel refuses one that is too long.
func CheckLabel(label string) error { return CheckLimit("label bytes", int64(len(label)), MaxLabel) }

// ListResources asks for a page of any connection's resources, the largest first. The reply is ResourceList.
type ListResources struct {
	Client uint64 `msgpack:"client"` // as in ClientStats.ID
	Offset int    `msgpack:"offset,omitempty"`
	Count  int    `msgpack:"count,omitempty"` // the most that are wanted; 0 for as many as a page can have
}

// Op implements Message.
func (*SetLabel) Op() Op { return OpSetLabel }

// Op implements Message.
func (*ListResources) Op() Op { return OpListResources }

// ResourceListReply is that as a message.
type ResourceListReply protocol.ResourceList

// Op implements Message.
func (*ResourceListReply) Op() Op { return OpResourceList }
