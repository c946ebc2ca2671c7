package wire

import (
	"fmt"

	"github.com/gpusrv/gpusrv/protocol"
)

// The fixed limits on connections and messages.
//
// This file has every fixed limit, and docs/limits.md says what happens past each. A
// later release may raise one, but never lowers it: so a server may allow more than
// these say, and only its refusal tells for certain.
const (
	MaxSocketPath   = 107          // bytes: sun_path less its terminator
	MaxConnections  = 4096         // clients of one server
	MaxProcessFiles = 2048         // connections, and files that the server holds, of one client process
	MaxName         = 256          // bytes in an application's name
	MaxRequest      = 64 << 10     // bytes in the body of a request
	MaxReply        = 16 << 20     // bytes in the body of a reply
	MaxNesting      = 8            // arrays and maps inside one another in a body
	MaxFiles        = 64           // descriptors with one message
	MaxWaitingFiles = 2 * MaxFiles // descriptors that no message has claimed; one read can bring the next message's
	MaxHandles      = 1 << 20      // live handles on one connection
	MaxStaging      = 64 << 20     // bytes of one connection's staging memory
)

// The fixed limits on textures and image files.
const (
	MaxPixels       = 1 << 28  // in one texture
	MaxSide         = 1 << 18  // pixels along one side of a texture
	MaxStreams      = 64       // on one connection
	MaxLoads        = 4        // LoadImages in progress on one connection
	MaxFileBytes    = 1 << 31  // in an encoded image file
	MaxProfileBytes = 64 << 10 // of a compressed or divided colour profile; three sampled curves take 25 KiB
	MaxJPEGScans    = 256      // each can visit every block; encoders write about ten
	MaxTIFFSamples  = 64       // in a pixel
)

// The fixed limits on an SVG file. A step is a byte read, an edge tested or a pixel painted.
const (
	MaxSVGBytes       = 4 << 20   // as stored, after gunzip, and after entities are expanded
	MaxSVGDepth       = 100       // of elements, references and entities
	MaxSVGElements    = 50_000    // in the file, and again with every reference followed
	MaxSVGMemory      = 128 << 20 // bytes, estimated, for the elements and their outlines
	MaxSVGStroke      = 1 << 20   // pixels across a stroked path
	MaxSVGStrokeWidth = 1 << 15   // pixels
	MaxSVGLayoutSteps = 1 << 26
	MaxSVGDrawSteps   = 1 << 31 // for the largest pictures
)

// The fixed limits on fonts and text.
const (
	MaxFonts       = 1024      // open on one connection
	MaxFontBytes   = 256 << 20 // in a font file, and in one face's unpacked tables
	MaxFontQuery   = 1024      // bytes of the family and axes that a font is asked for by
	MaxFallbacks   = 32        // fallback fonts of one font, with their own fallbacks
	MaxFontPaints  = 1 << 21   // paints and stops in a COLR table, each as often as it is reached
	MaxPaintDepth  = 64        // of a colour glyph's paints
	MaxGlyphPaints = 1 << 14   // in one colour glyph, each as often as it is reached
	MaxStrikeSide  = 2048      // pixels along one side of a bitmap glyph
	MaxTextBytes   = 64 << 10  // in one paragraph
	MaxTextSize    = protocol.MaxTextSize
	MaxTextWidth   = 1 << 24   // that a paragraph is wrapped at
	MaxLineHeight  = 100       // as a multiple of the text's size
	MaxMeasure     = 128 << 10 // bytes in one MeasureText
)

// The fixed limits on geometry and shapes. Those on a shape count only the part inside the clip. A step takes a few
// nanoseconds.
const (
	MaxCoordinate   = protocol.MaxCoordinate
	MaxVertices     = 1 << 24 // in one geometry or model
	MaxIndices      = 1 << 26 // likewise
	MaxPathPoints   = 1 << 22 // in one path, and verbs too
	MaxDashes       = 255     // lengths in a dash pattern
	MaxStops        = 1024    // in a gradient
	MaxRotatedClips = 8       // rotated or sheared clips inside one another
	MaxPathClips    = 16      // inside one another
	MaxShapeSteps   = 1 << 28
	MaxShapeEdges   = 1 << 23  // line segments
	MaxShapePieces  = 1 << 20  // rectangles
	MaxShapeBytes   = 64 << 20 // of coverage
)

