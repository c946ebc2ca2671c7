package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/server/internal/glsl/fold"
	"github.com/gpusrv/gpusrv/server/internal/glsl/preprocess"
	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

// atDeclaration tells a declaration from an expression, which may start with a constructor.
func (p *parser) atDeclaration() bool {
	if p.atQualifier() || p.is("struct") || p.is("precision") && !p.isDeclared("precision") {
		return true
	}
	if _, isType := p.typeNamed(p.peek(0).Text); !isType {
		return false
	}
	ahead := 1
	for depth := 0; p.peek(ahead).Kind != preprocess.End && (depth > 0 || p.peek(ahead).Text == "["); ahead++ {
		depth += strings.Count(p.peek(ahead).Text, "[") - strings.Count(p.peek(ahead).Text, "]")
	}
	return p.peek(ahead).Text != "("
}

// declaration reads any declaration, or a function's definition. It returns the variables of a list of declarators.
func (p *parser) declaration() []*Variable {
	if !p.isDeclared("precision") && p.accept("precision") {
		p.qualifiers()
		p.typeSpecifier()
		p.expect(";")
		return nil
	}
	q := p.qualifiers()
	_, isType := p.typeNamed(p.peek(0).Text)
	switch {
	case p.is("struct") || !q.any:
	case p.accept(";"):
		p.setLayout(&q)
		return nil
	case p.peek(1).Text == "{":
		p.block(&q)
		return nil
	case !isType && (p.peek(1).Text == ";" || p.peek(1).Text == ","): // such as "invariant gl_Position;"
		p.qualify()
		return nil
	}
	t := p.typeSpecifier()
	if p.peek(1).Text == "(" {
		p.functionDeclaration(&q, t)
		return nil
	}
	var list []*Variable
	for more := !p.is(";"); more; more = p.accept(",") {
		list = append(list, p.declarator(&q, t))
	}
	p.endDeclaration(list)
	return list
}

// qualify reads the variables that a declaration gives another qualifier. They must not be set before it.
func (p *parser) qualify() {
	var list []*Variable
	for more := true; more; more = p.accept(",") {
		if v := p.visible[p.name()].variable; v != nil && v.Unset && !v.Used() {
			v.Next, list = 0, append(list, v)
		}
	}
	p.endDeclaration(list)
}

func (p *parser) endDeclaration(list []*Variable) {
	end := p.expect(";")
	for _, v := range list {
		if !v.Used() {
			v.Ready = end
		}
	}
}

func (p *parser) typeSpecifier() types.Type {
	if p.accept("struct") {
		name := ""
		if !p.is("{") {
			name = p.name()
		}
		t := p.members()
		if name != "" {
			p.declare(name, symbol{typ: t})
		}
		return p.dimensions(t)
	}
	t, isType := p.typeNamed(p.peek(0).Text)
	if !isType {
		p.expected("a type")
	}
	p.at++
	return p.dimensions(t)
}

// dimensions reads any sizes in brackets, of which the first is the outermost.
func (p *parser) dimensions(t types.Type) types.Type {
	var lengths []int
	for p.accept("[") {
		length := 0
		if !p.is("]") {
			length = p.size()
		}
		lengths = append(lengths, length)
		p.expect("]")
	}
	for _, length := range slices.Backward(lengths) {
		t = p.types.Array(t, length)
	}
	return t
}

// size reads a constant expression that is above 0.
func (p *parser) size() int {
	before := p.at - 1
	e := p.conditional()
	if !e.Type.IsIndex() || e.Scalars == nil || e.Scalars[0] < 1 || e.Scalars[0] >= 1<<31 {
		p.fail("a size must be a constant whole number above 0")
	}
	return p.constant(&e, before, p.at)
}

// members reads the braces of a struct or a block.
func (p *parser) members() types.Type {
	p.depth.Enter()
	defer p.depth.Leave()
	var members []types.Member
	p.expect("{")
	for len(members) == 0 || !p.accept("}") {
		p.qualifiers()
		t := p.typeSpecifier()
		for more := true; more; more = p.accept(",") {
			members = append(members, types.Member{Name: p.name(), Type: p.dimensions(t)})
		}
		p.expect(";")
	}
	return types.NewStruct(members)
}

