package gltf

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/internal/wire"
)

func (d *document) parse(text []byte) error {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return errors.New("not a glTF file: it is neither GLB nor a JSON object")
	}
	if err := wire.CheckLimit("commas in a model's JSON", int64(bytes.Count(text, []byte(","))), wire.MaxModelCommas); err != nil {
		return err
	}
	err := json.Unmarshal(text, d)
	if err == nil {
		return d.checkSupport()
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d of the JSON: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	}
	// Another version, or an extension, may be why the types are not those expected.
	if json.Unmarshal(text, &d.header) == nil && d.checkSupport() != nil {
		return d.checkSupport()
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: found %s, where %s belongs", propertyName(wrong.Field), wrong.Value, typeName(wrong.Type))
	}
	return err
}

// propertyName spells a path of Go's fields as the file does.
func propertyName(field string) string {
	words := strings.Split(strings.TrimPrefix(field, "header."), ".")
	for i, word := range words {
		if word == "URI" {
			words[i] = "uri"
		} else if word != "" && !strings.Contains(word, "_") {
			words[i] = strings.ToLower(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, ".")
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Int64:
		return "a whole number from 0"
	case reflect.Float32, reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "a " + t.Kind().String()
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
	if lacking := slices.DeleteFunc(slices.Clone(h.ExtensionsRequired), isRead); len(lacking) > 0 {
		return fmt.Errorf("the model requires the extension %s: %w", strings.Join(lacking, " and "), errors.ErrUnsupported)
	}
	return nil
}

func isRead(extension string) bool {
	switch extension {
	case "KHR_materials_unlit", "KHR_materials_emissive_strength", "KHR_materials_pbrSpecularGlossiness",
		"KHR_texture_transform", "KHR_mesh_quantization", "EXT_texture_webp":
		return true
	}
	return false
}

// natural is an index, a size or a code. It has at most 40 bits, so that no sum of them,
// or product with a stride, overflows.
type natural int64

// UnmarshalJSON takes 3.0 and 3e2 too, as the specification asks.
func (n *natural) UnmarshalJSON(text []byte) error {
	v, err := strconv.ParseFloat(string(text), 64)
	if err != nil || v < 0 || v >= 1<<40 || v != math.Trunc(v) {
		return &json.UnmarshalTypeError{Value: fmt.Sprintf("%.24s", text), Type: reflect.TypeFor[natural]()}
	}
	*n = natural(v)
	return nil
}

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
