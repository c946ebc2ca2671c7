package server

import (
	"testing"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

func TestEachRequestHasAHandler(t *testing.T) {
	handlers := newDispatchTable().byOp
	for _, request := range wire.Requests() {
		if _, ack := request.Body.(*wire.Ack); !ack && handlers[wire.OpOf(request.Body)].serve == nil { // the inbox answers an Ack
			t.Errorf("%T has none", request.Body)
		}
	}
}