func (p *parser) block(q *qualifiers) {
	b := &Block{Name: p.name(), Storage: q.storage, ReadOnly: q.readOnly, Type: p.members()}
	if !p.isGlobal() || q.storage == Private || q.storage == Shared {
		p.fail("the block %.80s must be global, and in, out, uniform or buffer", b.Name)
	}
	add := func(name string, t types.Type) *Variable {
		v := p.newVariable(q, name, t)
		v.Block, v.Ready = b, p.at
		return v
	}
	if p.is(";") {
		for i, m := range b.Type.Members {
			add(m.Name, m.Type).runtimeSized = b.isRuntimeSized(i)
		}
	} else {
		b.Instance = add(p.name(), p.dimensions(b.Type))
	}
	b.End = p.expect(";")
	p.Blocks = append(p.Blocks, b)
}

func (b *Block) isRuntimeSized(member int) bool {
	return b.Storage == Buffer && member == len(b.Type.Members)-1 && b.Type.Members[member].Type.Unsized()
}

// declarator reads a variable's name, sizes and initialiser. Its scope starts after them.
func (p *parser) declarator(q *qualifiers, t types.Type) *Variable {
	name := p.name()
	t = p.dimensions(t)
	if !p.accept("=") {
		v := p.newVariable(q, name, t)
		v.Next = p.at
		return v
	}
	e := p.initialiser(t)
	v := p.newVariable(q, name, p.sized(t, e.Type))
	v.Unset = false
	if q.constant {
		v.scalars = e.Convert(v.Type).Scalars
	}
	if v.scalars != nil && v.Type.IsIndex() {
		v.bounds = e.bounds
	} else if v.Type.IsIndex() && !v.Global && !p.inCase {
		v.bounds = p.unlessWritten(e.bounds, v)
	}
	return v
}

// newVariable declares a variable. To declare one again in the same scope gives a size to an array that has none, or
// qualifies a built-in variable; the driver refuses anything else.
func (p *parser) newVariable(q *qualifiers, name string, t types.Type) *Variable {
	old := p.visible[name].variable
	if p.isGlobal() && strings.HasPrefix(name, "gl_") {
		old = p.variable(name)
	}
	if old != nil && p.visible[name].level == len(p.starts)+1 && (old.Storage == Builtin || old.Type.Unsized()) {
		if old.Type.Unsized() && t.Kind == types.Array {
			old.Type = t
		}
		notReady([]*Variable{old})
		return old
	}
	v := &Variable{Name: name, Type: t, Storage: q.storage, Global: p.isGlobal(), perPatch: q.perPatch}
	if q.storage == Private {
		v.owner = p.function
	}
	v.Unset = !q.constant && (q.storage == Private || q.storage == Output)
	p.declare(name, symbol{variable: v})
	p.Variables = append(p.Variables, v)
	return v
}

// sized fills in the sizes that a type leaves out, from its initialiser's type.
func (p *parser) sized(t, from types.Type) types.Type {
	if t == from || t.Kind != types.Array || from.Kind != types.Array {
		return t
	}
	p.steps.Spend(1)
	return p.types.Array(p.sized(t.Element, from.Element), cmp.Or(t.Length, from.Length))
}

func (p *parser) initialiser(t types.Type) expression {
	if !p.accept("{") {
		return p.assignment()
	}
	p.depth.Enter()
	defer p.depth.Leave()
	var parts []fold.Value
	for len(parts) == 0 || p.accept(",") && !p.is("}") {
		parts = append(parts, p.initialiser(partType(t, len(parts))).Value)
	}
	p.expect("}")
	return p.construct(t, parts)
}

// partType returns the type of a member or an element, or void if there is none.
func partType(t types.Type, i int) types.Type {
	if t.Kind == types.Struct && i < len(t.Members) {
		return t.Members[i].Type
	}
	element, _ := t.Elements()
	return element
}
