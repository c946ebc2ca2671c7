package wire

import "github.com/gpusrv/gpusrv/protocol"

// Requests lists what a client can send. A request's Op is its place in the list, from 1, so
// a new one goes at the end. The server's dispatch and the table in docs/protocol.md follow from it.
func Requests() []Request {
	return []Request{
		{Body: new(Hello), Reply: new(Welcome), Files: "staging memory"},
		{Body: new(Ack), Reply: new(Done)},
		{Body: new(Sync), Reply: new(Done)},
		{Body: new(More)},
		{Body: new(CreateTexture), Activity: protocol.ActivityUpload},
		{Body: new(CreateTarget)},
		{Body: new(LoadImages), Reply: new(Loaded), Files: "a regular file for each handle"},
		{Body: new(WriteTexture), Activity: protocol.ActivityUpload},
		{Body: new(ReadTexture), Reply: new(Sync), Activity: protocol.ActivityRead},
		{Body: new(CreateGeometry), Activity: protocol.ActivityUpload},
		{Body: new(WriteGeometry), Activity: protocol.ActivityUpload},
		{Body: new(Clone)},
		{Body: new(Release)},
		{Body: new(Draw), Reply: new(Sync), Activity: protocol.ActivityDraw},
		{Body: new(GetStats), Reply: new(protocol.Stats)},
		{Body: new(GC), Reply: new(Collected)},
		{Body: new(Freeze)},
		{Body: new(CreateStream), Files: "the frames"},
		{Body: new(UpdateStream), Reply: new(Done), Activity: protocol.ActivityUpload},
		{Body: new(OpenFont), Reply: new(FontInfo), Files: "a regular file, or none"},
		{Body: new(MeasureText), Reply: new(Measured)},
		{Body: new(CreatePath)},
		{Body: new(CreateList)},
		{Body: new(OpenWindow), Reply: new(Done)},
		{Body: new(SetWindow)},
		{Body: new(Inject), Reply: new(Done)},
		{Body: new(GetClipboard), Reply: new(Clipboard)},
		{Body: new(SetClipboard)},
		{Body: new(CreateBuffer), Activity: protocol.ActivityUpload},
		{Body: new(WriteBuffer), Activity: protocol.ActivityUpload},
		{Body: new(ReadBuffer), Reply: new(Sync), Activity: protocol.ActivityRead},
		{Body: new(CreateProgram), Activity: protocol.ActivityCompile},
		{Body: new(AwaitProgram), Reply: new(ProgramInfo)},
		{Body: new(CreatePipeline), Reply: new(Done)},
		{Body: new(CreateLayers)},
		{Body: new(CreateDepth)},
		{Body: new(CreateScene)},
		{Body: new(EditScene), Reply: new(Sync)},
		{Body: new(Publish), Reply: new(Published)},
		{Body: new(GetFrame), Reply: new(FrameInfo)},
		{Body: new(CreateArray), Files: "a regular file, or none"},
		{Body: new(WriteArray), Activity: protocol.ActivityUpload},
		{Body: new(ReadArray), Reply: new(Sync), Activity: protocol.ActivityRead},
		{Body: new(CopyArray), Reply: new(Done), Activity: protocol.ActivityKernel},
		{Body: new(ResizeArray), Reply: new(Sync)},
		{Body: new(Rearrange), Reply: new(Sync), Activity: protocol.ActivityKernel},
		{Body: new(Derive), Activity: protocol.ActivityKernel},
		{Body: new(ArrayToTexture), Activity: protocol.ActivityKernel},
		{Body: new(GetMemInfo), Reply: new(protocol.MemInfo)},
		{Body: new(Evaluate), Reply: new(Reduced), Activity: protocol.ActivityKernel},
		{Body: new(Cancel)},
		{Body: new(CreateKernel), Activity: protocol.ActivityCompile},
		{Body: new(RunKernel), Reply: new(Sync), Activity: protocol.ActivityKernel},
		{Body: new(GetTime), Reply: new(Time)},
		{Body: new(GetLimits), Reply: new(protocol.Limits)},
		{Body: new(ListResources), Reply: new(protocol.ResourceList)},
		{Body: new(SetLabel)},
		{Body: new(GetTrace), Reply: new(protocol.Trace)},
		{Body: new(SetIcon)},
		{Body: new(AccessFile), Reply: new(Sync)},
		{Body: new(OpenGL), Reply: new(Done)},
		{Body: new(RunGL), Reply: new(Done), Activity: protocol.ActivityDraw},
		{Body: new(AttachGL), Files: "memory for frames"},
	}
}

