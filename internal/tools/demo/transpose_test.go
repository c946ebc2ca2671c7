package demo

import (
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
)

func TestTransposeCheckFindsWhatHasNotMoved(t *testing.T) {
	p, opts := realPattern[uint8](8), TransposeOptions{Elem: client.TypeOf[uint8](), Dims: client.Dims{2, 2, 256}, Axes: []int{1, 0, 2}}
	a, err := client.NewArray[uint8](gpusrvtest.Connect(t), opts.Dims, client.ArrayOptions{})
	must(t, err)
	defer a.Release()
	must(t, a.Assign(p.expr))
	must(t, a.Flip(1))
	if err := checkMoved(a, opts, 1, p); err == nil || !strings.Contains(err.Error(), "element [0 1 0] is ") {
		t.Errorf("got %v", err)
	}
	must(t, a.Transpose(opts.Axes...))
	must(t, checkMoved(a, opts, 1, p))
}
