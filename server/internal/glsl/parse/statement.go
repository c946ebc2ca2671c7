package parse

import "github.com/gpusrv/gpusrv/server/internal/glsl/preprocess"

// statements reads a list in braces, in the current scope, and reports whether its last statement is a return.
func (p *parser) statements(isSwitch bool) (endsInReturn bool) {
	p.expect("{")
	for !p.accept("}") {
		endsInReturn, p.inCase = p.is("return"), isSwitch
		p.statement()
	}
	p.inCase = false
	return endsInReturn
}

func (p *parser) statement() {
	p.depth.Enter()
	defer p.depth.Leave()
	switch word := p.peek(0).Text; {
	case word == "{":
		p.openScope()
		p.statements(false)
		p.closeScope()
	case word == "if":
		p.ifStatement()
	case word == "for" || word == "while" || word == "do":
		p.HasLoops, p.inCase = true, false
		p.openScope()
		p.loop()
		p.closeScope()
	case word == "switch":
		p.at++
		p.parenthesised()
		p.openScope()
		p.statements(true)
		p.closeScope()
	case word == "case" && !p.isDeclared(word):
		p.at++
		p.expression()
		p.expect(":")
	case word == "default":
		p.at++
		p.expect(":")
	case word == "discard" || word == "break" || word == "continue":
		if word == "discard" {
			p.Discards = append(p.Discards, p.at)
		}
		p.at++
		p.expect(";")
	case word == "return":
		p.at++
		p.function.returns = true
		p.expressionStatement()
	case p.atDeclaration():
		p.declaration()
	default:
		p.expressionStatement()
	}
}

func (p *parser) expressionStatement() {
	if !p.is(";") {
		p.expression()
	}
	p.expect(";")
}

func (p *parser) parenthesised() expression {
	p.expect("(")
	e := p.expression()
	p.expect(")")
	return e
}

// body reads the statement that another controls. If that is a declaration, no statement can follow it.
func (p *parser) body() {
	first, isDeclaration := len(p.Variables), p.atDeclaration()
	p.openScope()
	p.statement()
	p.closeScope()
	if isDeclaration {
		notReady(p.Variables[first:])
	}
}

func notReady(variables []*Variable) {
	for _, v := range variables {
		if !v.Global {
			v.Ready = 0
		}
	}
}

// ifStatement reads a chain of "else if" as a list, so that its length is no nesting.
func (p *parser) ifStatement() {
	for p.accept("if") {
		p.parenthesised()
		p.body()
		if !p.accept("else") {
			return
		}
	}
	p.body()
}

func (p *parser) loop() {
	switch p.name() {
	case "do":
		p.body()
		p.expect("while")
		p.parenthesised()
		p.expect(";")
	case "while":
		p.expect("(")
		p.condition()
		p.expect(")")
		p.body()
	default:
		p.forHeader()
		p.body()
	}
}

func (p *parser) condition() {
	if !p.atDeclaration() {
		p.expression()
		return
	}
	q := p.qualifiers()
	if p.declarator(&q, p.typeSpecifier()).Unset {
		p.expected("an initialiser")
	}
}

// forHeader gives bounds to a counter that rises from its first value to a limit, if only the header writes it.
func (p *parser) forHeader() {
	p.expect("(")
	counter := new(Variable)
	if p.atDeclaration() {
		declared := p.declaration()
		notReady(declared)
		if len(declared) == 1 {
			counter = declared[0]
		}
	} else {
		p.expressionStatement()
	}
	first, start := counter.bounds, p.at
	counter.bounds = bounds{}
	if !p.is(";") {
		p.condition()
	}
	test, name := p.comparison, counter.Name
	tested := test.start == start && test.end == p.at && p.Tokens[start].Text == name
	p.expect(";")
	step := p.peek(2) // a short one cannot overflow the counter
	rises := p.is(name, "++", ")") || p.is("++", name, ")") || p.is(name, "+=", step.Text, ")") && step.Kind == preprocess.Number && len(step.Text) <= 4
	if !p.is(")") {
		p.expression()
	}
	p.expect(")")
	if tested && rises && counter.writes == 1 {
		counter.writes = 0
		counter.bounds = p.between(int64(first.low), int64(test.last.high), first, test.last)
	}
}
