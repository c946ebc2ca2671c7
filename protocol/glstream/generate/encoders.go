package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// toC expands the table's @ and $ in an expression.
func toC(expression string) string {
	expression = regexp.MustCompile(`@(\w+)\(\)`).ReplaceAllString(expression, "gs_$1(c)")
	expression = regexp.MustCompile(`@(\w+)\(`).ReplaceAllString(expression, "gs_$1(c, ")
	return regexp.MustCompile(`\$\w+`).ReplaceAllStringFunc(expression, func(name string) string { return macro(name[1:]) })
}

// snake turns RingBytes into ring_bytes.
func snake(name string) string {
	return strings.ToLower(regexp.MustCompile(`([a-z])([A-Z])`).ReplaceAllString(name, "${1}_$2"))
}

func macro(name string) string { return "GS_" + strings.ToUpper(snake(name)) }

// callsHeader declares the encoders, and defines the groups of enums.
func callsHeader(t *table) string {
	var o output
	o.line("#pragma once\n\n#include \"link.h\"\n\nstruct gs_context;")
	for _, g := range t.groups {
		o.line("\nstatic inline int gs_enum_%s(GLenum value) {\n\tswitch (value) {", g.name)
		for _, m := range g.members {
			o.line("\tcase %s: return %d;", m.name, m.result)
		}
		o.line("\tdefault: return 0;\n\t}\n}")
	}
	o.line("")
	for _, r := range t.commands() {
		o.line("%s;", prototype(r))
	}
	return o.String()
}

// takesSize reports whether the caller gives the encoder the size of the data.
func takesSize(r *row) bool {
	p := r.data()
	return p != nil && p.element() == "void" && !r.has("size")
}

func prototype(r *row) string {
	result, params := strings.Replace(r.returns(), "result", "struct gs_result", 1), []string{"struct gs_context *c"}
	if r.has("session") {
		params[0] = "struct gs_link *link"
	}
	for _, p := range r.params {
		switch {
		case p.ctype == "fill":
			result, params = "uint8_t *", append(params, "size_t "+p.name)
		case p.isData() && r.has("size"):
			params = append(params, "const void *"+p.name)
		default:
			params = append(params, declare(p.ctype, p.name))
		}
	}
	if takesSize(r) {
		params = append(params, "size_t bytes")
	}
	return fmt.Sprintf("%s(%s)", declare(result, "gs_"+r.name), strings.Join(params, ", "))
}

// encoders returns a function for each command, which adds it to the stream.
func encoders(t *table) string {
	var o output
	o.line("#include \"context.h\"")
	for i, r := range t.commands() {
		o.line("\n%s {", prototype(r))
		e := encoder{&o, r, i + 1}
		if !r.has("session") {
			e.statement("struct gs_link *link = c->link;")
		}
		e.measureData()
		if r.isQuery() {
			e.query()
		} else {
			e.command()
		}
		o.line("}")
	}
	return o.String()
}

// encoder writes the body of one command's function.
type encoder struct {
	*output
	*row
	op int
}

func (e encoder) statement(format string, args ...any) { e.line("\t"+format, args...) }

// measureData declares the variable bytes. Data that cannot be sent whole is GL_OUT_OF_MEMORY.
func (e encoder) measureData() {
	switch p := e.data(); {
	case p == nil || p.ctype == "fill" || takesSize(e.row):
		return
	case e.has("size"):
		e.statement("const size_t bytes = %s;", toC(e.clauses["size"]))
	case p.element() == "GLchar":
		e.statement("const size_t bytes = strlen(%s);", p.name)
	default:
		e.statement("const size_t bytes = %s && %s > 0 ? (size_t)%[2]s * sizeof *%[1]s : 0;", p.name, p.length)
	}
	e.statement("if (bytes > GS_DATA_BYTES) {\n\t\tgs_Raise(c, GL_OUT_OF_MEMORY);\n\t\treturn%s;\n\t}", failure(e.row, e.returns()))
}

