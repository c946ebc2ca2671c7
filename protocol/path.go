package protocol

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
