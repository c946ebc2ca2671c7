package protocol

// Align is where lines lie within a paragraph's width.
type Align uint8

// The alignments. Start and end follow the direction of the text.
const (
	AlignStart Align = iota
	AlignCenter
	AlignEnd
	AlignLeft
	AlignRight
)
