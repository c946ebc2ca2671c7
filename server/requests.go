package server

import (
	"github.com/gpusrv/gpusrv/protocol"
)

const lastOp = protocol.OpSetIcon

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
	case protocol.OpSync:
		return handle(c, h, c.sync)
	case protocol.OpCreateTexture:
		return handle(c, h, c.createTexture)
	case protocol.OpCreateTarget:
		return handle(c, h, c.createTarget)
	case protocol.OpLoadImages:
		return handle(c, h, c.loadImages)
	case protocol.OpWriteTexture:
		return handle(c, h, c.writeTexture)
	case protocol.OpReadTexture:
		return handle(c, h, c.readTexture)
	case protocol.OpCreateGeometry:
		return handle(c, h, c.createGeometry)
	case protocol.OpWriteGeometry:
		return handle(c, h, c.writeGeometry)
	case protocol.OpClone:
		return handle(c, h, c.clone)
	case protocol.OpRelease:
		return handle(c, h, c.release)
	case protocol.OpDraw:
		return handle(c, h, c.draw)
	case protocol.OpGetStats:
		return handle(c, h, c.stats)
	case protocol.OpGC:
		return handle(c, h, c.gc)
	case protocol.OpFreeze:
		return handle(c, h, c.freeze)
	case protocol.OpCreateStream:
		return handle(c, h, c.createStream)
	case protocol.OpUpdateStream:
		return handle(c, h, c.updateStream)
	case protocol.OpOpenFont:
		return handle(c, h, c.openFont)
	case protocol.OpMeasureText:
		return handle(c, h, c.measureText)
	case protocol.OpCreatePath:
		return handle(c, h, c.createPath)
	case protocol.OpCreateList:
		return handle(c, h, c.createList)
	case protocol.OpOpenWindow:
		return handle(c, h, c.openWindow)
	case protocol.OpSetWindow:
		return handle(c, h, c.setWindow)
	case protocol.OpSetIcon:
		return handle(c, h, c.setIcon)
	case protocol.OpInject:
		return handle(c, h, c.inject)
	case protocol.OpGetClipboard:
		return handle(c, h, c.getClipboard)
	case protocol.OpSetClipboard:
		return handle(c, h, c.setClipboard)
	case protocol.OpCreateBuffer:
		return handle(c, h, c.createBuffer)
	case protocol.OpWriteBuffer:
		return handle(c, h, c.writeBuffer)
	case protocol.OpReadBuffer:
		return handle(c, h, c.readBuffer)
	case protocol.OpCreateProgram:
		return handle(c, h, c.createProgram)
	case protocol.OpAwaitProgram:
		return handle(c, h, c.awaitProgram)
	case protocol.OpCreatePipeline:
		return handle(c, h, c.createPipeline)
	case protocol.OpCreateLayers:
		return handle(c, h, c.createLayers)
	case protocol.OpCreateDepth:
		return handle(c, h, c.createDepth)
	case protocol.OpCreateScene:
		return handle(c, h, c.createScene)
	case protocol.OpEditScene:
		return handle(c, h, c.editScene)
	case protocol.OpPublish:
		return handle(c, h, c.publish)
	case protocol.OpGetFrame:
		return handle(c, h, c.getFrame)
	case protocol.OpCreateArray:
		return handle(c, h, c.createArray)
	case protocol.OpWriteArray:
		return handle(c, h, c.writeArray)
	case protocol.OpReadArray:
		return handle(c, h, c.readArray)
	case protocol.OpCopyArray:
		return handle(c, h, c.copyArray)
	case protocol.OpResizeArray:
		return handle(c, h, c.resizeArray)
	case protocol.OpRearrange:
		return handle(c, h, c.rearrange)
	case protocol.OpDerive:
		return handle(c, h, c.derive)
	case protocol.OpArrayToTexture:
		return handle(c, h, c.arrayToTexture)
	case protocol.OpGetMemInfo:
		return handle(c, h, c.getMemInfo)
	case protocol.OpEvaluate:
		return handle(c, h, c.evaluate)
	case protocol.OpCancel:
		return handle(c, h, c.cancel)
	case protocol.OpCreateKernel:
		return handle(c, h, c.createKernel)
	case protocol.OpRunKernel:
		return handle(c, h, c.runKernel)
	case protocol.OpGetTime:
		return handle(c, h, c.getTime)
	case protocol.OpGetLimits:
		return handle(c, h, c.getLimits)
	case protocol.OpListResources:
		return handle(c, h, c.listResources)
	case protocol.OpSetLabel:
		return handle(c, h, c.setLabel)
	case protocol.OpGetTrace:
		return handle(c, h, c.getTrace)
	case protocol.OpHello, protocol.OpMore:
		return protocol.Errorf(protocol.CodeMalformed, "message %d is out of order", h.Op)
	}
	unknown := protocol.Errorf(protocol.CodeUnsupported, "unknown request %d", h.Op)
	if c.reply(h.Seq, nil, unknown); h.Seq == 0 {
		c.refuse(0, unknown)
	}
	return nil
}

// handle decodes the current message for its handler.
func handle[T any, M interface {
	*T
	protocol.Message
}](c *conn, h protocol.Header, handler func(seq uint64, m M) error) error {
	m := M(new(T))
	if err := c.in.Decode(m); err != nil {
		return err
	}
	return handler(h.Seq, m)
}

func (c *conn) sync(seq uint64, m *protocol.Sync) error {
	if seq == 0 { // with no reply to carry it, the failure stays for the next
		return nil
	}
	endsFrame := c.drew && len(c.windows) == 0
	c.drew, c.activity = false, 0
	c.do(0, func() error {
		if endsFrame {
			c.gpu.countFrame(c.share)
		}
		verdict := c.queue.takeFailure()
		if m.Finish {
			c.gpu.afterGPU(func() { c.reply(seq, &protocol.Done{}, verdict) })
		} else {
			c.reply(seq, &protocol.Done{}, verdict)
		}
		return nil
	})
	return nil
}

func (c *conn) clone(_ uint64, m *protocol.Clone) error {
	c.do(m.Handle, func() error { return c.client.Clone(m.Handle, m.Source) })
	return nil
}

func (c *conn) release(_ uint64, m *protocol.Release) error {
	if c.register.forget(m.Handle); isItem(m.Handle.Kind()) {
		c.releaseItem(m.Handle)
		return nil
	}
	if m.Handle.Kind() == protocol.KindScene {
		c.closeScene(m.Handle)
		return nil
	}
	c.closeWindow(m.Handle)
	c.do(m.Handle, func() error { return c.client.Release(m.Handle) })
	c.endStream(m.Handle)
	return nil
}

func (c *conn) freeze(_ uint64, m *protocol.Freeze) error {
	c.do(m.Handle, func() error { return c.client.Freeze(m.Handle) })
	return nil
}