// commonReplies take the first Ops of the server's messages, and the other replies follow in the order of Requests. An Error
// keeps its Op in every version, so that any client can read the refusal of its Hello.
func commonReplies() []Message {
	return []Message{new(Done), new(protocol.Error), new(Welcome), new(Event), new(Progress), new(Refused)}
}

// The kinds of handle. A new kind goes at the end, and gets a row in the table below.
const (
	KindTexture Kind = 1 + iota
	KindGeometry
	KindFont
	KindPath
	KindList
	KindWindow
	KindBuffer
	KindProgram
	KindPipeline
	KindLayers
	KindDepth
	KindScene
	KindArray
	KindKernel
	KindGLTexture // the server chooses the handles of OpenGL's objects
	KindGLBuffer
	KindGLProgram
)

func (k Kind) info() kindInfo {
	table := [...]kindInfo{
		KindTexture:  {name: "texture", onDevice: true},
		KindGeometry: {name: "geometry", onDevice: true},
		KindFont:     {name: "font"},
		KindPath:     {name: "path"},
		KindList:     {name: "display list"},
		KindWindow:   {name: "window", onDevice: true, unique: true},
		KindBuffer:   {name: "buffer", onDevice: true},
		KindProgram:  {name: "program", onDevice: true},
		KindPipeline: {name: "pipeline"},
		KindLayers:   {name: "layered texture", onDevice: true},
		KindDepth:    {name: "depth buffer", onDevice: true, unique: true},
		KindScene:    {name: "scene"},
		KindArray:    {name: "array", onDevice: true},
		KindKernel:   {name: "kernel", onDevice: true},

		KindGLTexture: {name: "GL texture", onDevice: true, unique: true},
		KindGLBuffer:  {name: "GL buffer", onDevice: true, unique: true},
		KindGLProgram: {name: "GL program", onDevice: true, unique: true},
	}
	if int(k) >= len(table) {
		return kindInfo{}
	}
	return table[k]
}

// Hello opens a connection, and carries one descriptor: the staging memory, a
// memfd sealed against shrinking. Its Op and fields, and those of an Error, are the same in
// every version, so that any client can be told that it is too old.
type Hello struct {
	Version int    `msgpack:"version"` // the newest that the client speaks
	Name    string `msgpack:"name,omitempty"`
	Private bool   `msgpack:"private,omitempty"` // all of the connection's content is private
	// CloseReason is where in the staging memory the server writes a CloseReason. With a length of 0 it writes none.
	CloseReason Span `msgpack:"farewell"`
}

// Welcome gives the version in use and what the server can do.
type Welcome struct {
	Version  int     `msgpack:"version"`
	Renderer string  `msgpack:"renderer"`  // the driver's name for the device
	Software bool    `msgpack:"software"`  // the device is the CPU
	MaxSide  int     `msgpack:"max_side"`  // the longest side of a texture in one piece, and of a stream
	Dedup    bool    `msgpack:"dedup"`     // equal content is stored once
	Quota    int64   `msgpack:"quota"`     // logical bytes that one client may hold
	Headless bool    `msgpack:"headless"`  // windows are off screen
	OnDemand bool    `msgpack:"on_demand"` // nothing supervises the server, so only a client will start the next
	Scale    float32 `msgpack:"scale"`     // the desktop's pixels per unit
}

// Ack asks for Done at once. Like any reply, it tells the client that the
// server has copied the staging bytes of all earlier requests.
type Ack struct{}

// Done answers a request that has no result.
type Done struct{}

