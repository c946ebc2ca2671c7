package render

import (
	"image"

	"github.com/gpusrv/gpusrv/internal/driver"
	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
)

// maxBatch is the most quads in one draw call. They fit in driver.MaxStream.
const maxBatch = 8192

// Renderer draws lists. It belongs to the device's thread.
type Renderer struct {
	dev        driver.Device
	programs   map[features]driver.Program
	corners    driver.Buffer // the indices of maxBatch quads
	glyphQuads []quad        // room for a batch of them
	calls      int64
	pass       pass
}

// New returns a renderer for the device.
func New(dev driver.Device) (*Renderer, error) {
	indices := make([]uint32, 0, 6*maxBatch)
	for v := uint32(0); v < 4*maxBatch; v += 4 {
		indices = append(indices, v, v+1, v+2, v+2, v+1, v+3)
	}
	corners, err := dev.NewBuffer(len(indices) * protocol.IndexBytes)
	if err != nil {
		return nil, err
	}
	dev.WriteBuffer(driver.Range{Buffer: corners}, shm.Bytes(indices))
	return &Renderer{dev: dev, programs: make(map[features]driver.Program), corners: corners}, nil
}

// Calls is the number of draw calls made so far.
func (r *Renderer) Calls() int64 { return r.calls }

// Draw draws a list into one of a client's textures. A draw that cannot be made
// is left out, and the first such error is returned.
func (r *Renderer) Draw(client *resources.Client, target protocol.Handle, list *List) error {
	r.pass = pass{Renderer: r, client: client, list: list}
	err := client.Draw(target, &r.pass)
	r.pass = pass{}
	return err
}

// pass is a list being drawn. It implements resources.Painter.
type pass struct {
	*Renderer
	client *resources.Client
	list   *List

	call     driver.Draw
	uniforms [40][4]float32 // laid out as in common.glsl
	offset   image.Point
	clip     image.Rectangle // in the target's pixels
	tilted   int
	err      error
}

func (p *pass) Samples(protocol.Handle) bool { return p.list.samplesTarget }

func (p *pass) Touches(bounds image.Rectangle, touch func(image.Rectangle)) {
	clip := bounds
	for i := range p.list.commands {
		c := &p.list.commands[i]
		var mesh *resources.Mesh
		switch c.Op {
		case protocol.DrawClip:
			clip = c.box.Intersect(bounds)
		case protocol.DrawClear:
			touch(clip)
		case protocol.DrawText:
			touchText(p.list.texts[c.first:][:c.Count], clip, touch)
		case protocol.DrawMeshes:
			var err error
			if mesh, err = p.client.Mesh(c.Geometry); err != nil {
				continue // Paint reports it
			}
		}
		for j := range c.quads {
			q := &c.quads[j]
			if q.note&noteSkip != 0 {
				continue
			}
			if mesh != nil {
				touch(reach(&q.Matrix, mesh.Bounds, 1).Intersect(clip))
			} else {
				touch(quadReach(q).Intersect(clip))
			}
		}
	}
}

func (p *pass) Paint(dst driver.Surface, area image.Rectangle, offset image.Point) error {
	p.call = driver.Draw{Target: dst, Blend: driver.Over}
	p.offset, p.err = offset, nil
	if dst.Texture != nil {
		size := dst.Texture.Size
		p.uniforms[0] = [4]float32{2 / float32(size.X), 2 / float32(size.Y), float32(offset.X), float32(offset.Y)}
	}
	p.setClip(area, nil)
	for i := range p.list.commands {
		c := &p.list.commands[i]
		switch c.Op {
		case protocol.DrawClip:
			p.setClip(c.box.Intersect(area), c.tilted)
		case protocol.DrawClear:
			p.clear(c.color)
		case protocol.DrawText:
			p.drawText(p.list.texts[c.first:][:c.Count])
		default:
			p.drawRun(c, p.list.textures[c.first:][:len(c.quads)])
		}
	}
	return p.err
}

func (p *pass) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *pass) setClip(box image.Rectangle, tilted []protocol.Matrix) {
	p.clip, p.tilted, p.call.Scissor = box, len(tilted), box.Add(p.offset)
	p.uniforms[1] = [4]float32{float32(box.Min.X), float32(box.Min.Y), float32(box.Max.X), float32(box.Max.Y)}
	for i, m := range tilted {
		p.uniforms[5+2*i] = slab(m[4], m[5], m[0], m[1], m[2], m[3])
		p.uniforms[6+2*i] = slab(m[4], m[5], m[2], m[3], m[0], m[1])
	}
}

func (p *pass) clear(c protocol.Color) {
	if p.clip.Empty() {
		return
	}
	if p.tilted == 0 {
		p.dev.Clear(p.call.Target, p.call.Scissor, [4]float32{float32(c[0]) / 0xffff, float32(c[1]) / 0xffff, float32(c[2]) / 0xffff, float32(c[3]) / 0xffff})
		return
	}
	// Along a soft edge, the old colour gives way to the new as far as it is covered.
	fill := func(blend driver.Blend, color [4]uint8) {
		p.call.Blend = blend
		q := quad{Matrix: protocol.Matrix{1, 0, 0, 1, float32(p.clip.Min.X), float32(p.clip.Min.Y)}, Source: protocol.RectOf(p.clip), Color: color, note: noteSolid}
		p.submit(&batch{notes: noteSolid}, []quad{q})
	}
	fill(driver.Erase, [4]uint8{3: 0xff})
	fill(driver.Add, [4]uint8{uint8(c[0] >> 8), uint8(c[1] >> 8), uint8(c[2] >> 8), uint8(c[3] >> 8)})
	p.call.Blend = driver.Over
}
