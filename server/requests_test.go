package server

import (
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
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

func TestNoRequestOrKindHasTwoHandlers(t *testing.T) {
	table := newDispatchTable()
	check.Equal(t, "handlers", len(table.byOp)+len(table.byKind), len(allHandlers()))
}

func TestEachKindThatIsNotOnTheDeviceHasARelease(t *testing.T) {
	table := newDispatchTable()
	for kind := wire.Kind(1); !strings.HasPrefix(kind.String(), "kind "); kind++ {
		if _, listed := table.byKind[kind]; !listed && !kind.OnDevice() {
			t.Errorf("a %v has none", kind)
		}
	}
}
