package gltf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// unpack returns a file's JSON and, if it is a GLB that has one, its binary chunk.
//
//	"glTF" version length, then chunks: length "JSON" text, length "BIN\0" bytes, others
func unpack(file []byte) (text, bin []byte, err error) {
	const header, chunkHeader = 12, 8
	if !bytes.HasPrefix(file, []byte("glTF")) {
		return file, nil, nil
	}
	if len(file) < header {
		return nil, nil, errors.New("the GLB file ends within its header")
	}
	if version := binary.LittleEndian.Uint32(file[4:]); version != 2 {
		return nil, nil, fmt.Errorf("GLB version %d: %w", version, errors.ErrUnsupported)
	}
	length := int(binary.LittleEndian.Uint32(file[8:]))
	if length > len(file) {
		return nil, nil, fmt.Errorf("the GLB file is cut short: it has %d bytes of %d", len(file), length)
	}
	for at, chunk := header, 0; at+chunkHeader <= length; chunk++ {
		size, kind := int(binary.LittleEndian.Uint32(file[at:])), string(file[at+4:at+chunkHeader])
		at += chunkHeader
		if size > length-at {
			return nil, nil, fmt.Errorf("GLB chunk %d has %d bytes, where the file has %d left", chunk, size, length-at)
		}
		switch {
		case kind == "JSON" && chunk == 0:
			text = bytes.TrimRight(file[at:at+size], "\x00") // some writers pad with these, for spaces
		case kind == "BIN\x00" && bin == nil:
			bin = file[at : at+size]
		}
		at += size
	}
	if text == nil {
		return nil, nil, errors.New("the GLB file does not start with a JSON chunk")
	}
	return text, bin, nil
}
