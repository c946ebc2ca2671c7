package parse

import (
	"slices"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/glsl/preprocess"
	"github.com/gpusrv/gpusrv/server/internal/glsl/refuse"
	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

// functionDeclaration reads a prototype or a definition, from its name on.
func (p *parser) functionDeclaration(q *qualifiers, result types.Type) {
	start, outer, isGlobal := p.at, p.function, p.isGlobal()
	read := &Function{Result: result, line: p.peek(0).Line, name: p.name()}
	p.function = read
	p.openScope()
	outs := p.parameters(read)
	p.FunctionNames = append(p.FunctionNames, start)
	if read.name == "main" && (result.Kind != types.Void || len(read.parameters) > 0) {
		p.fail("main must be void, and take nothing")
	}
	f := read
	if !q.subroutine {
		f = p.overload(read)
	}
	if isGlobal && p.is("{") {
		f.cost, f.Open, f.line, p.function = read.cost, p.at, read.line, f
		for _, v := range outs {
			v.Ready = p.at
		}
		if endsInReturn := p.statements(false); f.returns && !endsInReturn {
			f.OpenEnd = p.at - 1
		}
		f.cost.tokens = int64(p.at - start)
		if f.name == "main" {
			p.Main = f
		}
	} else {
		p.expect(";")
	}
	p.closeScope()
	p.function = outer
	if q.subroutine {
		t := p.types.Opaque(subroutinePrefix + f.name)
		p.subroutines[t] = f
		p.declare(f.name, symbol{typ: t})
	}
	for _, subroutine := range q.implements {
		subroutine.calls = append(subroutine.calls, f)
	}
}

// parameters declares a function's parameters, and returns those that start with no value.
func (p *parser) parameters(f *Function) (outs []*Variable) {
	p.expect("(")
	if p.is("void", ")") {
		p.at++
	}
	for more := !p.is(")"); more; more = p.accept(",") {
		q := p.qualifiers()
		t, name := p.typeSpecifier(), ""
		if p.peek(0).Kind == preprocess.Name {
			name = p.name()
			t = p.dimensions(t)
		}
		isOut := q.storage == Output
		f.parameters = append(f.parameters, parameter{typ: t, reads: !isOut, writes: isOut || q.inOut})
		f.cost.bytes += arrayBytes(t)
		if name == "" {
			continue
		}
		v := p.newVariable(&qualifiers{}, name, t)
		v.Unset, v.owner = isOut, nil
		if isOut {
			outs = append(outs, v)
		}
	}
	p.expect(")")
	f.cost.bytes += arrayBytes(f.Result)
	return outs
}

// overload returns the function that was first declared with f's name and parameters.
func (p *parser) overload(f *Function) *Function {
	for _, other := range p.overloads[f.name] {
		p.steps.Spend(1 + len(f.parameters))
		if slices.EqualFunc(f.parameters, other.parameters, func(a, b parameter) bool { return a.typ == b.typ }) {
			if f.Result != other.Result || !slices.Equal(f.parameters, other.parameters) {
				p.fail("%.80s does not match its earlier declaration", f.name)
			}
			return other
		}
	}
	p.noteName(f.name)
	p.overloads[f.name], p.Functions = append(p.overloads[f.name], f), append(p.Functions, f)
	return f
}

// cost is the size of a function, and of its arrays.
type cost struct{ tokens, bytes int64 }

// arrayBytes is 0 for a type with no array, which a driver keeps in registers.
func arrayBytes(t types.Type) int64 {
	if !t.HasArray() {
		return 0
	}
	return int64(t.Bytes())
}

type visit uint8

const (
	unvisited visit = iota
	visiting
	visited
)

// checkCosts refuses recursion, and a shader that is too large once the driver has inlined its calls.
func (p *parser) checkCosts() {
	for _, v := range p.Variables {
		if v.owner != nil && v.Used() {
			v.owner.cost.bytes += arrayBytes(v.Type)
		}
	}
	if p.Main != nil {
		p.globals.calls = append(p.globals.calls, p.Main)
	}
	for _, f := range p.Functions {
		f.inline()
	}
	p.globals.inline()
	total := p.globals.cost
	if p.Main == nil { // another shader of the same stage may call any of them
		for _, f := range p.Functions {
			total = cost{max(total.tokens, f.cost.tokens), max(total.bytes, f.cost.bytes)}
		}
	}
	refuse.IfOver("tokens in a shader with its calls inlined", total.tokens, wire.MaxInlinedTokens)
	refuse.IfOver("bytes of an invocation's arrays", total.bytes, wire.MaxPrivateBytes)
	p.PrivateBytes = total.bytes
}

// inline adds the cost of f's calls to its own.
func (f *Function) inline() {
	if f.visit == visiting {
		refuse.At(f.line, "%.80s is recursive", f.name)
	}
	if f.visit == visited {
		return
	}
	f.visit = visiting
	for _, callee := range f.calls {
		callee.inline()
		const most = 1 << 60 // so that the sums cannot overflow
		f.cost = cost{min(f.cost.tokens+callee.cost.tokens, most), min(f.cost.bytes+callee.cost.bytes, most)}
	}
	f.visit = visited
}
