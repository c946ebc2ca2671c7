package protocol

// Blend says how a layer meets what is under it.
type Blend uint8

// The blend modes. Up to BlendLuminosity they are those of the W3C's Compositing
// and Blending.
const (
	BlendNormal Blend = iota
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