// The fixed limits on one draw list, with all that it replays. A frame may take many.
const (
	MaxDrawList       = 1 << 20   // bytes of its own, and in one EditScene
	MaxListDepth      = 64        // display lists and layers inside one another
	MaxReplay         = 1 << 26   // bytes of display lists, repeats included
	MaxListMemory     = 128 << 20 // bytes that its commands, quads and clips take in the server
	MaxListPieces     = 1 << 22   // rectangles that its shapes come to
	MaxListSteps      = 1 << 30   // for its new shapes, those that fail included
	MaxListTextBytes  = 8 << 20   // of its paragraphs, repeats included
	MaxListGlyphs     = 1 << 20   // drawn
	MaxListGlyphBytes = 128 << 20 // of glyphs and shapes that it needs rasterised
)

// The fixed limits on pipelines.
const (
	MaxShaderBytes  = 1 << 20 // of a program's source
	MaxBufferBytes  = 1 << 30
	MaxAttributes   = 16 // columns of a vertex shader's inputs, and vertex buffers
	MaxStride       = 2048
	MaxLayoutBytes  = 32 << 10 // that describe a pipeline's vertices
	MaxSamplers     = 16       // in a program
	MaxBlocks       = 8        // uniform blocks in a program, and storage blocks too
	MaxUniformBytes = 64 << 10 // of a program's uniforms outside blocks
	MaxLayers       = 2048
	MaxDrawVertices = 1 << 28 // in one draw, over all of its instances; and in one model's frame
)

// The fixed limits on workers, and on compiling in them. Times are a processor's.
const (
	MaxWorkers          = 16      // jobs that run at once
	MaxWorkerBytes      = 1 << 30 // resident in one worker
	MaxCompileSeconds   = 240     // to link a program, or to compile it for one state
	MaxBinaryBytes      = 8 << 20 // of a linked program, in the driver's format
	MaxHandOverMillis   = 120     // of the GPU's thread, to load what a worker has compiled
	MaxRecompileMillis  = 1000    // of that thread, on a driver whose machine code cannot be handed over
	MaxShaderCacheBytes = 256 << 20
)

// The fixed limits on one stage of a program, or on a kernel.
const (
	MaxShaderTokens   = 1 << 19 // after macros are expanded
	MaxExpandedShader = 8 << 20 // bytes, after that and with what the server adds
	MaxShaderSteps    = 1 << 20 // tokens that macros copy; and arguments compared with overloads
	MaxShaderNesting  = 1024    // of macros' arguments, expressions, statements and types
	MaxInlinedTokens  = 1 << 20 // with each call replaced by the function
	// MaxPrivateBytes bounds one invocation's arrays, with each call replaced by the function. llvmpipe puts those of
	// eight invocations on a stack of 8 MiB.
	MaxPrivateBytes = 512 << 10
	// MaxGroupPrivateBytes bounds them over a work group that has a barrier, since llvmpipe then keeps all at once.
	MaxGroupPrivateBytes = 32 << 20
)

// BlockAlignment divides a block's offset in a buffer.
const BlockAlignment = 256

// The fixed limits on OpenGL programs. Those on pipelines' shaders, buffers and draws apply too.
const (
	MaxGLBatch        = 128 << 10 // bytes of commands in one RunGL
	MaxGLMemories     = 256       // that one connection has attached
	MaxGLMemoryBytes  = 1 << 30   // in each of those
	MaxGLTranslations = 16 << 20  // bytes of shaders whose translations the server remembers
)

