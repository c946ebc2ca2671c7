package protocol

// BlendMode says how a layer is composited with its backdrop.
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

// Cap is the shape of the ends of a stroke and of its dashes.
type Cap uint8

// The caps, as in SVG.
const (
	CapButt Cap = iota
	CapRound
	CapSquare
)

// Join is the shape of a stroke's corners.
type Join uint8

// The joins, as in SVG.
const (
	JoinMiter Join = iota
	JoinRound
	JoinBevel
)

// Align is the horizontal alignment of lines within a paragraph.
type Align uint8

// The alignments. Start and end follow the direction of the text.
const (
	AlignStart Align = iota
	AlignCenter
	AlignEnd
	AlignLeft
	AlignRight
)
