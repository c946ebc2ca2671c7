package gles

import (
	"cmp"
	"image"
	"sync/atomic"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// frameReader reads surfaces into the memory from which the library shows them.
type frameReader struct {
	memories map[uint32]shm.Memory
	mapped   buffer      // that a GPU reads a frame into
	copying  atomic.Bool // that frame has not reached the client's memory yet
}

// Attach takes memory that ReadSurface may write to. An error ends the session.
func (s *Session) Attach(id uint32, memory shm.Memory) error {
	f := &s.frames
	s.broken = cmp.Or(s.broken, wire.CheckLimit("memories for frames", int64(len(f.memories))+1, wire.MaxGLMemories))
	if f.memories[id] != nil {
		s.broken = malformed("memory that is attached already").err()
	}
	if s.broken != nil {
		memory.Unmap()
		return s.broken
	}
	if f.memories == nil {
		f.memories = make(map[uint32]shm.Memory)
	}
	f.memories[id] = memory
	return nil
}

func (s *Session) detachMemory(id uint32) {
	s.awaitFrame()
	s.frames.memories[id].Unmap()
	delete(s.frames.memories, id)
}

func (s *Session) closeFrames() {
	s.awaitFrame()
	for id := range s.frames.memories {
		s.detachMemory(id)
	}
	s.frames.mapped.free(s)
}

func (s *Session) awaitFrame() {
	for s.frames.copying.Load() {
		s.outside(s.scheduler.Wait)
	}
}

// readSurface writes a rectangle of a surface to attached memory, as BGRA with the top row first, and then sets
// Status.Frames. The rectangle's y is from the top, and offset is where the surface's top left pixel would lie. A surface
// that has no memory leaves the pixels as they are.
func (s *Session) readSurface(id uint32, x, y, width, height int, memory uint32, offset, stride int, serial uint32) {
	s.awaitFrame()
	defer func() {
		if !s.frames.copying.Load() {
			signal(&s.status.Frames, serial)
		}
	}()
	s.client.Account.CountFrame(true)
	f, frame := s.surfaces[id], s.frames.memories[memory]
	expect(f != nil && frame != nil && min(x, y, width, height, offset, stride) >= 0 && (offset|stride)%4 == 0, "a frame that cannot be read")
	if f.color.image.store == nil || width == 0 || height == 0 {
		return
	}
	size := f.color.image.size
	expect(extent{x + width, y + height, 1}.within(size) && 4*(x+width) <= stride && (y+height-1)*stride+4*(x+width) <= len(frame)-offset,
		"a frame that is outside its surface or its memory")

	to := pixels{pixelFormat: pixelFormat{gl.BGRA, gl.UNSIGNED_BYTE}, data: frame[offset+y*stride+4*x:], rowLength: stride / 4, alignment: 4, rowBytes: stride}
	source, r := s.resolve(f), image.Rect(x, size.height-y-height, x+width, size.height-y)
	if s.direct {
		s.readDirectly(source, r, to)
	} else {
		s.readThroughBuffer(source, r, to, serial)
	}
}

// readDirectly has Mesa flip the rows as it writes them.
func (s *Session) readDirectly(source attachedImage, r image.Rectangle, to pixels) {
	const packInvert = 0x8758 // GL_PACK_INVERT_MESA
	s.awaitGPU()
	for band := range to.bands(r) {
		s.meter.Spend(&s.byteRate, int64(4*band.Dx()*band.Dy()))
		s.bindSource(source, attachedImage{}, attachedImage{})
		to.setStore(gl.PACK_ALIGNMENT, gl.PACK_ROW_LENGTH, band)
		gl.BindBuffer(gl.PIXEL_PACK_BUFFER, 0)
		gl.PixelStorei(packInvert, gl.TRUE)
		readPixels(band, to.pixelFormat, to.data[(r.Max.Y-band.Max.Y)*to.rowBytes:], 0)
		gl.PixelStorei(packInvert, gl.FALSE)
		s.endBand()
	}
}

// readThroughBuffer does not wait for the GPU. When that has filled a mapped buffer, a goroutine copies the rows on.
func (s *Session) readThroughBuffer(source attachedImage, r image.Rectangle, to pixels, serial uint32) {
	f, packed := &s.frames, packedPixels(to.pixelFormat, extent{r.Dx(), r.Dy(), 1})
	if size := 4 * source.size.texels(); f.mapped.size < packed.imageBytes {
		f.mapped.free(s)
		f.mapped.handle = s.allocate(resources.GLDesc{Kind: wire.KindGLBuffer, Bytes: int64(size), Target: true}, func() (resources.GLObject, error) {
			id, mem, err := s.dev.NewBlock(size, true)
			return &realBuffer{s.Host, uint32(id), size, mem}, err
		})
		f.mapped.size, f.mapped.capacity = size, size
	}
	s.spend(&s.pixelRate, r.Dx()*r.Dy())
	s.bindSource(source, attachedImage{}, attachedImage{})
	packed.setStore(gl.PACK_ALIGNMENT, gl.PACK_ROW_LENGTH, r)
	gl.BindBuffer(gl.PIXEL_PACK_BUFFER, f.mapped.real().id)
	readPixels(r, packed.pixelFormat, nil, 0)
	s.checkDriver()

	rows, queue := f.mapped.real().mem, s.scheduler.Running()
	f.copying.Store(true)
	s.scheduler.AfterGPU(func() {
		go func() {
			for y := range r.Dy() {
				copy(to.data[(r.Dy()-1-y)*to.rowBytes:], rows[y*packed.rowBytes:][:packed.rowBytes])
			}
			signal(&s.status.Frames, serial)
			f.copying.Store(false)
			queue.Wake()
		}()
	})
}
