package gl

import (
	"errors"
	"image"
	"slices"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
)

func (d *device) queryLimits(extensions []string) {
	l := &d.info.Compute
	*l = protocol.Limits{
		Driver: gl.GoStr(gl.GetString(gl.VERSION)), Arguments: min(getInteger(gl.MAX_COMPUTE_SHADER_STORAGE_BLOCKS), getInteger(gl.MAX_SHADER_STORAGE_BUFFER_BINDINGS)),
		SharedBytes: getInteger(gl.MAX_COMPUTE_SHARED_MEMORY_SIZE), Invocations: getInteger(gl.MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
		LoopIterations: loopLimit(d.info.Renderer),
	}
	for i := range uint32(3) {
		var size, count int32
		gl.GetIntegeri_v(gl.MAX_COMPUTE_WORK_GROUP_SIZE, i, &size)
		gl.GetIntegeri_v(gl.MAX_COMPUTE_WORK_GROUP_COUNT, i, &count)
		l.GroupSize[i], l.Groups[i] = int(size), int(count)
	}
	if slices.Contains(extensions, "GL_NV_shader_thread_group") {
		l.Processors, l.WarpSize, l.Warps = getInteger(gl.SM_COUNT_NV), getInteger(gl.WARP_SIZE_NV), getInteger(gl.WARPS_PER_SM_NV)
	}
}

func (d *device) Dispatch(run *gpu.Dispatch) {
	s, b := d.shaders[run.Shader], &d.pass.batch
	d.beforeWrites()
	gl.UseProgram(run.Shader.ID)
	d.bound.program = 0
	bindLoopFlag(run.LoopFlag)
	for i, r := range run.Blocks {
		gl.BindBufferRange(gl.SHADER_STORAGE_BUFFER, s.units[i], uint32(r.Buffer), r.Offset, r.Size)
	}
	for i, data := range run.Uniforms {
		if u := &s.uniforms[i]; len(data) > 0 {
			b.uniform(u, u.words(data))
		} else {
			b.uniform(u, u.initial)
		}
	}
	b.run()
	gl.DispatchCompute(uint32(run.Groups[0]), uint32(run.Groups[1]), uint32(run.Groups[2]))
	d.dispatches++
	if d.dispatches == 4 || d.dispatches%32 == 16 { // the GPU starts while the rest are issued
		gl.Flush()
	}
}

// DispatchNothing is indirect, since GL drops a direct dispatch that is empty.
func (d *device) DispatchNothing(kernel *gpu.Shader) {
	var groups [3]uint32
	var id uint32
	gl.GenBuffers(1, &id)
	defer gl.DeleteBuffers(1, &id)
	gl.BindBuffer(gl.DISPATCH_INDIRECT_BUFFER, id)
	gl.BufferData(gl.DISPATCH_INDIRECT_BUFFER, int(unsafe.Sizeof(groups)), unsafe.Pointer(&groups), gl.STATIC_DRAW)
	gl.UseProgram(kernel.ID)
	d.bound.program = 0
	gl.DispatchComputeIndirect(0)
}

func (d *device) NewBlock(size int, mapped bool) (gpu.Buffer, []byte, error) {
	var id, flags uint32
	const access = gl.MAP_READ_BIT | gl.MAP_WRITE_BIT | gl.MAP_PERSISTENT_BIT | gl.MAP_COHERENT_BIT
	if mapped {
		flags = access | gl.CLIENT_STORAGE_BIT
	}
	gl.GenBuffers(1, &id)
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, id)
	gl.BufferStorage(gl.COPY_WRITE_BUFFER, size, nil, flags)
	var mem []byte
	err := d.Err()
	if err == nil && mapped {
		if start := gl.MapBufferRange(gl.COPY_WRITE_BUFFER, 0, size, access); start != nil {
			mem = unsafe.Slice((*byte)(start), size)
		} else {
			err = d.Err()
			if err == nil {
				err = errors.New("the driver cannot map a buffer")
			}
		}
	}
	if err != nil {
		gl.DeleteBuffers(1, &id)
		return 0, nil, err
	}
	return gpu.Buffer(id), mem, nil
}

func (d *device) ZeroRange(r gpu.Range) {
	if r.Size == 0 {
		return
	}
	d.needsBarrier = true
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, uint32(r.Buffer))
	if (r.Offset|r.Size)%16 == 0 {
		gl.ClearBufferSubData(gl.COPY_WRITE_BUFFER, gl.RGBA32UI, r.Offset, r.Size, gl.RGBA_INTEGER, gl.UNSIGNED_INT, nil)
	} else {
		gl.ClearBufferSubData(gl.COPY_WRITE_BUFFER, gl.R8, r.Offset, r.Size, gl.RED, gl.UNSIGNED_BYTE, nil)
	}
}

func channelType(floats bool) uint32 {
	if floats {
		return gl.FLOAT
	}
	return gl.UNSIGNED_BYTE
}

func (d *device) UploadFrom(dst gpu.Surface, r image.Rectangle, src gpu.Buffer, floats bool) {
	d.needsBarrier = true
	previous := uint32(getInteger(gl.PIXEL_UNPACK_BUFFER_BINDING))
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, uint32(src))
	gl.BindTexture(gl.TEXTURE_2D, dst.Texture.ID)
	gl.PixelStorei(gl.UNPACK_ROW_LENGTH, 0)
	x, y, w, h := box(r)
	gl.TexSubImage2D(gl.TEXTURE_2D, int32(dst.Level), x, y, w, h, layoutOf(dst.Texture.Format).channels, channelType(floats), nil)
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, previous)
}

func (d *device) ReadInto(src gpu.Surface, r image.Rectangle, dst gpu.Buffer, floats bool) {
	d.needsBarrier = true
	d.bindTarget(src)
	gl.BindBuffer(gl.PIXEL_PACK_BUFFER, uint32(dst))
	gl.PixelStorei(gl.PACK_ROW_LENGTH, 0)
	x, y, w, h := box(r)
	gl.ReadPixels(x, y, w, h, layoutOf(src.Texture.Format).channels, channelType(floats), nil)
	gl.BindBuffer(gl.PIXEL_PACK_BUFFER, 0)
}

func (d *device) StartTimer() gpu.TimerQuery {
	var id uint32
	gl.GenQueries(1, &id)
	gl.QueryCounter(id, gl.TIMESTAMP)
	if d.info.Software { // llvmpipe runs kernels at once, but defers queries until a flush
		gl.Finish()
	}
	return gpu.TimerQuery(id)
}

func (*device) TimerResult(s gpu.TimerQuery) (nanos int64) {
	id := uint32(s)
	gl.GetQueryObjecti64v(id, gl.QUERY_RESULT, &nanos)
	gl.DeleteQueries(1, &id)
	return nanos
}
