package glsl

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A work group's shared memory starts with whatever the previous group left in it, which may be another client's data.
// So each declaration is followed by a function that zeroes it, and a new main calls those functions before the
// kernel's own main. Each function overloads an empty one, which is called instead if an #if has removed the
// declaration.
//
// Macros are not expanded, so a kernel is refused if one could make or hide a declaration.

const (
	maxDeclarations = 64   // more than any device has storage blocks
	maxParts        = 1024 // the members and dimensions of all declarations, which nested structs multiply

	// addedWords are the words of the added code, which no macro may redefine.
	addedWords = "main void int ivec3 float for length barrier memoryBarrierShared gl_LocalInvocationIndex gl_WorkGroupSize shared struct"
)

// vectorType matches the types that have members without being structs.
var vectorType = regexp.MustCompile(`^([biud]|[iu]64)?vec[234]$`)

// variable is one name in a declaration.
type variable struct {
	kind, name string
	dimensions int
}

// clearer writes the statements that zero variables.
type clearer struct {
	*code
	structs map[string][]int // where the members start, in each definition of a name
	parts   int

	macroStructs bool // a macro may define a struct
}

// ZeroShared returns a compute shader whose shared memory starts as zeros, and the declarations that must precede it
// and its defines. Lines keep their numbers.
func (s Source) ZeroShared(defines Source) (cleared Source, declarations string, err error) {
	c := &clearer{code: readCode([]Source{defines, s}), structs: make(map[string][]int)}
	if slices.Contains(c.bodies, "shared") || c.canPaste("shared") {
		return s, "", errors.New("shared memory must be declared outside macros, and ## must not be able to spell \"shared\"")
	}
	c.macroStructs = slices.Contains(c.bodies, "struct") || c.canPaste("struct")
	bodies, err := c.declarations(len(readCode([]Source{defines}).tokens))
	if err != nil || len(bodies) == 0 {
		return s, "", err
	}
	var calls string
	for i := range bodies {
		declarations += fmt.Sprintf("void gpusrv_clear%d(float gpusrv_step) {}\n", i)
		calls += fmt.Sprintf("gpusrv_clear%d(gpusrv_size[0] * gpusrv_size[1] * gpusrv_size[2]); ", i)
	}
	cleared = s.rewriteShared(func(i int) (keyword, end string) {
		return "shared", fmt.Sprintf("; void gpusrv_clear%d(int gpusrv_step) { %s}", i, bodies[i])
	})
	cleared.beforeMain += "ivec3 gpusrv_size = ivec3(gl_WorkGroupSize); " + calls + "memoryBarrierShared(); barrier(); "
	return cleared, declarations, nil
}

// canPaste reports whether ## could make word from the program's tokens.
func (c *code) canPaste(word string) bool {
	if !slices.Contains(c.bodies, "##") {
		return false
	}
	spelt := make([]bool, len(word)+1)
	spelt[0] = true
	for from := range len(word) {
		for to := from + 1; to <= len(word) && to-from < len(word) && spelt[from]; to++ {
			spelt[to] = spelt[to] || slices.Contains(c.tokens, word[from:to]) || slices.Contains(c.bodies, word[from:to])
		}
	}
	return spelt[len(word)]
}

// declarations returns, for each declaration of shared memory, the statements that zero it. The tokens before start are
// the defines'.
func (c *clearer) declarations(start int) (bodies []string, err error) {
	parameters := slices.Contains(c.bodies, "(") // a macro may take arguments
	depth, hidden := 0, c.ambiguous || slices.ContainsFunc(strings.Fields(addedWords), c.isMacro)
	for i, word := range c.tokens {
		switch {
		case word == "(":
			depth++
		case word == ")":
			depth--
			hidden = hidden || depth < 0
		case word == "#":
			hidden = hidden || depth > 0 && parameters
		case word == "struct" && i+2 < len(c.tokens) && c.tokens[i+2] == "{" && depth == 0 && !c.isMacro(c.tokens[i+1]):
			c.structs[c.tokens[i+1]] = append(c.structs[c.tokens[i+1]], i+3)
		case word == "struct":
			c.macroStructs = true
		case word == "shared":
			variables, _ := c.variables(c.tokens[i+1:])
			if hidden || depth != 0 || i < start || variables == nil || len(bodies) == maxDeclarations {
				return nil, errCannotZero(c.tokens[i:])
			}
			var body strings.Builder
			for _, v := range variables {
				if !c.zero(&body, v, v.name, v.name, nil) {
					return nil, errCannotZero(c.tokens[i:])
				}
			}
			bodies = append(bodies, body.String())
		}
	}
	return bodies, nil
}

