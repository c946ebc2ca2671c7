// Package gl implements gpu.Device with OpenGL 4.3 on EGL.
package gl

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
)

const advice = "gpusrv needs OpenGL 4.3 through EGL. Install your GPU's driver, or Mesa, which can also render in software " +
	"(Debian and Ubuntu: apt install libegl1 libegl-mesa0 libgl1-mesa-dri; Fedora: dnf install mesa-libEGL mesa-dri-drivers)"

// loadFunctions fills go-gl's global table. Its entries are GLVND stubs that
// dispatch on the thread's context, so one table serves every device.
var loadFunctions = sync.OnceValue(gl.Init)

type device struct {
	context       *eglContext
	info          gpu.Info
	stream        stream
	framebuffers  map[*gpu.Texture]*framebuffer
	srgbViews     map[*gpu.Texture]*gpu.Texture
	programs      map[gpu.Program]*program
	shaders       map[*gpu.Shader]*shader
	samplers      map[protocol.Sampler]uint32
	pass          pass
	parallel      bool // the driver compiles in the background
	keepsBinaries bool // it is a Compiler
	dispatches    int  // since the last fence
	needsBarrier  bool // a draw or a copy has used a buffer since the last barrier
	hasRead       bool // video memory has been read back since Err last asked about a reset
	anisotropic   bool
	bound         boundState
	scenes        scenes
	dummy         dummyDraw
	screens       map[gpu.Screen]*screen
	lastScreen    gpu.Screen
	lost          error // gpu.ErrLost or gpu.ErrPurged, once either has happened
}

// Open makes a headless context current on the calling goroutine, which must be
// locked to its thread. The choice is "" for the first real GPU that works, else
// the software renderer; or "software"; or a device's number; or a part of its
// name.
func Open(choice string) (gpu.Device, error) {
	number, err := strconv.Atoi(choice)
	devices := eglDevices()
	byNumber := err == nil && number >= 0 && number < len(devices) // "4090" is a name
	var tried []string
	usable := false
	for _, candidate := range devices {
		if choice == "software" && !candidate.software || byNumber && candidate.index != number {
			continue
		}
		context, err := candidate.open()
		var d *device
		if err == nil {
			d, err = newDevice(context, candidate.software)
		}
		if err != nil {
			tried = append(tried, fmt.Sprintf("\n  device %d: %v", candidate.index, err))
			continue
		}
		if byNumber || d.matches(choice) {
			return d, nil
		}
		tried, usable = append(tried, fmt.Sprintf("\n  device %d: %s", candidate.index, d.info.Renderer)), true
		d.Close()
	}
	if usable {
		return nil, fmt.Errorf("no device matches %q; there are:%s", choice, strings.Join(tried, ""))
	}
	return nil, fmt.Errorf("no usable GL device%s\n%s", strings.Join(tried, ""), advice)
}

// OpenX11 is like Open, for the device that drives $DISPLAY, which can show textures in windows of the given visual. It
// fails if that device does not match choice.
func OpenX11(choice string, visual uint32) (gpu.Device, error) {
	context, err := openX11(visual)
	var d *device
	if err == nil {
		d, err = newDevice(context, false)
	}
	if err != nil {
		return nil, fmt.Errorf("the display has no usable GL: %w", err)
	}
	if _, err := strconv.Atoi(choice); err == nil && len(choice) < 3 || !d.matches(choice) {
		d.Close()
		return nil, fmt.Errorf("the display is driven by %s, which --device does not name", d.info.Renderer)
	}
	return d, nil
}

func (d *device) matches(choice string) bool {
	return choice == "software" && d.info.Software || strings.Contains(strings.ToLower(d.info.Renderer), strings.ToLower(choice))
}

