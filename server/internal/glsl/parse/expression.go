package parse

import (
	"math"
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/server/internal/glsl/fold"
	"github.com/gpusrv/gpusrv/server/internal/glsl/preprocess"
	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

type expression struct {
	fold.Value
	bounds bounds
	// variable is what an assignment to the expression would write. It is nil for anything but a variable with
	// subscripts and selections.
	variable     *Variable
	element      int32 // as in Index
	runtimeSized bool
}

func typed(t types.Type) expression { return expression{Value: fold.Value{Type: t}} }

// temporary returns a result that takes memory of its own if it has an array.
func (p *parser) temporary(t types.Type) expression {
	p.function.cost.bytes += arrayBytes(t)
	return typed(t)
}

// write notes that e is written. Mesa lets an atomic function write through some expressions that are not variables,
// such as +n and (0, n), so those are refused here.
func (p *parser) write(e *expression) {
	v := e.variable
	if v == nil {
		p.fail("only a variable can be written")
	}
	if name, isArgument := strings.CutPrefix(v.Name, ArgumentPrefix); isArgument {
		p.fail("the argument %s is not Written, so it can only be read", name)
	}
	v.writes++
	if v.Block != nil {
		v.Block.Written = true
	}
}

func (p *parser) expression() expression {
	e := p.assignment()
	for p.accept(",") {
		isConstant := e.Scalars != nil && !p.Version.AtLeast(430, 300)
		e = expression{Value: p.assignment().Value}
		if !isConstant {
			e.Scalars = nil
		}
	}
	return e
}

func (p *parser) assignment() expression {
	p.depth.Enter()
	defer p.depth.Leave()
	e := p.conditional()
	switch p.peek(0).Text {
	case "=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "^=", "|=":
		p.at++
		p.write(&e)
		p.assignment()
		return typed(e.Type)
	}
	return e
}

func (p *parser) conditional() expression {
	test := p.binary(1)
	if !p.accept("?") {
		return test
	}
	yes := p.expression()
	p.expect(":")
	no := p.assignment()
	t, ok := types.Common(yes.Type, no.Type)
	switch {
	case !ok:
		p.fail("the two results of ?: have different types")
	case test.Scalars == nil || yes.Scalars == nil || no.Scalars == nil:
		return p.temporary(t)
	case test.Scalars[0] == 0:
		yes = no
	}
	return expression{Value: yes.Convert(t)}
}

// binary reads operators of at least a precedence. A chain of them is a loop, so its length is no nesting.
func (p *parser) binary(least int) expression {
	start := p.at
	a := p.unary()
	for {
		at, operator := p.at, p.peek(0).Text
		precedence := preprocess.Precedence(operator)
		if precedence < least {
			return a
		}
		p.at++
		b := p.binary(precedence + 1)
		t, ok := types.Binary(operator, a.Type, b.Type)
		if !ok {
			p.fail("the operands of %s do not fit each other", operator)
		}
		if at == start+1 && (operator == "<" || operator == "<=") {
			p.comparison.start, p.comparison.end, p.comparison.last = start, p.at, b.bounds
			if operator == "<" {
				p.comparison.last.high--
			}
		}
		if !a.Type.Numeric() {
			p.steps.Spend(len(a.Scalars) / 64)
		}
		a = expression{Value: fold.Binary(operator, t, a.Value, b.Value), bounds: p.combine(operator, t, a.bounds, b.bounds)}
	}
}

func (p *parser) unary() expression {
	switch operator := p.peek(0).Text; operator {
	case "+", "-", "!", "~", "++", "--":
		p.at++
		p.depth.Enter()
		defer p.depth.Leave()
		e := p.unary()
		if len(operator) == 1 {
			return expression{Value: fold.Unary(operator, e.Value)}
		}
		p.write(&e)
		return typed(e.Type)
	}
	e := p.primary()
	for {
		switch {
		case p.is("["):
			e = p.subscript(e)
		case p.accept("."):
			e = p.selection(e)
		case p.accept("++") || p.accept("--"):
			p.write(&e)
			e = typed(e.Type)
		case p.is("(") && p.subroutines[e.Type] != nil:
			e = p.invoke(p.subroutines[e.Type], p.arguments())
		default:
			return e
		}
	}
}

func (p *parser) primary() expression {
	switch t := p.peek(0); {
	case t.Text == "(":
		return p.parenthesised()
	case t.Kind == preprocess.Number:
		p.at++
		return p.number(t.Text)
	case t.Kind != preprocess.Name:
		p.expected("an expression")
	case p.accept("true"):
		return expression{Value: fold.New(types.Scalar(types.Bool), 1)}
	case p.accept("false"):
		return expression{Value: fold.New(types.Scalar(types.Bool), 0)}
	}
	name := p.peek(0).Text
	if e, isLength := p.argument(name); isLength {
		return e
	}
	name = p.peek(0).Text
	v := p.variable(name)
	if v == nil || p.peek(1).Text == "(" && p.subroutines[v.Type] == nil {
		return p.call(name)
	}
	if name == "gl_WorkGroupSize" {
		p.GroupSizes = append(p.GroupSizes, p.at)
	}
	p.at++
	v.uses++
	if p.function == &p.globals && !p.is(".", "length") {
		v.Ready = 0
	}
	return expression{Value: fold.Value{Type: v.Type, Scalars: v.scalars}, bounds: v.bounds, variable: v, element: -1, runtimeSized: v.runtimeSized}
}

// argument rewrites the next tokens if they index one of Config.Arguments, or ask for its length, which it then reads.
// Only another array hides such a name, so a kernel may also use it for a function or a plain variable.
func (p *parser) argument(name string) (length expression, isLength bool) {
	text, isArgument := p.config.Arguments[name]
	switch v := p.visible[name].variable; {
	case !isArgument || v != nil && v.Type.Kind == types.Array:
	case p.is(name, "["):
		p.peek(0).Text = ArgumentPrefix + name
	case p.is(name, ".", "length", "(", ")"):
		for _, word := range [...]string{"int", "(", text, ")", ""} {
			p.peek(0).Text = word
			p.at++
		}
		return typed(types.Scalar(types.Int)), true
	}
	return expression{}, false
}

func (p *parser) number(text string) expression {
	text = strings.ToLower(text)
	if !strings.HasPrefix(text, "0x") && strings.ContainsAny(text, ".ef") {
		kind, digits := types.Float, strings.TrimSuffix(text, "f")
		if strings.HasSuffix(text, "lf") {
			kind, digits = types.Double, digits[:len(digits)-1]
		}
		x, err := strconv.ParseFloat(digits, 64)
		if err != nil && !math.IsInf(x, 0) {
			p.fail("%.80q is not a number", text)
		}
		return expression{Value: fold.New(types.Scalar(kind), x)}
	}
	kind := types.Int
	digits, isLong := strings.CutSuffix(text, "l")
	digits, isUnsigned := strings.CutSuffix(digits, "u")
	if isLong {
		kind = types.Int64
	}
	if isUnsigned {
		kind++
	}
	n, ok := preprocess.Integer(digits)
	if !ok {
		p.fail("%.80q is not a number", text)
	}
	e := expression{Value: fold.Whole(kind, int64(n))}
	if !isLong && n < 1<<31 {
		e.bounds = exactly(int(n))
	}
	return e
}
