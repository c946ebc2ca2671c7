package server

import (
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

func bufferHandlers() []handler[*conn] {
	return servedBy(pathOf, on(createBuffer), on(writeBuffer), on(readBuffer))
}

func createBuffer(p *requestPath, _ uint64, m *wire.CreateBuffer) error {
	size, private := int(m.Size), p.isPrivate(m.Private)
	if err := wire.CheckLimit("buffer bytes", int64(size), wire.MaxBufferBytes); err != nil {
		return err
	}
	if size == 0 {
		p.poison(m.Handle, wire.Errorf(protocol.CodeInvalid, "a buffer cannot have 0 bytes"))
		return nil
	}
	if m.Zero {
		p.jobs.do(m.Handle, func() error { return p.client.CreateBuffer(m.Handle, size, nil, resources.Digest{}, private) })
		return nil
	}
	return p.in.withPayload(m.Handle, m.Data, size, p.poison, func(data []byte) (work, error) {
		var scanned *resources.BufferData
		var digest resources.Digest
		return work{
			hash: func() {
				scanned = resources.ScanBuffer(0, data)
				if p.shares(m.Private) {
					digest = p.hasher.Buffer(data)
				}
			},
			run: func() error { return p.client.CreateBuffer(m.Handle, size, scanned, digest, private) },
		}, nil
	})
}

func writeBuffer(p *requestPath, _ uint64, m *wire.WriteBuffer) error {
	if err := wire.CheckLimit("buffer bytes", int64(m.Size), wire.MaxBufferBytes); err != nil {
		return err
	}
	return p.in.withPayload(m.Handle, m.Data, int(m.Size), p.jobs.refuse, func(data []byte) (work, error) {
		scanned := resources.ScanBuffer(int(m.Offset), data)
		return work{run: func() error { return p.client.WriteBuffer(m.Handle, int(m.Offset), scanned) }}, nil
	})
}

func readBuffer(p *requestPath, seq uint64, m *wire.ReadBuffer) error {
	into, err := p.in.span(m.Into)
	if err != nil {
		return err
	}
	p.jobs.do(m.Handle, func() error { return p.client.ReadBuffer(m.Handle, int(m.Offset), into) })
	return p.jobs.sync(seq, false)
}
