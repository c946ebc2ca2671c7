package wire

import "github.com/gpusrv/gpusrv/protocol"

// Op identifies the type of a message in its header.
type Op uint16

// Requests, from the client.
const (
	OpHello Op = 1 + iota
	OpAck
	OpSync
	OpMore
	OpCreateTexture
	OpCreateTarget
	OpLoadImages
	OpWriteTexture
	OpReadTexture
	OpCreateGeometry
	OpWriteGeometry
	OpClone
	OpRelease
	OpDraw
	OpGetStats
	OpGC
	OpFreeze
	OpCreateStream
	OpUpdateStream
	OpOpenFont
	OpMeasureText
	OpCreatePath
	OpCreateList
	OpOpenWindow
	OpSetWindow
	OpInject
	OpGetClipboard
	OpSetClipboard
	OpCreateBuffer
	OpWriteBuffer
	OpReadBuffer
	OpCreateProgram
	OpAwaitProgram
	OpCreatePipeline
	OpCreateLayers
	OpCreateDepth
	OpCreateScene
	OpEditScene
	OpPublish
	OpGetFrame
	OpCreateArray
	OpWriteArray
	OpReadArray
	OpCopyArray
	OpResizeArray
	OpRearrange
	OpDerive
	OpArrayToTexture
	OpGetMemInfo
	OpEvaluate
	OpCancel
	OpCreateKernel
	OpRunKernel
	OpGetTime
	OpGetLimits
	OpListResources
	OpSetLabel
	OpGetTrace
	OpSetIcon
	OpAccessFile
)

// Replies, from the server.
const (
	OpDone Op = 0x8000 + iota
	OpError
	OpWelcome
	OpLoaded
	OpStats
	OpCollected
	OpFontInfo
	OpMeasured
	OpEvent
	OpClipboard
	OpProgramInfo
	OpPublished
	OpFrameInfo
	OpMemInfo
	OpReduced
	OpProgress
	OpTime
	OpLimits
	OpRefused
	OpResourceList
	OpTrace
)

// Message is the body of a request or reply: a msgpack map, in which a missing
// field is zero and an unknown one is ignored.
type Message interface{ Op() Op }

// Span is a run of bytes in the connection's staging memory.
type Span struct {
	Offset int `msgpack:"offset"`
	Length int `msgpack:"length"`
}

// Hello opens a connection, and carries one descriptor: the staging memory, a
// memfd sealed against shrinking. The reply is Welcome.
type Hello struct {
	Version int    `msgpack:"version"` // the newest that the client speaks
	Name    string `msgpack:"name,omitempty"`
	Private bool   `msgpack:"private,omitempty"` // all of the connection's content is private
	// Farewell is the place in the staging memory for that record. With no length there is none.
	Farewell Span `msgpack:"farewell"`
}

// Welcome gives the version in use and what the server can do.
type Welcome struct {
	Version  int    `msgpack:"version"`
	Renderer string `msgpack:"renderer"`  // the driver's name for the device
	Software bool   `msgpack:"software"`  // the device is the CPU
	MaxSide  int    `msgpack:"max_side"`  // the longest side of a texture in one piece, and of a stream
	Dedup    bool   `msgpack:"dedup"`     // equal content is stored once
	Quota    int64  `msgpack:"quota"`     // logical bytes that one client may hold
	Headless bool   `msgpack:"headless"`  // windows are off screen
	OnDemand bool   `msgpack:"on_demand"` // nothing supervises the server, so only a client will start the next
	LastOp   Op     `msgpack:"last_op"`   // every request up to this one is understood
	LastDraw DrawOp `msgpack:"last_draw"` // and every draw command up to this one

	Scale float32 `msgpack:"scale"` // the desktop's pixels to a unit
}

// Ack asks for Done at once. Like any reply, it tells the client that the
// server has copied the staging bytes of all earlier requests.
type Ack struct{}

// Sync asks for Done when all earlier requests have been processed, or for the
// first Error that they have met since the last one was reported.
type Sync struct {
	Finish bool `msgpack:"finish"` // wait for the GPU too
}

// Done answers a request that has no result.
type Done struct{}

// More continues a request whose Data is shorter than its payload. Nothing but
// Ack may come between the parts.
type More struct {
	Data Span `msgpack:"data"`
}

// CreateTexture makes a texture. Its payload is the packed pixels, top row
// first.
type CreateTexture struct {
	Handle  Handle      `msgpack:"handle"`
	Desc    TextureDesc `msgpack:"desc"`
	Private bool        `msgpack:"private,omitempty"`
	Data    Span        `msgpack:"data"`
}

// CreateTarget makes a texture of zeros, to be drawn into.
type CreateTarget struct {
	Handle  Handle      `msgpack:"handle"`
	Desc    TextureDesc `msgpack:"desc"`
	Private bool        `msgpack:"private,omitempty"`
}

// LoadImages makes a texture from each of the regular files that come with it,
// one for each handle. It runs beside later requests, so the handles are not to
// be used before the reply, which is Loaded.
type LoadImages struct {
	Handles  []Handle       `msgpack:"handles"`
	Straight bool           `msgpack:"straight,omitempty"`
	Mipmaps  bool           `msgpack:"mipmaps,omitempty"`
	Private  bool           `msgpack:"private,omitempty"`
	Space    protocol.Space `msgpack:"space,omitempty"` // overrides the file's, unless it is SRGB
	Width    int32          `msgpack:"width,omitempty"` // to rasterise an SVG at; 0 keeps its shape, or its own size
	Height   int32          `msgpack:"height,omitempty"`

	ColorMap       bool `msgpack:"colormap,omitempty"`   // as in TextureDesc
	IgnoreMetadata bool `msgpack:"nometadata,omitempty"` // the files' orientations and colour spaces do not apply
}

