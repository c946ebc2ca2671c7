package gl

// #include <malloc.h>
// #include <stdlib.h>
import "C"

import (
	"image"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// blank is a draw that uses nothing of any client's.
type blank struct {
	draw gpu.Draw
	due  bool // something was freed since it last ran
}

func (d *device) Trim() {
	if d.blank.due {
		d.blank.due = false
		for range 8 { // back to back, so as to use every scene again
			d.drawBlank()
			d.pace(true)
		}
	}
	gl.Finish()
	if d.info.Software {
		// malloc_trim leaves the top of a thread's heap, which only freeing a large block lets go.
		const large = 128 << 10
		C.mallopt(C.M_TRIM_THRESHOLD, large)
		C.free(C.malloc(large))
		keepHeap()
	}
	C.malloc_trim(0) // a software device's textures are malloc's
}

// keepHeap stops the C library from giving each of llvmpipe's scenes back to the kernel, and faulting
// it in again for the next. Setting one threshold fixes the other, which would otherwise grow by itself.
func keepHeap() {
	C.mallopt(C.M_TRIM_THRESHOLD, 32<<20)
	C.mallopt(C.M_MMAP_THRESHOLD, 4<<20)
}

// llvmpipe gathers draws into a scene until the target changes or a fence comes.
// It makes a new scene whenever all are busy, up to 64 of up to 36 MiB, and a
// finished one keeps its memory and textures until it is used again.
type scenes struct {
	fences [2]uintptr
	draws  int // since the last of them
}

// pace keeps a software device's scenes few and small.
func (d *device) pace(newTarget bool) {
	const sceneDraws = 512
	s := &d.scenes
	s.draws++
	if d.info.Software && (newTarget || s.draws >= sceneDraws) {
		await(&s.fences[0])
		*s = scenes{fences: [2]uintptr{s.fences[1], gl.FenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)}}
	}
}

// drawBlank makes Mesa let go of what the last draw used: it keeps that alive,
// deleted or not, until another draw takes its place.
func (d *device) drawBlank() {
	call := &d.blank.draw
	if call.Program == 0 {
		target, err := d.NewTexture(gpu.TextureDesc{Size: image.Pt(1, 1), Levels: 1})
		if err != nil {
			return
		}
		program, err := d.NewProgram(gpu.ProgramDesc{
			Vertex:   "void main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> 1, 0, 0.25) - vec4(0.25, 0.25, 0, 0); }",
			Fragment: "out vec4 color; void main() { color = vec4(0); }",
		})
		if err != nil {
			d.FreeTexture(target)
			return
		}
		*call = gpu.Draw{Program: program, Target: gpu.Surface{Texture: target}, Scissor: image.Rect(0, 0, 1, 1), Count: 3, Instances: 1}
	}
	d.Draw(call)
}
