package wire

import "github.com/gpusrv/gpusrv/protocol"

// UsesDepth reports whether a pass needs a depth buffer for s.
func UsesDepth(s *protocol.PipelineOptions) bool {
	return s.DepthTest != protocol.CompareAlways || s.DepthWrite || s.Stencil != nil
}
