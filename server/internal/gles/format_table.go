package gles

import (
	"github.com/go-gl/gl/v4.3-core/gl"
)

// colorFormats returns the sized colour formats of OpenGL ES 3.0 and of the extensions.
func colorFormats() (all []format) {
	const unorm, snorm, both = gl.UNSIGNED_NORMALIZED, gl.SIGNED_NORMALIZED, renders | filters
	// Each family has a format with one, two, three and four channels.
	for _, family := range []struct {
		names         [4]uint32
		class         uint32
		bits          int
		traits, ofRGB traits
		kinds         []uint32
	}{
		{[4]uint32{gl.R8, gl.RG8, gl.RGB8, gl.RGBA8}, unorm, 8, both, both, []uint32{gl.UNSIGNED_BYTE}},
		{[4]uint32{gl.R8_SNORM, gl.RG8_SNORM, gl.RGB8_SNORM, gl.RGBA8_SNORM}, snorm, 8, filters, filters, []uint32{gl.BYTE}},
		{[4]uint32{gl.R16, gl.RG16, gl.RGB16, gl.RGBA16}, unorm, 16, both, filters, []uint32{gl.UNSIGNED_SHORT}},
		{[4]uint32{gl.R16_SNORM, gl.RG16_SNORM, gl.RGB16_SNORM, gl.RGBA16_SNORM}, snorm, 16, filters, filters, []uint32{gl.SHORT}},
		{[4]uint32{gl.R16F, gl.RG16F, gl.RGB16F, gl.RGBA16F}, gl.FLOAT, 16, both, both, []uint32{gl.HALF_FLOAT, gl.FLOAT}},
		{[4]uint32{gl.R32F, gl.RG32F, gl.RGB32F, gl.RGBA32F}, gl.FLOAT, 32, both, filters, []uint32{gl.FLOAT}},
		{[4]uint32{gl.R8UI, gl.RG8UI, gl.RGB8UI, gl.RGBA8UI}, gl.UNSIGNED_INT, 8, renders, 0, []uint32{gl.UNSIGNED_BYTE}},
		{[4]uint32{gl.R8I, gl.RG8I, gl.RGB8I, gl.RGBA8I}, gl.INT, 8, renders, 0, []uint32{gl.BYTE}},
		{[4]uint32{gl.R16UI, gl.RG16UI, gl.RGB16UI, gl.RGBA16UI}, gl.UNSIGNED_INT, 16, renders, 0, []uint32{gl.UNSIGNED_SHORT}},
		{[4]uint32{gl.R16I, gl.RG16I, gl.RGB16I, gl.RGBA16I}, gl.INT, 16, renders, 0, []uint32{gl.SHORT}},
		{[4]uint32{gl.R32UI, gl.RG32UI, gl.RGB32UI, gl.RGBA32UI}, gl.UNSIGNED_INT, 32, renders, 0, []uint32{gl.UNSIGNED_INT}},
		{[4]uint32{gl.R32I, gl.RG32I, gl.RGB32I, gl.RGBA32I}, gl.INT, 32, renders, 0, []uint32{gl.INT}},
	} {
		f := format{class: family.class, kinds: family.kinds}
		layouts := [4]uint32{gl.RED, gl.RG, gl.RGB, gl.RGBA}
		if f.isInteger() {
			layouts = [4]uint32{gl.RED_INTEGER, gl.RG_INTEGER, gl.RGB_INTEGER, gl.RGBA_INTEGER}
		}
		for i, name := range family.names {
			f.name, f.layout, f.bits[i], f.traits = name, layouts[i], family.bits, family.traits
			if i == blueChannel {
				f.traits = family.ofRGB
			}
			all = append(all, f)
		}
	}
	other := func(name, class uint32, bits [6]int, t traits, layout uint32, kinds ...uint32) format {
		return format{name: name, class: class, bits: bits, traits: t, layout: layout, kinds: kinds}
	}
	bgra := other(bgra8, unorm, [6]int{8, 8, 8, 8}, both, gl.BGRA, gl.UNSIGNED_BYTE)
	bgra.real = gl.RGBA8
	srgbRed := other(gl.SR8_EXT, unorm, [6]int{8}, filters|srgb, gl.RED, gl.UNSIGNED_BYTE)
	srgbRed.extension = "GL_EXT_texture_sRGB_R8"
	return append(all, bgra, srgbRed,
		other(gl.SRGB8, unorm, [6]int{8, 8, 8}, filters|srgb, gl.RGB, gl.UNSIGNED_BYTE),
		other(gl.SRGB8_ALPHA8, unorm, [6]int{8, 8, 8, 8}, both|srgb, gl.RGBA, gl.UNSIGNED_BYTE),
		other(gl.RGB565, unorm, [6]int{5, 6, 5}, both, gl.RGB, gl.UNSIGNED_SHORT_5_6_5, gl.UNSIGNED_BYTE),
		other(gl.RGBA4, unorm, [6]int{4, 4, 4, 4}, both, gl.RGBA, gl.UNSIGNED_SHORT_4_4_4_4, gl.UNSIGNED_BYTE),
		other(gl.RGB5_A1, unorm, [6]int{5, 5, 5, 1}, both, gl.RGBA, gl.UNSIGNED_SHORT_5_5_5_1, gl.UNSIGNED_BYTE, gl.UNSIGNED_INT_2_10_10_10_REV),
		other(gl.RGB10_A2, unorm, [6]int{10, 10, 10, 2}, both, gl.RGBA, gl.UNSIGNED_INT_2_10_10_10_REV),
		other(gl.RGB10_A2UI, gl.UNSIGNED_INT, [6]int{10, 10, 10, 2}, renders, gl.RGBA_INTEGER, gl.UNSIGNED_INT_2_10_10_10_REV),
		other(gl.R11F_G11F_B10F, gl.FLOAT, [6]int{11, 11, 10}, both, gl.RGB, gl.UNSIGNED_INT_10F_11F_11F_REV, gl.HALF_FLOAT, gl.FLOAT),
		other(gl.RGB9_E5, gl.FLOAT, [6]int{9, 9, 9}, filters, gl.RGB, gl.UNSIGNED_INT_5_9_9_9_REV, gl.HALF_FLOAT, gl.FLOAT),
	)
}