func errCannotZero(declaration []string) error {
	return fmt.Errorf("%.80q cannot be made to start as zeros: declare shared memory plainly, in at most %d declarations, with macros only for sizes and for the names of built-in types",
		strings.Join(declaration[:min(len(declaration), 3)], " "), maxDeclarations)
}

// variables reads "type name[size], name;", and returns what follows. It returns no
// variables for anything else.
func (c *clearer) variables(words []string) (list []variable, rest []string) {
	for slices.Contains([]string{"highp", "mediump", "lowp", "precise", "coherent", "volatile"}, words[0]) && !c.isMacro(words[0]) {
		words = words[1:]
	}
	kind := words[0]
	if !isName(kind) {
		return nil, nil
	}
	common, words := dimensions(words[1:])
	for isName(words[0]) && !c.isMacro(words[0]) {
		v := variable{kind: kind, name: words[0]}
		v.dimensions, words = dimensions(words[1:])
		v.dimensions += common
		list = append(list, v)
		if words[0] == ";" {
			return list, words[1:]
		} else if words[0] != "," {
			break
		}
		words = words[1:]
	}
	return nil, nil
}

// dimensions counts the sizes in brackets that words start with, and stops at a directive.
func dimensions(words []string) (n int, rest []string) {
	for depth := 0; (words[0] == "[" || depth > 0) && words[0] != "#" && words[0] != ";"; words = words[1:] {
		depth += nesting(words[0])
		if depth == 0 {
			n++
		}
	}
	return n, words
}

// zero writes a loop for each member of v that is not a struct, which divides the member's elements among the
// invocations. place is v's expression with the loop's indices, first is the same with indices of 0, and lengths are
// the lengths of the arrays that enclose v.
func (c *clearer) zero(w *strings.Builder, v variable, place, first string, lengths []string) bool {
	c.parts += 1 + v.dimensions
	if c.parts > maxParts || len(lengths)+v.dimensions > 8 || len(place) > 1024 {
		return false
	}
	for range v.dimensions {
		index := fmt.Sprintf("gpusrv_i / (%s) %% %s.length()", cmp.Or(strings.Join(lengths, " * "), "1"), first)
		place, first, lengths = place+"["+index+"]", first+"[0]", append(slices.Clip(lengths), first+".length()")
	}
	starts := c.structs[v.kind]
	if !c.isOneName(v.kind) || len(starts) > 1 || len(starts) == 1 && (c.macroStructs || c.isMacro(v.kind) || vectorType.MatchString(v.kind)) {
		return false
	}
	if len(starts) == 0 { // for a struct that was not recognised, this constructor either zeroes all of it or does not compile
		fmt.Fprintf(w, "for (int gpusrv_i = int(gl_LocalInvocationIndex); gpusrv_i < %s; gpusrv_i += gpusrv_step) %s = %s(0); ",
			cmp.Or(strings.Join(lengths, " * "), "1"), place, v.kind)
		return true
	}
	for words := c.tokens[starts[0]:]; words[0] != "}"; {
		var members []variable
		members, words = c.variables(words)
		if members == nil {
			return false
		}
		for _, m := range members {
			if !c.zero(w, m, place+"."+m.name, first+"."+m.name, lengths) {
				return false
			}
		}
	}
	return true
}

// isOneName reports whether a word expands to a single name under every definition of it.
func (c *clearer) isOneName(word string) bool {
	c.parts++
	return isName(word) && c.parts <= maxParts && !slices.ContainsFunc(c.definitions[word], func(body []string) bool { return len(body) != 1 || !c.isOneName(body[0]) })
}
