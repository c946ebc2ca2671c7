// Package fault makes a device fail on demand, for tests: see server.Options.Wrap. The real device is not affected.
package fault

import (
	"image"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A program or a kernel whose source contains one of these words, for example as a variable's name, causes that fault.
const (
	HangInCompiler = "hang_in_compiler" // the call that compiles it does not return
	HangInCall     = "hang_in_call"     // the call that draws or dispatches with it does not return
	HangOnGPU      = "hang_on_gpu"      // that call returns, and no later fence ever passes
)

// Injector wraps each device of one server. The zero value is ready, and any goroutine may use it.
type Injector struct {
	current atomic.Pointer[device]
	opened  atomic.Int64
	hangs   atomic.Int64
	memory  atomic.Int64

	once     sync.Once
	released chan struct{}
}

// Wrap implements gpu.Wrapper.
func (i *Injector) Wrap(inner gpu.Device) gpu.Device {
	d := &device{Device: inner, injector: i, sources: make(map[*gpu.Shader]string), buffers: make(map[gpu.Buffer]int64)}
	i.current.Store(d)
	i.opened.Add(1)
	return d
}

// Opened returns how many devices have been wrapped.
func (i *Injector) Opened() int { return int(i.opened.Load()) }

// Lose simulates a reset of the current device: it reports gpu.ErrLost, and reads return garbage. The server finds out
// at its next job.
func (i *Injector) Lose() { i.current.Load().lost.Store(true) }

// Purge is Lose for a driver that has discarded video memory: the device reports gpu.ErrPurged.
func (i *Injector) Purge() {
	d := i.current.Load()
	d.purged.Store(true)
	d.lost.Store(true)
}

// HangNextUpload makes the next upload of pixels block until Release.
func (i *Injector) HangNextUpload() { i.current.Load().uploadHangs.Store(true) }

// HangNextClear simulates a GPU that never finishes the next clear.
func (i *Injector) HangNextClear() { i.current.Load().clearHangs.Store(true) }

// Hangs returns how many hangs have begun.
func (i *Injector) Hangs() int { return int(i.hangs.Load()) }

// Release ends all present and future hangs. A test calls it once, so that no thread stays blocked.
func (i *Injector) Release() { close(i.release()) }

func (i *Injector) release() chan struct{} {
	i.once.Do(func() { i.released = make(chan struct{}) })
	return i.released
}

func (i *Injector) hang() {
	i.hangs.Add(1)
	<-i.release()
}

type device struct {
	gpu.Device
	injector    *Injector
	lost        atomic.Bool
	purged      atomic.Bool
	uploadHangs atomic.Bool
	clearHangs  atomic.Bool
	sources     map[*gpu.Shader]string
	allocated   atomic.Int64
	buffers     map[gpu.Buffer]int64
	hung        bool
	hungFences  map[gpu.Fence]bool
}

func (d *device) Err() error {
	if d.purged.Load() {
		return gpu.ErrPurged
	}
	if d.lost.Load() {
		return gpu.ErrLost
	}
	return d.Device.Err()
}

func (d *device) corruptIfLost(data []byte) {
	for i := 0; i < len(data) && d.lost.Load(); i++ {
		data[i] = 0xa5
	}
}

func (d *device) Read(src gpu.Surface, r image.Rectangle, pix []byte, stride int) {
	d.Device.Read(src, r, pix, stride)
	d.corruptIfLost(pix)
}

func (d *device) ReadBuffer(src gpu.Range, data []byte) {
	d.Device.ReadBuffer(src, data)
	d.corruptIfLost(data)
}

func (d *device) Upload(dst gpu.Surface, r image.Rectangle, pix []byte, stride int) {
	if d.uploadHangs.Swap(false) {
		d.injector.hang()
	}
	d.Device.Upload(dst, r, pix, stride)
}

func (d *device) StartShader(from *gpu.Source) *gpu.Shader {
	s, source := d.Device.StartShader(from), from.Vertex+from.Fragment+from.Kernel
	d.sources[s] = source
	if strings.Contains(source, HangInCompiler) {
		d.injector.hang()
	}
	return s
}

func (d *device) FreeShader(s *gpu.Shader) {
	delete(d.sources, s)
	d.Device.FreeShader(s)
}

func (d *device) beforeRun(s *gpu.Shader) {
	if strings.Contains(d.sources[s], HangInCall) {
		d.injector.hang()
	} else if strings.Contains(d.sources[s], HangOnGPU) {
		d.hangGPU()
	}
}

func (d *device) Clear(dst gpu.Surface, r image.Rectangle, rgba [4]float32) {
	if d.clearHangs.Swap(false) {
		d.hangGPU()
	}
	d.Device.Clear(dst, r, rgba)
}

func (d *device) hangGPU() {
	if !d.hung {
		d.hung, d.hungFences = true, make(map[gpu.Fence]bool)
		d.injector.hangs.Add(1)
	}
}

func (d *device) Dispatch(call *gpu.Dispatch) {
	if call.Groups[0] > 1 {
		crashFor(d.sources[call.Shader])
	}
	d.beforeRun(call.Shader)
	d.Device.Dispatch(call)
}

func (d *device) Fence() gpu.Fence {
	fence := d.Device.Fence()
	if d.hung {
		d.hungFences[fence] = true
	}
	return fence
}

// Wait passes every fence once the device is lost, as GL does.
func (d *device) Wait(fence gpu.Fence, timeout time.Duration) bool {
	if d.hungFences[fence] && !d.lost.Load() {
		select {
		case <-d.injector.release():
		case <-time.After(timeout):
			return false
		}
	}
	return d.Device.Wait(fence, timeout)
}

func (d *device) BeginPass(a gpu.Attachments) gpu.Pass {
	return &pass{Pass: d.Device.BeginPass(a), device: d}
}

type pass struct {
	gpu.Pass
	device *device
	shader *gpu.Shader
}

func (p *pass) Use(next *gpu.Pipeline) {
	p.shader = next.Shader
	p.Pass.Use(next)
}

func (p *pass) Draw(call *wire.Call, indexed bool) {
	crashFor(p.device.sources[p.shader])
	p.device.beforeRun(p.shader)
	p.Pass.Draw(call, indexed)
}
