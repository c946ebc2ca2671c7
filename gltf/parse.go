package gltf

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

func (d *document) parse(text []byte) error {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return errors.New("not a glTF file: it is neither GLB nor a JSON object")
	}
	if err := wire.CheckLimit("commas in a model's JSON", int64(bytes.Count(text, []byte(","))), wire.MaxModelCommas); err != nil {
		return err
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(struct{}))); ok {
		return fmt.Errorf("line %d of the JSON: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), syntax)
	}
	err := decode(text, d)
	// Another version, or an extension, may be why the types are not those expected.
	if err == nil || decode(text, &d.header) == nil {
		return cmp.Or(d.checkSupport(), err)
	}
	return err
}

func (h *header) checkSupport() error {
	switch major, _, _ := strings.Cut(h.Asset.Version, "."); {
	case h.Asset.Version == "":
		return errors.New("not a glTF file: it has no asset.version")
	case major != "2":
		return fmt.Errorf("glTF version %q: %w", h.Asset.Version, errors.ErrUnsupported)
	case cmp.Or(h.Asset.MinVersion, "2.0") != "2.0":
		return fmt.Errorf("glTF version %q: %w", h.Asset.MinVersion, errors.ErrUnsupported)
	}
	if lacking := slices.DeleteFunc(slices.Clone(h.ExtensionsRequired), isSupported); len(lacking) > 0 {
		return fmt.Errorf("the model requires the extension %s: %w", strings.Join(lacking, " and "), errors.ErrUnsupported)
	}
	return nil
}

func isSupported(extension string) bool {
	switch extension {
	case "KHR_materials_unlit", "KHR_materials_emissive_strength", "KHR_materials_pbrSpecularGlossiness",
		"KHR_texture_transform", "KHR_mesh_quantization", "EXT_texture_webp":
		return true
	}
	return false
}

// natural is an index, a size or a code. It has at most naturalBits, so that no sum of them,
// or product with a stride, overflows.
type natural int64

const naturalBits = 40

// or returns an optional property, or its default.
func or[T natural | float32](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

// fill replaces the default in dst with an optional property, which must be as long.
func fill(dst []float32, name string, given []float32) error {
	if given != nil && len(given) != len(dst) {
		return fmt.Errorf("%s has %d numbers, not %d", name, len(given), len(dst))
	}
	copy(dst, given)
	return nil
}

// splitGLB returns a file's JSON and, if it is a GLB that has one, its binary chunk.
//
//	"glTF" version length, then chunks: length "JSON" text, length "BIN\0" bytes, others
func splitGLB(file []byte) (text, bin []byte, err error) {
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
			text = bytes.TrimRight(file[at:at+size], "\x00") // Some writers pad with NULs instead of spaces.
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
