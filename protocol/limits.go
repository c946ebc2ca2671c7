package protocol

import "fmt"

// The fixed limits. A request past one fails with CodeLimit.
const (
	MaxSocketPath  = 107      // bytes: sun_path less its terminator
	MaxRequest     = 64 << 10 // bytes in the body of a request
	MaxReply       = 16 << 20 // bytes in the body of a reply
	MaxNesting     = 8        // arrays and maps inside one another in a body
	MaxFiles       = 64       // descriptors with one message
	MaxLoads       = 4        // LoadImages in progress on one connection; a further one holds up what follows it
	MaxConnections = 4096     // clients of one server
	MaxName        = 256      // bytes in an application's name
	MaxHandles     = 1 << 20  // live handles on one connection
	MaxStaging     = 64 << 20 // bytes of one connection's staging memory
	MaxStreams     = 64       // streams on one connection
	MaxFileBytes   = 1 << 31  // bytes in an encoded image file
	MaxPixels      = 1 << 28  // pixels in one texture
	MaxSide        = 1 << 18  // pixels along one side of a texture
	MaxVertices    = 1 << 24  // vertices in one geometry
	MaxIndices     = 1 << 26  // indices in one geometry
	MaxDrawList    = 1 << 20  // bytes in one draw list; a frame may take many
	MaxTiltedClips = 8        // rotated or sheared clips inside one another
	MaxCoordinate  = 1 << 30  // magnitude of a coordinate or matrix element
)

// The fixed limits on text.
const (
	MaxFonts          = 1024      // open on one connection
	MaxFontBytes      = 256 << 20 // in a font file
	MaxTextBytes      = 64 << 10  // in one paragraph
	MaxTextSize       = 16384     // of the em, both as given and in pixels
	MaxMeasure        = 128 << 10 // bytes in one MeasureText
	MaxListGlyphs     = 1 << 20   // drawn by one list
	MaxListGlyphBytes = 128 << 20 // of glyphs and shapes that one list needs rasterised
)

// The fixed limits on shapes and display lists.
const (
	MaxPathPoints = 1 << 22 // in one path, and verbs too
	MaxDashes     = 255     // lengths in a dash pattern
	MaxStops      = 1024    // in a gradient
	MaxPathClips  = 16      // inside one another
	MaxListPieces = 1 << 22 // rectangles that the shapes of one draw list come to
	MaxListDepth  = 64      // display lists and layers inside one another
	MaxReplay     = 1 << 26 // bytes of display lists that one draw list replays, repeats included
)

// The fixed limits on pipelines.
const (
	MaxShaderBytes  = 1 << 20 // of a program's source
	MaxBufferBytes  = 1 << 30
	MaxAttributes   = 16 // columns of a vertex shader's inputs, and vertex buffers
	MaxStride       = 2048
	MaxSamplers     = 16       // in a program
	MaxBlocks       = 8        // uniform blocks in a program, and storage blocks too
	MaxUniformBytes = 64 << 10 // of a program's uniforms outside blocks
	MaxLayers       = 2048
	MaxDrawVertices = 1 << 28 // in one draw, over all of its instances
	BlockAlignment  = 256     // of a block's offset in a buffer
)

// The fixed limits on scenes.
const (
	MaxScenes     = 1024    // on one connection
	MaxSceneNodes = 1 << 20 // in one scene
	MaxSceneDepth = 256
	MaxTokens     = 1024 // that a scene has published, and that it embeds
	MaxEmbedDepth = 16   // embedded subtrees inside one another
	MaxLights     = 8    // under one camera, besides ambient ones
)

// ChunkBytes is the unit in which arrays are stored, shared and copied on a write.
const ChunkBytes = 16 << 20

// The fixed limits on arrays.
const (
	MaxElements       = 1<<32 - 1 // in an array on the device
	MaxBackedElements = 1 << 48   // in one in a file
	MaxBackedArrays   = 256       // on one connection
	MaxTerms          = 256       // in an expression
)

// The fixed limits on windows.
const (
	MaxWindows    = 256      // on one connection
	MaxWindowSide = 16384    // pixels
	MaxTitle      = 4096     // bytes
	MaxClipboard  = 15 << 20 // bytes
	MaxEvents     = 4096     // that wait for a client, after coalescing; further input is dropped
)

// The names of the limits that each server sets for itself.
const (
	LimitQuota  = "the client's quota in bytes"
	LimitFiles  = "the server's open files" // which passes: try again with fewer
	LimitBudget = "the server's budget in bytes"
)

// CheckLimit returns a CodeLimit error if asked is more than allowed.
func CheckLimit(name string, asked, allowed int64) error {
	if asked <= allowed {
		return nil
	}
	return &Error{
		Code: CodeLimit, Limit: name, Asked: asked, Allowed: allowed,
		Message: fmt.Sprintf("over the limit on %s: %d asked, %d allowed", name, asked, allowed),
	}
}
