package glsl

import (
	"slices"
	"strings"
)

// GL has no read-only storage binding, and does not say which blocks a program writes. A compiler refuses an assignment
// to a readonly block, but Mesa lets an atomic function or an out parameter write it, and lets a member's qualifier
// replace the block's. So a block counts as read-only if it is declared readonly, no member is declared otherwise, and
// none of its names is passed to such a function.
//
// Macros are not expanded. Wherever a macro or an #if could change the text's meaning, the block counts as written,
// which only costs a copy.

// Writable returns a test of whether the sources may write a storage block.
func Writable(sources ...Source) func(block string) bool {
	var readonly map[string]bool
	if slices.ContainsFunc(sources, func(s Source) bool { return strings.Contains(s.String(), "buffer") }) {
		readonly = readCode(sources).readonlyBlocks()
	}
	return func(block string) bool {
		block, _, _ = strings.Cut(block, "[")
		return !readonly[block]
	}
}

// code is the tokens of a program, with a "#" for each directive and after each source.
type code struct {
	tokens []string
	macros map[string]bool // true for a macro that has parameters or names, and so can expand to anything
	bodies []string        // the tokens of all macros
	// definitions has the tokens after a macro's name, for each definition of it.
	definitions map[string][][]string
	ambiguous   bool
}

func isName(word string) bool {
	c := word[0] | 0x20
	return word[0] == '_' || 'a' <= c && c <= 'z'
}

func nesting(word string) int {
	switch word {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

func (c *code) isMacro(word string) bool {
	_, is := c.macros[word]
	return is
}

func readCode(sources []Source) *code {
	c := &code{tokens: []string{"#"}, macros: make(map[string]bool), definitions: make(map[string][][]string)}
	for _, s := range sources {
		for _, line := range s.lines {
			if !isDirective(line) {
				c.tokens = append(c.tokens, token.FindAllString(line, -1)...)
				continue
			}
			if words := directive(line); len(words) > 1 && words[0] == "define" {
				c.define(words[1], words[2:])
			}
			c.tokens = append(c.tokens, "#")
		}
		c.tokens = append(c.tokens, "#")
	}
	c.ambiguous = c.ambiguous || slices.ContainsFunc(c.tokens, isForeign) || slices.ContainsFunc(c.bodies, isForeign)
	return c
}

// isForeign reports whether a token is not GLSL's, or may be a name that the server adds,
// such as the one that it gives to main.
func isForeign(word string) bool {
	return strings.HasPrefix(word, "gpusrv_") || word == rowMajorAlias || !isWordByte(word[0]) && !strings.Contains("##.+-/*%<>[](){}^|&~=!:;,?", word)
}

func (c *code) define(name string, body []string) {
	c.macros[name] = c.macros[name] || slices.ContainsFunc(body, isName)
	c.bodies, c.definitions[name] = append(c.bodies, body...), append(c.definitions[name], body)
	var open []byte
	for _, word := range body {
		if n := nesting(word); n > 0 {
			open = append(open, word[0])
		} else if last := len(open) - 1; n < 0 && last >= 0 && strings.Contains("() [] {}", string(open[last])+word) {
			open = open[:last]
		} else if n < 0 {
			c.ambiguous = true
		}
	}
	c.ambiguous = c.ambiguous || len(open) > 0 || name == "buffer" || isForeign(name)
}

// readonlyBlocks returns a map that is true only for the blocks that are certainly not written.
func (c *code) readonlyBlocks() map[string]bool {
	written, blocks := c.writtenNames(c.outFunctions()), make(map[string]bool)
	depth, qualified := 0, false
	for i, word := range c.tokens {
		switch {
		case word == "(":
			depth++
		case word == ")":
			depth--
		case word == "#" || word == ";" || word == "{" || word == "}" || c.isMacro(word):
			qualified = false
		case word == "readonly" && depth == 0:
			qualified = true
		case word == "buffer" && depth == 0:
			if name, readonly := c.block(c.tokens[i+1:], qualified, written); name != "" {
				before, seen := blocks[name]
				blocks[name] = readonly && (before || !seen)
			}
		case word == "buffer":
			c.ambiguous = true
		}
	}
	if c.ambiguous {
		return nil
	}
	return blocks
}

// block reads the declaration that follows a "buffer". The name is empty if it only sets a default layout.
func (c *code) block(rest []string, qualified bool, written map[string]bool) (name string, readonly bool) {
	head := slices.IndexFunc(rest, func(word string) bool {
		return word == "{" || word == ";" || word == "#" || word == "buffer" || c.isMacro(word)
	})
	if rest[head] != "{" || head == 0 {
		c.ambiguous = c.ambiguous || rest[head] != ";"
		return "", false
	}
	name, readonly = rest[head-1], qualified || head > 1 && rest[head-2] == "readonly"
	for i, depth := head, 0; rest[i] != ";" || depth > 0; i++ {
		word := rest[i]
		if word == "#" || word == "buffer" || word == "writeonly" || c.macros[word] {
			return name, false
		}
		isType := isName(rest[i+1]) && !c.isMacro(rest[i+1])
		depth += nesting(word)
		if written[word] && !isType {
			readonly = false
		}
	}
	return name, readonly
}
