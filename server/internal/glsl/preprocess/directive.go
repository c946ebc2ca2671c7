package preprocess

import (
	"maps"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/server/internal/glsl/refuse"
)

// conditional is an #if that is open.
type conditional struct {
	line    int32
	active  bool // the current branch is read
	settled bool // no later branch is read
	hasElse bool
}

func (p *preprocessor) skipping() bool {
	return len(p.conditionals) > 0 && !p.conditionals[len(p.conditionals)-1].active
}

// directive obeys the tokens after a #.
func (p *preprocessor) directive(line int32, tokens []Token) {
	if len(tokens) == 0 {
		return
	}
	name, rest := tokens[0].Text, tokens[1:]
	switch name {
	case "if", "ifdef", "ifndef":
		active := !p.skipping() && p.holds(line, name, rest)
		p.conditionals = append(p.conditionals, conditional{line: line, active: active, settled: active || p.skipping()})
		return
	case "elif", "else", "endif":
		p.branch(line, name, rest)
		return
	}
	if p.skipping() {
		return
	}
	switch name {
	case "define":
		p.define(line, rest)
	case "undef":
		delete(p.macros, p.changeableName(line, onlyName(line, name, rest)))
	case "line":
		p.setLine(line, rest)
	case "extension":
		p.extension(line, rest)
	case "pragma":
		p.pragma(line, rest)
	case "error":
		refuse.At(line, "#error %.200q", join(rest))
	case "version":
		refuse.At(line, "#version must come first")
	default:
		refuse.At(line, "there is no directive %.80q", name)
	}
}

func onlyName(line int32, directive string, tokens []Token) string {
	if len(tokens) != 1 || tokens[0].Kind != Name {
		refuse.At(line, "#%s takes one name", directive)
	}
	return tokens[0].Text
}

func (p *preprocessor) holds(line int32, directive string, tokens []Token) bool {
	if directive == "ifdef" || directive == "ifndef" {
		return (p.macros[onlyName(line, directive, tokens)] != nil) == (directive == "ifdef")
	}
	e := p.newEvaluator(line, tokens)
	value := e.binary(1, true)
	e.expect("")
	return value != 0
}

func (p *preprocessor) branch(line int32, directive string, tokens []Token) {
	last := len(p.conditionals) - 1
	if last < 0 {
		refuse.At(line, "#%s has no #if", directive)
	}
	if directive != "elif" && len(tokens) > 0 {
		refuse.At(line, "nothing may follow #%s", directive)
	}
	if directive == "endif" {
		p.conditionals = p.conditionals[:last]
		return
	}
	c := &p.conditionals[last]
	if c.hasElse {
		refuse.At(line, "#%s follows #else", directive)
	}
	c.hasElse = directive == "else"
	c.active = !c.settled && (c.hasElse || p.holds(line, directive, tokens))
	c.settled = c.settled || c.active
}

func (p *preprocessor) setLine(line int32, tokens []Token) {
	e := p.newEvaluator(line, tokens)
	number := e.binary(1, true)
	if e.token.Kind != End {
		p.file = e.binary(1, true)
	}
	e.expect("")
	if number < 0 || p.file < 0 {
		refuse.At(line, "#line takes no negative number")
	}
	p.lexer.line = int32(min(number, 1<<30)) + p.Version.LineOffset() // the lines that follow must not overflow
}

// extension treats an extension that is not allowed as one that the driver lacks. The driver gets all #extension lines
// before any code, so a late one has to be refused here. Desktop drivers commonly accept that, and programs rely on it.
func (p *preprocessor) extension(line int32, tokens []Token) {
	if len(tokens) != 3 || tokens[0].Kind != Name || tokens[1].Text != ":" || !slices.Contains([]string{"require", "enable", "warn", "disable"}, tokens[2].Text) {
		refuse.At(line, "#extension takes a name, a colon, and require, enable, warn or disable")
	}
	name, behaviour := tokens[0].Text, tokens[2].Text
	var names []string
	switch _, allowed := p.extensions[name]; {
	case p.hasCode && p.Version.ES():
		refuse.At(line, "#extension must come before any code")
	case allowed:
		names = []string{name}
	case name == "all" && (behaviour == "warn" || behaviour == "disable"):
		names = slices.Sorted(maps.Keys(p.extensions))
	case name == "all" || behaviour == "require":
		refuse.At(line, "the extension %.80s is not allowed", name)
	}
	for _, name := range names {
		p.Enabled[name] = behaviour != "disable"
		p.pass(&p.Extensions, "#extension "+name+" : "+behaviour)
	}
}

// pragma passes on only the pragmas that GLSL defines.
func (p *preprocessor) pragma(line int32, tokens []Token) {
	text := strings.ReplaceAll(join(tokens), " ", "")
	for _, known := range []string{"STDGL invariant(all)", "optimize(on)", "optimize(off)", "debug(on)", "debug(off)"} {
		if strings.ReplaceAll(known, " ", "") != text {
			continue
		}
		if p.braces > 0 {
			refuse.At(line, "#pragma %s must be outside functions", known)
		}
		p.pass(&p.Pragmas, "#pragma "+known)
	}
}

func (p *preprocessor) pass(lines *[]string, line string) {
	p.Bytes.Add(len(line) + 1)
	*lines = append(*lines, line)
}