func depthFormats() []format {
	depth := func(name, class uint32, depthBits, stencilBits int, layout uint32, kinds ...uint32) format {
		return format{name: name, class: class, bits: [6]int{depthChannel: depthBits, stencilChannel: stencilBits}, traits: renders, layout: layout, kinds: kinds}
	}
	stencil := depth(gl.STENCIL_INDEX8, gl.UNSIGNED_INT, 0, 8, gl.DEPTH_STENCIL, gl.UNSIGNED_INT_24_8)
	stencil.real, stencil.bytes, stencil.traits = gl.DEPTH24_STENCIL8, 4, renders|renderbufferOnly // GL 4.3 has no texture of stencil alone
	return []format{
		depth(gl.DEPTH_COMPONENT16, gl.UNSIGNED_NORMALIZED, 16, 0, gl.DEPTH_COMPONENT, gl.UNSIGNED_SHORT, gl.UNSIGNED_INT),
		depth(gl.DEPTH_COMPONENT24, gl.UNSIGNED_NORMALIZED, 24, 0, gl.DEPTH_COMPONENT, gl.UNSIGNED_INT),
		depth(gl.DEPTH_COMPONENT32F, gl.FLOAT, 32, 0, gl.DEPTH_COMPONENT, gl.FLOAT),
		depth(gl.DEPTH24_STENCIL8, gl.UNSIGNED_NORMALIZED, 24, 8, gl.DEPTH_STENCIL, gl.UNSIGNED_INT_24_8),
		depth(gl.DEPTH32F_STENCIL8, gl.FLOAT, 32, 8, gl.DEPTH_STENCIL, gl.FLOAT_32_UNSIGNED_INT_24_8_REV),
		stencil,
	}
}

// compressed returns a compressed format. Desktop drivers keep these both as blocks and decoded.
func compressed(name uint32, t traits, blank string) format {
	return format{name: name, real: realLayout(name), class: gl.UNSIGNED_NORMALIZED, bytes: 5, traits: t | filters, layout: name, kinds: []uint32{0}, blank: blank}
}

