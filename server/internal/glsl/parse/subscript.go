package parse

import (
	"strings"

	"github.com/gpusrv/gpusrv/server/internal/glsl/fold"
	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

// subscript reads an index in brackets. It refuses one whose range it cannot find.
func (p *parser) subscript(base expression) expression {
	open := p.expect("[")
	index := p.expression()
	site := Index{Open: open, Close: p.expect("]"), Unsigned: index.Type.Kind == types.Uint, Length: p.length(&base)}
	element, _ := base.Type.Elements()
	if element.Kind == types.Void {
		p.fail("only an array, a vector or a matrix takes an index")
	}
	if !index.Type.IsIndex() {
		p.fail("an index must be an int or a uint")
	}
	e := expression{Value: fold.Value{Type: element}, variable: base.variable, element: base.element}
	if index.Scalars != nil {
		if at := index.Scalars[0]; at < 0 || at >= 1<<31 || site.Length > 0 && at >= float64(site.Length) {
			p.fail("the index %.0f is out of range", at)
		}
	}
	switch {
	case base.runtimeSized:
		site.Block, site.Element = base.variable.Block, int(base.element)
		if index.bounds != exactly(0) { // a binding always has one element
			p.subscripts = append(p.subscripts, subscript{Index: site})
		}
	case index.Scalars != nil:
		at := p.constant(&index, site.Open, site.Close)
		if site.Length == 0 { // the index gives the array its size
			p.types.Array(element, at+1)
		}
		e.Value = base.Part(element, at*element.Scalars())
		if base.isWhole() {
			e.element = int32(at)
		}
	case p.isOwnVertex(&base, &index):
	case site.Length == 0:
		p.fail("an array with no size takes only a constant index")
	default:
		p.subscripts = append(p.subscripts, subscript{site, index.bounds})
	}
	return e
}

// isWhole reports whether e is a variable, and not a part of one.
func (e *expression) isWhole() bool { return e.variable != nil && e.Type == e.variable.Type }

// perVertex returns whether e is an input or an output with an element for each vertex, or else Private.
func (e *expression) perVertex() Storage {
	switch v := e.variable; {
	case !e.isWhole() || v.perPatch || v.Block != nil && v.Block.Instance == nil:
		return Private
	case v.Name == "gl_in":
		return Input
	case v.Name == "gl_out":
		return Output
	default:
		return v.Storage
	}
}

// isOwnVertex reports whether a tessellation control shader indexes an output by gl_InvocationID, which is in range.
// GLSL takes no other spelling in a write.
func (p *parser) isOwnVertex(base, index *expression) bool {
	return p.config.Stage == TessControl && base.perVertex() == Output && index.isWhole() && index.variable.Name == "gl_InvocationID" &&
		(base.Type.Unsized() || base.Type.Kind == types.Array && base.Type.Length >= p.outputVertices)
}

// length returns the elements of e, which a stage may imply, or 0 if they are not known.
func (p *parser) length(e *expression) int {
	stage, storage := p.config.Stage, e.perVertex()
	switch _, n := e.Type.Elements(); {
	case !e.Type.Unsized():
		return n
	case stage == Geometry && storage == Input:
		return p.inputVertices
	case stage == TessControl && storage == Output:
		return p.outputVertices
	case (stage == TessControl || stage == TessEvaluation) && storage == Input:
		return p.config.Constants["gl_MaxPatchVertices"]
	}
	return 0
}

// selection reads what follows a dot.
func (p *parser) selection(base expression) expression {
	name := p.name()
	if name == "length" && p.accept("(") {
		p.expect(")")
		if base.variable != nil {
			base.variable.uses--
		}
		n := p.length(&base)
		if n == 0 {
			return typed(types.Scalar(types.Int))
		}
		return expression{Value: fold.New(types.Scalar(types.Int), float64(n))}
	}
	if base.Type.Kind != types.Struct {
		return p.swizzle(&base, name)
	}
	i, found := base.Type.Position(name)
	if !found {
		p.fail("there is no member %.80s", name)
	}
	m, v := base.Type.Members[i], base.variable
	return expression{
		Value: base.Part(m.Type, m.First), variable: v, element: base.element,
		runtimeSized: v != nil && v.Block != nil && v.Block.Type == base.Type && v.Block.isRuntimeSized(i),
	}
}

func (p *parser) swizzle(base *expression, letters string) expression {
	if base.Type.Columns != 1 || len(letters) > 4 {
		p.fail("there is no member %.80s", letters)
	}
	var scalars []float64
	component := 0
	for _, letter := range []byte(letters) {
		component = strings.IndexByte("xyzwrgbastpq", letter) % 4
		if component < 0 || component >= int(base.Type.Rows) {
			p.fail("there is no component %s", letters)
		}
		if base.Scalars != nil {
			scalars = append(scalars, base.Scalars[component])
		}
	}
	e := expression{Value: fold.Value{Type: types.Vector(base.Type.Kind, len(letters)), Scalars: scalars}, variable: base.variable}
	if len(letters) == 1 && base.isWhole() && p.DeclaresGroup {
		switch base.variable.Name {
		case "gl_LocalInvocationID":
			e.bounds = below(p.Group[component])
		case "gl_WorkGroupSize":
			e.bounds = exactly(p.Group[component])
		}
	}
	return e
}
