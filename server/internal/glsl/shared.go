package glsl

import (
	"fmt"
	"regexp"
	"slices"
)

// SharedPrefix starts the names of the blocks that SharedAsBlocks makes.
const SharedPrefix = "gpusrv_shared"

// sharedOrEnd matches a semicolon, or the word shared. As a layout qualifier, that is matched with what follows it.
var sharedOrEnd = regexp.MustCompile(`;|\bshared\b(\s*[,)])?`)

// SharedAsBlocks turns each declaration of shared memory into a storage block, and reports whether there was any. GL
// reports the size of a block but not of shared memory, so this lets the compiler evaluate the macros, constants and
// structs.
func (s Source) SharedAsBlocks() (Source, bool) {
	blocks := 0
	rewritten := s.rewriteShared(func(i int) (keyword, end string) {
		blocks++
		return fmt.Sprintf("layout(std430) buffer %s%d {", SharedPrefix, i), "; };"
	})
	if blocks > maxDeclarations {
		return s, false
	}
	return rewritten, blocks > 0
}

// rewriteShared replaces the keyword and the semicolon of each declaration of shared memory.
func (s Source) rewriteShared(replace func(declaration int) (keyword, end string)) Source {
	count, end := 0, ""
	s.lines = slices.Clone(s.lines)
	for i, line := range s.lines {
		if isDirective(line) {
			continue
		}
		s.lines[i] = sharedOrEnd.ReplaceAllStringFunc(line, func(word string) string {
			if word == "shared" && end == "" {
				word, end = replace(count)
				count++
			} else if word == ";" && end != "" {
				word, end = end, ""
			}
			return word
		})
	}
	return s
}