// failure returns what follows the word return after an error.
func failure(r *row, ctype string) string {
	if ctype == "void" {
		return ""
	}
	return " " + cmp.Or(r.clauses["otherwise"], "0")
}

// checks returns the conditions that the table has.
func (e encoder) checks() (all []string) {
	for _, check := range e.enums {
		all = append(all, fmt.Sprintf("gs_enum_%s(%s)", check[1], check[0]))
	}
	if e.has("valid") {
		all = append(all, toC(e.clauses["valid"]))
	}
	return all
}

// key returns the expression that hashes the terms of a clause, which are evaluated only if the checks pass.
func (e encoder) key(clause string) string {
	key := fmt.Sprintf("GS_KEY(%d, %s)", e.op, toC(e.clauses[clause]))
	switch {
	case !e.has(clause):
		return "GS_UNKNOWN"
	case e.clauses[clause] == "none":
		key = "GS_CERTAIN"
	}
	if checks := e.checks(); len(checks) > 0 {
		return fmt.Sprintf("%s ? %s : GS_UNKNOWN", strings.Join(checks, " && "), key)
	}
	return key
}

// write returns the call that adds the command to the stream.
func (e encoder) write() string {
	words := []string{fmt.Sprint(e.op)}
	for _, p := range e.params {
		switch {
		case p.words() == 2:
			words = append(words, "GS_LONG("+p.name+")")
		case p.ctype == "GLfloat":
			words = append(words, "gs_float_bits("+p.name+")")
		case p.words() == 1:
			words = append(words, p.name)
		}
	}
	context, p := "c->id", e.data()
	if e.has("session") {
		context = "0"
	}
	switch list := strings.Join(words, ", "); {
	case p == nil:
		return fmt.Sprintf("gs_write(link, %s, GS_WORDS(%s), 0)", context, list)
	case p.ctype == "fill":
		return fmt.Sprintf("gs_write(link, %s, GS_WORDS(%s, %s), %[3]s)", context, list, p.name)
	default:
		return fmt.Sprintf("gs_copy(gs_write(link, %s, GS_WORDS(%s, bytes), bytes), %s, bytes)", context, list, p.name)
	}
}

func (e encoder) command() {
	e.statement("gs_predict(link, %s);", e.key("errors"))
	if p := e.data(); p != nil && p.ctype == "fill" {
		e.statement("return %s;", e.write())
		return
	}
	e.statement("%s;", e.write())
	if e.has("then") {
		e.statement("if (gs_succeeded(link))\n\t\t%s;", toC(e.clauses["then"]))
	}
	if e.has("after") {
		e.statement("%s;", toC(e.clauses["after"]))
	}
}

// query copies the result to the outputs in their order. The last output takes all that is left.
func (e encoder) query() {
	e.statement("const uint64_t key = %s;", e.key("answers"))
	e.statement("struct gs_result result;")
	e.statement("if (!gs_recall(link, key, &result)) {\n\t\t%s;\n\t\tgs_ask(link, key, &result);\n\t}", e.write())
	outputs := slices.DeleteFunc(slices.Clone(e.params), func(p parameter) bool { return !p.isOutput() })
	for i, p := range outputs {
		switch {
		case p.element() == "GLchar":
			e.statement("gs_take_text(&result, %s, %s);", p.name, p.length)
		case i == len(outputs)-1:
			e.statement("gs_take(&result, %s, SIZE_MAX);", p.name)
		default:
			e.statement("gs_take(&result, %s, %s * sizeof *%[1]s);", p.name, p.length)
		}
	}
	switch e.returns() {
	case "void":
	case "result":
		e.statement("return result;")
	default:
		e.statement("%s value =%s;", e.returns(), failure(e.row, e.returns()))
		e.statement("gs_take(&result, &value, sizeof value);\n\treturn value;")
	}
}
