package gles

import (
	"math/bits"
	"slices"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// The places in format.bits.
const (
	redChannel = iota
	greenChannel
	blueChannel
	alphaChannel
	depthChannel
	stencilChannel
)

// traits are what a format can be used for.
type traits uint8

const (
	renders traits = 1 << iota // it is colour-renderable, depth-renderable or stencil-renderable
	filters
	srgb
	unsized
	renderbufferOnly
)

// format is an internal format.
type format struct {
	name, real uint32 // for the program, and for the driver
	class      uint32 // its GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE
	bits       [6]int // luminance counts as red
	bytes      int    // that a texel takes in the driver
	traits     traits

	// Pixels in memory have this layout, and one of these types. The first type loses nothing.
	layout uint32
	kinds  []uint32

	blank     string // a block that decodes to zeros, if the format is compressed
	extension string // that the device needs for the format, and that offers it to programs; or empty
}

func (f *format) is(t traits) bool { return f.traits&t != 0 }

func (f *format) compressed() bool { return f.blank != "" }

func (f *format) isColor() bool { return f.bits[depthChannel]+f.bits[stencilChannel] == 0 }

func (f *format) isInteger() bool { return f.class == gl.INT || f.class == gl.UNSIGNED_INT }

// storesAs reports whether two formats differ only in their names.
func (f *format) storesAs(g *format) bool {
	return f.real == g.real && f.bits == g.bits && f.swizzle() == g.swizzle()
}

func noSwizzle() [4]uint32 { return [4]uint32{gl.RED, gl.GREEN, gl.BLUE, gl.ALPHA} }

// swizzle returns where a shader finds the channels of a format that the driver lacks.
func (f *format) swizzle() [4]uint32 {
	switch f.name {
	case gl.ALPHA:
		return [4]uint32{gl.ZERO, gl.ZERO, gl.ZERO, gl.RED}
	case luminance, gl.DEPTH_COMPONENT, gl.DEPTH_STENCIL:
		return [4]uint32{gl.RED, gl.RED, gl.RED, gl.ONE}
	case luminanceAlpha:
		return [4]uint32{gl.RED, gl.RED, gl.RED, gl.GREEN}
	}
	return noSwizzle()
}

// readFormat returns GL_IMPLEMENTATION_COLOR_READ_FORMAT and its type.
func (f *format) readFormat() pixelFormat { return pixelFormat{realLayout(f.layout), f.kinds[0]} }

// pixelFormat is the format and the type of pixels in memory. For compressed blocks it is their format, and no type.
type pixelFormat struct{ layout, kind uint32 }

// checkedPixelFormat refuses a format or a type that is unknown.
func checkedPixelFormat(layout, kind uint32) pixelFormat {
	require(enumPixelFormat(layout) != 0 && enumChannelType(kind)+enumPackedType(kind) != 0, invalidEnum)
	return pixelFormat{layout, realType(kind)}
}

// bytes returns the size of a pixel, or of a block.
func (p pixelFormat) bytes() int {
	return enumCompressedFormat(p.layout)%100 + enumPackedType(p.kind) + enumChannelType(p.kind)*enumPixelFormat(p.layout)
}

// block returns the pixels along each side of a block. A pixel that is not compressed counts as one.
func (p pixelFormat) block() (width, height int) {
	digits := enumCompressedFormat(p.layout)
	return max(digits/100/100, 1), max(digits/100%100, 1)
}

func realLayout(layout uint32) uint32 {
	switch layout {
	case gl.ALPHA, luminance:
		return gl.RED
	case luminanceAlpha:
		return gl.RG
	case gl.SRGB:
		return gl.RGB
	case gl.SRGB_ALPHA:
		return gl.RGBA
	case etc1: // ETC2 decodes it
		return gl.COMPRESSED_RGB8_ETC2
	}
	return layout
}

func realType(kind uint32) uint32 {
	if kind == halfFloatOES {
		return gl.HALF_FLOAT
	}
	return kind
}

// formats finds the internal formats that a device has.
type formats struct {
	sized      map[uint32]*format
	unsized    map[pixelFormat]*format
	compressed []uint32
	lacking    map[string]bool // the extensions whose formats are left out
}

func newFormats(deviceExtensions []string) formats {
	all := formats{sized: make(map[uint32]*format), unsized: make(map[pixelFormat]*format), lacking: make(map[string]bool)}
	for _, f := range slices.Concat(colorFormats(), depthFormats(), etcFormats(), astcFormats()) {
		if f.extension != "" && !slices.Contains(deviceExtensions, f.extension) {
			all.lacking[f.extension] = true
			continue
		}
		if f.compressed() {
			all.compressed = append(all.compressed, f.name)
		}
		if f.real == 0 {
			f.real = f.name
		}
		if f.bytes == 0 { // Drivers pad a texel to a power of two.
			total := f.bits[0] + f.bits[1] + f.bits[2] + f.bits[3] + f.bits[4] + f.bits[5]
			f.bytes = 1 << bits.Len(uint(total-1)) / 8
		}
		all.sized[f.name] = &f
	}
	for pixels, name := range unsizedFormats() {
		f := *all.sized[name]
		f.name, f.layout, f.traits = pixels.layout, pixels.layout, f.traits|unsized
		switch red := f.bits[redChannel]; pixels.layout {
		case luminance:
			f.traits &^= renders
		case gl.ALPHA:
			f.bits, f.traits = [6]int{alphaChannel: red}, f.traits&^renders
		case luminanceAlpha:
			f.bits, f.traits = [6]int{redChannel: red, alphaChannel: red}, f.traits&^renders
		case gl.DEPTH_COMPONENT, gl.DEPTH_STENCIL:
			f.traits |= filters
		}
		all.unsized[pixels] = &f
	}
	return all
}

// forImage returns the format that glTexImage makes of its arguments.
func (all formats) forImage(name uint32, pixels pixelFormat) *format {
	if f := all.sized[name]; f != nil && !f.compressed() && !f.is(renderbufferOnly) {
		require(all.accepts(f, pixels), invalidOperation)
		return f
	}
	require(all.isUnsized(name), invalidValue)
	require(name == pixels.layout && all.unsized[pixels] != nil, invalidOperation)
	return all.unsized[pixels]
}

func (all formats) isUnsized(name uint32) bool {
	return name == gl.DEPTH_COMPONENT || name == gl.DEPTH_STENCIL || all.unsized[pixelFormat{name, gl.UNSIGNED_BYTE}] != nil
}

// accepts reports whether pixels can be written to an image of a format.
func (all formats) accepts(f *format, pixels pixelFormat) bool {
	return pixels.layout == f.layout && (slices.Contains(f.kinds, pixels.kind) || f.is(unsized) && all.unsized[pixels] != nil)
}
