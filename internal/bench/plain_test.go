package bench

import (
	"image"
	"math"
	"runtime"
	"testing"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/check"
	"github.com/gpusrv/gpusrv/internal/driver"
	device "github.com/gpusrv/gpusrv/internal/gl"
	"github.com/gpusrv/gpusrv/internal/shm"
)

// The baselines are what a careful go-gl programmer writes. They borrow the making
// of a context and of programs, and do the rest themselves.

func openGL(b *testing.B) driver.Device {
	runtime.LockOSThread()
	dev := check.Must(device.Open(""))
	b.Cleanup(func() {
		check.OK(b, dev.Err())
		dev.Close()
		runtime.UnlockOSThread()
	})
	gl.Disable(gl.SCISSOR_TEST)
	gl.ActiveTexture(gl.TEXTURE0)
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, 0)
	return dev
}

func plainTexture(size image.Point, filter int32) (id uint32) {
	gl.GenTextures(1, &id)
	gl.BindTexture(gl.TEXTURE_2D, id)
	gl.TexStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, int32(size.X), int32(size.Y))
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter)
	return id
}

func plainUpload(size image.Point, pix unsafe.Pointer) {
	gl.TexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, int32(size.X), int32(size.Y), gl.RGBA, gl.UNSIGNED_BYTE, pix)
}

// ring is three persistently mapped buffers, used in turn.
type ring struct {
	buffers [3]uint32
	mem     [3][]byte
	fences  [3]uintptr
	turn    int
}

func newRing(size int) *ring {
	const flags = gl.MAP_WRITE_BIT | gl.MAP_PERSISTENT_BIT | gl.MAP_COHERENT_BIT
	r := new(ring)
	gl.GenBuffers(3, &r.buffers[0])
	for i, id := range r.buffers {
		gl.BindBuffer(gl.ARRAY_BUFFER, id)
		gl.BufferStorage(gl.ARRAY_BUFFER, size, nil, flags)
		r.mem[i] = unsafe.Slice((*byte)(gl.MapBufferRange(gl.ARRAY_BUFFER, 0, size, flags)), size)
	}
	return r
}

func (r *ring) use(work func(buffer uint32, mem []byte)) {
	r.turn = (r.turn + 1) % 3
	if fence := r.fences[r.turn]; fence != 0 {
		gl.ClientWaitSync(fence, gl.SYNC_FLUSH_COMMANDS_BIT, math.MaxInt64)
		gl.DeleteSync(fence)
	}
	work(r.buffers[r.turn], r.mem[r.turn])
	r.fences[r.turn] = gl.FenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)
}

// plainQuads draws sprites from one atlas, in one call. It returns a frame made
// of four vertices for each quad, and one made of instances.
func plainQuads(b *testing.B, atlas *image.RGBA, quads []quad, filter int32) (frames [2]func(), read func() *image.RGBA) {
	dev := openGL(b)
	var framebuffer, indexBuffer uint32
	gl.GenFramebuffers(1, &framebuffer)
	gl.BindFramebuffer(gl.FRAMEBUFFER, framebuffer)
	gl.FramebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, plainTexture(image.Pt(frameWidth, frameHeight), gl.NEAREST), 0)
	gl.Viewport(0, 0, frameWidth, frameHeight)
	plainTexture(atlas.Rect.Size(), filter)
	plainUpload(atlas.Rect.Size(), gl.Ptr(atlas.Pix))
	gl.Enable(gl.BLEND)
	gl.BlendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA)
	gl.ClearColor(1, 1, 1, 1)

	const fragment = "uniform sampler2D atlas; in vec2 uv; out vec4 color; void main() { color = texture(atlas, uv); }"
	const emit = "out vec2 uv; void emit(vec4 v) { gl_Position = vec4(v.xy / vec2(400, 300) - 1, 0, 1); uv = v.zw / 256; }"
	byVertex := check.Must(dev.NewProgram(driver.ProgramDesc{Fragment: fragment, Vertex: emit +
		"layout(location = 0) in vec4 v; void main() { emit(v); }"}))
	byInstance := check.Must(dev.NewProgram(driver.ProgramDesc{Fragment: fragment, Vertex: emit +
		"layout(location = 0) in vec4 from; layout(location = 1) in vec4 to;" +
		"void main() { emit(mix(from, to, vec2(gl_VertexID & 1, gl_VertexID >> 1).xyxy)); }"}))

	var arrays [2]uint32
	gl.GenVertexArrays(2, &arrays[0])
	for i, array := range arrays {
		gl.BindVertexArray(array)
		gl.VertexBindingDivisor(0, uint32(i))
		for location := range uint32(i + 1) {
			gl.EnableVertexAttribArray(location)
			gl.VertexAttribFormat(location, 4, gl.FLOAT, false, 16*location)
			gl.VertexAttribBinding(location, 0)
		}
	}
	var indices []uint16
	for v := range uint16(len(quads)) {
		indices = append(indices, 4*v, 4*v+1, 4*v+2, 4*v+2, 4*v+1, 4*v+3)
	}
	gl.BindVertexArray(arrays[0])
	gl.GenBuffers(1, &indexBuffer)
	gl.BindBuffer(gl.ELEMENT_ARRAY_BUFFER, indexBuffer)
	gl.BufferData(gl.ELEMENT_ARRAY_BUFFER, 2*len(indices), gl.Ptr(indices), gl.STATIC_DRAW)

	stream := newRing(64 * len(quads))
	begin := func(program driver.Program, array, buffer uint32, stride int32) {
		gl.Clear(gl.COLOR_BUFFER_BIT)
		gl.UseProgram(uint32(program))
		gl.BindVertexArray(array)
		gl.BindVertexBuffer(0, buffer, 0, stride)
	}
	frames[0] = func() {
		stream.use(func(buffer uint32, mem []byte) {
			out := shm.View[[16]float32](mem)
			for i := range quads {
				q, o := &quads[i], &out[i]
				x, y, u, v := q.x+q.w, q.y+q.h, q.u+q.du, q.v+q.dv
				o[0], o[1], o[2], o[3], o[4], o[5], o[6], o[7] = q.x, q.y, q.u, q.v, x, q.y, u, q.v
				o[8], o[9], o[10], o[11], o[12], o[13], o[14], o[15] = q.x, y, q.u, v, x, y, u, v
			}
			begin(byVertex, arrays[0], buffer, 16)
			gl.DrawElements(gl.TRIANGLES, int32(len(indices)), gl.UNSIGNED_SHORT, nil)
		})
	}
	frames[1] = func() {
		stream.use(func(buffer uint32, mem []byte) {
			out := shm.View[[8]float32](mem)
			for i := range quads {
				q, o := &quads[i], &out[i]
				o[0], o[1], o[2], o[3], o[4], o[5], o[6], o[7] = q.x, q.y, q.u, q.v, q.x+q.w, q.y+q.h, q.u+q.du, q.v+q.dv
			}
			begin(byInstance, arrays[1], buffer, 32)
			gl.DrawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, int32(len(quads)))
		})
	}
	return frames, func() *image.RGBA {
		m := image.NewRGBA(image.Rect(0, 0, frameWidth, frameHeight))
		gl.ReadPixels(0, 0, frameWidth, frameHeight, gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr(m.Pix))
		return m
	}
}
