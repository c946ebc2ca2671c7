package fault

import "github.com/gpusrv/gpusrv/internal/gpu"

// LimitMemory makes an allocation fail if the device's textures and buffers would exceed bytes, as when other processes
// use the GPU. 0 removes the limit.
func (i *Injector) LimitMemory(bytes int64) { i.memory.Store(bytes) }

// Allocated returns the bytes of the current device's textures and buffers.
func (i *Injector) Allocated() int64 { return i.current.Load().allocated.Load() }

func (d *device) checkLimit(bytes int64) error {
	if limit := d.injector.memory.Load(); limit > 0 && d.allocated.Load()+bytes > limit {
		return gpu.ErrOutOfMemory
	}
	return nil
}

func (d *device) NewTexture(desc gpu.TextureDesc) (t *gpu.Texture, err error) {
	err = d.checkLimit(desc.Bytes())
	if err == nil {
		t, err = d.Device.NewTexture(desc)
	}
	if err == nil {
		d.allocated.Add(desc.Bytes())
	}
	return t, err
}

func (d *device) FreeTexture(t *gpu.Texture) {
	d.allocated.Add(-t.Bytes())
	d.Device.FreeTexture(t)
}

func (d *device) NewBuffer(size int) (b gpu.Buffer, err error) {
	err = d.checkLimit(int64(size))
	if err == nil {
		b, err = d.Device.NewBuffer(size)
	}
	d.count(b, size)
	return b, err
}

func (d *device) NewBlock(size int, mapped bool) (b gpu.Buffer, mem []byte, err error) {
	err = d.checkLimit(int64(size))
	if err == nil {
		b, mem, err = d.Device.NewBlock(size, mapped)
	}
	d.count(b, size)
	return b, mem, err
}

func (d *device) count(b gpu.Buffer, size int) {
	if b != 0 {
		d.buffers[b] = int64(size)
		d.allocated.Add(int64(size))
	}
}

func (d *device) FreeBuffer(b gpu.Buffer) {
	d.allocated.Add(-d.buffers[b])
	delete(d.buffers, b)
	d.Device.FreeBuffer(b)
}