func newDevice(context *eglContext, software bool) (*device, error) {
	d := &device{
		context:      context,
		framebuffers: make(map[*gpu.Texture]*framebuffer),
		srgbViews:    make(map[*gpu.Texture]*gpu.Texture),
		screens:      make(map[gpu.Screen]*screen),
		shaders:      make(map[*gpu.Shader]*shader),
		programs:     make(map[gpu.Program]*program),
		samplers:     make(map[protocol.Sampler]uint32),
	}
	if err := d.setUp(software); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// compilerThreads is held to set the number of compiler threads. NVIDIA's driver crashes if two contexts do so at once.
var compilerThreads sync.Mutex

func (d *device) setUp(software bool) error {
	if err := loadFunctions(); err != nil {
		return fmt.Errorf("the GL library lacks %w", err)
	}
	renderer := gl.GoStr(gl.GetString(gl.RENDERER))
	d.info = gpu.Info{
		Renderer:   renderer,
		Software:   software || strings.HasPrefix(renderer, "llvmpipe"), // Mesa also uses it for a card that can only display
		MaxSide:    getInteger(gl.MAX_TEXTURE_SIZE),
		MaxSamples: min(getInteger(gl.MAX_COLOR_TEXTURE_SAMPLES), getInteger(gl.MAX_DEPTH_TEXTURE_SAMPLES), 8),
	}
	gl.GetInteger64v(gl.MAX_SHADER_STORAGE_BLOCK_SIZE, &d.info.MaxStorage)
	var extensions []string
	for i := range getInteger(gl.NUM_EXTENSIONS) {
		extensions = append(extensions, gl.GoStr(gl.GetStringi(gl.EXTENSIONS, uint32(i))))
	}
	if !slices.Contains(extensions, "GL_ARB_buffer_storage") {
		return fmt.Errorf("%s lacks GL_ARB_buffer_storage", renderer)
	}
	if !d.info.Software {
		d.info.Memory, d.info.SharedMemory = queryMemory(renderer, extensions)
	}
	d.parallel = slices.Contains(extensions, "GL_ARB_parallel_shader_compile")
	if d.parallel {
		compilerThreads.Lock()
		gl.MaxShaderCompilerThreadsARB(math.MaxUint32) // as many as the driver likes
		compilerThreads.Unlock()
	}
	// NVIDIA's binaries hold assembly text. Its disk cache has the machine code, but a process reads that only when it starts.
	d.info.RecompilesBinaries = gl.GoStr(gl.GetString(gl.VENDOR)) == "NVIDIA Corporation"
	d.queryLimits(extensions)
	d.info.Extensions, d.info.ShaderConstants = extensions, shaderConstants(&d.info.Compute)
	// llvmpipe's filter visits every texel under a pixel, which takes minutes near a horizon, and crashes in a vertex shader.
	d.anisotropic = slices.Contains(extensions, "GL_EXT_texture_filter_anisotropic") && !d.info.Software
	gl.Enable(gl.TEXTURE_CUBE_MAP_SEAMLESS)
	gl.PixelStorei(gl.UNPACK_ALIGNMENT, 1)
	gl.PixelStorei(gl.PACK_ALIGNMENT, 1)
	gl.Enable(gl.SCISSOR_TEST)
	gl.Disable(gl.DITHER)
	gl.BindSampler(gpu.NearestBinding, d.sampler(protocol.Sampler{
		Mag: protocol.FilterNearest, Min: protocol.FilterNearest, Mip: protocol.FilterNone, WrapU: protocol.WrapRepeat, WrapV: protocol.WrapRepeat,
	}))
	if d.info.Software {
		keepHeap()
		d.info.StackBytes = threadStackBytes()
	}
	if err := d.stream.setUp(d.info.Software); err != nil {
		return err
	}
	return d.Err()
}

func getInteger(name uint32) int {
	var v int32
	gl.GetIntegerv(name, &v)
	return int(v)
}

func (d *device) Info() gpu.Info { return d.info }

func (d *device) Fence() gpu.Fence {
	d.pass.batch.run()
	fence := gl.FenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)
	gl.Flush()
	d.dispatches = 0
	return gpu.Fence(fence)
}

func (d *device) Wait(fence gpu.Fence, timeout time.Duration) bool {
	if gl.ClientWaitSync(uintptr(fence), 0, uint64(timeout)) == gl.TIMEOUT_EXPIRED {
		return false
	}
	gl.DeleteSync(uintptr(fence))
	// A reset passes every fence, and before GL 4.5 it need not set an error.
	d.checkReset()
	return true
}

// checkReset asks whether the context is lost. A purge need not set an error, so this must come between
// any use of video memory and showing or returning the result.
func (d *device) checkReset() {
	const purged = 0x92bb // PURGED_CONTEXT_RESET_NV
	if d.lost != nil {
		return
	}
	if status := gl.GetGraphicsResetStatusARB(); status == purged {
		d.lost = gpu.ErrPurged
	} else if status != gl.NO_ERROR {
		d.lost = gpu.ErrLost
	}
}

func (d *device) Err() error {
	code := gl.GetError()
	if code != gl.NO_ERROR || d.hasRead {
		d.hasRead = false
		d.checkReset()
	}
	if code == gl.CONTEXT_LOST && d.lost == nil {
		d.lost = gpu.ErrLost
	}
	if d.lost != nil {
		return d.lost
	}
	if code == gl.NO_ERROR {
		return nil
	}
	// A driver may keep a flag for each kind of error, and give them in any order. A lack of
	// memory is the cause of the others.
	for range 8 {
		if next := gl.GetError(); next == gl.NO_ERROR {
			break
		} else if next == gl.OUT_OF_MEMORY {
			code = next
		}
	}
	if code == gl.OUT_OF_MEMORY {
		return gpu.ErrOutOfMemory
	}
	return fmt.Errorf("GL error %#x", code)
}

// Close frees every object along with the context.
func (d *device) Close() { d.context.close() }