// Sync asks for Done when all earlier requests have been processed. If one of them has failed since the last Error was
// reported, the reply is the first such Error.
type Sync struct {
	Finish bool `msgpack:"finish"` // wait for the GPU too
}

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

// LoadImages makes a texture from each of the regular files that come with it, one for each handle. It runs
// concurrently with later requests, so the client must not use the handles before the reply, which is Loaded.
type LoadImages struct {
	Handles  []Handle       `msgpack:"handles"`
	Straight bool           `msgpack:"straight,omitempty"`
	Mipmaps  bool           `msgpack:"mipmaps,omitempty"`
	Private  bool           `msgpack:"private,omitempty"`
	Space    protocol.Space `msgpack:"space,omitempty"` // overrides the file's, unless it is SRGB
	Width    int32          `msgpack:"width,omitempty"` // the size to rasterise an SVG at; 0 keeps its aspect ratio, or its own size
	Height   int32          `msgpack:"height,omitempty"`

	ColorMap       bool `msgpack:"colormap,omitempty"`   // as in TextureDesc
	IgnoreMetadata bool `msgpack:"nometadata,omitempty"` // the files' orientations and colour spaces do not apply
}

// Loaded gives the outcome for each file of a LoadImages, in order.
type Loaded struct {
	Images []LoadedImage `msgpack:"images"`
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

// GetStats asks for Stats.
type GetStats struct{}

// GC merges what has become equal, and empties the server's caches. The reply is Collected.
type GC struct{}

// Collected says how many bytes a GC freed.
type Collected struct {
	Bytes int64 `msgpack:"bytes"`
}

// Freeze says that a target is finished, so that it may be merged with equal
// content.
type Freeze struct {
	Handle Handle `msgpack:"handle"`
}

// CreateStream makes a private RGBA8 target, and carries one descriptor: a memfd
// of StreamFrames frames, sealed against shrinking. Releasing the handle ends
// the stream.
type CreateStream struct {
	Handle Handle     `msgpack:"handle"`
	Desc   StreamDesc `msgpack:"desc"`
}

// UpdateStream replaces a stream's texture with one of its frames. The reply,
// Done, means that the frame may be filled again.
type UpdateStream struct {
	Handle Handle `msgpack:"handle"`
	Frame  int    `msgpack:"frame"`
}

// OpenFont makes a font: the installed one that matches best or, if a descriptor
// comes with it, one in that regular file. The reply is FontInfo; after an Error
// the handle is still free.
type OpenFont struct {
	Handle Handle     `msgpack:"handle"`
	Family string     `msgpack:"family,omitempty"`
	Index  int        `msgpack:"index,omitempty"`  // of the face in a collection
	Weight float32    `msgpack:"weight,omitempty"` // 0 is 400
	Italic bool       `msgpack:"italic,omitempty"`
	Axes   []FontAxis `msgpack:"axes,omitempty"`
	// Fallback lists fonts for the characters that this font lacks. Each is followed by its own fallbacks.
	Fallback []Handle `msgpack:"fallback,omitempty"`
}

// FontInfo describes the font that was opened.
type FontInfo struct {
	Family string   `msgpack:"family"`
	Sum    Checksum `msgpack:"sum,omitempty"` // of the file's bytes, if one came
}

// MeasureText lays texts out without drawing them. Texts is a run of TextStyles,
// each with its text, of at most MaxMeasure bytes. The reply is Measured.
type MeasureText struct {
	Texts Span `msgpack:"texts"`
}

// Measured gives the layout of each text, in order.
type Measured struct {
	Texts []MeasuredText `msgpack:"texts"`
}

// CreatePath stores a path, which is its payload.
type CreatePath struct {
	Handle Handle   `msgpack:"handle"`
	Desc   PathDesc `msgpack:"desc"`
	Data   Span     `msgpack:"data"`
}

// CreateList stores a draw list, with the content that its handles have now.
type CreateList struct {
	Handle Handle `msgpack:"handle"`
	List   Span   `msgpack:"list"`
}

// OpenWindow makes a window. The reply is Done; after an Error the handle is still
// free. Sizes are in units, which the desktop's scale turns into pixels. Release
// closes the window.
type OpenWindow struct {
	Handle     Handle `msgpack:"handle"`
	Title      string `msgpack:"title,omitempty"`
	Size       Size   `msgpack:"size"`
	MinSize    Size   `msgpack:"min_size"`
	Fixed      bool   `msgpack:"fixed,omitempty"`
	Hidden     bool   `msgpack:"hidden,omitempty"`
	Fullscreen bool   `msgpack:"fullscreen,omitempty"`
	Background Color  `msgpack:"background"` // the colour that each frame is cleared to

	Undecorated bool `msgpack:"undecorated,omitempty"`
	Centered    bool `msgpack:"centered,omitempty"`

	// Display and Wayland are the application's DISPLAY and WAYLAND_DISPLAY.
	Display string `msgpack:"display,omitempty"`
	Wayland string `msgpack:"wayland,omitempty"`
}

// SetWindow changes each property of a window whose field is set.
type SetWindow struct {
	Handle     Handle           `msgpack:"handle"`
	Title      *string          `msgpack:"title"`
	Size       *Size            `msgpack:"size"`
	MinSize    *Size            `msgpack:"min_size"`
	Fixed      *bool            `msgpack:"fixed"`
	Fullscreen *bool            `msgpack:"fullscreen"`
	Hidden     *bool            `msgpack:"hidden"`
	Cursor     *protocol.Cursor `msgpack:"cursor"`
	Scene      *Handle          `msgpack:"scene"` // the scene that the server draws the window from; 0 for none
	Frame      bool             `msgpack:"frame"` // asks for one EventFrame
	Center     bool             `msgpack:"center"`
	Focus      bool             `msgpack:"focus"`
}

// Inject gives an event to a window of a headless server, as a desktop would: to
// Event.Window, or else to any client's window that has the title. The reply is Done.
type Inject struct {
	Title string `msgpack:"title,omitempty"`
	Event Event  `msgpack:"event"`
}

// GetClipboard asks for Clipboard.
type GetClipboard struct{}

// Clipboard is the clipboard's text.
type Clipboard struct {
	Text string `msgpack:"text"`
}

// SetClipboard replaces the clipboard with its payload: Length bytes of UTF-8.
type SetClipboard struct {
	Length uint32 `msgpack:"length"`
	Data   Span   `msgpack:"data"`
}

// CreateBuffer makes a buffer. Its payload is its bytes, unless they are Zero.
type CreateBuffer struct {
	Handle  Handle `msgpack:"handle"`
	Size    uint32 `msgpack:"size"`
	Zero    bool   `msgpack:"zero,omitempty"`
	Private bool   `msgpack:"private,omitempty"`
	Data    Span   `msgpack:"data"`
}

// WriteBuffer replaces bytes of a buffer with its payload.
type WriteBuffer struct {
	Handle Handle `msgpack:"handle"`
	Offset uint32 `msgpack:"offset"`
	Size   uint32 `msgpack:"size"`
	Data   Span   `msgpack:"data"`
}

// ReadBuffer has the server fill Into from a buffer. It is answered as Sync is.
type ReadBuffer struct {
	Handle Handle `msgpack:"handle"`
	Offset uint32 `msgpack:"offset"`
	Into   Span   `msgpack:"into"`
}

// CreateProgram starts compiling a program. Its payload is three GLSL texts: lines of
// #define, the vertex shader and the fragment shader.
type CreateProgram struct {
	Handle   Handle `msgpack:"handle"`
	Defines  uint32 `msgpack:"defines"` // the bytes of each
	Vertex   uint32 `msgpack:"vertex"`
	Fragment uint32 `msgpack:"fragment"`
	Private  bool   `msgpack:"private,omitempty"`
	Data     Span   `msgpack:"data"`
}

// AwaitProgram asks for ProgramInfo once the program or kernel is compiled. Later requests do not wait for it.
type AwaitProgram struct {
	Handle Handle `msgpack:"handle"`
}

// ProgramInfo lists a program's active inputs, which are those that the compiler has not removed.
type ProgramInfo struct {
	Attributes []Variable `msgpack:"attributes"`
	Uniforms   []Variable `msgpack:"uniforms"` // those outside any block
	Bindings   []Binding  `msgpack:"bindings"`

	// Group and SharedBytes are a kernel's work group size and its shared memory.
	Group       [3]int `msgpack:"group"`
	SharedBytes int    `msgpack:"shared,omitempty"`
}

// CreatePipeline joins a compiled program to the state that it draws with. The reply
// is Done; after an Error the handle is still free.
type CreatePipeline struct {
	Handle  Handle                   `msgpack:"handle"`
	Program Handle                   `msgpack:"program"`
	State   protocol.PipelineOptions `msgpack:"state"`
}

// CreateLayers makes an array texture or a cube map from copies of textures that have the same TextureDesc.
type CreateLayers struct {
	Handle Handle   `msgpack:"handle"`
	Layers []Handle `msgpack:"layers"`
	Cube   bool     `msgpack:"cube,omitempty"`
}

// CreateDepth makes a depth and stencil buffer, cleared to 1 and 0. With more than one sample it also holds the
// multisampled colour.
type CreateDepth struct {
	Handle  Handle `msgpack:"handle"`
	Size    Size   `msgpack:"size"`
	Samples int    `msgpack:"samples"` // the server uses the nearest count that the device supports
}

// CreateScene makes a scene whose root is an empty group.
type CreateScene struct {
	Handle Handle `msgpack:"handle"`
}

// EditScene applies a run of Edits to a scene's draft, which is not drawn until a commit. With a sequence number it is
// answered as Sync is. A commit that fails leaves the draft unchanged, so that the client can correct it.
type EditScene struct {
	Handle Handle `msgpack:"handle"`
	Edits  Span   `msgpack:"edits"`
	Commit bool   `msgpack:"commit"`
}

// Publish derives a token from a secret of 16 random bytes, and assigns it to the scene. The reply is Published.
type Publish struct {
	Scene  Handle `msgpack:"scene"`
	Secret Token  `msgpack:"secret"`
}

// Published answers Publish.
type Published struct {
	Token Token `msgpack:"token"`
}

// GetFrame asks for FrameInfo about the frame that a window shows.
type GetFrame struct {
	Handle Handle `msgpack:"handle"`
}

// FrameInfo is a frame's size in pixels.
type FrameInfo struct {
	Size Size `msgpack:"size"`
}

// CreateArray makes an array of zeros. If a descriptor comes with it, the array is that
// regular file from Offset bytes on instead, and takes no memory on the device.
type CreateArray struct {
	Handle  Handle        `msgpack:"handle"`
	Elem    protocol.Elem `msgpack:"elem,omitempty"`
	Len     int64         `msgpack:"len"`
	Private bool          `msgpack:"private,omitempty"`
	// Pending says that WriteArrays will fill it, a chunk each, so it needs no memory yet.
	Pending bool  `msgpack:"pending,omitempty"`
	Offset  int64 `msgpack:"offset,omitempty"`
}

// WriteArray replaces at most ChunkBytes of an array on the device with its payload. The server deduplicates a whole
// chunk that was pending, across all clients.
type WriteArray struct {
	Handle  Handle `msgpack:"handle"`
	Offset  int64  `msgpack:"offset"` // in bytes
	Size    uint32 `msgpack:"size"`
	Fills   bool   `msgpack:"fills,omitempty"`   // the payload is a whole pending chunk
	Private bool   `msgpack:"private,omitempty"` // the array is private, so the server does not hash the payload
	Data    Span   `msgpack:"data"`

	// A larger write is several requests, which are refused together. Rest is the bytes in
	// those after this one, and Follows is set in all but the first.
	Rest    int64 `msgpack:"rest,omitempty"`
	Follows bool  `msgpack:"follows,omitempty"`
}

// ReadArray has the server fill Into from an array on the device. It is answered as Sync is.
type ReadArray struct {
	Handle Handle `msgpack:"handle"`
	Offset int64  `msgpack:"offset"` // in bytes
	Into   Span   `msgpack:"into"`
}

// CopyArray copies between arrays of one type, as memmove does if they overlap in a file. Its
// reply, which is Done or its own Error, says that it is complete; later requests may start before that.
type CopyArray struct {
	Dst   Handle `msgpack:"dst"`
	To    int64  `msgpack:"to,omitempty"`
	Src   Handle `msgpack:"src"`
	From  int64  `msgpack:"from,omitempty"`
	Count int64  `msgpack:"count"`
}

// ResizeArray truncates an array on the device, or extends it with zeros. It is answered as Sync is.
type ResizeArray struct {
	Handle Handle `msgpack:"handle"`
	Len    int64  `msgpack:"len"`
}

// Rearrange changes an array in place, step by step. If it fails, the array is unchanged or lost.
// With a sequence number it is answered as Sync is.
type Rearrange struct {
	Handle Handle        `msgpack:"handle"`
	Steps  []Arrangement `msgpack:"steps"`
}

// Derive makes Handle a new array from Source. Exactly one of the pointers is set, and chooses the operation.
type Derive struct {
	Handle        Handle         `msgpack:"handle"`
	Source        Handle         `msgpack:"source"`
	Slice         *Slice         `msgpack:"slice,omitempty"`
	AxisReduction *AxisReduction `msgpack:"along,omitempty"`
	MatMul        *MatMul        `msgpack:"times,omitempty"`
	Texels        *TexelType     `msgpack:"texels,omitempty"` // Source is a texture
}

// ArrayToTexture makes Handle a texture of an array with an element for each channel.
type ArrayToTexture struct {
	Handle  Handle      `msgpack:"handle"`
	Source  Handle      `msgpack:"source"`
	Desc    TextureDesc `msgpack:"desc"`
	Private bool        `msgpack:"private,omitempty"`
}

// GetMemInfo asks for MemInfo.
type GetMemInfo struct{}

// Evaluate computes an expression for each index, in one kernel. The result goes to Dst, which is new if Len is set.
// With no Dst the result is reduced, and the reply is Reduced. With a sequence number the request is answered as Sync
// is, reports Progress, and can be cancelled.
type Evaluate struct {
	Terms     []Term             `msgpack:"terms"` // the last is the result
	Dst       Handle             `msgpack:"dst,omitempty"`
	Len       *int64             `msgpack:"len,omitempty"`
	Reduction protocol.Reduction `msgpack:"reduction,omitempty"`
	// Wide makes the server return a sum as an int64, a float64 or a complex128, whichever holds the elements.
	Wide bool `msgpack:"wide,omitempty"`
}

// Reduced is the result of a reduction.
type Reduced struct {
	Value Value `msgpack:"value"`
}

// Cancel stops a request that reports Progress, and does not wait in the queue. Unless that request has finished, it
// fails with CodeCancelled.
type Cancel struct {
	Request uint64 `msgpack:"request"`
}

// CreateKernel is CreateProgram for a compute shader. Its payload is the lines of
// #define and then the source.
type CreateKernel struct {
	Handle  Handle               `msgpack:"handle"`
	Args    []protocol.KernelArg `msgpack:"args"`
	Group   [3]int               `msgpack:"group"` // all 0 if the source declares the size
	Defines uint32               `msgpack:"defines"`
	Source  uint32               `msgpack:"source"`
	Private bool                 `msgpack:"private,omitempty"`
	Data    Span                 `msgpack:"data"`
}

// RunKernel runs a kernel, over Size invocations unless it has chunked arguments. With a sequence number it is answered
// as Sync is, reports Progress, and can be cancelled.
type RunKernel struct {
	Kernel   Handle   `msgpack:"kernel"`
	Args     []Handle `msgpack:"args"`
	Size     [3]int64 `msgpack:"size"`
	Uniforms [][]byte `msgpack:"uniforms,omitempty"` // by index; an empty one keeps its default
}

// GetTime asks for Time: the GPU's timestamp at the end of all earlier work.
type GetTime struct{}

// Time answers GetTime.
type Time struct {
	Nanos int64 `msgpack:"ns"`
}

// GetLimits asks for Limits.
type GetLimits struct{}

// ListResources asks for a page of any connection's resources, the largest first. The reply is ResourceList.
type ListResources struct {
	Client uint64 `msgpack:"client"` // as in ClientStats.ID
	Offset int    `msgpack:"offset,omitempty"`
	Count  int    `msgpack:"count,omitempty"` // the most that are wanted; 0 for as many as a page can have
}

// SetLabel names a handle in statistics and in the server's log. An empty Label removes the name.
type SetLabel struct {
	Handle Handle `msgpack:"handle"`
	Label  string `msgpack:"label,omitempty"`
}

// GetTrace asks for the Trace that has been recorded since the last GetTrace. The first one starts the recording. Only
// one connection can record at a time, and the recording ends when that connection does.
type GetTrace struct {
	Stop bool `msgpack:"stop,omitempty"` // also end the recording
}

// SetIcon sets a window's icon, or the cursor image over the window. The payload is premultiplied sRGB pixels in RGBA8.
// A size of zero restores the desktop's default.
type SetIcon struct {
	Handle Handle `msgpack:"handle"`
	Size   Size   `msgpack:"size"`
	Cursor bool   `msgpack:"cursor,omitempty"`
	HotX   int    `msgpack:"hot_x,omitempty"` // the cursor's hot spot
	HotY   int    `msgpack:"hot_y,omitempty"`
	Data   Span   `msgpack:"data"`
}

// AccessFile tells the server that the client reads or writes a range of an array in a file through its own descriptor,
// because the server tracks which bytes a failed operation has left lost. With a sequence number it is answered as Sync
// is.
type AccessFile struct {
	Handle Handle     `msgpack:"handle"`
	Offset int64      `msgpack:"offset"` // in bytes
	Size   int64      `msgpack:"size"`   // in bytes
	Access FileAccess `msgpack:"access,omitempty"`
}

// OpenGL prepares the connection for RunGL, and lays its staging memory out as package glstream says. The reply is Done.
type OpenGL struct {
	Table string `msgpack:"table"` // the library's glstream.Fingerprint
}

// RunGL runs a batch of OpenGL commands. With a sequence number, Done says that they have run, and that the last one's
// result is in staging memory.
type RunGL struct {
	Commands Span `msgpack:"commands"`
}

// AttachGL names memory that the command ReadSurface may write to. It carries one descriptor: a memfd sealed against
// shrinking.
type AttachGL struct {
	Memory uint32 `msgpack:"memory"`
}

// Event reports input or a change to the client that owns a window or a scene. It has sequence number 0. A client
// ignores a kind that it does not know.
type Event struct {
	Window Handle    `msgpack:"window"`
	Kind   EventKind `msgpack:"kind"`

	Width  int     `msgpack:"w"` // in pixels
	Height int     `msgpack:"h"`
	Scale  float32 `msgpack:"scale"` // pixels per unit
	Time   int64   `msgpack:"time"`  // of a frame: nanoseconds since the window opened

	X      float32         `msgpack:"x"` // the pointer, in pixels from the top left
	Y      float32         `msgpack:"y"`
	DX     float32         `msgpack:"dx"` // notches scrolled, towards the right and the bottom
	DY     float32         `msgpack:"dy"`
	Button protocol.Button `msgpack:"button"`

	Key    protocol.Key       `msgpack:"key"`
	Code   int                `msgpack:"code"` // the key's position, as Linux's input-event-codes.h numbers it
	Repeat bool               `msgpack:"repeat"`
	Mods   protocol.Modifiers `msgpack:"mods"`
	Text   string             `msgpack:"text"`

	On bool `msgpack:"on"`
}

// Progress says how many elements of a request are done. Its sequence number is 0.
type Progress struct {
	Request uint64 `msgpack:"request"`
	Done    int64  `msgpack:"done"`
	Total   int64  `msgpack:"total"`
}

// Refused comes before the reply to a commit that has not taken effect. An Error alone does not show that the commit
// failed, since it may be about a skipped edit or an earlier request.
type Refused struct {
	Request uint64 `msgpack:"request"`
}
