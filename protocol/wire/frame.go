package wire

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/gpusrv/gpusrv/protocol"
)

// headerBytes is the size of the little-endian header before each body:
//
//	length[4] op[2] files[2] seq[8]
const headerBytes = 16

// Header introduces a message.
type Header struct {
	Op    Op
	Files int    // descriptors sent with, or before, the header's first byte
	Seq   uint64 // a reply carries its request's; 0 on a request with no reply
}

// FrameMessages holds one of each request that a steady frame sends, for reuse by the client or the server. A new
// message for each request would be a heap allocation, since msgpack takes its address.
type FrameMessages struct {
	Draw      Draw
	EditScene EditScene
	SetWindow SetWindow
	Sync      Sync
}

// Encoder frames messages into a buffer. The zero value is ready to use, and
// must not be copied afterwards.
type Encoder struct {
	bytes.Buffer
	body *msgpack.Encoder
}

// Encode appends one message. A field tagged omitempty makes it allocate, so FrameMessages have no such field.
func (e *Encoder) Encode(m Message, seq uint64, files int) { e.EncodeAs(OpOf(m), m, seq, files) }

// EncodeAs is Encode for a pointer to any plain struct, such as a worker's job.
func (e *Encoder) EncodeAs(op Op, m any, seq uint64, files int) {
	if e.body == nil {
		e.body = msgpack.NewEncoder(&e.Buffer)
		e.body.UseCompactInts(true)
	}
	start := e.Len()
	e.Write(make([]byte, headerBytes))
	if err := e.body.Encode(m); err != nil {
		panic(err) // messages are plain structs, and a buffer takes every write
	}
	frame := e.Bytes()[start:]
	binary.LittleEndian.PutUint32(frame, uint32(len(frame)-headerBytes))
	binary.LittleEndian.PutUint16(frame[4:], uint16(op))
	binary.LittleEndian.PutUint16(frame[6:], uint16(files))
	binary.LittleEndian.PutUint64(frame[8:], seq)
}

// decoder reads message bodies.
type decoder struct {
	source bytes.Reader
	body   *msgpack.Decoder
}

func (d *decoder) rewind(body []byte) {
	d.source.Reset(body)
	if d.body == nil {
		d.body = msgpack.NewDecoder(&d.source)
	}
}

// decode validates the body's structure before it fills m, because msgpack allocates an array at the length that the
// input claims, and recurses as deep as the input nests.
func (d *decoder) decode(body []byte, m Message) error {
	d.rewind(body)
	err := d.walk(1)
	if err == nil && d.source.Len() > 0 {
		err = errors.New("bytes follow the body")
	}
	if err == nil {
		d.rewind(body)
		err = d.body.Decode(m)
	}
	if err != nil && !errors.Is(err, protocol.CodeLimit) {
		return Errorf(protocol.CodeMalformed, "a %T cannot be read: %v", m, err)
	}
	return err
}

func (d *decoder) walk(depth int64) error {
	code, err := d.body.PeekCode()
	if err != nil {
		return err
	}
	var children int
	switch {
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		children, err = d.body.DecodeMapLen()
		children *= 2
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		children, err = d.body.DecodeArrayLen()
	default:
		return d.body.Skip()
	}
	if err == nil {
		err = CheckLimit("message nesting", depth, MaxNesting)
	}
	for ; err == nil && children > 0; children-- {
		err = d.walk(depth + 1)
	}
	return err
}
