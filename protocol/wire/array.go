package wire

import "github.com/gpusrv/gpusrv/protocol"

// To the server an array is a run of elements. Its shape is the client's, and comes with
// each request that depends on it. Counts and offsets are in elements.

// Value is one element, as its bytes and then zeros.
type Value [16]byte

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

// WriteArray replaces at most ChunkBytes of an array on the device with its payload. A
// whole chunk that was pending is stored once, whoever supplies it.
type WriteArray struct {
	Handle  Handle `msgpack:"handle"`
	Offset  int64  `msgpack:"offset"` // in bytes
	Size    uint32 `msgpack:"size"`
	Fills   bool   `msgpack:"fills,omitempty"`   // it is such a chunk
	Private bool   `msgpack:"private,omitempty"` // the array is, so there is no need to hash it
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

// AccessFile tells the server about some bytes of an array in a file, which the client reads or
// writes through its own descriptor. The server knows which bytes a failed operation has left lost.
// With a sequence number it is answered as Sync is.
type AccessFile struct {
	Handle Handle     `msgpack:"handle"`
	Offset int64      `msgpack:"offset"` // in bytes
	Size   int64      `msgpack:"size"`   // in bytes
	Access FileAccess `msgpack:"access,omitempty"`
}

// FileAccess is what the client does with the bytes of an AccessFile.
type FileAccess uint8

// The accesses. Each waits for the transfers that use the file.
const (
	WillRead    FileAccess = iota // fails if any of the bytes is lost
	WillWrite                     // fails if the file is too short or not open for writing
	HasWritten                    // the bytes are no longer lost
	WriteFailed                   // the bytes are lost
)

// CopyArray copies between arrays of one type, as memmove does if they overlap in a file. Its
// reply, which is Done or its own Error, says that it is complete; later requests may start before that.
type CopyArray struct {
	Dst   Handle `msgpack:"dst"`
	To    int64  `msgpack:"to,omitempty"`
	Src   Handle `msgpack:"src"`
	From  int64  `msgpack:"from,omitempty"`
	Count int64  `msgpack:"count"`
}

// ResizeArray cuts an array on the device short, or adds zeros. It is answered as Sync is.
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

// Arrangement takes an array to have four dimensions, the last of which varies fastest.
// It exchanges the middle two or, with Flip, reverses the second.
type Arrangement struct {
	Dims [4]int64 `msgpack:"dims"`
	Flip bool     `msgpack:"flip,omitempty"`
}

// Derive makes Handle an array from Source, in the one way that is set.
type Derive struct {
	Handle Handle     `msgpack:"handle"`
	Source Handle     `msgpack:"source"`
	Slice  *Slice     `msgpack:"slice,omitempty"`
	Along  *Along     `msgpack:"along,omitempty"`
	Times  *Times     `msgpack:"times,omitempty"`
	Texels *TexelType `msgpack:"texels,omitempty"` // Source is a texture
}

// Slice takes Count indices of each dimension, Step apart, from Start.
type Slice struct {
	Dims  [4]int64 `msgpack:"dims"`
	Start [4]int64 `msgpack:"start"`
	Step  [4]int64 `msgpack:"step"`
	Count [4]int64 `msgpack:"count"`
}

// Along reduces the middle of three dimensions.
type Along struct {
	Dims      [3]int64           `msgpack:"dims"`
	Reduction protocol.Reduction `msgpack:"reduction"`
}

// Times is the product of an M×K matrix with a K×N one.
type Times struct {
	Right Handle `msgpack:"right"`
	M     int64  `msgpack:"m"`
	K     int64  `msgpack:"k"`
	N     int64  `msgpack:"n"`
}

// TexelType says what each channel of a texture is in an array: a uint8 or a float32.
type TexelType struct {
	Elem protocol.Elem `msgpack:"elem,omitempty"`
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

// Op implements Message.
func (*CreateArray) Op() Op { return OpCreateArray }

// Op implements Message.
func (*WriteArray) Op() Op { return OpWriteArray }

// Op implements Message.
func (*ReadArray) Op() Op { return OpReadArray }

// Op implements Message.
func (*AccessFile) Op() Op { return OpAccessFile }

// Op implements Message.
func (*CopyArray) Op() Op { return OpCopyArray }

// Op implements Message.
func (*ResizeArray) Op() Op { return OpResizeArray }

// Op implements Message.
func (*Rearrange) Op() Op { return OpRearrange }

// Op implements Message.
func (*Derive) Op() Op { return OpDerive }

// Op implements Message.
func (*ArrayToTexture) Op() Op { return OpArrayToTexture }

// Op implements Message.
func (*GetMemInfo) Op() Op { return OpGetMemInfo }

// MemInfoReply is that as a message.
type MemInfoReply protocol.MemInfo

// Op implements Message.
func (*MemInfoReply) Op() Op { return OpMemInfo }
