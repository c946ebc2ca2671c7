package gles

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
)

// arrayFormat is how one attribute of one vertex lies in memory.
type arrayFormat struct {
	size                int
	kind                uint32
	normalized, integer bool
}

func (f arrayFormat) bytes() int { return f.size * enumAttributeType(f.kind) }

type attribute struct {
	arrayFormat
	enabled        bool
	buffer         *buffer // nil for an array in the program's memory
	offset, stride int
	divisor        uint32
}

// vertexArray is a vertex array object.
type vertexArray struct {
	object
	attributes [glstream.Attributes]attribute
	indices    *buffer
}

const vertexArrayBytes = objectBytes + int(unsafe.Sizeof(vertexArray{}))

func newVertexArray() *vertexArray {
	a := new(vertexArray)
	for i := range a.attributes {
		a.attributes[i].arrayFormat = arrayFormat{size: 4, kind: gl.FLOAT}
	}
	return a
}

func (a *vertexArray) free(s *Session) {
	assign(s, &a.indices, nil)
	for i := range a.attributes {
		assign(s, &a.attributes[i].buffer, nil)
	}
}

// constantAttribute is the value of an attribute whose array is disabled.
type constantAttribute struct {
	kind uint32
	bits [4]uint32
}

func defaultConstant() constantAttribute {
	return constantAttribute{gl.FLOAT, [4]uint32{3: math.Float32bits(1)}}
}

func (a *constantAttribute) apply(location uint32) {
	switch bits := unsafe.Pointer(&a.bits); a.kind {
	case gl.FLOAT:
		gl.VertexAttrib4fv(location, (*float32)(bits))
	case gl.INT:
		gl.VertexAttribI4iv(location, (*int32)(bits))
	default:
		gl.VertexAttribI4uiv(location, (*uint32)(bits))
	}
}

// wordsAs returns 32-bit words as numbers of a type: GL_FLOAT, GL_INT, or any other for unsigned ones.
func wordsAs(kind uint32, words []uint32) value {
	switch kind {
	case gl.FLOAT:
		return valueOf(shm.View[float32](shm.Bytes(words))...)
	case gl.INT:
		return valueOf(shm.View[int32](shm.Bytes(words))...)
	}
	return valueOf(words...)
}

func (c *context) bindVertexArray(name uint32) {
	a := c.defaultVertexArray
	if name != 0 {
		a = c.vertexArrays.generated(name)
	}
	a.exists = true
	assign(c.Session, &c.vertexArray, a)
}

func (c *context) setAttributeArray(index uint32, size int, kind uint32, normalized, integer bool, stride, offset int) {
	b := *c.binding(gl.ARRAY_BUFFER)
	require(!integer || kind >= gl.BYTE && kind <= gl.UNSIGNED_INT, invalidEnum)
	require(size == 4 || kind != gl.INT_2_10_10_10_REV && kind != gl.UNSIGNED_INT_2_10_10_10_REV, invalidOperation)
	require(b != nil || offset == 0 || c.vertexArray.name == 0, invalidOperation)
	a := &c.vertexArray.attributes[index]
	assign(c.Session, &a.buffer, b)
	a.arrayFormat, a.offset, a.stride = arrayFormat{size, kind, normalized, integer}, offset, stride
}

func (c *context) setAttributeEnabled(index uint32, on bool) {
	c.vertexArray.attributes[index].enabled = on
}

func (c *context) vertexAttribDivisor(index, divisor uint32) {
	c.vertexArray.attributes[index].divisor = divisor
}

func (c *context) setAttribute(index, kind uint32, bits []uint32) {
	expect(len(bits) == 4, "an attribute that does not have four components")
	c.constants[index] = constantAttribute{kind, [4]uint32(bits)}
}

