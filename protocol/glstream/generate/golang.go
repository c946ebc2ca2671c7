package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// opcodes returns the generated part of package glstream.
func opcodes(t *table, fingerprint string) string {
	var o output
	o.line("package glstream\n")
	o.line("// Fingerprint identifies the table. A server and a library work together only if theirs are equal.")
	o.line("const Fingerprint = %q\n", fingerprint)
	o.line("// Extensions is GL_EXTENSIONS on a device that lacks nothing.")
	o.line("const Extensions = %q\n", strings.Join(slices.Concat(t.extensions, t.unregistered), " "))
	o.line("// The commands.\nconst (")
	var words, data []byte
	for i, r := range t.commands() {
		o.line("Op%s Op = %d", strings.ReplaceAll(r.name, "_", ""), i+1)
		words, data = append(words, 0), append(data, 0)
		for _, p := range r.params {
			words[i] += byte(p.words())
		}
		if r.data() != nil {
			data[i] = 1
		}
	}
	o.line(")\n")
	o.line("// These have a byte for each command.\nconst (\nargumentWords = %q\nhasData = %q\n)", words, data)
	return o.String()
}

// decoder returns the generated part of package gles.
func decoder(t *table) string {
	var o output
	o.line("package gles\n")
	o.line("import (\n%q\n\n%q\n%q\n)\n", "math", "github.com/gpusrv/gpusrv/protocol/glstream", "github.com/gpusrv/gpusrv/protocol/shm")
	o.line("// dispatch makes the table's checks of a command, and calls its method.")
	o.line("func (s *Session) dispatch(command *glstream.Command) {\nswitch a := command.Args; command.Op {")
	for _, r := range t.commands() {
		decodeCommand(&o, r)
	}
	o.line("}\n}")
	for _, g := range t.groups {
		o.line("\nfunc %s(value uint32) int {\nswitch value {", goGroup(g.name))
		for _, m := range g.members {
			o.line("case %s: // %s\nreturn %d", m.value, m.name, m.result)
		}
		o.line("}\nreturn 0\n}")
	}
	return o.String()
}

func decodeCommand(o *output, r *row) {
	var args []string
	byName, word := make(map[string]string), 0
	for _, p := range r.params {
		if !p.isOutput() {
			byName[p.name] = goArgument(p, word)
			args, word = append(args, byName[p.name]), word+p.words()
		}
	}
	name, receiver := strings.ReplaceAll(r.name, "_", ""), "s"
	o.line("case glstream.Op%s:", name)
	if !r.has("session") {
		receiver = "c"
		o.line("c := s.context()")
	}
	if r.isQuery() && r.name != "MoreResult" {
		o.line("s.result.reset()")
	}
	for _, check := range r.enums {
		o.line("require(%s(%s) != 0, invalidEnum)", goGroup(check[1]), byName[check[0]])
	}
	if r.has("valid") {
		o.line("require(%s, invalidValue)", regexp.MustCompile(`\$?[A-Za-z]\w*`).ReplaceAllStringFunc(r.clauses["valid"], func(word string) string {
			if constant, ok := strings.CutPrefix(word, "$"); ok {
				return "glstream." + constant
			}
			return byName[word]
		}))
	}
	call := fmt.Sprintf("%s.%s%s(%s)", receiver, strings.ToLower(name[:1]), name[1:], strings.Join(args, ", "))
	switch r.returns() {
	case "void", "result":
		o.line("%s", call)
	case "GLboolean":
		o.line("s.result.booleans(%s)", call)
	default:
		o.line("s.result.integers(int(%s))", call)
	}
}

// goArgument returns the expression for a parameter that starts at a word of the arguments.
func goArgument(p parameter, word int) string {
	switch {
	case p.isData() && p.element() == "GLchar":
		return "string(command.Data)"
	case p.isData() && strings.HasPrefix(p.element(), "GL"):
		return "shm.View[uint32](command.Data)"
	case p.isData():
		return "command.Data"
	case p.words() == 2:
		return fmt.Sprintf("int(uint64(a[%d])|uint64(a[%d])<<32)", word, word+1)
	case p.ctype == "GLint" || p.ctype == "GLsizei":
		return fmt.Sprintf("int(int32(a[%d]))", word)
	case p.ctype == "GLfloat":
		return fmt.Sprintf("math.Float32frombits(a[%d])", word)
	case p.ctype == "GLboolean":
		return fmt.Sprintf("a[%d] != 0", word)
	}
	return fmt.Sprintf("a[%d]", word)
}

// goGroup turns buffer_target into enumBufferTarget.
func goGroup(name string) string {
	return regexp.MustCompile(`_.`).ReplaceAllStringFunc("enum_"+name, func(s string) string { return strings.ToUpper(s[1:]) })
}
