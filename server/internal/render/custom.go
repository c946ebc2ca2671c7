package render

import (
	"image"

	"github.com/gpusrv/gpusrv/protocol/drawlist"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/pipeline"
)

// addPass adds a pass of the client's own pipelines. The list's clips do not apply to it.
func (l *List) addPass(o *drawlist.Op, s *scope) {
	const passBytes, bytesPerByte = 512, 4
	if err := l.env.Memory.Grow(passBytes + bytesPerByte*int64(len(o.Bytes))); err != nil {
		l.skip(err)
		return
	}
	if l.usedPasses == len(l.passes) {
		l.passes = append(l.passes, new(pipeline.Pass))
	}
	custom := l.passes[l.usedPasses]
	l.usedPasses++
	if err := custom.Parse(*o.Pass, o.Bytes, s.target, s.names.Item); err != nil {
		l.skip(err)
		return
	}
	for i, p := range custom.Pipelines {
		if i == 0 || p != custom.Pipelines[i-1] {
			l.env.Store.Retain(p)
			l.held = append(l.held, p)
		}
	}
	l.samplesTarget = l.samplesTarget || custom.SamplesTarget
	l.commands = append(l.commands, command{Command: wire.Command{Op: wire.DrawPass}, custom: custom})
}

// drawCustom runs a client's pass. The whole target is in one texture, unless it is larger than the device allows.
func (p *painter) drawCustom(custom *pipeline.Pass) {
	size := p.desc.Bounds().Size()
	if p.area != p.desc.Bounds() || p.offset != (image.Point{}) || p.call.Target.Texture.Size != size {
		p.fail(wire.CheckLimit("the side of a texture in a pass", int64(max(size.X, size.Y)), int64(p.dev.Info().MaxSide)))
		return
	}
	calls, err := custom.Run(p.dev, p.meter, &p.fillRate, p.client, p.call.Target)
	p.list.calls += calls
	p.fail(err)
}
