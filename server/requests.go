package server

import (
	"os"
	"runtime"
	"runtime/metrics"
	"sync"

	"github.com/gpusrv/gpusrv/internal/render"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
)

const lastOp = protocol.OpUpdateStream

// next deals with one request. An error ends the connection: it is for a stream
// that cannot be followed any further, which includes one whose payload has a
// size that cannot be known.
func (c *conn) next() error {
	h, err := c.header()
	if err != nil {
		return err
	}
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
	c.queue.post(0, func() error {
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

func (c *conn) createTexture(_ uint64, m *protocol.CreateTexture) error {
	if err := m.Desc.Check(); err != nil {
		return err
	}
	refusal := c.checkQuota(m.Desc.Bytes())
	pix, err := c.receive(m.Data, m.Desc.Bytes(), refusal)
	if err != nil {
		return err
	}
	if refusal != nil {
		c.poison(m.Handle, refusal)
		return nil
	}
	picture := c.picture(m.Desc, *pix, m.Private)
	c.consume(m.Handle, pix, func() error { return c.client.CreateTexture(m.Handle, picture) })
	return nil
}

func (c *conn) picture(desc protocol.TextureDesc, pix []byte, private bool) *resources.Picture {
	p := &resources.Picture{Desc: desc, Pix: pix, Private: private || c.private}
	if c.shares(private) {
		p.Digest = c.hasher.Texture(desc, pix)
	}
	return p
}

func (c *conn) createTarget(_ uint64, m *protocol.CreateTarget) error {
	if err := m.Desc.Check(); err != nil {
		c.poison(m.Handle, err)
		return nil
	}
	c.do(m.Handle, 0, func() error { return c.client.CreateTarget(m.Handle, m.Desc, m.Private || c.private) })
	return nil
}

func (c *conn) writeTexture(_ uint64, m *protocol.WriteTexture) error {
	region := m.Region.Rectangle()
	shape := protocol.TextureDesc{Width: region.Dx(), Height: region.Dy(), Format: m.Format}
	if err := shape.Check(); err != nil {
		return err
	}
	refusal := c.checkQuota(shape.Bytes())
	pix, err := c.receive(m.Data, shape.Bytes(), refusal)
	if err != nil {
		return err
	}
	if refusal != nil {
		c.refuse(m.Handle, refusal)
		return nil
	}
	c.consume(m.Handle, pix, func() error { return c.client.WriteTexture(m.Handle, region, m.Format, *pix) })
	return nil
}

func (c *conn) readTexture(seq uint64, m *protocol.ReadTexture) error {
	into, err := c.span(m.Into)
	if err != nil {
		return err
	}
	c.do(m.Handle, 0, func() error { return c.client.ReadTexture(m.Handle, m.Region.Rectangle(), into) })
	return c.sync(seq, &protocol.Sync{})
}

// receiveMesh returns a nil payload and a refusal for a mesh that is not to be
// used. Its last result ends the connection.
func (c *conn) receiveMesh(first protocol.Span, count protocol.GeometryDesc) (payload *[]byte, mesh *resources.MeshData, refusal, err error) {
	most := protocol.GeometryDesc{Vertices: protocol.MaxVertices, Indices: protocol.MaxIndices}
	if err := most.CheckRange(protocol.GeometryDesc{}, count); err != nil {
		return nil, nil, nil, err
	}
	refusal = c.checkQuota(count.Bytes())
	if payload, err = c.receive(first, count.Bytes(), refusal); payload != nil {
		mesh, refusal = resources.ScanMesh(count, *payload)
	}
	return payload, mesh, refusal, err
}

func (c *conn) createGeometry(_ uint64, m *protocol.CreateGeometry) error {
	if err := m.Desc.Check(); err != nil {
		return err
	}
	payload, mesh, refusal, err := c.receiveMesh(m.Data, m.Desc)
	if err != nil {
		return err
	}
	if refusal != nil {
		c.poison(m.Handle, refusal)
		return nil
	}
	var digest resources.Digest
	if c.shares(m.Private) {
		digest = c.hasher.Geometry(mesh)
	}
	c.consume(m.Handle, payload, func() error { return c.client.CreateGeometry(m.Handle, mesh, digest, m.Private || c.private) })
	return nil
}

func (c *conn) writeGeometry(_ uint64, m *protocol.WriteGeometry) error {
	payload, mesh, refusal, err := c.receiveMesh(m.Data, m.Count)
	if err != nil {
		return err
	}
	if refusal != nil {
		c.refuse(m.Handle, refusal)
		return nil
	}
	c.consume(m.Handle, payload, func() error { return c.client.WriteGeometry(m.Handle, m.At, mesh) })
	return nil
}

func (c *conn) clone(_ uint64, m *protocol.Clone) error {
	c.do(m.Handle, 0, func() error { return c.client.Clone(m.Handle, m.Source) })
	return nil
}

func (c *conn) release(_ uint64, m *protocol.Release) error {
	c.do(m.Handle, 0, func() error { return c.client.Release(m.Handle) })
	c.endStream(m.Handle)
	return nil
}

func (c *conn) freeze(_ uint64, m *protocol.Freeze) error {
	c.do(m.Handle, 0, func() error { return c.client.Freeze(m.Handle) })
	return nil
}

// lists lends parsed lists, whose slices are worth keeping.
type lists struct{ pool sync.Pool }

func (l *lists) get() *render.List {
	if list, ok := l.pool.Get().(*render.List); ok {
		return list
	}
	return new(render.List)
}

func (c *conn) draw(_ uint64, m *protocol.Draw) error {
	refusal := protocol.CheckLimit("draw list bytes", int64(m.List.Length), protocol.MaxDrawList)
	if _, err := c.span(m.List); err != nil {
		return err
	}
	data, err := c.receive(m.List, m.List.Length, refusal)
	if err != nil {
		return err
	}
	list := c.lists.get()
	if refusal == nil {
		refusal = list.Parse(*data, m.Target)
	}
	if refusal != nil {
		c.refuse(m.Target, refusal)
		return nil
	}
	c.consume(m.Target, data, func() error {
		defer c.lists.pool.Put(list)
		if err := c.renderer.Draw(c.client, m.Target, list); err != nil {
			return err
		}
		return list.Skipped
	})
	return nil
}

func (c *conn) stats(seq uint64, _ *protocol.GetStats) error {
	var stats *protocol.Stats
	c.queue.call(func() {
		stats = c.store.Stats(c.client)
		stats.Counters.DrawCalls = c.renderer.Calls()
	})
	c.hasher.Report(&stats.Counters)
	stats.Counters.Decodes = c.loader.decodes.Load()

	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	descriptors, _ := os.ReadDir("/proc/self/fd") // without /proc the count is 0
	stats.Process = protocol.ProcessStats{
		PID: os.Getpid(), Goroutines: runtime.NumGoroutine(), Descriptors: len(descriptors), HeapBytes: int64(heap[0].Value.Uint64()),
	}
	c.reply(seq, stats, nil)
	return nil
}

func (c *conn) gc(seq uint64, _ *protocol.GC) error {
	var before, after int64
	c.queue.call(func() { before = c.store.Physical() })
	c.mergeNow(c.ctx)
	c.queue.call(func() {
		c.store.EmptyCaches()
		c.trim(c.gpu.dev)
		after = c.store.Physical()
	})
	c.reply(seq, &protocol.Collected{Bytes: max(before-after, 0)}, nil)
	return nil
}
