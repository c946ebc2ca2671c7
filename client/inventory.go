package client

import "github.com/gpusrv/gpusrv/protocol"

// ResourceList is a page of one connection's resources.
type ResourceList = protocol.ResourceList

// Resources lists what any connection holds, the largest first: up to count of them, after the
// first offset. The connection is named by its ID in [Conn.Stats]. A page has at most 1,024,
// which is what a count of 0 asks for.
func (c *Conn) Resources(id uint64, offset, count int) (ResourceList, error) {
	var list ResourceList
	err := c.call(&protocol.ListResources{Client: id, Offset: offset, Count: count}, &list)
	return list, err
}
