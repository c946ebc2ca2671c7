package preprocess

import (
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/server/internal/glsl/refuse"
)

// Precedence returns how tightly a binary operator binds, from 1 for the loosest, or 0 for any other token.
func Precedence(operator string) int {
	switch operator {
	case "||":
		return 1
	case "^^":
		return 2
	case "&&":
		return 3
	case "|":
		return 4
	case "^":
		return 5
	case "&":
		return 6
	case "==", "!=":
		return 7
	case "<", ">", "<=", ">=":
		return 8
	case "<<", ">>":
		return 9
	case "+", "-":
		return 10
	case "*", "/", "%":
		return 11
	}
	return 0
}

// Integer reads a decimal, octal or hexadecimal number with no suffix.
func Integer(text string) (value uint64, ok bool) {
	value, err := strconv.ParseUint(text, 0, 64)
	isHex := len(text) > 1 && text[1]|0x20 == 'x'
	return value, err == nil && !strings.Contains(text, "_") && (isHex || skip(text, 0, isDigit) == len(text))
}

// evaluator computes the expressions of #if and #line.
type evaluator struct {
	expander
	line  int32
	token Token
}

func (p *preprocessor) newEvaluator(line int32, tokens []Token) *evaluator {
	e := &evaluator{expander: expander{preprocessor: p, pending: []expansion{{tokens: tokens}}}, line: line}
	e.token = e.next()
	return e
}

func (e *evaluator) expect(text string) {
	if e.token.Text != text {
		e.unexpected()
	}
	e.token = e.next()
}

func (e *evaluator) unexpected() {
	if e.token.Kind == End {
		refuse.At(e.line, "the directive's expression ends too soon")
	}
	refuse.At(e.line, "%.80q cannot be here in a directive's expression", e.token.Text)
}

// binary reads operators of at least a precedence. Where the value is not needed, only syntax can be wrong.
func (e *evaluator) binary(least int, needed bool) int64 {
	a := e.unary(needed)
	for Precedence(e.token.Text) >= least && e.token.Text != "^^" {
		operator := e.token.Text
		e.token = e.next()
		b := e.binary(Precedence(operator)+1, needed && (operator != "&&" || a != 0) && (operator != "||" || a == 0))
		if b != 0 || operator != "/" && operator != "%" {
			a = Apply(operator, a, b)
		} else if needed {
			refuse.At(e.line, "the directive divides by zero")
		}
	}
	return a
}

func (e *evaluator) unary(needed bool) (value int64) {
	e.depth.Enter()
	defer e.depth.Leave()
	switch t := e.token; {
	case t.Text == "+" || t.Text == "-" || t.Text == "~" || t.Text == "!":
		e.token = e.next()
		if t.Text == "~" {
			return ^e.unary(needed)
		}
		return Apply(strings.Replace(t.Text, "!", "==", 1), 0, e.unary(needed))
	case t.Text == "(":
		e.token = e.next()
		value = e.binary(1, needed)
		e.expect(")")
		return value
	case t.Text == "defined":
		value = e.defined()
	case t.Kind == Name && needed && e.Version.ES():
		refuse.At(e.line, "the macro %.80s is not defined", t.Text)
	case t.Kind != Name:
		n, ok := Integer(strings.TrimSuffix(strings.ToLower(t.Text), "u"))
		if !ok {
			e.unexpected()
		}
		value = int64(n)
	}
	e.token = e.next()
	return value
}

func (e *evaluator) defined() int64 {
	name, closed := e.raw(), true
	if name.Text == "(" {
		name, closed = e.raw(), e.raw().Text == ")"
	}
	if name.Kind != Name || !closed {
		refuse.At(e.line, "defined takes one name")
	}
	return truth(e.macros[name.Text] != nil)
}

// Apply computes a binary operator on whole numbers. A divisor must not be 0.
func Apply(operator string, a, b int64) int64 {
	switch operator {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "%":
		return a % b
	case "<<":
		return a << (b & 63)
	case ">>":
		return a >> (b & 63)
	case "&":
		return a & b
	case "|":
		return a | b
	case "^", "^^":
		return a ^ b
	case "&&":
		return truth(a != 0 && b != 0)
	case "||":
		return truth(a != 0 || b != 0)
	case "!=":
		return truth(a != b)
	}
	return truth(a < b && operator[0] == '<' || a > b && operator[0] == '>' || a == b && strings.HasSuffix(operator, "="))
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}
