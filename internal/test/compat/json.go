package compat

import (
	"cmp"
	"encoding"
	"reflect"
	"strings"
)

// JSON returns a line for each value in what a command prints as a T: its path as jq has it, with *
// for the keys of a map, and its type.
func JSON[T any](command string) []string { return shape(command+" ", reflect.TypeFor[T](), "") }

func shape(path string, t reflect.Type, note string) (lines []string) {
	kind := "integer"
	switch t.Kind() {
	case reflect.Pointer:
		return shape(path, t.Elem(), cmp.Or(note, " or null"))
	case reflect.Struct:
		kind, lines = "object", members(path, t)
	case reflect.Map:
		kind, lines = "object", shape(path+".*", t.Elem(), "")
	case reflect.Slice, reflect.Array:
		kind, lines = "array", shape(path+"[]", t.Elem(), "")
	case reflect.String:
		kind = "string"
	case reflect.Bool:
		kind = "boolean"
	case reflect.Float32, reflect.Float64:
		kind = "number"
	}
	if t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		kind, lines = "string", nil
	}
	if lines != nil && note == "" { // its members' paths say what it is
		return lines
	}
	return append([]string{path + " " + kind + note}, lines...)
}

func members(path string, t reflect.Type) (lines []string) {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "":
			lines = append(lines, shape(path, f.Type, "")...)
		case f.IsExported() && name != "-" && strings.Contains(options, "omit"):
			lines = append(lines, shape(path+"."+cmp.Or(name, f.Name), f.Type, " or absent")...)
		case f.IsExported() && name != "-":
			lines = append(lines, shape(path+"."+cmp.Or(name, f.Name), f.Type, "")...)
		}
	}
	return lines
}
