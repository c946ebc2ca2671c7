package gles

// The enums of OpenGL ES and its extensions that a core profile lacks.
const (
	luminance      = 0x1909
	luminanceAlpha = 0x190a
	bgra8          = 0x93a1
	etc1           = 0x8d64
	halfFloatOES   = 0x8d61

	aliasedPointSizeRange = 0x846d
	generateMipmapHint    = 0x8192
	redBits               = 0x0d52 // those of green, blue, alpha, depth and stencil follow
	stencilBits           = 0x0d57
)
