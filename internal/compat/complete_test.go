package compat_test

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/check"
	"github.com/gpusrv/gpusrv/internal/drawlist"
	"github.com/gpusrv/gpusrv/internal/wire"
)

// checkComplete fails unless the steps use every request and draw command that the server says there is.
func checkComplete(t *testing.T, steps []step) {
	ends := socketPair(t) // package wire decodes only what comes from a socket
	reader := wire.NewReader(ends[1], 1<<20)
	decode := func(f frame, m wire.Message) {
		check.Must(ends[0].Write(f))
		check.Must(reader.Next())
		check.OK(t, reader.Decode(m))
	}
	var welcome wire.Welcome
	decode(steps[0].Reply, &welcome)

	staging := make([]byte, steps[0].Files[0].Shared)
	apply := func(changes []change) {
		for _, c := range changes {
			if c.Memory == 0 {
				copy(staging[c.Offset:], c.Bytes)
			}
		}
	}
	requests, draws := map[wire.Op]bool{}, map[wire.DrawOp]bool{}
	for _, s := range steps {
		apply(s.Writes)
		if s.Request == nil {
			continue
		}
		if requests[s.Request.op()] = true; s.Request.op() == wire.OpDraw {
			var draw wire.Draw
			decode(s.Request, &draw)
			for list := staging[draw.List.Offset:][:draw.List.Length]; len(list) > 0; {
				var o drawlist.Op
				list = check.Must(o.Take(list))
				draws[o.Op] = true
			}
		}
		apply(s.Results)
	}
	for op := wire.OpHello; op <= welcome.LastOp; op++ {
		if !requests[op] {
			t.Errorf("tour_test.go does not use request %d", op)
		}
	}
	for op := wire.DrawClear; op <= welcome.LastDraw; op++ {
		if !draws[op] {
			t.Errorf("tour_test.go does not use draw command %d", op)
		}
	}
}
