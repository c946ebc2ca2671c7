package protocol

// Sampler is how a shader reads a texture. The zero value filters linearly, within
// and between mipmaps, and clamps at the edges.
type Sampler struct {
	Mag, Min, Mip Filter // when enlarged, when reduced, and between mipmaps
	WrapU, WrapV  Wrap
	Anisotropy    uint8   // up to 16, where the device can
	Compare       Compare // for a sampler2DShadow; the zero value is CompareLessEqual
	_             uint8
}

// Filter is how texels, or mipmaps, are combined.
type Filter uint8

// The filters.
const (
	FilterLinear Filter = iota
	FilterNearest
	FilterNone // for Mip: only the largest is used
)

// Wrap is what lies beyond a texture's edge.
type Wrap uint8

// The ways to wrap.
const (
	WrapClamp Wrap = iota
	WrapRepeat
	WrapMirror
)
