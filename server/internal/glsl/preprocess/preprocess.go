// Package preprocess turns a shader's text into the tokens that a compiler parses.
package preprocess

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/glsl/refuse"
)

// The server's names and the user's never meet in the tokens.
const (
	// ServerPrefix starts every name that the server adds to a shader.
	ServerPrefix = "gpusrv_"
	// ServerMark stands for ServerPrefix in Source.Head.
	ServerMark = "$"
	// AliasPrefix is put before a user's name that could be the server's, or a macro of the driver's.
	AliasPrefix = ServerPrefix + "u_"
)

// Source is the text of a shader. Its parts are read in this order, but #version is in Text.
type Source struct {
	Head    string // the server's declarations and macros
	Defines string
	Text    string
	Reserve func(bytes int64) error // if set, is asked for the memory of the whole front end
}

// These estimate the memory that the front end takes for each of these things.
const (
	bytesPerByte  = 32  // of the source, as tokens in directives
	bytesPerStep  = 64  // of a macro's expansion
	bytesPerToken = 144 // that is parsed and rewritten
)

// Dialects says which languages a shader may use.
type Dialects struct {
	Default Version // of a text with no #version
	// Desktop and ES have a key for each extension that is allowed, which is true if the driver is known to support it.
	Desktop, ES map[string]bool
}

// Output is a preprocessed shader.
type Output struct {
	Version    Version
	Extensions []string        // the #extension lines for the driver
	Enabled    map[string]bool // the extensions that those lines leave enabled
	Pragmas    []string        // the #pragma lines for the driver
	Tokens     []Token         // the last is End
	Bytes      refuse.Text
}

type preprocessor struct {
	Output
	lexer        lexer
	midLine      bool // a token of the current line has been read
	hasCode      bool // the current part has had a token outside directives
	braces       int  // that are open
	file         int64
	conditionals []conditional
	macros       map[string]*macro
	extensions   map[string]bool
	depth        refuse.Depth
	steps        refuse.Steps
	memory       refuse.Memory
}

// Run preprocesses a shader. It reports errors through package refuse.
func Run(source Source, dialects *Dialects) Output {
	p, text := &preprocessor{macros: make(map[string]*macro), extensions: dialects.Desktop}, newLexer(source.Text)
	p.memory.Reserve = source.Reserve
	p.memory.Take(bytesPerByte * (len(source.Defines) + len(source.Text)))
	p.Tokens = make([]Token, 0, min(len(source.Head)+len(source.Text), 1<<16)/3)
	p.Enabled = make(map[string]bool)
	p.Version = readVersion(&text, dialects.Default)
	if p.Version.ES() {
		p.extensions = dialects.ES
	}
	p.predefine()
	head := newLexer(source.Head)
	head.server = true
	p.read(head)
	p.read(newLexer(source.Defines))
	for i := range p.Tokens {
		p.Tokens[i].Line = 1
	}
	p.read(text)
	end := Token{Line: 1}
	if len(p.Tokens) > 0 {
		end.Line = p.Tokens[len(p.Tokens)-1].Line
	}
	p.Tokens = append(p.Tokens, end)
	return p.Output
}

func (p *preprocessor) predefine() {
	set := func(name string, value int) {
		p.macros[name] = &macro{predefined: true, body: []Token{{Text: strconv.Itoa(value), Kind: Number}}}
	}
	set("__LINE__", 0)
	set("__FILE__", 0)
	set("__VERSION__", p.Version.Number)
	switch {
	case p.Version.ES():
		set("GL_ES", 1)
	case p.Version.Profile == "compatibility":
		set("GL_compatibility_profile", 1)
	case p.Version.Number >= 150:
		set("GL_core_profile", 1)
	}
	if p.Version.AtLeast(130, 100) {
		set("GL_FRAGMENT_PRECISION_HIGH", 1)
	}
	for name, supported := range p.extensions {
		if supported {
			set(name, 1)
		}
	}
}

// read appends the tokens of one part of the source.
func (p *preprocessor) read(part lexer) {
	p.lexer, p.midLine, p.hasCode = part, false, false
	e := expander{preprocessor: p, readsText: true}
	for t := e.next(); t.Kind != End; t = e.next() {
		switch {
		case t.Kind == stray:
			refuse.At(t.Line, "%+q cannot be here", t.Text)
		case strings.HasPrefix(t.Text, ServerMark):
			t.Text = ServerPrefix + t.Text[len(ServerMark):]
		case t.Text == "{":
			p.braces++
		case t.Text == "}":
			p.braces--
		default:
			t.Text = Alias(t.Text)
		}
		p.memory.Take(bytesPerToken + 2*len(t.Text))
		p.Tokens = appendToken(p.Tokens, t)
		p.Bytes.Add(len(t.Text) + 1)
	}
	if len(p.conditionals) > 0 {
		refuse.At(p.conditionals[0].line, "#if has no #endif")
	}
}

// spend counts tokens that a macro copies.
func (p *preprocessor) spend(tokens int) {
	p.steps.Spend(tokens)
	p.memory.Take(bytesPerStep * tokens)
}

// Alias returns what a user's name is in the tokens. GLSL keeps the names that start with GL_ or __ for a driver's macros.
func Alias(name string) string {
	if strings.HasPrefix(name, ServerPrefix) || strings.HasPrefix(name, "GL_") || strings.HasPrefix(name, "__") {
		return AliasPrefix + name
	}
	return name
}

// textToken returns the next token that no conditional leaves out, and obeys the directives before it.
func (p *preprocessor) textToken() Token {
	for {
		switch t := p.lexer.next(); {
		case t.Kind == newline:
			p.midLine = false
		case t.Text == "#" && !p.midLine:
			p.directive(t.Line, p.lexer.restOfLine())
		case t.Kind == End || !p.skipping():
			p.midLine, p.hasCode = true, true
			return t
		default:
			p.midLine = true
		}
	}
}

// appendToken doubles a full list, since append's smaller steps would leave several times its size as garbage.
func appendToken(tokens []Token, t Token) []Token {
	refuse.IfOver("tokens in a shader", int64(len(tokens)+1), wire.MaxShaderTokens)
	if len(tokens) == cap(tokens) {
		tokens = slices.Grow(tokens, min(len(tokens), wire.MaxShaderTokens-len(tokens)))
	}
	return append(tokens, t)
}

// join returns tokens as text, with spaces where the user had any.
func join(tokens []Token) string {
	var text strings.Builder
	for i, t := range tokens {
		if t.spaced && i > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}
