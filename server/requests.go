package server

import (
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// handler decodes and serves the current request. An error ends the connection: it is for a stream
// that cannot be followed any further, which includes one whose payload has a size that cannot be known.
type handler struct {
	op       wire.Op
	serve    func(c *conn, seq uint64) error
	activity protocol.Activity
}

// on returns the handler for the request that a function takes.
func on[T any](serve func(c *conn, seq uint64, m *T) error) handler {
	return onEachFrame(serve, func(*conn) *T { return new(T) })
}

// onEachFrame is on for a function that is done with its message when it returns, so that the
// message can be reused.
func onEachFrame[T any](serve func(c *conn, seq uint64, m *T) error, reuse func(*conn) *T) handler {
	return handler{op: wire.OpFor[T](), serve: func(c *conn, seq uint64) error {
		m := reuse(c)
		*m = *new(T)
		if err := c.in.Decode(m); err != nil {
			return err
		}
		return serve(c, seq, m)
	}}
}

func outOfOrder[T any](*conn, uint64, *T) error {
	return wire.Errorf(protocol.CodeMalformed, "message %d is out of order", wire.OpFor[T]())
}

// newHandlers returns one for each of wire.Requests, by its Op.
func newHandlers() map[wire.Op]handler {
	requests, byOp := wire.Requests(), make(map[wire.Op]handler)
	for _, h := range []handler{
		on(outOfOrder[wire.Hello]), on(outOfOrder[wire.More]),
		onEachFrame((*conn).sync, func(c *conn) *wire.Sync { return &c.frameMessages.Sync }),
		on((*conn).createTexture),
		on((*conn).createTarget),
		on((*conn).loadImages),
		on((*conn).writeTexture),
		on((*conn).readTexture),
		on((*conn).createGeometry),
		on((*conn).writeGeometry),
		on((*conn).clone),
		on((*conn).release),
		onEachFrame((*conn).draw, func(c *conn) *wire.Draw { return &c.frameMessages.Draw }),
		on((*conn).stats),
		on((*conn).gc),
		on((*conn).freeze),
		on((*conn).createStream),
		on((*conn).updateStream),
		on((*conn).openFont),
		on((*conn).measureText),
		on((*conn).createPath),
		on((*conn).createList),
		on((*conn).openWindow),
		onEachFrame((*conn).setWindow, func(c *conn) *wire.SetWindow { return &c.frameMessages.SetWindow }),
		on((*conn).setIcon),
		on((*conn).inject),
		on((*conn).getClipboard),
		on((*conn).setClipboard),
		on((*conn).createBuffer),
		on((*conn).writeBuffer),
		on((*conn).readBuffer),
		on((*conn).createProgram),
		on((*conn).awaitProgram),
		on((*conn).createPipeline),
		on((*conn).createLayers),
		on((*conn).createDepth),
		on((*conn).createScene),
		onEachFrame((*conn).editScene, func(c *conn) *wire.EditScene { return &c.frameMessages.EditScene }),
		on((*conn).publish),
		on((*conn).getFrame),
		on((*conn).createArray),
		on((*conn).writeArray),
		on((*conn).readArray),
		on((*conn).accessFile),
		on((*conn).copyArray),
		on((*conn).resizeArray),
		on((*conn).rearrange),
		on((*conn).derive),
		on((*conn).arrayToTexture),
		on((*conn).getMemInfo),
		on((*conn).evaluate),
		on((*conn).cancel),
		on((*conn).createKernel),
		on((*conn).runKernel),
		on((*conn).getTime),
		on((*conn).getLimits),
		on((*conn).listResources),
		on((*conn).setLabel),
		on((*conn).getTrace),
	} {
		h.activity = requests[h.op-1].Activity
		byOp[h.op] = h
	}
	return byOp
}

// next serves one request.
func (c *conn) next() error {
	h, err := c.header()
	if err != nil {
		return err
	}
	handler, known := c.handlers[h.Op]
	c.activity = handler.activity
	if known {
		return handler.serve(c, h.Seq)
	}
	unknown := wire.Errorf(protocol.CodeUnsupported, "unknown request %d", h.Op)
	c.reply(h.Seq, nil, unknown)
	if h.Seq == 0 {
		c.refuse(0, unknown)
	}
	return nil
}
