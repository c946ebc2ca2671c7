package protocol

// BlendMode says how a layer meets what is under it.
type BlendMode uint8

// The blend modes. Up to BlendLuminosity they are those of the W3C's Compositing
// and Blending.
const (
	BlendNormal BlendMode = iota
	BlendMultiply
	BlendScreen
	BlendOverlay
	BlendDarken
	BlendLighten
	BlendColorDodge
	BlendColorBurn
	BlendHardLight
	BlendSoftLight
	BlendDifference
	BlendExclusion
	BlendHue
	BlendSaturation
	BlendColor
	BlendLuminosity
	BlendAdd
	BlendErase   // destination-out
	BlendAtop    // source-atop
	BlendMask    // destination-in
	BlendReplace // copy
)
