package parse

import (
	"github.com/gpusrv/gpusrv/server/internal/glsl/preprocess"
	"github.com/gpusrv/gpusrv/server/internal/glsl/refuse"
	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

type parser struct {
	Unit
	config *Config
	at     int // the next token
	types  types.Table
	scopes
	overloads      map[string][]*Function
	subroutines    map[types.Type]*Function
	convertsToUint bool // an int is converted to a uint implicitly

	function *Function // the one being read, or globals
	globals  Function  // stands for the initialisers of global variables
	inCase   bool      // the statement being read is directly in a switch, so a jump can pass it

	inputVertices, outputVertices int // from layout declarations
	proofs
	folded int // the components of all constant arrays and structs
	depth  refuse.Depth
	steps  refuse.Steps
}

// Run parses a shader. It reports errors through package refuse.
func Run(shader preprocess.Output, config *Config) *Unit {
	p := &parser{
		Unit: Unit{
			Output: shader, Group: config.Group,
			LayoutNames: make(map[int]bool), Builtins: make(map[string]bool), Declared: make(map[string]bool),
		},
		config: config, types: make(types.Table), scopes: scopes{visible: make(map[string]symbol)},
		overloads: make(map[string][]*Function), subroutines: make(map[types.Type]*Function), proofs: proofs{premises: make([]premise, 1)},
	}
	p.function, p.convertsToUint = &p.globals, p.Version.Number >= 400 || p.Enabled["GL_ARB_gpu_shader5"]
	for p.peek(0).Kind != preprocess.End {
		if !p.accept(";") {
			p.declaration()
		}
	}
	if len(p.globals.calls) > 0 { // they run before main, and may set any variable
		for _, v := range p.Variables {
			if v.Global {
				v.Ready = 0
			}
		}
	}
	p.checkCosts()
	p.Indices = p.unproved()
	unit := p.Unit // a copy, so that the rest of the parser can be freed
	return &unit
}

func (p *parser) peek(ahead int) *preprocess.Token {
	return &p.Tokens[min(p.at+ahead, len(p.Tokens)-1)]
}

// is reports whether the next tokens are these.
func (p *parser) is(texts ...string) bool {
	for i, text := range texts {
		if p.peek(i).Text != text {
			return false
		}
	}
	return true
}

func (p *parser) accept(text string) bool {
	if !p.is(text) {
		return false
	}
	p.at++
	return true
}

// expect consumes a token, and returns its position.
func (p *parser) expect(text string) int {
	if !p.accept(text) {
		p.expected("\"" + text + "\"")
	}
	return p.at - 1
}

func (p *parser) name() string {
	t := p.peek(0)
	if t.Kind != preprocess.Name {
		p.expected("a name")
	}
	p.at++
	return t.Text
}

func (p *parser) expected(what string) {
	t := p.peek(0)
	if t.Kind == preprocess.End {
		refuse.At(t.Line, "syntax error: expected %s, and the text ends", what)
	}
	refuse.At(t.Line, "syntax error: expected %s, not %.80q", what, t.Text)
}

// fail refuses the shader for a mistake that the last token completes.
func (p *parser) fail(format string, args ...any) {
	refuse.At(p.Tokens[max(p.at-1, 0)].Line, format, args...)
}

// symbol is a variable, or else a type.
type symbol struct {
	variable *Variable
	typ      types.Type
	level    int // 1 in the global scope; 0 if there is no such symbol
}

// scopes holds the innermost meaning of each name, so a look-up takes the same time at any depth.
type scopes struct {
	visible map[string]symbol
	hidden  []hiddenSymbol // what the declarations in open scopes have replaced
	starts  []int          // in hidden, of each open scope
}

type hiddenSymbol struct {
	name   string
	symbol symbol
}

func (s *scopes) isGlobal() bool { return len(s.starts) == 0 }

func (s *scopes) openScope() { s.starts = append(s.starts, len(s.hidden)) }

func (s *scopes) closeScope() {
	last := len(s.starts) - 1
	for i := len(s.hidden) - 1; i >= s.starts[last]; i-- {
		s.visible[s.hidden[i].name] = s.hidden[i].symbol
	}
	s.hidden, s.starts = s.hidden[:s.starts[last]], s.starts[:last]
}

func (p *parser) declare(name string, s symbol) {
	p.noteName(name)
	s.level = len(p.starts) + 1
	if old := p.visible[name]; !p.isGlobal() && old.level < s.level {
		p.hidden = append(p.hidden, hiddenSymbol{name, old})
	}
	p.visible[name] = s
}

func (p *parser) noteName(name string) {
	if name == "clamp" || name == "min" {
		p.Declared[name] = true
	}
}

// isDeclared reports whether the shader has given a word a meaning, so that it is no keyword.
func (p *parser) isDeclared(word string) bool {
	return p.visible[word].level > 0 || p.overloads[word] != nil
}

func (p *parser) typeNamed(name string) (types.Type, bool) {
	if s := p.visible[name]; s.level > 0 {
		return s.typ, s.variable == nil
	}
	if spelling := builtinStruct(name); spelling != "" {
		p.visible[name] = symbol{typ: p.spelt(spelling), level: 1}
		return p.visible[name].typ, true
	}
	t, found := p.types.Named(name)
	return t, found && p.overloads[name] == nil
}
