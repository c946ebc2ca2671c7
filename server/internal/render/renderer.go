package render

import (
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// maxBatch is the most quads in one draw call. That many fit in gpu.MaxStream, with the stops of a gradient.
const maxBatch = 8192

// Renderer draws lists. It belongs to the device's thread.
type Renderer struct {
	dev          gpu.Device
	programs     map[features]gpu.Program
	indices      gpu.Buffer // of maxBatch quads
	views        viewCache
	blits        []blit // the buffer for one batch
	slantedQuads []quad // the buffer for one batch of rotated or unevenly scaled glyphs
	spare        *painter
	meter        *sched.Meter
	rates        map[features]*sched.Rate
	fillRate     sched.Rate // of clears and copies
}

// New returns a renderer for the device.
func New(dev gpu.Device, meter *sched.Meter) (*Renderer, error) {
	indices := make([]uint32, 0, 6*maxBatch)
	for v := uint32(0); v < 4*maxBatch; v += 4 {
		indices = append(indices, v, v+1, v+2, v+2, v+1, v+3)
	}
	buffer, err := dev.NewBuffer(len(indices) * wire.IndexBytes)
	if err != nil {
		return nil, err
	}
	dev.WriteBuffer(gpu.Range{Buffer: buffer}, shm.Bytes(indices))
	return &Renderer{
		dev: dev, programs: make(map[features]gpu.Program), indices: buffer, blits: make([]blit, maxBatch),
		meter: meter, rates: make(map[features]*sched.Rate), fillRate: sched.PixelRate(dev.Info().Software),
	}, nil
}

// Draw draws a list into one of a client's textures, and may pause. It leaves out each draw that fails, and returns the
// first error.
func (r *Renderer) Draw(client *resources.Client, target wire.Handle, list *List) error {
	p := r.spare
	r.spare = nil
	if p == nil { // another client's list has paused
		p = new(painter)
	}
	p.Renderer, p.client, p.list = r, client, list
	err := client.Draw(target, p)
	*p, r.spare = painter{}, p
	return err
}

// painter holds the state of a list while it is drawn. It implements resources.Painter.
type painter struct {
	*Renderer
	client *resources.Client
	list   *List
	desc   wire.TextureDesc // of the target; zero for an offscreen painter
	space  protocol.Space

	call     gpu.Draw
	uniforms [uniformCount][4]float32
	area     image.Rectangle // the part of the target that it draws
	offset   image.Point
	clip     image.Rectangle // in the target's pixels
	tilted   int
	mask     maskTexture
	err      error
}

// These are indices in the uniform array, which common.glsl lays out.
const (
	uniformPaint = 40
	uniformShift = 42 // z and w
	uniformMask  = 43
	uniformColor = 44
	uniformCount = 45
)

func (p *painter) SetTarget(desc wire.TextureDesc) { p.desc, p.space = desc, desc.Space }

func (p *painter) Samples(wire.Handle) bool { return p.list.samplesTarget }

func (p *painter) Touches(bounds image.Rectangle, touch func(image.Rectangle)) {
	// The caller's work grows with the area of each rectangle, so beyond this total the rest are merged into one.
	const most = 1 << 26
	var rest image.Rectangle
	sum := 0
	p.touches(p.list.commands, bounds, func(r image.Rectangle) {
		sum += pixels(r)
		if sum-pixels(r) < most {
			touch(r)
		} else {
			rest = rest.Union(r)
		}
	})
	touch(rest)
}

func (p *painter) touches(commands []command, bounds image.Rectangle, touch func(image.Rectangle)) {
	for i := range commands {
		c := &commands[i]
		clip := p.list.clips[c.clip].box.Intersect(bounds)
		var mesh resources.Box
		switch c.Op {
		case wire.DrawClear, wire.DrawPass, wire.DrawScene:
			touch(clip)
		case wire.DrawList:
			if fillsClip(c.layer.blend) {
				touch(clip)
			}
		case wire.DrawText, wire.DrawShape:
			touchRuns(p.list.runs[c.first:][:c.Count], clip, touch)
		case opSprites:
			s := &p.list.sprites[c.first]
			for j := range s.blits {
				touch(s.area(j).Intersect(clip))
			}
		case wire.DrawMeshes:
			var err error
			mesh, err = p.meshBounds(c)
			if err != nil {
				p.fail(err)
				continue
			}
		}
		for j := range c.quads {
			q := &c.quads[j]
			if q.flags&flagSkip != 0 {
				continue
			}
			if c.Op == wire.DrawMeshes {
				touch(pixelBounds(&q.Matrix, mesh, 1).Intersect(clip))
			} else {
				touch(quadBounds(q).Intersect(clip))
			}
		}
	}
}

func (p *painter) Paint(dst gpu.Surface, area image.Rectangle, offset image.Point) error {
	p.begin(dst, area, offset)
	p.draw(p.list.commands)
	return p.finish()
}

func (p *painter) begin(dst gpu.Surface, area image.Rectangle, offset image.Point) {
	p.call, p.area, p.offset = gpu.Draw{Target: dst, Blend: gpu.Over}, area, offset
	if t := dst.Texture; t != nil {
		p.uniforms[0] = [4]float32{2 / float32(t.Size.X), 2 / float32(t.Size.Y), float32(offset.X), float32(offset.Y)}
		if t.Format == gpu.RGBA16F || t.Format == gpu.R32F {
			p.uniforms[uniformColor][2] = 1
		}
	}
}

func (p *painter) draw(commands []command) {
	clip := -1
	for i := 0; i < len(commands) && p.checkpoint(); i++ {
		c, before := &commands[i], p.err
		if c.clip != clip {
			clip = c.clip
			p.applyClip(&p.list.clips[clip])
		}
		switch c.Op {
		case wire.DrawClear:
			p.clear(c.color)
		case wire.DrawText:
			p.drawRuns(batch{}, p.list.runs[c.first:][:c.Count])
		case wire.DrawShape:
			p.drawPainted(p.list.runs[c.first:][:c.Count], &p.list.paints[c.paint])
		case wire.DrawList:
			p.drawLayer(c.layer, commands[i+1:][:c.layer.commands])
			i += c.layer.commands
		case wire.DrawPass:
			p.drawCustom(c.custom)
		case wire.DrawScene:
			p.drawSubView(c.subView)
		case opSprites:
			p.drawSprites(&p.list.sprites[c.first])
		default:
			p.drawQuads(c, p.list.textures[c.first:][:len(c.quads)])
		}
		if c.foreign {
			p.err = before
		}
	}
}

func (p *painter) finish() error {
	p.client.Return(p.mask.texture)
	p.mask = maskTexture{}
	return p.err
}

func (p *painter) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *painter) clear(c wire.Color) {
	if p.clip.Empty() {
		return
	}
	if p.tilted == 0 && p.mask.index == 0 {
		p.fill(p.call.Target, p.call.Scissor, Convert(c, p.space))
		return
	}
	// Along a soft edge, the new colour replaces the old in proportion to the coverage.
	fill := func(blend gpu.Blend, color [4]uint8) {
		p.call.Blend = blend
		q := quad{Matrix: wire.Matrix{1, 0, 0, 1, float32(p.clip.Min.X), float32(p.clip.Min.Y)}, Source: wire.RectOf(p.clip), Color: color, flags: flagSolid}
		p.drawInBands(&batch{flags: flagSolid}, q, p.clip)
	}
	fill(gpu.Erase, [4]uint8{3: 0xff})
	fill(gpu.Add, [4]uint8{uint8(c[0] >> 8), uint8(c[1] >> 8), uint8(c[2] >> 8), uint8(c[3] >> 8)})
	p.call.Blend = gpu.Over
}
