package server

import (
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const lastOp = wire.OpAccessFile

// next deals with one request. An error ends the connection: it is for a stream
// that cannot be followed any further, which includes one whose payload has a
// size that cannot be known.
func (c *conn) next() error {
	h, err := c.header()
	if err != nil {
		return err
	}
	c.activity = activityOf(h.Op)
	switch h.Op {
	case wire.OpSync:
		return handleIn(&c.usual.Sync, c, h, c.sync)
	case wire.OpCreateTexture:
		return handle(c, h, c.createTexture)
	case wire.OpCreateTarget:
		return handle(c, h, c.createTarget)
	case wire.OpLoadImages:
		return handle(c, h, c.loadImages)
	case wire.OpWriteTexture:
		return handle(c, h, c.writeTexture)
	case wire.OpReadTexture:
		return handle(c, h, c.readTexture)
	case wire.OpCreateGeometry:
		return handle(c, h, c.createGeometry)
	case wire.OpWriteGeometry:
		return handle(c, h, c.writeGeometry)
	case wire.OpClone:
		return handle(c, h, c.clone)
	case wire.OpRelease:
		return handle(c, h, c.release)
	case wire.OpDraw:
		return handleIn(&c.usual.Draw, c, h, c.draw)
	case wire.OpGetStats:
		return handle(c, h, c.stats)
	case wire.OpGC:
		return handle(c, h, c.gc)
	case wire.OpFreeze:
		return handle(c, h, c.freeze)
	case wire.OpCreateStream:
		return handle(c, h, c.createStream)
	case wire.OpUpdateStream:
		return handle(c, h, c.updateStream)
	case wire.OpOpenFont:
		return handle(c, h, c.openFont)
	case wire.OpMeasureText:
		return handle(c, h, c.measureText)
	case wire.OpCreatePath:
		return handle(c, h, c.createPath)
	case wire.OpCreateList:
		return handle(c, h, c.createList)
	case wire.OpOpenWindow:
		return handle(c, h, c.openWindow)
	case wire.OpSetWindow:
		return handleIn(&c.usual.SetWindow, c, h, c.setWindow)
	case wire.OpSetIcon:
		return handle(c, h, c.setIcon)
	case wire.OpInject:
		return handle(c, h, c.inject)
	case wire.OpGetClipboard:
		return handle(c, h, c.getClipboard)
	case wire.OpSetClipboard:
		return handle(c, h, c.setClipboard)
	case wire.OpCreateBuffer:
		return handle(c, h, c.createBuffer)
	case wire.OpWriteBuffer:
		return handle(c, h, c.writeBuffer)
	case wire.OpReadBuffer:
		return handle(c, h, c.readBuffer)
	case wire.OpCreateProgram:
		return handle(c, h, c.createProgram)
	case wire.OpAwaitProgram:
		return handle(c, h, c.awaitProgram)
	case wire.OpCreatePipeline:
		return handle(c, h, c.createPipeline)
	case wire.OpCreateLayers:
		return handle(c, h, c.createLayers)
	case wire.OpCreateDepth:
		return handle(c, h, c.createDepth)
	case wire.OpCreateScene:
		return handle(c, h, c.createScene)
	case wire.OpEditScene:
		return handleIn(&c.usual.EditScene, c, h, c.editScene)
	case wire.OpPublish:
		return handle(c, h, c.publish)
	case wire.OpGetFrame:
		return handle(c, h, c.getFrame)
	case wire.OpCreateArray:
		return handle(c, h, c.createArray)
	case wire.OpWriteArray:
		return handle(c, h, c.writeArray)
	case wire.OpReadArray:
		return handle(c, h, c.readArray)
	case wire.OpAccessFile:
		return handle(c, h, c.accessFile)
	case wire.OpCopyArray:
		return handle(c, h, c.copyArray)
	case wire.OpResizeArray:
		return handle(c, h, c.resizeArray)
	case wire.OpRearrange:
		return handle(c, h, c.rearrange)
	case wire.OpDerive:
		return handle(c, h, c.derive)
	case wire.OpArrayToTexture:
		return handle(c, h, c.arrayToTexture)
	case wire.OpGetMemInfo:
		return handle(c, h, c.getMemInfo)
	case wire.OpEvaluate:
		return handle(c, h, c.evaluate)
	case wire.OpCancel:
		return handle(c, h, c.cancel)
	case wire.OpCreateKernel:
		return handle(c, h, c.createKernel)
	case wire.OpRunKernel:
		return handle(c, h, c.runKernel)
	case wire.OpGetTime:
		return handle(c, h, c.getTime)
	case wire.OpGetLimits:
		return handle(c, h, c.getLimits)
	case wire.OpListResources:
		return handle(c, h, c.listResources)
	case wire.OpSetLabel:
		return handle(c, h, c.setLabel)
	case wire.OpGetTrace:
		return handle(c, h, c.getTrace)
	case wire.OpHello, wire.OpMore:
		return wire.Errorf(protocol.CodeMalformed, "message %d is out of order", h.Op)
	}
	unknown := wire.Errorf(protocol.CodeUnsupported, "unknown request %d", h.Op)
	if c.reply(h.Seq, nil, unknown); h.Seq == 0 {
		c.refuse(0, unknown)
	}
	return nil
}

// handle decodes the current message for its handler.
func handle[T any, M interface {
	*T
	wire.Message
}](c *conn, h wire.Header, handler func(seq uint64, m M) error) error {
	return handleIn(M(new(T)), c, h, handler)
}

// handleIn is handle for a handler that is done with its message when it returns.
func handleIn[T any, M interface {
	*T
	wire.Message
}](m M, c *conn, h wire.Header, handler func(seq uint64, m M) error) error {
	*m = *new(T)
	if err := c.in.Decode(m); err != nil {
		return err
	}
	return handler(h.Seq, m)
}
