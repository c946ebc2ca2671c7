// Package glsl prepares users' shaders for the driver, and the driver's messages for users.
package glsl

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Source is a shader's text without comments or line continuations, so the checks in this package see the same tokens
// as the compiler. Its lines keep the user's numbers.
type Source struct {
	lines []string

	// Assemble adds these: declarations before the lines, and statements around the call of the user's main, which an
	// "if (...)" may guard.
	declarations, beforeMain, guard, afterMain string

	aliased *regexp.Regexp // matches the words that ForDesktop replaces; nil for any other source
}

// CleanPart is like Clean, and puts the part's name in an error.
func CleanPart(name string, text []byte) (Source, error) {
	s, err := Clean(string(text))
	if err != nil {
		err = wire.Errorf(protocol.CodeShader, "%s, %v", name, err)
	}
	return s, err
}

// Clean removes comments, continuations and byte order marks, normalises white space, and refuses unsafe extensions.
func Clean(text string) (Source, error) {
	if before, _, found := strings.Cut(text, "\x00"); found {
		return Source{}, wire.Errorf(protocol.CodeShader, "line %d: there is a NUL byte: the source must be UTF-8, not UTF-16", strings.Count(before, "\n")+1)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\u00a0", " ", "\v", " ", "\f", " ").Replace(text)
	var s Source
	var line []byte
	var comment byte // the second character of the open comment's marker, or 0
	var first byte   // the line's first character that is not a space
	joined := 0      // lines that have become part of this one
	opened := 0      // the line where that comment began
	// next skips continuations, which apply even inside the marks of a comment.
	next := func() (c byte) {
		for ; strings.HasPrefix(text, "\\\n"); text = text[2:] {
			joined++
		}
		if text != "" {
			c = text[0]
		}
		return c
	}
	for c := next(); c != 0; c = next() {
		text = text[1:]
		switch {
		case c == '\n' && comment == '*' && first == '#':
			joined++
		case c == '\n':
			s.lines = append(append(s.lines, string(line)), make([]string, joined)...)
			line, joined, first = line[:0], 0, 0
			if comment == '/' {
				comment = 0
			}
		case comment == '*' && c == '*' && next() == '/':
			text, comment = text[1:], 0
		case comment != 0:
		case c == '/' && (next() == '/' || next() == '*'):
			text, comment, line = text[1:], text[0], append(line, ' ')
			opened = len(s.lines) + joined + 1
		case c == '\\':
			return s, wire.Errorf(protocol.CodeShader, "line %d: a backslash must end its line", len(s.lines)+joined+1)
		default:
			line = append(line, c)
			if first == 0 && c != ' ' && c != '\t' {
				first = c
			}
		}
	}
	if comment == '*' {
		return s, wire.Errorf(protocol.CodeShader, "line %d: a comment is never closed", opened)
	}
	s.lines = append(s.lines, string(line))
	for i, line := range s.lines {
		s.lines[i] = separateTokens(line)
	}
	return s, s.checkExtensions()
}

// separateTokens keeps a macro's expansion from being read as other tokens. Mesa prints the preprocessor's output and
// parses it again, so F(ato)micAdd would become one word, and a # that is neither a directive's nor a paste could start
// a directive.
func separateTokens(line string) string {
	out, directive := make([]byte, 0, len(line)), isDirective(line)
	first := strings.IndexByte(line, '#')
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == ')' && i+1 < len(line) && isWordByte(line[i+1]):
			out = append(out, ") "...)
		case c != '#' || directive && i == first:
			out = append(out, c)
		case directive && strings.HasPrefix(line[i:], "##"):
			out, i = append(out, "##"...), i+1
		default:
			out = append(out, '@') // @ is an error wherever a stray # is one
		}
	}
	return string(out)
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func isDirective(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " \t"), "#") }

var token = regexp.MustCompile(`[A-Za-z0-9_]+|##|\S`)

// directive returns the words after a line's #, if it has one.
func directive(line string) []string {
	if !isDirective(line) {
		return nil
	}
	return token.FindAllString(line, -1)[1:]
}

