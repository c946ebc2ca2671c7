package glsl

import (
	"slices"
	"strings"
)

// Writable returns a test of whether the sources may write a storage block. GL does not
// say, and has no read-only binding, so the answer is no only where no macro can make it
// otherwise: where each "buffer" either follows a plain "readonly" on its line, or is
// followed there by the plain name of another block.
func Writable(sources ...Source) func(block string) bool {
	macros, writable, unsure := map[string]bool{}, map[string]bool{}, false
	qualifiers := []string{"restrict", "coherent", "volatile", "readonly"}
	for _, s := range sources {
		for _, line := range s.lines {
			if words := directive(line); len(words) > 1 && words[0] == "define" {
				macros[words[1]] = true
			}
			if unsure = unsure || strings.Contains(line, "##"); !strings.Contains(line, "buffer") {
				continue
			}
			words, readonly := token.FindAllString(line, -1), false
			for i, word := range words {
				if word == "buffer" && isDirective(line) || word == "buffer" && !readonly && i+1 == len(words) {
					unsure = true
				} else if word == "buffer" && !readonly {
					writable[words[i+1]] = true
				}
				readonly = word == "readonly" || readonly && slices.Contains(qualifiers, word)
			}
		}
	}
	for name := range writable {
		unsure = unsure || macros[name] || !isName(name) || slices.Contains(qualifiers, name) || name == "layout" || name == "writeonly"
	}
	unsure = unsure || slices.ContainsFunc(qualifiers, func(q string) bool { return macros[q] })
	return func(block string) bool {
		block, _, _ = strings.Cut(block, "[")
		return unsure || writable[block]
	}
}

// isName leaves out the predefined macros, which start with two underscores or GL_.
func isName(word string) bool {
	c := word[0] | 0x20
	return (word[0] == '_' || 'a' <= c && c <= 'z') && !strings.HasPrefix(word, "__") && !strings.HasPrefix(word, "GL_")
}
