package compat

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Exports returns a line for each fact about the package in dir that a program can depend on. It
// fails if one mentions an internal package, so an alias leads only to what has a record too.
func Exports(t *testing.T, dir string) []string {
	t.Helper()
	d := description{pkg: load(t, dir)}
	for _, name := range d.pkg.Scope().Names() {
		if token.IsExported(name) {
			d.object(d.pkg.Scope().Lookup(name))
		}
	}
	for _, line := range d.lines {
		if strings.Contains(line, "/internal/") {
			t.Errorf("an application cannot name a part of this: %s", line)
		}
	}
	return d.lines
}

func load(t *testing.T, dir string) *types.Package {
	t.Helper()
	// The test cache sees only the files that this process looks at.
	sources, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, source := range sources {
		_, _ = os.Stat(source)
	}
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}")
	list.Dir, list.Stderr = dir, t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	path, file, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
	pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(file) }).Import(path)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

type description struct {
	pkg   *types.Package
	lines []string
}

func (d *description) add(format string, args ...any) {
	d.lines = append(d.lines, strings.TrimSpace(fmt.Sprintf(format, args...)))
}

func (d *description) object(o types.Object) {
	switch o := o.(type) {
	case *types.Const:
		d.add("const %s %s = %s", o.Name(), d.spell(o.Type()), o.Val().ExactString())
	case *types.Var:
		d.add("var %s %s", o.Name(), d.spell(o.Type()))
	case *types.Func:
		d.add("func %s%s", o.Name(), d.signature(o.Signature()))
	case *types.TypeName:
		if named, ok := o.Type().(*types.Named); ok && !o.IsAlias() {
			d.named(named)
		} else {
			d.add("type %s = %s", o.Name(), d.spell(types.Unalias(o.Type())))
		}
	}
}

func (d *description) named(n *types.Named) {
	name := n.Obj().Name()
	switch under := n.Underlying().(type) {
	case *types.Struct:
		d.structure(n, under)
	case *types.Interface:
		if !sealed(under) {
			d.add("type %s %s", d.spell(n), d.spell(under))
			return
		}
		d.add("type %s interface{...}", d.spell(n))
	default:
		d.add("type %s %s", d.spell(n), d.spell(under))
	}
	values, pointers := types.NewMethodSet(n), types.NewMethodSet(types.NewPointer(n))
	methods := pointers
	if types.IsInterface(n) {
		methods = values
	}
	receiver := func(m *types.Func) string {
		if values.Lookup(m.Pkg(), m.Name()) != nil {
			return name
		}
		return "*" + name
	}
	for selection := range methods.Methods() {
		if m := selection.Obj().(*types.Func); m.Exported() {
			d.add("func (%s) %s%s", receiver(m), m.Name(), d.signature(m.Signature()))
		}
	}
	lacks := func(m *types.Func) bool {
		own := pointers.Lookup(m.Pkg(), m.Name())
		return own == nil || !types.Identical(own.Type(), m.Type())
	}
	for _, other := range d.pkg.Scope().Names() {
		i, ok := d.pkg.Scope().Lookup(other).Type().Underlying().(*types.Interface)
		if ok && token.IsExported(other) && sealed(i) && !slices.ContainsFunc(slices.Collect(i.Methods()), lacks) {
			d.add("%s implements %s", receiver(i.Method(0)), other)
		}
	}
}

// structure gives one line to a struct whose literals need not name their fields, since that can
// never gain one, and otherwise a line to each field.
func (d *description) structure(n *types.Named, s *types.Struct) {
	if fields := slices.Collect(s.Fields()); len(fields) > 0 && !slices.ContainsFunc(fields, func(f *types.Var) bool { return !f.Exported() }) {
		d.add("type %s %s", d.spell(n), d.spell(s))
		return
	}
	d.add("type %s struct{...}", d.spell(n))
	// One with methods on its pointer is not passed by value.
	if types.Comparable(n) && types.NewMethodSet(n).Len() == types.NewMethodSet(types.NewPointer(n)).Len() {
		d.add("%s is comparable", n.Obj().Name())
	}
	for i := range s.NumFields() {
		if f := s.Field(i); f.Exported() && f.Embedded() {
			d.add("%s embeds %s %s", n.Obj().Name(), d.spell(f.Type()), s.Tag(i))
		} else if f.Exported() {
			d.add("field %s.%s %s %s", n.Obj().Name(), f.Name(), d.spell(f.Type()), s.Tag(i))
		}
	}
}

// sealed reports whether only the package can implement i, which may therefore grow.
func sealed(i *types.Interface) bool {
	return slices.ContainsFunc(slices.Collect(i.Methods()), func(m *types.Func) bool { return !m.Exported() })
}

// signature leaves the names of parameters out, which are free to change.
func (d *description) signature(s *types.Signature) string {
	unnamed := func(vars *types.Tuple) *types.Tuple {
		var list []*types.Var
		for v := range vars.Variables() {
			list = append(list, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(list...)
	}
	var generic []string
	for p := range s.TypeParams().TypeParams() {
		generic = append(generic, d.spell(p)+" "+d.spell(p.Constraint()))
	}
	text := strings.TrimPrefix(d.spell(types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic())), "func")
	if generic != nil {
		return "[" + strings.Join(generic, ", ") + "]" + text
	}
	return text
}

func (d *description) spell(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		switch {
		case p == d.pkg:
			return ""
		case strings.Contains(p.Path(), "/internal/"):
			return p.Path()
		}
		return p.Name()
	})
}
