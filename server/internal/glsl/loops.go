package glsl

import (
	"regexp"
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// HasLoops reports whether the sources may have a loop, however their macros expand.
func HasLoops(sources ...Source) bool {
	return readCode(sources).mayHave("for", "while")
}

func (c *code) mayHave(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(c.tokens, word) || slices.Contains(c.bodies, word) || c.canPaste(word)
	})
}

// WithLoopCheck returns a shader that calls gpu.LoopCheck wherever an invocation can end: after main, and before each
// discard. The shader must be in desktop GLSL: see ForDesktop.
func (s Source) WithLoopCheck(defines Source) Source {
	s.declarations += "bool " + gpu.LoopCheck + "();\n"
	s.afterMain += gpu.LoopCheck + "(); "
	if readCode([]Source{defines, s}).mayHave("discard") {
		// With its own else, this is one statement wherever discard is.
		s.declarations += "#define discard if (" + gpu.LoopCheck + "()) discard; else false\n"
	}
	return s
}

// llvmpipe runs a shader in all of its SIMD lanes, and a lane that has no invocation reads zeros
// from storage blocks. A loop that follows such data may never end there, which would spend the
// limit on work that is not the client's. So those lanes skip main.

// SkipPaddingLanes applies to a kernel that has the loop check. The test costs nothing if its work group fills all
// eight lanes.
func (s Source) SkipPaddingLanes() Source { return s.skipUnless("gl_WorkGroupSize[0] % 8u == 0u") }

// SkipInactiveLanes applies to a vertex or fragment shader that has the loop check and takes no derivatives.
func (s Source) SkipInactiveLanes(defines Source) Source {
	if !readCode([]Source{defines, s}).mayHave("buffer") {
		return s
	}
	return s.skipUnless("false")
}

func (s Source) skipUnless(allActive string) Source {
	s.declarations += "bool " + gpu.IsActive + "();\n"
	s.guard = "if (" + allActive + " || " + gpu.IsActive + "()) "
	return s
}

// derivativeWord matches the functions that may need a fragment's neighbours, and a paste that could spell one.
var derivativeWord = regexp.MustCompile(`\b(texture|shadow[12]D|dFd[xy]|fwidth|interpolateAt)|##`)

// TakesDerivatives reports whether a fragment shader may need its helper invocations.
func TakesDerivatives(sources ...Source) bool {
	return slices.ContainsFunc(sources, func(s Source) bool { return derivativeWord.MatchString(s.String()) })
}
