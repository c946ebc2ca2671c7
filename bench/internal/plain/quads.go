package plain

import (
	"math"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/bench/internal/work"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/shm"
)

// Frames are two ways to draw one frame, since drivers differ in which is the faster: with four
// vertices for each quad, and with an instance.
type Frames [2]func()

// Quads opens a context that draws sprites from one atlas, in one call. Streamed frames write
// every quad into a mapped buffer, and retained ones draw a static buffer.
func Quads(t work.T, sprites work.Quads) (streamed, retained Frames) {
	dev, quads, filter := OpenFrame(t), sprites.List, int32(gl.NEAREST)
	if sprites.Scaled {
		filter = gl.LINEAR
	}
	Texture(sprites.Atlas.Rect.Size(), filter)
	Upload(sprites.Atlas.Rect.Size(), gl.Ptr(sprites.Atlas.Pix))
	gl.Enable(gl.BLEND)
	gl.BlendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA)

	const fragment = "uniform sampler2D atlas; in vec2 uv; out vec4 color; void main() { color = texture(atlas, uv); }"
	const emit = "out vec2 uv; void emit(vec4 v) { gl_Position = vec4(v.xy / vec2(400, 300) - 1, 0, 1); uv = v.zw / 256; }"
	byVertex := check.Must(dev.NewProgram(gpu.ProgramDesc{Fragment: fragment, Vertex: emit +
		"layout(location = 0) in vec4 v; void main() { emit(v); }"}))
	byInstance := check.Must(dev.NewProgram(gpu.ProgramDesc{Fragment: fragment, Vertex: emit +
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
	var indexBuffer uint32
	gl.GenBuffers(1, &indexBuffer)
	gl.BindBuffer(gl.ELEMENT_ARRAY_BUFFER, indexBuffer)
	gl.BufferData(gl.ELEMENT_ARRAY_BUFFER, 2*len(indices), gl.Ptr(indices), gl.STATIC_DRAW)

	ring, room := NewRing(64*len(quads)), make([]byte, 64*len(quads))
	for i, way := range []struct {
		program gpu.Program
		stride  int32
		write   func([]byte, []work.Quad)
		call    func()
	}{
		{byVertex, 16, writeVertices, func() { gl.DrawElements(gl.TRIANGLES, int32(len(indices)), gl.UNSIGNED_SHORT, nil) }},
		{byInstance, 32, writeInstances, func() { gl.DrawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, int32(len(quads))) }},
	} {
		draw := func(buffer uint32) {
			gl.Clear(gl.COLOR_BUFFER_BIT)
			gl.UseProgram(uint32(way.program))
			gl.BindVertexArray(arrays[i])
			gl.BindVertexBuffer(0, buffer, 0, way.stride)
			way.call()
		}
		streamed[i] = func() {
			ring.Use(func(buffer uint32, mem []byte) {
				way.write(mem, quads)
				draw(buffer)
			})
		}
		var static uint32
		way.write(room, quads)
		gl.GenBuffers(1, &static)
		gl.BindBuffer(gl.ARRAY_BUFFER, static)
		gl.BufferStorage(gl.ARRAY_BUFFER, len(room), gl.Ptr(room), 0)
		retained[i] = func() { draw(static) }
	}
	return streamed, retained
}

func writeVertices(mem []byte, quads []work.Quad) {
	out := shm.View[[16]float32](mem)
	for i := range quads {
		q, o := &quads[i], &out[i]
		x, y, u, v := q.X+q.W, q.Y+q.H, q.U+q.DU, q.V+q.DV
		o[0], o[1], o[2], o[3], o[4], o[5], o[6], o[7] = q.X, q.Y, q.U, q.V, x, q.Y, u, q.V
		o[8], o[9], o[10], o[11], o[12], o[13], o[14], o[15] = q.X, y, q.U, v, x, y, u, v
	}
}

func writeInstances(mem []byte, quads []work.Quad) {
	out := shm.View[[8]float32](mem)
	for i := range quads {
		q, o := &quads[i], &out[i]
		o[0], o[1], o[2], o[3], o[4], o[5], o[6], o[7] = q.X, q.Y, q.U, q.V, q.X+q.W, q.Y+q.H, q.U+q.DU, q.V+q.DV
	}
}

// Ring is three persistently mapped buffers, used in turn.
type Ring struct {
	buffers [3]uint32
	mem     [3][]byte
	fences  [3]uintptr
	turn    int
}

// NewRing makes buffers of size bytes each.
func NewRing(size int) *Ring {
	const flags = gl.MAP_WRITE_BIT | gl.MAP_PERSISTENT_BIT | gl.MAP_COHERENT_BIT
	r := new(Ring)
	gl.GenBuffers(3, &r.buffers[0])
	for i, id := range r.buffers {
		gl.BindBuffer(gl.ARRAY_BUFFER, id)
		gl.BufferStorage(gl.ARRAY_BUFFER, size, nil, flags)
		r.mem[i] = unsafe.Slice((*byte)(gl.MapBufferRange(gl.ARRAY_BUFFER, 0, size, flags)), size)
	}
	return r
}

// Use waits until the GPU has done with the next buffer, and lends it to work.
func (r *Ring) Use(work func(buffer uint32, mem []byte)) {
	r.turn = (r.turn + 1) % 3
	if fence := r.fences[r.turn]; fence != 0 {
		gl.ClientWaitSync(fence, gl.SYNC_FLUSH_COMMANDS_BIT, math.MaxInt64)
		gl.DeleteSync(fence)
	}
	work(r.buffers[r.turn], r.mem[r.turn])
	r.fences[r.turn] = gl.FenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)
}
