package compute

import (
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute/shuffle"
)

// channels returns the elements in a pixel.
func channels(f protocol.Format, e protocol.Elem) (int64, error) {
	if e != protocol.ElemFloat32 && e != protocol.ElemUint8 {
		return 0, invalid("a texture's channels are float32 or uint8, not %v", e)
	}
	if f == protocol.R8 || f == protocol.R32F {
		return 1, nil
	}
	return 4, nil
}

// bands calls move for each band of a texture's rows that fits in a buffer, with its place
// in an array of them all. It looks the texture up each time, since that may be merged with
// an equal one, or spilled, while the task pauses.
func bands(t *Task, h wire.Handle, desc wire.TextureDesc, a *resources.Array, through gpu.Range, move func(s gpu.Surface, band image.Rectangle, offset, bytes int64)) error {
	row := a.Bytes() / int64(desc.Height)
	for y, rows := range shuffle.Steps(int64(desc.Height), max(int64(through.Size)/row, 1)) {
		t.client.Unbind()
		texture, err := t.client.Sampled(h)
		if err != nil {
			return err
		}
		move(gpu.Surface{Texture: texture}, image.Rect(0, int(y), desc.Width, int(y+rows)), y*row, rows*row)
		if err := t.spend(4 * rows * row); err != nil {
			return err
		}
	}
	return nil
}

func texels(t *Task, h wire.Handle, e protocol.Elem) (derivation, error) {
	desc, private, err := t.client.Describe(h)
	if err != nil {
		return derivation{}, err
	}
	each, err := channels(desc.Format, e)
	if err != nil {
		return derivation{}, err
	}
	return derivation{resources.Array{Elem: e, Len: int64(desc.Width*desc.Height) * each, Private: private}, func(dst *resources.Array) error {
		through, err := t.borrow(min(dst.Bytes(), scratchBytes), false)
		if err != nil {
			return err
		}
		return bands(t, h, desc, dst, through.Range, func(s gpu.Surface, band image.Rectangle, offset, bytes int64) {
			t.dev.ReadInto(s, band, through.Buffer, e == protocol.ElemFloat32)
			t.client.CopyIn(dst, offset, bytes, through.Range)
		})
	}}, nil
}

// ToTexture makes a texture of an array.
func ToTexture(t *Task, m *wire.ArrayToTexture) error {
	a, err := t.resident(m.Source, -1)
	var each int64
	if err == nil {
		err = m.Desc.Check()
	}
	if err == nil {
		each, err = channels(m.Desc.Format, a.Elem)
	}
	if err == nil && a.Len != int64(m.Desc.Width*m.Desc.Height)*each {
		err = invalid("an array of %d is not %d×%d pixels of %d channels", a.Len, m.Desc.Width, m.Desc.Height, each)
	}
	if err == nil {
		err = wire.CheckLimit("the side of a texture made from an array", int64(max(m.Desc.Width, m.Desc.Height)), int64(t.dev.Info().MaxSide))
	}
	var through *resources.Block
	if err == nil { // before there is a texture, which a refusal would leave blank
		through, err = t.borrow(min(a.Bytes(), scratchBytes), false)
	}
	if err != nil {
		return t.client.Poison(m.Handle, err)
	}
	if err := t.client.CreateTarget(m.Handle, m.Desc, m.Private || a.Private); err != nil {
		return err
	}
	err = bands(t, m.Handle, m.Desc, a, through.Range, func(s gpu.Surface, band image.Rectangle, offset, bytes int64) {
		t.client.CopyOut(through.Range, a, offset, bytes)
		t.dev.UploadFrom(s, band, through.Buffer, a.Elem == protocol.ElemFloat32)
	})
	if err == nil {
		err = t.client.FreezeWritten(m.Handle)
	}
	if err != nil && t.client.Release(m.Handle) == nil { // rather than leave it half filled
		return t.client.Poison(m.Handle, err)
	}
	return err
}
