package scene

import (
	"image"
	"slices"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/driver"
	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
)

// Paint draws with four samples to a pixel, in borrowed memory.
func (v *view) Paint(client *resources.Client, dst *driver.Texture, area image.Rectangle) (calls int64, err error) {
	dev := v.painter.dev
	target, shape := driver.Attachments{Color: driver.Surface{Texture: dst}, Size: area.Size()}, dst.TextureDesc
	if shape.Samples = dev.Info().Samples(4); shape.Samples > 0 {
		if target.Samples, err = client.Borrow(shape); err != nil {
			return 0, err
		}
		defer client.Return(target.Samples)
	}
	shape.Format = driver.Depth
	if target.Depth, err = client.Borrow(shape); err != nil {
		return 0, err
	}
	defer client.Return(target.Depth)

	d := drawer{view: v, client: client, Pass: dev.BeginPass(target), projection: v.projection(area)}
	defer d.End()
	d.ClearColor([4]float32{})
	d.ClearDepth(1, 0)
	for i, l := range v.lights {
		d.lights[2*i] = [4]float32{l.Color.X, l.Color.Y, l.Color.Z}
		d.lights[2*i+1] = [4]float32{l.Vector.X, l.Vector.Y, l.Vector.Z, float32(l.Kind)}
	}
	for i := range v.batches {
		if failure := d.draw(&v.batches[i]); err == nil && !v.batches[i].foreign {
			err = failure
		}
	}
	return d.calls, err
}

// drawer is a view being drawn.
type drawer struct {
	driver.Pass
	view       *view
	client     *resources.Client
	projection protocol.Mat4
	lights     [2 * protocol.MaxLights][4]float32
	using      *style
	calls      int64
}

func (d *drawer) set(uniform int, data []byte) {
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

func (d *drawer) draw(b *batch) error {
	m, v := b.mesh, d.view
	t := &v.toTarget
	s, err := v.painter.style(b, t[0]*t[5]-t[1]*t[4] > 0) // y goes from up to down, unless the viewport is mirrored
	if err != nil {
		return err
	}
	if d.using != s {
		d.using = s
		d.Use(s.pipeline)
		d.set(s.projection, shm.BytesOf(&d.projection))
		d.set(s.lights, shm.BytesOf(&d.lights))
		d.set(s.setting, shm.BytesOf(&[2][4]float32{{v.ambient.X, v.ambient.Y, v.ambient.Z, float32(len(v.lights))}, {flag(v.perspective)}}))
	}
	if err := d.setMaterial(s, m); err != nil {
		return err
	}
	buffer, call := m.buffer.Mesh(), protocol.Call{Count: m.Vertices}
	d.SetVertices(0, driver.Range{Buffer: buffer.Buffer, Offset: m.indexBytes()})
	if m.Indices > 0 {
		if err := d.client.CheckIndices(buffer, 0, int(m.Indices), protocol.IndexBytes, int64(m.Vertices)); err != nil {
			return err
		}
		call.Count = m.Indices
		d.SetIndices(driver.Range{Buffer: buffer.Buffer}, protocol.IndexBytes)
	}
	for part := range slices.Chunk(b.instances, driver.MaxStream/int(unsafe.Sizeof(instance{}))) {
		if err := protocol.CheckLimit("vertices in a draw", int64(call.Count)*int64(len(part)), protocol.MaxDrawVertices); err != nil {
			return err
		}
		d.SetVertices(1, v.painter.dev.StreamRange(shm.Bytes(part)))
		call.Instances = uint32(len(part))
		d.Draw(&call, m.Indices > 0)
		d.calls++
	}
	return nil
}

// setMaterial lays the values out as material.glsl does.
func (d *drawer) setMaterial(s *style, m *mesh) error {
	t := &m.Material
	values := [4 + 2*protocol.MapCount][4]float32{
		t.Color,
		{t.Emissive.X, t.Emissive.Y, t.Emissive.Z, t.CutBelow},
		{t.Metallic, t.Roughness, t.NormalScale, t.Occlusion},
		{flag(m.Colored != 0), flag(t.Alpha == protocol.AlphaBlend), flag(m.Topology >= protocol.Lines)},
	}
	for i, pin := range m.maps {
		if pin == nil || s.maps[i] < 0 {
			continue
		}
		texture, err := pin.Sampled()
		if err != nil {
			return err
		}
		one := &t.Maps[i]
		d.SetTexture(s.maps[i], texture, one.Sampler)
		values[4+2*i] = [4]float32(one.Matrix[:4])
		values[5+2*i] = [4]float32{one.Matrix[4], one.Matrix[5], float32(one.UV), flag(!pin.Desc.Straight) + 2*flag(pin.Desc.Space == protocol.LinearSRGB)}
	}
	d.set(s.material, shm.BytesOf(&values))
	return nil
}
