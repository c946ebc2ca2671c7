package gl

/*
#define GL_GLEXT_PROTOTYPES
#include <stdint.h>
#include <GL/gl.h>
#include <GL/glext.h>

enum { ARRAYS = 1000, ELEMENTS, TEXTURE, SAMPLER, VERTICES, INDICES, BLOCK };

static void setUniform(uint32_t typeCode, GLint at, GLsizei n, const void *v) {
	switch (typeCode) {
	case 11: glUniform1fv(at, n, v); break;
	case 12: glUniform2fv(at, n, v); break;
	case 13: glUniform3fv(at, n, v); break;
	case 14: glUniform4fv(at, n, v); break;
	case 22: glUniformMatrix2fv(at, n, 0, v); break;
	case 23: glUniformMatrix2x3fv(at, n, 0, v); break;
	case 24: glUniformMatrix2x4fv(at, n, 0, v); break;
	case 32: glUniformMatrix3x2fv(at, n, 0, v); break;
	case 33: glUniformMatrix3fv(at, n, 0, v); break;
	case 34: glUniformMatrix3x4fv(at, n, 0, v); break;
	case 42: glUniformMatrix4x2fv(at, n, 0, v); break;
	case 43: glUniformMatrix4x3fv(at, n, 0, v); break;
	case 44: glUniformMatrix4fv(at, n, 0, v); break;
	case 111: glUniform1iv(at, n, v); break;
	case 112: glUniform2iv(at, n, v); break;
	case 113: glUniform3iv(at, n, v); break;
	case 114: glUniform4iv(at, n, v); break;
	case 211: glUniform1uiv(at, n, v); break;
	case 212: glUniform2uiv(at, n, v); break;
	case 213: glUniform3uiv(at, n, v); break;
	case 214: glUniform4uiv(at, n, v); break;
	}
}

// runBatch expects the active texture unit to be rest, and restores that.
static void runBatch(const uint32_t *w, size_t words, GLenum rest) {
	GLenum active = rest;
	for (const uint32_t *end = w + words; w < end;) {
		switch (w[0]) {
		case ARRAYS:
			if (w[4] == 1 && w[5] == 0) glDrawArrays(w[1], w[2], w[3]);
			else glDrawArraysInstancedBaseInstance(w[1], w[2], w[3], w[4], w[5]);
			w += 6;
			break;
		case ELEMENTS: {
			const void *offset = (const void *)(uintptr_t)w[2];
			if (w[4] == 1 && w[5] == 0 && w[7] == 0) glDrawElements(w[1], w[3], w[6], offset);
			else glDrawElementsInstancedBaseVertexBaseInstance(w[1], w[3], w[6], offset, w[4], w[7], w[5]);
			w += 8;
			break;
		}
		case TEXTURE:
			if (active != GL_TEXTURE0 + w[1]) glActiveTexture(active = GL_TEXTURE0 + w[1]);
			glBindTexture(w[2], w[3]);
			w += 4;
			break;
		case SAMPLER: glBindSampler(w[1], w[2]); w += 3; break;
		case VERTICES: glBindVertexBuffer(w[1], w[2], w[3], w[4]); w += 5; break;
		case INDICES: glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, w[1]); w += 2; break;
		case BLOCK: glBindBufferRange(w[1], w[2], w[3], w[4], w[5]); w += 6; break;
		default:
			setUniform(w[0], w[1], w[2], w + 4);
			w += 4 + w[3];
		}
	}
	if (active != rest) glActiveTexture(rest);
}
*/
import "C"

import (
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// batch collects uniforms, bindings and draws, and issues them in one call into C. A cgo call takes longer than the
// driver does for any one of them.
type batch []uint32

// typeCode encodes a variable's scalar type, columns and rows as three decimal digits, for setUniform.
func typeCode(v *wire.Variable) uint32 { return uint32(100*int(v.Scalar) + 10*v.Columns + v.Rows) }

func (b *batch) uniform(u *uniform, value []uint32) {
	*b = append(append(*b, u.typeCode, uint32(u.location), u.count, uint32(len(value))), value...)
}

func (b *batch) texture(unit, target, id uint32) { *b = append(*b, C.TEXTURE, unit, target, id) }

func (b *batch) sampler(unit, id uint32) { *b = append(*b, C.SAMPLER, unit, id) }

func (b *batch) vertices(slot int, r gpu.Range, stride int) {
	*b = append(*b, C.VERTICES, uint32(slot), uint32(r.Buffer), uint32(r.Offset), uint32(stride))
}

func (b *batch) indices(buffer gpu.Buffer) { *b = append(*b, C.INDICES, uint32(buffer)) }

func (b *batch) block(target, point uint32, r gpu.Range) {
	*b = append(*b, C.BLOCK, target, point, uint32(r.Buffer), uint32(r.Offset), uint32(r.Size))
}

func (b *batch) arrays(mode uint32, c *wire.Call) {
	*b = append(*b, C.ARRAYS, mode, c.First, c.Count, c.Instances, c.FirstInstance)
}

func (b *batch) elements(mode uint32, c *wire.Call, offset, scalar uint32) {
	*b = append(*b, C.ELEMENTS, mode, offset, c.Count, c.Instances, c.FirstInstance, scalar, uint32(c.BaseVertex))
}

func (b *batch) run() {
	if len(*b) > 0 {
		C.runBatch((*C.uint32_t)(&(*b)[0]), C.size_t(len(*b)), editUnit)
		*b = (*b)[:0]
	}
}
