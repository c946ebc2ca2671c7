package parse

import (
	"slices"

	"github.com/gpusrv/gpusrv/server/internal/glsl/fold"
	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

// maxFolded bounds the components of a shader's constant arrays and structs, which can double with each declaration.
// Later ones count as not constant. A shader that spells out its constants has fewer, by the limit on tokens.
const maxFolded = 1 << 20

// call reads a constructor or a call.
func (p *parser) call(name string) expression {
	if _, isType := p.typeNamed(name); isType {
		t := p.typeSpecifier()
		args := p.arguments()
		e := p.construct(t, values(args))
		if t.IsIndex() && len(args) == 1 {
			e.bounds = args[0].bounds
		}
		return e
	}
	at := p.at
	p.at++
	if !p.is("(") {
		p.fail("%.80s is not declared", name)
	}
	args := p.arguments()
	f, isExact := p.match(name, args)
	if isExact {
		p.FunctionNames = append(p.FunctionNames, at)
		return p.invoke(f, args)
	}
	argTypes := make([]types.Type, len(args))
	for i := range args {
		argTypes[i] = args[i].Type
		if argTypes[i].Kind == types.Int && !p.Version.AtLeast(130, 100) && args[0].Type.Numeric() {
			argTypes[i].Kind = types.Float // these versions have no functions of whole numbers
		}
	}
	result, isBuiltin := types.Builtin(name, argTypes)
	for i := range args {
		if isBuiltin && types.Writes(name, i) {
			p.write(&args[i])
		}
	}
	if f == nil && !isBuiltin {
		p.fail("no function %.80s takes these arguments", name)
	}
	if f == nil {
		p.Builtins[name] = true
		return expression{Value: fold.Call(name, result, values(args))}
	}
	// If both need conversions, Mesa prefers a built-in function to the shader's own, and other drivers may not.
	if isBuiltin && f.Result.Numeric() && result.With(f.Result.Kind) == f.Result {
		p.Builtins[name] = true
		return typed(result)
	}
	p.FunctionNames = append(p.FunctionNames, at)
	return p.invoke(f, args)
}

func values(args []expression) []fold.Value {
	list := make([]fold.Value, len(args))
	for i := range args {
		list[i] = args[i].Value
	}
	return list
}

func (p *parser) arguments() (args []expression) {
	p.expect("(")
	if p.is("void", ")") {
		p.at++
	}
	for more := !p.is(")"); more; more = p.accept(",") {
		args = append(args, p.assignment())
	}
	p.expect(")")
	return args
}

// match returns the shader's own function that takes the arguments with the best conversions, or nil. Drivers may
// rank conversions differently, so unless it is exact, whatever any candidate would write counts as written.
func (p *parser) match(name string, args []expression) (best *Function, isExact bool) {
	var candidates []*Function
	var bestRanks []types.Rank
	for _, f := range p.overloads[name] {
		p.steps.Spend(1 + len(args))
		ranks, fits := p.ranks(f, args)
		if !fits {
			continue
		}
		if !slices.ContainsFunc(ranks, func(r types.Rank) bool { return r != types.Exact }) {
			return f, true
		}
		candidates = append(candidates, f)
		if best == nil || isBetter(ranks, bestRanks) && !isBetter(bestRanks, ranks) {
			best, bestRanks = f, ranks
		}
	}
	for _, f := range candidates {
		for i := range args {
			if f.parameters[i].writes && args[i].variable != nil {
				p.write(&args[i])
			}
		}
	}
	return best, false
}

// isBetter reports whether any conversion in a is better than the one in b.
func isBetter(a, b []types.Rank) bool {
	for i := range a {
		if a[i].Better(b[i]) {
			return true
		}
	}
	return false
}

func (p *parser) ranks(f *Function, args []expression) (ranks []types.Rank, fits bool) {
	if len(f.parameters) != len(args) {
		return nil, false
	}
	for i, parameter := range f.parameters {
		from, to := args[i].Type, parameter.typ
		if !parameter.reads {
			from, to = to, from
		}
		rank, ok := types.Conversion(from, to)
		if !ok || rank != types.Exact && parameter.reads && parameter.writes || rank == types.ToWhole && to.Kind == types.Uint && !p.convertsToUint {
			return nil, false
		}
		ranks = append(ranks, rank)
	}
	return ranks, true
}

func (p *parser) invoke(f *Function, args []expression) expression {
	for i := range min(len(args), len(f.parameters)) {
		if f.parameters[i].writes {
			p.write(&args[i])
		}
	}
	p.function.calls = append(p.function.calls, f)
	return typed(f.Result)
}

// construct applies a constructor or a list in braces.
func (p *parser) construct(t types.Type, args []fold.Value) expression {
	if t.Numeric() {
		return expression{Value: fold.Construct(t, args)}
	}
	if t.Kind == types.Array && len(args) > 0 {
		t = p.sized(t, p.types.Array(args[0].Type, len(args)))
	}
	if t.Kind < types.Struct || t.Scalars() == 0 || p.folded+t.Scalars() > maxFolded {
		return p.temporary(t)
	}
	var scalars []float64
	for i, a := range args {
		part := a.Convert(partType(t, i)).Scalars
		if part == nil || len(scalars)+len(part) > t.Scalars() {
			return p.temporary(t)
		}
		scalars = append(scalars, part...)
		p.folded += len(part)
	}
	if len(scalars) != t.Scalars() {
		return p.temporary(t)
	}
	return expression{Value: fold.Value{Type: t, Scalars: scalars}}
}
