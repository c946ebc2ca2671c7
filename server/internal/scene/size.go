package scene

import "github.com/gpusrv/gpusrv/resources"

// Committed returns the tree as it was last committed, and the number of its nodes.
func (s *Scene) Committed() (root resources.Item, nodes int64) { return s.edited, int64(s.edited.size) }
