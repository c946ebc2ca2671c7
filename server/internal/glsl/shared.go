package glsl

import (
	"fmt"
	"regexp"
	"slices"
)

// SharedPrefix starts the names of the blocks that SharedAsBlocks makes.
const SharedPrefix = "gpusrv_shared"

var sharedWord = regexp.MustCompile(`\bshared\b\s*([^\s,)]|$)`)

// SharedAsBlocks turns each declaration of shared memory into a storage block, and reports whether there was any. GL
// reports the size of a block but not of shared memory, so this lets the compiler evaluate the macros, constants and
// structs.
func (s Source) SharedAsBlocks() (Source, bool) {
	lines, blocks, open := slices.Clone(s.lines), 0, false
	for i, line := range lines {
		if isDirective(line) {
			continue
		}
		for at := 0; at < len(line); at++ {
			if open {
				if line[at] == ';' {
					line, at, open = line[:at]+"; };"+line[at+1:], at+3, false
				}
				continue
			}
			found := sharedWord.FindStringIndex(line[at:])
			if found == nil {
				break
			}
			head := fmt.Sprintf("layout(std430) buffer %s%d {", SharedPrefix, blocks)
			at += found[0]
			line, at, open, blocks = line[:at]+head+line[at+len("shared"):], at+len(head)-1, true, blocks+1
			if blocks > 64 { // more than any device has
				return s, false
			}
		}
		lines[i] = line
	}
	s.lines = lines
	return s, blocks > 0
}
