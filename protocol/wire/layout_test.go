package wire

import (
	"encoding/binary"
	"testing"
	"unsafe"
)

// Records cross the wire as they lie in memory, so any padding would be a change
// of protocol.
func TestRecordsHaveTheirDocumentedSize(t *testing.T) {
	for name, size := range map[string][3]int{
		"Command": {12, binary.Size(Command{}), int(unsafe.Sizeof(Command{}))},
		"Quad":    {48, binary.Size(Quad{}), int(unsafe.Sizeof(Quad{}))},
		"TextRun": {80, binary.Size(TextRun{}), int(unsafe.Sizeof(TextRun{}))},
		"Vertex":  {VertexBytes, binary.Size(Vertex{}), int(unsafe.Sizeof(Vertex{}))},
	} {
		if size[1] != size[0] || size[2] != size[0] {
			t.Errorf("%s: want %d bytes, packed and in memory; got %v", name, size[0], size[1:])
		}
	}
}

func TestAFrameByteForByte(t *testing.T) {
	var out Encoder
	out.Encode(&Release{Handle: NewHandle(KindGeometry, 3, 5)}, 7, 2)
	const want = "\x0d\x00\x00\x00" + "\x0d\x00" + "\x02\x00" + "\x07\x00\x00\x00\x00\x00\x00\x00" + "\x81\xa6handle\xce\x08\x30\x00\x05"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
