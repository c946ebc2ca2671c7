package gl

import (
	"slices"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// blockBytes returns where the last member of a block ends. GL's own figure for a block's size
// is rounded up to 16 bytes. An array of unknown length counts as one element.
func (r resource) blockBytes() (bytes int) {
	member := resource{program: r.program, kind: gl.UNIFORM}
	if r.kind == gl.SHADER_STORAGE_BLOCK {
		member.kind = gl.BUFFER_VARIABLE
	}
	for _, index := range r.members() {
		member.index = uint32(index)
		bytes = max(bytes, member.end())
	}
	return bytes
}

// members returns the indices of a block's variables.
func (r resource) members() []int32 {
	indices := make([]int32, r.value(gl.NUM_ACTIVE_VARIABLES))
	if len(indices) > 0 {
		property := uint32(gl.ACTIVE_VARIABLES)
		gl.GetProgramResourceiv(r.program, r.kind, r.index, 1, &property, int32(len(indices)), nil, &indices[0])
	}
	return indices
}

// end returns the offset just after a member of a block.
func (r resource) end() int {
	scalarBytes, rows, columns := shapeInBlock(r)
	if columns > 1 && r.value(gl.IS_ROW_MAJOR) != 0 {
		rows, columns = columns, rows
	}
	last := r.value(gl.OFFSET) + max(r.value(gl.ARRAY_SIZE)-1, 0)*r.value(gl.ARRAY_STRIDE)
	// Of a storage block's array of structs or arrays, GL lists only the first element. For an
	// array of anything else, some drivers repeat its size and stride as the top level's.
	if r.kind == gl.BUFFER_VARIABLE {
		size, stride := r.value(gl.TOP_LEVEL_ARRAY_SIZE), r.value(gl.TOP_LEVEL_ARRAY_STRIDE)
		if size > 1 && (stride != r.value(gl.ARRAY_STRIDE) || size != r.value(gl.ARRAY_SIZE)) {
			last += (size - 1) * stride
		}
	}
	return last + (columns-1)*r.value(gl.MATRIX_STRIDE) + rows*scalarBytes
}

// shapeInBlock is like resource.variable, for a member of a block, which may also have 64-bit numbers.
func shapeInBlock(r resource) (scalarBytes, rows, columns int) {
	if v := r.variable(); v.Rows > 0 {
		return 4, v.Rows, v.Columns
	}
	kind := r.value(gl.TYPE)
	for _, family := range [...]struct {
		columns int
		byRows  [4]int
	}{
		{1, [4]int{gl.DOUBLE, gl.DOUBLE_VEC2, gl.DOUBLE_VEC3, gl.DOUBLE_VEC4}},
		{1, [4]int{gl.INT64_ARB, gl.INT64_VEC2_ARB, gl.INT64_VEC3_ARB, gl.INT64_VEC4_ARB}},
		{1, [4]int{gl.UNSIGNED_INT64_ARB, gl.UNSIGNED_INT64_VEC2_ARB, gl.UNSIGNED_INT64_VEC3_ARB, gl.UNSIGNED_INT64_VEC4_ARB}},
		{2, [4]int{1: gl.DOUBLE_MAT2, gl.DOUBLE_MAT2x3, gl.DOUBLE_MAT2x4}},
		{3, [4]int{1: gl.DOUBLE_MAT3x2, gl.DOUBLE_MAT3, gl.DOUBLE_MAT3x4}},
		{4, [4]int{1: gl.DOUBLE_MAT4x2, gl.DOUBLE_MAT4x3, gl.DOUBLE_MAT4}},
	} {
		if i := slices.Index(family.byRows[:], kind); i >= 0 {
			return 8, i + 1, family.columns
		}
	}
	return 4, 1, 1 // no member is smaller
}
