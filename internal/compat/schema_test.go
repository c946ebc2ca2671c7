package compat

import (
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// TestSchema holds every field of every message, every record's layout and every numbered constant.
func TestSchema(t *testing.T) { Check(t, "wire.txt", schema(t)) }

func schema(t *testing.T) []string {
	d := description{pkg: load(t, "../wire")}
	scope := d.pkg.Scope()
	message := scope.Lookup("Message").Type().Underlying().(*types.Interface)
	for _, name := range scope.Names() {
		switch o := scope.Lookup(name).(type) {
		case *types.Const:
			if _, named := o.Type().(*types.Named); named && o.Exported() {
				d.object(o)
			}
		case *types.TypeName:
			if types.Implements(types.NewPointer(o.Type()), message) {
				d.add("message %s", name)
				d.encoding(name, o.Type())
			} else if s, ok := o.Type().Underlying().(*types.Struct); ok && o.Exported() && packed(s) {
				d.record(name, s)
			}
		}
	}
	return d.lines
}

// encoding gives a line to each msgpack value, by the keys that lead to it.
func (d *description) encoding(path string, t types.Type) {
	switch t := t.Underlying().(type) {
	case *types.Pointer:
		d.encoding(path, t.Elem())
	case *types.Slice:
		d.encoding(path+"[]", t.Elem())
	case *types.Array:
		d.encoding(path+"[]", t.Elem())
	case *types.Map:
		d.encoding(path+".*", t.Elem())
	case *types.Struct:
		for i := range t.NumFields() {
			key, _, _ := strings.Cut(reflect.StructTag(t.Tag(i)).Get("msgpack"), ",")
			if f := t.Field(i); key == "" && f.Exported() {
				d.encoding(path+"."+f.Name(), f.Type())
			} else if f.Exported() && key != "-" {
				d.encoding(path+"."+key, f.Type())
			}
		}
	default:
		d.add("%s %s", path, t)
	}
}

// record gives a line to the size of what crosses as it lies in memory, and one to each field.
func (d *description) record(name string, s *types.Struct) {
	sizes, fields := types.SizesFor("gc", "amd64"), slices.Collect(s.Fields())
	d.add("record %s of %d bytes", name, sizes.Sizeof(s))
	for i, offset := range sizes.Offsetsof(fields) {
		if f := fields[i]; f.Exported() {
			d.add("%s.%s %s at %d", name, f.Name(), d.spell(f.Type()), offset)
		}
	}
}

// packed reports whether t is made of numbers whose size is the same everywhere.
func packed(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&(types.IsNumeric|types.IsBoolean) != 0 && t.Kind() != types.Int && t.Kind() != types.Uint
	case *types.Array:
		return packed(t.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return !packed(f.Type()) })
	}
	return false
}
