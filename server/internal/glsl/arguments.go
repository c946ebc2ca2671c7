package glsl

import (
	"slices"
	"strings"
)

// isAtomic reports whether a function writes its first argument, and no other.
func isAtomic(name string) bool { return strings.HasPrefix(name, "atomic") }

// outFunctions returns the functions that have an out parameter.
func (c *code) outFunctions() map[string]bool {
	outFunctions := map[string]bool{"modf": true, "frexp": true, "uaddCarry": true, "usubBorrow": true, "umulExtended": true, "imulExtended": true}
	var open []string // the token before each parenthesis
	for i, word := range c.tokens {
		switch last := len(open) - 1; {
		case word == "(":
			open = append(open, c.tokens[i-1])
		case word == ")" && last >= 0:
			open = open[:last]
		case word == ")" || word == "#" && last >= 0 || strings.HasPrefix(word, "__intrinsic"):
			c.ambiguous = true
		case (word == "out" || word == "inout") && last >= 0:
			outFunctions[open[last]] = true
			c.ambiguous = c.ambiguous || last > 0 || !isName(open[last]) || c.isMacro(open[last])
		}
	}
	c.ambiguous = c.ambiguous || slices.ContainsFunc(c.bodies, func(word string) bool {
		return outFunctions[word] || isAtomic(word) || strings.HasPrefix(word, "__intrinsic") || slices.Contains([]string{"out", "inout", "buffer", "##"}, word)
	})
	return outFunctions
}

// bracket describes an open parenthesis or square bracket.
type bracket struct {
	inCall    bool // it is inside a call of a function that writes an argument
	written   bool // the function may write a name that appears here; that is false in a subscript
	firstOnly bool
}

// writtenNames returns the names in arguments that a function may write.
func (c *code) writtenNames(outFunctions map[string]bool) map[string]bool {
	written, open := make(map[string]bool), []bracket{{}}
	for i, word := range c.tokens {
		switch top := &open[len(open)-1]; {
		case word == "(" && (outFunctions[c.tokens[i-1]] || isAtomic(c.tokens[i-1])):
			open = append(open, bracket{inCall: true, written: true, firstOnly: !outFunctions[c.tokens[i-1]]})
		case word == "(" || word == "[":
			open = append(open, bracket{inCall: top.inCall, written: top.written && word == "("})
		case (word == ")" || word == "]") && len(open) > 1:
			open = open[:len(open)-1]
		case word == "," && top.firstOnly:
			*top = bracket{}
		case top.inCall && c.macros[word] || (outFunctions[word] || isAtomic(word)) && c.tokens[i+1] != "(":
			c.ambiguous = true
		case top.written && isName(word):
			written[word] = true
		}
	}
	return written
}