// The fixed limits on scenes.
const (
	MaxScenes        = 1024    // on one connection
	MaxSceneNodes    = 1 << 20 // in one scene
	MaxSceneDepth    = 256
	MaxDraftNodes    = 2 * MaxSceneNodes // added or changed on one connection, and not committed
	MaxEditShifts    = 1 << 32           // moves of children within their lists, by one EditScene
	MaxVisibleNodes  = 4 * MaxSceneNodes // in one draw list
	MaxTokens        = 1024              // that a scene has published, and that it embeds
	MaxEmbedDepth    = 16                // embedded subtrees inside one another
	MaxEmbedFailures = 4                 // embedded subtrees that go past a limit in one draw list
	MaxLights        = 8                 // under one camera, besides ambient ones
)

// The fixed limits on a glTF model.
const (
	MaxModelBytes    = 1 << 31 // of the file; of its buffers; and of the images inside those
	MaxModelCommas   = 1 << 23 // in its JSON, which bounds the values that parsing makes
	MaxModelDepth    = 4096    // of nodes
	MaxModelNodes    = 1 << 20 // in the scene, each as often as it is reached
	MaxModelParts    = 1 << 19 // primitives in the scene, likewise
	MaxModelElements = 1 << 28 // read from accessors, which primitives and morph targets can share
)

// ChunkBytes is the unit in which arrays are stored, shared and copied on a write.
const ChunkBytes = 16 << 20

// The fixed limits on arrays and kernels.
const (
	MaxDims           = 4
	MaxElements       = 1<<32 - 1  // in an array on the device
	MaxBackedElements = 1 << 48    // in one in a file
	MaxBackedArrays   = 256        // on one connection
	MaxArrayWrite     = ChunkBytes // bytes in one WriteArray
	MaxArrangements   = 8          // steps of one Rearrange
	MaxTerms          = 256        // in an expression
	MaxArgumentName   = 64         // bytes
	MaxRunBytes       = 32 << 10   // of the uniforms given to one run of a kernel
	MaxNPYHeader      = 1 << 20    // bytes
)

// The fixed limits on windows.
const (
	MaxWindows    = 256 // on one connection
	MaxWindowSide = protocol.MaxWindowSide
	MaxTitle      = protocol.MaxTitle
	MaxIconSide   = 128      // pixels along an icon or a cursor
	MaxDropBytes  = 1 << 20  // of the paths in one drop
	MaxDrops      = 16       // that wait for a client
	MaxClipboard  = 15 << 20 // bytes
	MaxEvents     = 4096     // that wait for a client, after coalescing; further input is dropped
)

// The fixed limits on watching a server.
const (
	MaxLabel       = 128     // bytes
	MaxLabelBytes  = 4 << 20 // of one connection's labels, with 64 more for each
	MaxListed      = 256     // resources in one ResourceList
	MaxSharers     = 16      // named for one of those
	MaxTraceEvents = 1 << 15 // between two GetTraces
	MaxIncidents   = 256     // crashes and hangs that are remembered
)

// The names of the limits that each server sets for itself.
const (
	LimitQuota  = "the client's quota in bytes"
	LimitFiles  = "the server's open files" // a transient failure: try again with fewer files
	LimitBudget = "the server's budget in bytes"

	LimitItems       = "the server's bytes of fonts, paths, lists, pipelines and scenes"
	LimitClientItems = "the client's bytes of fonts, paths, lists, pipelines and scenes"
	LimitUnspillable = "the client's bytes of windows, depth buffers, programs and OpenGL objects"
	LimitGLState     = "the client's bytes of OpenGL state"

	LimitRequest = "one request's bytes of working memory"
	LimitWorking = "the server's working memory" // a transient failure: other clients have stalled while they hold it
)

// CheckLimit returns a CodeLimit error if asked is more than allowed.
func CheckLimit(name string, asked, allowed int64) error {
	if asked <= allowed {
		return nil
	}
	return &protocol.Error{
		Code: protocol.CodeLimit, Limit: name, Asked: asked, Allowed: allowed,
		Message: fmt.Sprintf("over the limit on %s: %d asked, %d allowed", name, asked, allowed),
	}
}

// CheckLabel refuses a label that is too long.
func CheckLabel(label string) error { return CheckLimit("label bytes", int64(len(label)), MaxLabel) }
