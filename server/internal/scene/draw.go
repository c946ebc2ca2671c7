package scene

import (
	"cmp"
	"image"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// Paint draws with four samples to a pixel, in scratch textures.
func (v *view) Paint(client *resources.Client, meter *sched.Meter, dst *gpu.Texture, area image.Rectangle) (calls int64, err error) {
	dev := v.pipelines.dev
	unprepared := v.prepareColorMaps(client)
	target, shape := gpu.Attachments{Color: gpu.Surface{Texture: dst}, Size: area.Size()}, dst.TextureDesc
	shape.Samples = dev.Info().Samples(4)
	if shape.Samples > 0 {
		target.Samples, err = client.Borrow(shape)
		if err != nil {
			return 0, err
		}
		defer client.Return(target.Samples)
	}
	shape.Format = gpu.Depth
	target.Depth, err = client.Borrow(shape)
	if err != nil {
		return 0, err
	}
	defer client.Return(target.Depth)

	d := viewPass{view: v, client: client, meter: meter, target: target, Pass: dev.BeginPass(target), projection: v.projection(area)}
	d.ClearColor([4]float32{})
	d.ClearDepth(1, 0)
	for i, l := range v.lights {
		d.lights[2*i] = [4]float32{l.Color.X, l.Color.Y, l.Color.Z}
		d.lights[2*i+1] = [4]float32{l.Vector.X, l.Vector.Y, l.Vector.Z, float32(l.Kind)}
	}
	for i := range v.batches {
		b := &v.batches[i]
		failure := unprepared[b.mesh]
		if failure == nil {
			failure = d.draw(b)
		}
		if err == nil && !b.foreign {
			err = failure
		}
	}
	d.End()
	return d.calls, err
}

// isColor reports whether a material's map holds colours rather than data.
func isColor(mapIndex int) bool {
	const colorMap, emissiveMap = 0, 4
	return mapIndex == colorMap || mapIndex == emissiveMap
}

// prepareColorMaps must run before the pass, since it may draw. It returns the error for each mesh that cannot be
// drawn.
func (v *view) prepareColorMaps(client *resources.Client) (failures map[*mesh]error) {
	for i := range v.batches {
		m := v.batches[i].mesh
		for index, pin := range m.maps {
			if pin == nil || !isColor(index) || failures[m] != nil {
				continue
			}
			if err := client.PrepareColorMap(pin); err != nil {
				if failures == nil {
					failures = make(map[*mesh]error)
				}
				failures[m] = err
			}
		}
	}
	return failures
}

// viewPass holds the state of a view while it is drawn.
type viewPass struct {
	gpu.Pass
	view       *view
	client     *resources.Client
	meter      *sched.Meter
	target     gpu.Attachments
	projection protocol.Mat4
	lights     [2 * wire.MaxLights][4]float32
	pipeline   *meshPipeline
	calls      int64
}

func (d *viewPass) set(uniform int, data []byte) {
	if uniform >= 0 {
		d.SetUniform(uniform, data)
	}
}

func flag(on bool) float32 {
	if on {
		return 1
	}
	return 0
}

// draw issues as many instances at a time as fit in a time slice. It draws an instance that exceeds a slice in parts.
func (d *viewPass) draw(b *batch) error {
	const most = gpu.MaxStream / int64(unsafe.Sizeof(instance{}))
	m, all := b.mesh, cmp.Or(b.mesh.Indices, b.mesh.Vertices)
	if err := wire.CheckLimit("vertices in a draw", int64(all)*min(int64(len(b.instances)), most), wire.MaxDrawVertices); err != nil {
		return err
	}
	divisible := m.Topology == protocol.Triangles || m.Topology == protocol.Lines || m.Topology == protocol.Points
	call, bound := wire.Call{}, false
	for rest := b.instances; len(rest) > 0 && !d.meter.Abandoned(); {
		if d.meter.Due() {
			d.End()
			d.meter.Pause()
			d.Pass, d.pipeline, bound = d.view.pipelines.dev.BeginPass(d.target), nil, false
		}
		if !bound {
			if err := d.bind(b); err != nil {
				return err
			}
		}
		room, cost, n := d.meter.Room(&d.pipeline.rate), d.costOf(m, &rest[0]), int64(1)
		call.Count, bound = all-call.First, true
		if divisible && (call.First > 0 || cost > 2*room) {
			call.Count = uint32(min(int64(call.Count), (int64(float64(all)*float64(room)/float64(cost))/6+1)*6))
			cost = int64(float64(cost)*float64(call.Count)/float64(all)) + 1
		} else {
			for ; n < min(int64(len(rest)), most) && cost < room; n++ {
				cost += d.costOf(m, &rest[n])
			}
		}
		d.meter.Spend(&d.pipeline.rate, cost)
		d.SetVertices(1, d.view.pipelines.dev.StreamRange(shm.Bytes(rest[:n])))
		call.Instances = uint32(n)
		d.Draw(&call, m.Indices > 0)
		call.First += call.Count
		if call.First == all {
			call.First, rest = 0, rest[n:]
		}
	}
	d.calls += (int64(len(b.instances)) + most - 1) / most
	return nil
}

// costOf estimates an instance's cost from its vertices and the pixels of its bounding sphere.
func (d *viewPass) costOf(m *mesh, one *instance) int64 {
	across, p := one.matrix.linear(m.Max.Sub(m.Min)), &d.projection
	w := p[11]*one.matrix.apply(lerp(m.Min, m.Max, 0.5)).Z + p[15]
	fraction := across.Dot(across) * p[0] * p[5] / (4 * w * w)
	fraction = max(fraction, -fraction)
	if !(fraction < 1) {
		fraction = 1
	}
	return int64(fraction*float32(d.target.Size.X*d.target.Size.Y)) + int64(cmp.Or(m.Indices, m.Vertices))*sched.VertexPixels
}

// bind sets all of a batch's state except its instances.
func (d *viewPass) bind(b *batch) error {
	m, v := b.mesh, d.view
	t := &v.toTarget
	s, err := v.pipelines.get(b, t[0]*t[5]-t[1]*t[4] > 0) // y goes from up to down, unless the viewport is mirrored
	if err != nil {
		return err
	}
	if d.pipeline != s {
		d.pipeline = s
		d.Use(s.pipeline)
		d.set(s.projection, shm.BytesOf(&d.projection))
		d.set(s.lights, shm.BytesOf(&d.lights))
		d.set(s.setting, shm.BytesOf(&[2][4]float32{{v.ambient.X, v.ambient.Y, v.ambient.Z, float32(len(v.lights))}, {flag(v.perspective)}}))
	}
	d.client.Unbind()
	if err := d.setMaterial(s, m); err != nil {
		return err
	}
	buffer, err := m.buffer.Mesh()
	if err != nil {
		return err
	}
	d.SetVertices(0, gpu.Range{Buffer: buffer.Buffer, Offset: m.indexBytes()})
	if m.Indices > 0 {
		if err := d.client.CheckIndices(buffer, 0, int(m.Indices), wire.IndexBytes, int64(m.Vertices)); err != nil {
			return err
		}
		d.SetIndices(gpu.Range{Buffer: buffer.Buffer}, wire.IndexBytes)
	}
	return nil
}

// setMaterial lays the values out as material.glsl does.
func (d *viewPass) setMaterial(s *meshPipeline, m *mesh) error {
	t := &m.Material
	values := [4 + 2*wire.MapCount][4]float32{
		t.Color,
		{t.Emissive.X, t.Emissive.Y, t.Emissive.Z, t.CutBelow},
		{t.Metallic, t.Roughness, t.NormalScale, t.Occlusion},
		{flag(m.Colored != 0), flag(t.Alpha == protocol.AlphaBlend), flag(m.Topology >= protocol.Lines)},
	}
	for i, pin := range m.maps {
		if pin == nil || s.maps[i] < 0 {
			continue
		}
		sampled := pin.Sampled
		if isColor(i) {
			sampled = pin.SampledAsColor
		}
		texture, err := sampled()
		if err != nil {
			return err
		}
		one := &t.Maps[i]
		d.SetTexture(s.maps[i], texture, one.Sampler)
		values[4+2*i] = [4]float32(one.Matrix[:4])
		values[5+2*i] = [4]float32{one.Matrix[4], one.Matrix[5], float32(one.UV), flag(!pin.Desc.Straight) + 2*flag(pin.Desc.Space == protocol.DisplayP3)}
	}
	d.set(s.material, shm.BytesOf(&values))
	return nil
}
