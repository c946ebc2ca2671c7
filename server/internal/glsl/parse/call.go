package parse

import (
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
	f, cost := p.match(name, args)
	if f != nil && cost == 0 {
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
	switch {
	case f == nil && !isBuiltin:
		p.fail("no function %.80s takes these arguments", name)
	case f != nil && (!isBuiltin || result != f.Result && result.With(f.Result.Kind) != f.Result):
		p.FunctionNames = append(p.FunctionNames, at)
		return p.invoke(f, args)
	case f != nil: // Mesa prefers the built-in function if its version has it, and other drivers may not
		p.passOut(f, args)
	}
	p.Builtins[name] = true
	for i := range args {
		if types.Writes(name, i) {
			p.write(&args[i])
		}
	}
	if f != nil {
		return typed(result)
	}
	return expression{Value: fold.Call(name, result, values(args))}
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

// match returns the shader's own function that takes the arguments with the cheapest conversions, or nil.
func (p *parser) match(name string, args []expression) (best *Function, least int) {
	for _, f := range p.overloads[name] {
		p.steps.Spend(1 + len(args))
		total, fits := 0, len(f.parameters) == len(args)
		for i := 0; fits && i < len(args); i++ {
			from, to := args[i].Type, f.parameters[i].typ
			if !f.parameters[i].reads {
				from, to = to, from
			}
			cost, ok := types.Conversion(from, to)
			total, fits = total+cost, ok && (cost == 0 || !f.parameters[i].reads || !f.parameters[i].writes)
		}
		if fits && (best == nil || total < least) {
			best, least = f, total
		}
	}
	return best, least
}

func (p *parser) invoke(f *Function, args []expression) expression {
	p.passOut(f, args)
	p.function.calls = append(p.function.calls, f)
	return typed(f.Result)
}

func (p *parser) passOut(f *Function, args []expression) {
	for i := range min(len(args), len(f.parameters)) {
		if f.parameters[i].writes {
			p.write(&args[i])
		}
	}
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
