package gl

// #include <malloc.h>
// #include <stdlib.h>
import "C"

import (
	"image"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// dummyDraw is a draw that uses no client's resources.
type dummyDraw struct {
	draw gpu.Draw
	due  bool // something was freed since it last ran
}

func (d *device) Trim() {
	if d.dummy.due {
		d.dummy.due = false
		for range 8 { // consecutive draws make llvmpipe reuse each of its scenes
			d.drawDummy()
			d.throttleScenes(true)
		}
	}
	gl.Finish()
	if d.info.Software {
		// malloc_trim does not shrink the top of a thread's heap. Freeing a large block does.
		const large = 128 << 10
		C.mallopt(C.M_TRIM_THRESHOLD, large)
		C.free(C.malloc(large))
		keepHeap()
	}
	C.malloc_trim(0) // a software device allocates its textures with malloc
}

// keepHeap stops the C library from returning each llvmpipe scene's memory to the kernel, only to fault it in for the
// next. Setting one threshold stops the other from adapting, so it sets both.
func keepHeap() {
	C.mallopt(C.M_TRIM_THRESHOLD, 32<<20)
	C.mallopt(C.M_MMAP_THRESHOLD, 4<<20)
}

// llvmpipe gathers draws into a scene until the target changes or a fence comes.
// It makes a new scene whenever all are busy, up to 64 of up to 36 MiB, and a
// finished one keeps its memory and textures until it is used again.
type scenes struct {
	fences [2]uintptr
	draws  int // since the newer fence
}

// throttleScenes keeps a software device's scenes few and small.
func (d *device) throttleScenes(newTarget bool) {
	const sceneDraws = 512
	s := &d.scenes
	s.draws++
	if d.info.Software && (newTarget || s.draws >= sceneDraws) {
		await(&s.fences[0])
		*s = scenes{fences: [2]uintptr{s.fences[1], gl.FenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)}}
	}
}

// drawDummy makes Mesa release what the last draw used. Mesa keeps that alive, even if it is deleted, until the next
// draw.
func (d *device) drawDummy() {
	call := &d.dummy.draw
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