// checkExtensions allows only the extensions that cannot reach unbound memory.
func (s Source) checkExtensions() error {
	harmless := strings.Fields(`GL_ARB_separate_shader_objects GL_ARB_shading_language_420pack GL_ARB_explicit_attrib_location
		GL_ARB_explicit_uniform_location GL_ARB_enhanced_layouts GL_ARB_shader_storage_buffer_object GL_ARB_uniform_buffer_object
		GL_ARB_gpu_shader5 GL_ARB_gpu_shader_fp64 GL_ARB_shader_draw_parameters GL_ARB_shader_texture_lod GL_ARB_texture_gather
		GL_ARB_texture_query_lod GL_ARB_derivative_control GL_ARB_shader_bit_encoding GL_ARB_shading_language_packing GL_ARB_compute_shader
		GL_ARB_shader_ballot GL_ARB_shader_group_vote GL_ARB_gpu_shader_int64 GL_OES_standard_derivatives GL_EXT_shader_texture_lod`)
	for i, line := range s.lines {
		words := directive(line)
		if len(words) > 1 && words[0] == "extension" && !slices.Contains(harmless, words[1]) {
			return wire.Errorf(protocol.CodeShader, "line %d: the extension %.80s is not allowed", i+1, words[1])
		}
		if len(words) > 1 && words[0] == "pragma" && words[1] == "optionNV" {
			s.lines[i] = ""
		}
	}
	return nil
}

// Assemble returns the text for the compiler, with head after the version. Lines keep their numbers.
func (s Source) Assemble(head string) string {
	if s.declarations != "" {
		s, head = s.hoistExtensions(head + "\n" + s.declarations)
	}
	version, body, firstLine := s.version()
	text := strings.Join(body, "\n")
	if s.beforeMain+s.afterMain != "" {
		// The new main has the number of the user's last line, so an error for a missing brace or main is reported
		// there.
		lastLine := firstLine + strings.Count(strings.TrimRight(s.String(), " \t\n"), "\n")
		head += "\n#define main gpusrv_main"
		text = fmt.Sprintf("%s\n#undef main\n#line %d\nvoid main() { %sgpusrv_main(); %s}", strings.TrimRight(text, " \t\n"), lastLine, s.beforeMain+s.guard, s.afterMain)
	}
	text = fmt.Sprintf("%s\n%s\n#line %d\n%s\n", version, head, firstLine, text)
	if s.aliased != nil { // the head has the user's defines, which need the same aliases
		text = s.aliased.ReplaceAllStringFunc(text, alias)
	}
	return text
}

// versionLine returns the index and the words of the #version line, or -1.
func (s Source) versionLine() (at int, words []string) {
	at = slices.IndexFunc(s.lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if at >= 0 {
		words = directive(s.lines[at])
	}
	if len(words) < 2 || words[0] != "version" {
		return -1, nil
	}
	return at, words
}

// version takes the #version line out, and returns what #line must say before line 1.
func (s Source) version() (version string, body []string, firstLine int) {
	version, body, firstLine = "#version 430 core", slices.Clone(s.lines), 1
	if at, words := s.versionLine(); at >= 0 {
		version, body[at] = body[at], ""
		if n, _ := strconv.Atoi(words[1]); n > 100 && n < 300 { // there, #line numbers its own line
			firstLine = 0
		}
	}
	return version, body, firstLine
}

func (s Source) String() string { return strings.Join(s.lines, "\n") + "\n" }

// AssembleVertex is Assemble for a vertex shader. It flips y, so that y is up in a target whose first row is its top.
func (s Source) AssembleVertex(head string) string {
	s.afterMain += "gl_Position[1] = -gl_Position[1]; "
	return s.Assemble(head)
}

// AssembleKernel is Assemble for a kernel, whose head may contain declarations.
func (s Source) AssembleKernel(head string) string {
	s, head = s.hoistExtensions(head)
	return groupSize.ReplaceAllString(s.Assemble(head), "($0 + 0u)")
}

// hoistExtensions moves the #extension lines before a head, since none may follow a declaration. That takes them out of
// any #if, so it changes require to enable.
func (s Source) hoistExtensions(head string) (Source, string) {
	var extensions strings.Builder
	s.lines = slices.Clone(s.lines)
	for i, line := range s.lines {
		if words := directive(line); len(words) > 0 && words[0] == "extension" {
			extensions.WriteString(strings.Replace(line, "require", "enable", 1) + "\n")
			s.lines[i] = ""
		}
	}
	return s, extensions.String() + head
}

// groupSize matches a name that crashes NVIDIA's compiler if it is converted whole, as in ivec3(gl_WorkGroupSize).
// Adding 0u keeps it constant and avoids the crash.
var groupSize = regexp.MustCompile(`\bgl_WorkGroupSize\b`)