// etcFormats returns ETC1, ETC2 and EAC.
func etcFormats() []format {
	// A block of zero bytes decodes to small numbers. These choose the modifiers that give, or are clamped to, zero.
	const (
		color    = "\x00\x00\x00\x00\xff\xff\x00\x00"
		unsigned = "\x00\x10\x00\x00\x00\x00\x00\x00"
		signed   = "\x00\x0d\x92\x49\x24\x92\x49\x24"
	)
	return []format{
		compressed(etc1, 0, color),
		compressed(gl.COMPRESSED_R11_EAC, 0, unsigned),
		compressed(gl.COMPRESSED_SIGNED_R11_EAC, 0, signed),
		compressed(gl.COMPRESSED_RG11_EAC, 0, unsigned+unsigned),
		compressed(gl.COMPRESSED_SIGNED_RG11_EAC, 0, signed+signed),
		compressed(gl.COMPRESSED_RGB8_ETC2, 0, color),
		compressed(gl.COMPRESSED_SRGB8_ETC2, srgb, color),
		compressed(gl.COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2, 0, color),
		compressed(gl.COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2, srgb, color),
		compressed(gl.COMPRESSED_RGBA8_ETC2_EAC, 0, unsigned+color),
		compressed(gl.COMPRESSED_SRGB8_ALPHA8_ETC2_EAC, srgb, unsigned+color),
	}
}

func astcFormats() (all []format) {
	const blank = "\xfc\xfd\xff\xff\xff\xff\xff\xff\x00\x00\x00\x00\x00\x00\x00\x00" // a void-extent block, which has one colour
	for i := range uint32(gl.COMPRESSED_RGBA_ASTC_12x12_KHR - gl.COMPRESSED_RGBA_ASTC_4x4_KHR + 1) {
		all = append(all, compressed(gl.COMPRESSED_RGBA_ASTC_4x4_KHR+i, 0, blank), compressed(gl.COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR+i, srgb, blank))
	}
	for i := range all {
		all[i].extension = "GL_KHR_texture_compression_astc_ldr"
	}
	return all
}

// unsizedFormats returns the sized format that stores each format and type of an image whose internal format is unsized.
func unsizedFormats() map[pixelFormat]uint32 {
	all := map[pixelFormat]uint32{
		{gl.RGB, gl.UNSIGNED_SHORT_5_6_5}:        gl.RGB565,
		{gl.RGBA, gl.UNSIGNED_SHORT_4_4_4_4}:     gl.RGBA4,
		{gl.RGBA, gl.UNSIGNED_SHORT_5_5_5_1}:     gl.RGB5_A1,
		{gl.BGRA, gl.UNSIGNED_BYTE}:              bgra8,
		{gl.SRGB, gl.UNSIGNED_BYTE}:              gl.SRGB8,
		{gl.SRGB_ALPHA, gl.UNSIGNED_BYTE}:        gl.SRGB8_ALPHA8,
		{gl.DEPTH_COMPONENT, gl.UNSIGNED_SHORT}:  gl.DEPTH_COMPONENT16,
		{gl.DEPTH_COMPONENT, gl.UNSIGNED_INT}:    gl.DEPTH_COMPONENT24,
		{gl.DEPTH_STENCIL, gl.UNSIGNED_INT_24_8}: gl.DEPTH24_STENCIL8,
	}
	for kind, byChannels := range map[uint32][4]uint32{
		gl.UNSIGNED_BYTE: {gl.R8, gl.RG8, gl.RGB8, gl.RGBA8},
		gl.HALF_FLOAT:    {gl.R16F, gl.RG16F, gl.RGB16F, gl.RGBA16F},
		gl.FLOAT:         {gl.R32F, gl.RG32F, gl.RGB32F, gl.RGBA32F},
	} {
		for _, layout := range []uint32{gl.RED, gl.RG, gl.RGB, gl.RGBA, gl.ALPHA, luminance, luminanceAlpha} {
			all[pixelFormat{layout, kind}] = byChannels[enumPixelFormat(layout)-1]
		}
	}
	return all
}