// Loaded gives the outcome for each file of a LoadImages, in order.
type Loaded struct {
	Images []LoadedImage `msgpack:"images"`
}

// LoadedImage is a texture's size and format, or why its handle is still free.
type LoadedImage struct {
	Width  int             `msgpack:"w,omitempty"`
	Height int             `msgpack:"h,omitempty"`
	Format protocol.Format `msgpack:"f,omitempty"`
	Space  protocol.Space  `msgpack:"s,omitempty"`
	Sum    Checksum        `msgpack:"sum,omitempty"` // of the file's bytes, as they were read
	Error  *protocol.Error `msgpack:"error,omitempty"`
}

// WriteTexture replaces a region. Its payload is the region's packed pixels in
// Format, which must be the texture's.
type WriteTexture struct {
	Handle Handle          `msgpack:"handle"`
	Region Rect            `msgpack:"region"`
	Format protocol.Format `msgpack:"format,omitempty"`
	Data   Span            `msgpack:"data"`
}

// ReadTexture has the server write a region's packed pixels to Into, which is
// exactly their size. It is answered as Sync is.
type ReadTexture struct {
	Handle Handle `msgpack:"handle"`
	Region Rect   `msgpack:"region"`
	Into   Span   `msgpack:"into"`
}

// CreateGeometry makes a mesh. Its payload is the indices, then the vertices.
type CreateGeometry struct {
	Handle  Handle       `msgpack:"handle"`
	Desc    GeometryDesc `msgpack:"desc"`
	Private bool         `msgpack:"private,omitempty"`
	Data    Span         `msgpack:"data"`
}

// WriteGeometry replaces Count vertices and indices, starting from At. Its
// payload is the indices, then the vertices.
type WriteGeometry struct {
	Handle Handle       `msgpack:"handle"`
	At     GeometryDesc `msgpack:"at"`
	Count  GeometryDesc `msgpack:"count"`
	Data   Span         `msgpack:"data"`
}

// Clone makes Handle a copy of Source that shares its storage until one of them
// is written.
type Clone struct {
	Handle Handle `msgpack:"handle"`
	Source Handle `msgpack:"source"`
}

// Release frees a handle, whether its creation succeeded or not.
type Release struct {
	Handle Handle `msgpack:"handle"`
}

// Draw runs a draw list on a texture, or on a window's frame. With a sequence
// number it is answered as Sync is.
type Draw struct {
	Target  Handle `msgpack:"target"`
	List    Span   `msgpack:"list"`
	Begin   Size   `msgpack:"begin"`   // unless it is zero, first start a frame of this many pixels
	Present bool   `msgpack:"present"` // afterwards show the frame
}

// Begins reports whether it starts a frame.
func (m *Draw) Begins() bool { return m.Begin != Size{} }

// Freeze says that a target is finished, so that it may be merged with equal
// content.
type Freeze struct {
	Handle Handle `msgpack:"handle"`
}

// GetStats asks for Stats.
type GetStats struct{}

// GC merges what has become equal, and empties the server's caches. The reply is Collected.
type GC struct{}

// Collected says what a GC gave back.
type Collected struct {
	Bytes int64 `msgpack:"bytes"`
}

// Op implements Message.
func (*Hello) Op() Op { return OpHello }

// Op implements Message.
func (*Ack) Op() Op { return OpAck }

// Op implements Message.
func (*Sync) Op() Op { return OpSync }

// Op implements Message.
func (*More) Op() Op { return OpMore }

// Op implements Message.
func (*CreateTexture) Op() Op { return OpCreateTexture }

// Op implements Message.
func (*CreateTarget) Op() Op { return OpCreateTarget }

// Op implements Message.
func (*LoadImages) Op() Op { return OpLoadImages }

// Op implements Message.
func (*WriteTexture) Op() Op { return OpWriteTexture }

// Op implements Message.
func (*ReadTexture) Op() Op { return OpReadTexture }

// Op implements Message.
func (*CreateGeometry) Op() Op { return OpCreateGeometry }

// Op implements Message.
func (*WriteGeometry) Op() Op { return OpWriteGeometry }

// Op implements Message.
func (*Clone) Op() Op { return OpClone }

// Op implements Message.
func (*Release) Op() Op { return OpRelease }

// Op implements Message.
func (*Draw) Op() Op { return OpDraw }

// Op implements Message.
func (*GetStats) Op() Op { return OpGetStats }

// Op implements Message.
func (*GC) Op() Op { return OpGC }

// Op implements Message.
func (*Done) Op() Op { return OpDone }

// ErrorReply is that as a message.
type ErrorReply protocol.Error

// Op implements Message.
func (*ErrorReply) Op() Op { return OpError }

// Op implements Message.
func (*Welcome) Op() Op { return OpWelcome }

// Op implements Message.
func (*Loaded) Op() Op { return OpLoaded }

// StatsReply is that as a message.
type StatsReply protocol.Stats

// Op implements Message.
func (*StatsReply) Op() Op { return OpStats }

// Op implements Message.
func (*Collected) Op() Op { return OpCollected }

// Op implements Message.
func (*Freeze) Op() Op { return OpFreeze }
