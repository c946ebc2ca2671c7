package main

import (
	"strings"
)

// parameter is one parameter of an entry point or a command.
type parameter struct {
	name, ctype string
	length      string // the elements of an array, as a C expression; or ""
}

// parseParameter reads a C declaration.
func parseParameter(text string) parameter {
	text = strings.TrimSpace(text)
	at := strings.LastIndexAny(text, " *") + 1
	return parameter{name: text[at:], ctype: strings.TrimSpace(text[:at])}
}

func declare(ctype, name string) string {
	if strings.HasSuffix(ctype, "*") {
		return ctype + name
	}
	return ctype + " " + name
}

func (p parameter) isPointer() bool { return strings.HasSuffix(p.ctype, "*") }

// isData reports whether p travels as a command's data.
func (p parameter) isData() bool {
	return p.ctype == "fill" || p.isPointer() && strings.HasPrefix(p.ctype, "const ")
}

// isOutput reports whether a part of the result is copied to p.
func (p parameter) isOutput() bool { return p.isPointer() && !p.isData() }

// element returns the type that p points to.
func (p parameter) element() string {
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(p.ctype, "const "), "*"))
}

// words returns how many of a command's arguments p takes.
func (p parameter) words() int {
	switch {
	case p.isData() || p.isOutput():
		return 0
	case p.ctype == "GLintptr" || p.ctype == "GLsizeiptr":
		return 2
	}
	return 1
}