// clientData takes a piece of an array in the program's memory, whose elements are packed at multiples of four bytes.
// The copy only grows, so that a draw seldom allocates.
func (c *context) clientData(index uint32, size, offset int, data []byte) {
	b := &c.clientArrays[index]
	if size > b.size {
		c.resize(b, max(size, min(2*b.size, size+bandBytes)))
	}
	require(b.holds(offset, len(data)), invalidValue)
	c.writeBytes(b, offset, data)
}

// bindAttributes gives the real vertex array the attributes that a program reads. One whose array has no bytes gets its
// constant value.
func (c *context) bindAttributes(read uint32) {
	for i := range c.vertexArray.attributes {
		a := &c.vertexArray.attributes[i]
		b, offset, stride := a.buffer, a.offset, cmp.Or(a.stride, a.bytes())
		if b == nil {
			b, offset, stride = &c.clientArrays[i], 0, alignUp(a.bytes(), 4)
		}
		switch {
		case read&(1<<i) == 0:
			c.real.setAttribute(i, realAttribute{})
		case a.enabled && b.holds(offset, 1):
			c.real.setAttribute(i, realAttribute{b.real(), a.arrayFormat, offset, stride, a.divisor})
		default:
			c.real.setAttribute(i, realAttribute{})
			c.constants[i].apply(uint32(i))
		}
	}
}

// indexRange returns the lowest and the highest of some indices in the element array buffer, so that the library can
// copy the vertices that they need. With none, the lowest is the greater.
func (c *context) indexRange(count int, kind uint32, offset int) {
	b, each := c.vertexArray.indices, enumIndexType(kind)
	lowest, highest := uint32(math.MaxUint32), uint32(0)
	if b != nil && b.holds(offset, count*each) {
		restart, restarts := uint32(1<<(8*each)-1), c.raster.enabled.has(gl.PRIMITIVE_RESTART_FIXED_INDEX)
		band := make([]byte, min(count*each, bandBytes))
		for end := offset + count*each; offset < end; offset += len(band) {
			band = band[:min(len(band), end-offset)]
			c.readBytes(b, offset, band)
			for bytes := range slices.Chunk(band, each) {
				var index uint32
				copy(shm.BytesOf(&index), bytes)
				if index != restart || !restarts {
					lowest, highest = min(lowest, index), max(highest, index)
				}
			}
		}
	}
	c.result.integers(int(lowest), int(highest))
	c.result.lasting = true
}

func (c *context) getVertexAttribfv(index, name uint32) {
	c.result.asFloats(c.attributeParameter(index, name))
}

func (c *context) getVertexAttribiv(index, name uint32) {
	c.result.asIntegers(c.attributeParameter(index, name))
}

func (c *context) getVertexAttribIiv(index, name uint32) {
	if name == gl.CURRENT_VERTEX_ATTRIB {
		c.result.bytes(shm.Bytes(c.constants[index].bits[:]))
		return
	}
	c.getVertexAttribiv(index, name)
}

func (c *context) attributeParameter(index, name uint32) value {
	switch a := &c.vertexArray.attributes[index]; name {
	case gl.VERTEX_ATTRIB_ARRAY_ENABLED:
		return truth(a.enabled)
	case gl.VERTEX_ATTRIB_ARRAY_SIZE:
		return valueOf(a.size)
	case gl.VERTEX_ATTRIB_ARRAY_STRIDE:
		return valueOf(a.stride)
	case gl.VERTEX_ATTRIB_ARRAY_TYPE:
		return valueOf(a.kind)
	case gl.VERTEX_ATTRIB_ARRAY_NORMALIZED:
		return truth(a.normalized)
	case gl.VERTEX_ATTRIB_ARRAY_INTEGER:
		return truth(a.integer)
	case gl.VERTEX_ATTRIB_ARRAY_DIVISOR:
		return valueOf(a.divisor)
	case gl.VERTEX_ATTRIB_ARRAY_BUFFER_BINDING:
		return valueOf(nameOf(a.buffer))
	case gl.CURRENT_VERTEX_ATTRIB:
		return wordsAs(c.constants[index].kind, c.constants[index].bits[:])
	}
	panic(invalidEnum)
}
