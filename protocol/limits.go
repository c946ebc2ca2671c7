package protocol

// The limits that a toolkit must apply itself, because it cannot pass an error on to its application. The server
// refuses a larger value. docs/limits.md lists every limit.
const (
	MaxCoordinate = 1 << 30 // the magnitude of a coordinate or a matrix element
	MaxTextSize   = 16384   // the size of the em, both as given and in pixels
	MaxTitle      = 4096    // bytes in a window's title
	MaxWindowSide = 16384   // pixels along one side of a window
)
