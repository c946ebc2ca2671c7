package glsl

import (
	"slices"
	"strings"
)

// isAtomic reports whether a function writes its first argument, and no other.
func isAtomic(name string) bool { return strings.HasPrefix(name, "atomic") }

// writers returns the functions that have an out parameter.
func (c *code) writers() map[string]bool {
	writers := map[string]bool{"modf": true, "frexp": true, "uaddCarry": true, "usubBorrow": true, "umulExtended": true, "imulExtended": true}
	var open []string // the token before each parenthesis
	for i, word := range c.tokens {
		switch last := len(open) - 1; {
		case word == "(":
			open = append(open, c.tokens[i-1])
		case word == ")" && last >= 0:
			open = open[:last]
		case word == ")" || word == "#" && last >= 0 || strings.HasPrefix(word, "__intrinsic"):
			c.unsure = true
		case (word == "out" || word == "inout") && last >= 0:
			writers[open[last]] = true
			c.unsure = c.unsure || last > 0 || !isName(open[last]) || c.isMacro(open[last])
		}
	}
	c.unsure = c.unsure || slices.ContainsFunc(c.bodies, func(word string) bool {
		return writers[word] || isAtomic(word) || strings.HasPrefix(word, "__intrinsic") || slices.Contains([]string{"out", "inout", "buffer", "##"}, word)
	})
	return writers
}

// bracket is one that is open.
type bracket struct {
	inCall    bool // of a function that writes
	handed    bool // a name here may be what it writes, which one in a subscript is not
	firstOnly bool
}

// handedNames returns the names in arguments that a function may write.
func (c *code) handedNames(writers map[string]bool) map[string]bool {
	handed, open := make(map[string]bool), []bracket{{}}
	for i, word := range c.tokens {
		switch top := &open[len(open)-1]; {
		case word == "(" && (writers[c.tokens[i-1]] || isAtomic(c.tokens[i-1])):
			open = append(open, bracket{inCall: true, handed: true, firstOnly: !writers[c.tokens[i-1]]})
		case word == "(" || word == "[":
			open = append(open, bracket{inCall: top.inCall, handed: top.handed && word == "("})
		case (word == ")" || word == "]") && len(open) > 1:
			open = open[:len(open)-1]
		case word == "," && top.firstOnly:
			*top = bracket{}
		case top.inCall && c.macros[word] || (writers[word] || isAtomic(word)) && c.tokens[i+1] != "(":
			c.unsure = true
		case top.handed && isName(word):
			handed[word] = true
		}
	}
	return handed
}
