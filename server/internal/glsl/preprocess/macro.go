package preprocess

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/server/internal/glsl/refuse"
)

type macro struct {
	parameters map[string]int // their positions; nil if the macro takes no parentheses
	body       []Token
	predefined bool
	expanding  bool
}

func (p *preprocessor) changeableName(line int32, name string) string {
	if m := p.macros[name]; m != nil && m.predefined || name == "defined" || strings.HasPrefix(name, "GL_") {
		refuse.At(line, "the macro %.80s is reserved", name)
	}
	return name
}

func (p *preprocessor) define(line int32, tokens []Token) {
	name := p.changeableName(line, onlyName(line, "define", tokens[:min(1, len(tokens))]))
	m := &macro{body: tokens[1:]}
	if len(m.body) > 0 && m.body[0].Text == "(" && !m.body[0].spaced {
		m.parameters, m.body = readParameters(line, m.body[1:])
	}
	if n := len(m.body); n > 0 && (m.body[0].Text == "##" || m.body[n-1].Text == "##") {
		refuse.At(line, "## needs a token on each side")
	}
	if slices.ContainsFunc(m.body, func(t Token) bool { return t.Text == "#" }) {
		refuse.At(line, "GLSL has no # operator")
	}
	if old := p.macros[name]; old != nil && !old.equal(m) {
		refuse.At(line, "the macro %.80s is already defined differently", name)
	}
	p.macros[name] = m
}

// readParameters reads what follows the parenthesis after a macro's name.
func readParameters(line int32, tokens []Token) (parameters map[string]int, body []Token) {
	parameters = make(map[string]int)
	if len(tokens) > 0 && tokens[0].Text == ")" {
		return parameters, tokens[1:]
	}
	for ; ; tokens = tokens[2:] {
		if len(tokens) < 2 || tokens[0].Kind != Name || tokens[1].Text != "," && tokens[1].Text != ")" {
			refuse.At(line, "a macro's parameters must be names between commas")
		}
		if _, taken := parameters[tokens[0].Text]; taken {
			refuse.At(line, "a macro has the parameter %.80s twice", tokens[0].Text)
		}
		parameters[tokens[0].Text] = len(parameters)
		if tokens[1].Text == ")" {
			return parameters, tokens[2:]
		}
	}
}

func (m *macro) equal(other *macro) bool {
	return (m.parameters == nil) == (other.parameters == nil) && maps.Equal(m.parameters, other.parameters) && join(m.body) == join(other.body)
}

// expansion is tokens that wait to be scanned, and the macro that made them, if any.
type expansion struct {
	tokens []Token
	macro  *macro
}

// expander replaces macros by the rules of C++.
type expander struct {
	*preprocessor
	pending   []expansion
	readsText bool // the text follows the pending tokens
}

// raw returns the next token without expanding it.
func (e *expander) raw() Token {
	for last := len(e.pending) - 1; last >= 0; last-- {
		top := &e.pending[last]
		if len(top.tokens) > 0 {
			t := top.tokens[0]
			top.tokens = top.tokens[1:]
			if m := e.macros[t.Text]; m != nil && m.expanding {
				t.inert = true
			}
			return t
		}
		if top.macro != nil {
			top.macro.expanding = false
		}
		*top, e.pending = expansion{}, e.pending[:last]
	}
	if e.readsText {
		return e.textToken()
	}
	return Token{}
}

// next returns the next token that is not a macro.
func (e *expander) next() Token {
	for {
		t := e.raw()
		if t.Kind != Name || t.inert {
			return t
		}
		m := e.macros[t.Text]
		var arguments [][]Token
		switch {
		case m == nil:
			return t
		case t.Text == "__LINE__":
			return Token{Text: strconv.Itoa(int(t.Line)), Line: t.Line, Kind: Number}
		case t.Text == "__FILE__":
			return Token{Text: strconv.FormatInt(e.file, 10), Line: t.Line, Kind: Number}
		case m.parameters != nil:
			if after := e.raw(); after.Text != "(" {
				e.pending = append(e.pending, expansion{tokens: []Token{after}})
				return t
			}
			arguments = e.arguments(t, len(m.parameters))
		}
		e.pending = append(e.pending, expansion{e.substitute(m, arguments, t.Line), m})
		m.expanding = true
	}
}

// arguments reads a call from after its parenthesis.
func (e *expander) arguments(name Token, count int) [][]Token {
	list := make([][]Token, 1)
	for depth := 0; ; {
		switch t, last := e.raw(), len(list)-1; {
		case t.Kind == End:
			refuse.At(name.Line, "the arguments of the macro %.80s are never closed", name.Text)
		case t.Text == ")" && depth == 0:
			if len(list) != count && (count > 0 || list[0] != nil) {
				refuse.At(name.Line, "the macro %.80s takes %d arguments", name.Text, count)
			}
			return list
		case t.Text == "," && depth == 0:
			if len(list) >= count {
				refuse.At(name.Line, "the macro %.80s takes only %d arguments", name.Text, count)
			}
			e.spend(1)
			list = append(list, nil)
		default:
			switch t.Text {
			case "(":
				depth++
			case ")":
				depth--
			}
			list[last] = e.add(list[last], t)
		}
	}
}

// substitute returns a macro's body with its arguments in place, and its pastes done.
func (e *expander) substitute(m *macro, arguments [][]Token, line int32) []Token {
	e.spend(1)
	out, expanded := make([]Token, 0, len(m.body)), make([][]Token, len(arguments))
	operand := 0 // where the left operand of a paste starts in out
	for i, t := range m.body {
		if t.Text == "##" {
			e.spend(1)
			continue
		}
		pasted, pastes := i > 0 && m.body[i-1].Text == "##", i+1 < len(m.body) && m.body[i+1].Text == "##"
		tokens := m.body[i : i+1]
		if n, isParameter := m.parameters[t.Text]; isParameter {
			e.spend(cost(t))
			tokens = arguments[n]
			if !pasted && !pastes {
				if expanded[n] == nil {
					expanded[n] = e.expandAll(tokens)
				}
				tokens = expanded[n]
			}
		}
		if !pasted {
			operand = len(out)
		} else if last := len(out) - 1; last >= operand && len(tokens) > 0 {
			out, tokens = e.add(out[:last], e.paste(out[last].Text+tokens[0].Text, line)), tokens[1:]
		}
		for _, t := range tokens {
			t.Line = line
			out = e.add(out, t)
		}
	}
	return out
}

// expandAll never returns nil.
func (p *preprocessor) expandAll(tokens []Token) []Token {
	p.depth.Enter()
	defer p.depth.Leave()
	out, e := []Token{}, expander{preprocessor: p, pending: []expansion{{tokens: tokens}}}
	for t := e.next(); t.Kind != End; t = e.next() {
		out = p.add(out, t)
	}
	return out
}

func (p *preprocessor) paste(text string, line int32) Token {
	if p.Version.Number == 100 {
		refuse.At(line, "GLSL ES 1.00 has no ##")
	}
	l := lexer{text: text, line: line}
	t := l.next()
	if t.Text != text {
		refuse.At(line, "## makes %.80q, which is not one token", text)
	}
	return t
}

// add appends a token, and counts the work.
func (p *preprocessor) add(tokens []Token, t Token) []Token {
	p.spend(cost(t))
	return appendToken(tokens, t)
}

// cost is the steps for one use of a token, since a long one takes longer to look up or to paste.
func cost(t Token) int { return 1 + len(t.Text)/16 }
