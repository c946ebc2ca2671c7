// Package npy reads and writes the header of NumPy's .npy files, and converts between the
// orders of their bytes and elements.
//
// A file is "\x93NUMPY", a major and a minor version, the length of some text in two bytes
// (from version 2, four), that text, and the elements. The text is a Python dictionary.
package npy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const magic = "\x93NUMPY"

// Header is what a file says of its array.
type Header struct {
	Elem      protocol.Elem
	Dims      []int
	Fortran   bool  // the first index varies fastest
	BigEndian bool  // never for single bytes
	Offset    int64 // of the first element
}

func refuse(format string, args ...any) error {
	return wire.Errorf(protocol.CodeFile, format, args...)
}

// Read takes a header from r, and nothing after it.
func Read(r io.Reader) (Header, error) {
	start, err := io.ReadAll(io.LimitReader(r, int64(len(magic))))
	switch {
	case err != nil:
		return Header{}, err
	case bytes.HasPrefix(start, []byte("PK\x03\x04")) || bytes.HasPrefix(start, []byte("PK\x05\x06")):
		return Header{}, refuse("it is a zip archive, as .npz is, and not a .npy file: load one of its members")
	case len(start) > 1 && start[0] == 0x80 && start[1] >= 2 && start[1] <= 5:
		return Header{}, refuse("it is a Python pickle, and not a .npy file")
	case len(start) == 0:
		return Header{}, refuse("it is empty, so it is not a .npy file")
	case !strings.HasPrefix(magic, string(start)):
		return Header{}, refuse("it is not a .npy file: it starts with %q", start)
	}
	version, err := readPart(r, 2)
	if err != nil {
		return Header{}, err
	}
	if version[0] < 1 || version[0] > 3 || version[1] != 0 {
		return Header{}, refuse("it is in version %d.%d of the .npy format, and only 1.0, 2.0 and 3.0 are known", version[0], version[1])
	}
	field, err := readPart(r, 2*int64(min(version[0], 2)))
	if err != nil {
		return Header{}, err
	}
	var length [4]byte
	copy(length[:], field)
	size := int64(binary.LittleEndian.Uint32(length[:]))
	if size > wire.MaxNPYHeader {
		return Header{}, refuse("its header claims %d bytes, and %d are allowed", size, wire.MaxNPYHeader)
	}
	text, err := readPart(r, size)
	if err != nil {
		return Header{}, err
	}
	h, err := parse(string(text))
	h.Offset = int64(len(magic) + len(version) + len(field) + len(text))
	return h, err
}

// readPart takes memory only for the bytes that come.
func readPart(r io.Reader, size int64) ([]byte, error) {
	part, err := io.ReadAll(io.LimitReader(r, size))
	if err == nil && int64(len(part)) < size {
		err = refuse("it is truncated: it ends within its header")
	}
	return part, err
}

// Encode returns h as NumPy writes it, in version 1 and padded to a multiple of 64 bytes.
func Encode(h Header) []byte {
	order, fortran := "<", "False"
	if h.Elem.Bytes() == 1 {
		order = "|"
	} else if h.BigEndian {
		order = ">"
	}
	if h.Fortran {
		fortran = "True"
	}
	lengths := make([]string, len(h.Dims))
	for i, n := range h.Dims {
		lengths[i] = strconv.Itoa(n)
	}
	shape := strings.Join(lengths, ", ")
	if len(lengths) == 1 {
		shape += ","
	}
	const before = len(magic) + 4
	text := fmt.Sprintf("{'descr': '%s%s', 'fortran_order': %s, 'shape': (%s), }", order, spellings(h.Elem)[0], fortran, shape)
	text += strings.Repeat(" ", 63-(before+len(text))%64) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text))), text...)
}
