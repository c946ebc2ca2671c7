package server

import (
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

func textureHandlers() []handler[*conn] {
	return servedBy(pathOf,
		on(createTexture),
		onCommand(createTarget),
		on(writeTexture),
		on(readTexture),
		onCommand(createLayers),
		onCommand(createDepth),
	)
}

func createTexture(p *requestPath, _ uint64, m *wire.CreateTexture) error {
	if err := m.Desc.Check(); err != nil {
		return err
	}
	return p.in.withPayload(m.Handle, m.Data, m.Desc.Bytes(), p.poison, func(pix []byte) (work, error) {
		picture := &resources.Picture{Desc: m.Desc, Pix: pix, Private: p.isPrivate(m.Private)}
		w := work{run: func() error { return p.client.CreateTexture(m.Handle, picture) }}
		if p.shares(m.Private) {
			w.hash = func() { picture.Digest = p.hasher.Texture(m.Desc, pix) }
		}
		return w, nil
	})
}

func createTarget(p *requestPath, m *wire.CreateTarget) {
	if err := m.Desc.Check(); err != nil {
		p.poison(m.Handle, err)
		return
	}
	p.jobs.do(m.Handle, func() error { return p.client.CreateTarget(m.Handle, m.Desc, p.isPrivate(m.Private)) })
}

func writeTexture(p *requestPath, _ uint64, m *wire.WriteTexture) error {
	region := m.Region.Rectangle()
	shape := wire.TextureDesc{Width: region.Dx(), Height: region.Dy(), Format: m.Format}
	if err := shape.Check(); err != nil {
		return err
	}
	return p.in.withPayload(m.Handle, m.Data, shape.Bytes(), p.jobs.refuse, func(pix []byte) (work, error) {
		return work{run: func() error { return p.client.WriteTexture(m.Handle, region, m.Format, pix) }}, nil
	})
}

func readTexture(p *requestPath, seq uint64, m *wire.ReadTexture) error {
	into, err := p.in.span(m.Into)
	if err != nil {
		return err
	}
	p.jobs.do(m.Handle, func() error { return p.client.ReadTexture(m.Handle, m.Region.Rectangle(), into) })
	return p.jobs.sync(seq, false)
}

func createLayers(p *requestPath, m *wire.CreateLayers) {
	p.jobs.do(m.Handle, func() error { return p.client.CreateLayers(m.Handle, m.Layers, m.Cube) })
}

func createDepth(p *requestPath, m *wire.CreateDepth) {
	p.jobs.do(m.Handle, func() error { return p.client.CreateDepth(m.Handle, pointOf(m.Size), m.Samples) })
}
