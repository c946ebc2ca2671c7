package wire

import "github.com/gpusrv/gpusrv/protocol"

// CreatePipeline joins a compiled program to the state that it draws with. The reply
// is Done; after an Error the handle is still free.
type CreatePipeline struct {
	Handle  Handle                   `msgpack:"handle"`
	Program Handle                   `msgpack:"program"`
	State   protocol.PipelineOptions `msgpack:"state"`
}

// Op implements Message.
func (*CreatePipeline) Op() Op { return OpCreatePipeline }

// UsesDepth reports whether a pass needs a depth buffer for s.
func UsesDepth(s *protocol.PipelineOptions) bool {
	return s.DepthTest != protocol.CompareAlways || s.DepthWrite || s.Stencil != nil
}
