package glsl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/server/internal/glsl/parse"
	"github.com/gpusrv/gpusrv/server/internal/glsl/preprocess"
	"github.com/gpusrv/gpusrv/server/internal/glsl/refuse"
)

// Options are the changes to a shader that depend on its use.
type Options struct {
	// FlipY negates a vertex's y, so that y is up in a target whose first row is its top.
	FlipY bool
	// CheckLoops calls gpu.LoopCheck wherever an invocation can end, if the shader has a loop. No ES shader can be linked
	// with that function, so this also turns GLSL ES into desktop GLSL. Set it for all stages of a program, or for none.
	CheckLoops bool
	// Constants replaces the built-in constants that have other values for the user than in the driver.
	Constants map[string]int
}

// rewriter changes a shader by adding to the text of its tokens, so all that it adds has the line of a user's token.
type rewriter struct {
	*Shader
	*parse.Unit
	driverVersion preprocess.Version
	keywords      map[string]bool // the user's names that driverVersion reserves

	after        map[int][]string // statements and functions that follow a token
	declarations strings.Builder  // precede the tokens, so no name of the user's hides anything in them
	// If any of these is set, a new main runs them around a call of the user's. The guard is an "if (...)".
	start, guard, end strings.Builder
}

// Rewrite returns the text for the driver. It can be called once.
func (s *Shader) Rewrite(opts Options) (text string, err error) {
	defer refuse.Recover(stageName(s.stage), &err)
	r := &rewriter{Shader: s, Unit: s.unit, driverVersion: s.unit.Version, after: make(map[int][]string)}
	if opts.CheckLoops && r.Version.ES() {
		r.toDesktop()
	}
	if !r.DeclaresGroup && r.Group[0] > 0 {
		r.write(&r.declarations, "%s ", GroupLayout(r.Group))
	}
	for _, at := range r.GroupSizes { // NVIDIA's compiler crashes if this is converted whole, as in ivec3(gl_WorkGroupSize)
		r.prefix(at, "(")
		r.suffix(at, " + 0u)")
	}
	r.replaceConstants(opts.Constants)
	r.fixConstants()
	r.clampIndices()
	r.zeroVariables()
	r.zeroShared()
	if opts.CheckLoops && r.Unit.HasLoops {
		r.checkLoops()
	}
	if opts.FlipY {
		if !s.Writes("gl_Position") {
			r.write(&r.start, "gl_Position = vec4(0); ")
		}
		r.write(&r.end, "gl_Position[1] = -gl_Position[1]; ")
	}
	r.wrapMain()
	return r.print(), nil
}

// GroupLayout declares the size of a work group.
func GroupLayout(group [3]int) string {
	return fmt.Sprintf("layout(local_size_x = %d, local_size_y = %d, local_size_z = %d) in;", group[0], group[1], group[2])
}

// format returns text that is to be added to the shader.
func (r *rewriter) format(format string, args ...any) string {
	text := fmt.Sprintf(format, args...)
	r.Bytes.Add(len(text))
	return text
}

func (r *rewriter) write(w *strings.Builder, format string, args ...any) {
	w.WriteString(r.format(format, args...))
}

func (r *rewriter) prefix(token int, format string, args ...any) {
	r.Tokens[token].Text = r.format(format, args...) + r.Tokens[token].Text
}

func (r *rewriter) suffix(token int, text string) {
	r.Bytes.Add(len(text))
	r.Tokens[token].Text += text
}

// wrapMain leaves a shader with no main for the linker to refuse.
func (r *rewriter) wrapMain() {
	last := len(r.Tokens) - 1
	switch {
	case r.Main == nil || r.start.Len()+r.guard.Len()+r.end.Len() == 0:
	case r.stage == TessControl: // only main itself may have a barrier
		r.write(&r.declarations, "void gpusrv_start(); ")
		r.suffix(r.Main.Open, " gpusrv_start();")
		r.Tokens[last].Text = "void gpusrv_start() { " + r.start.String() + "}"
	default:
		for _, at := range r.FunctionNames {
			if r.Tokens[at].Text == "main" {
				r.Tokens[at].Text = renamedMain
			}
		}
		r.Tokens[last].Text = "void main() { " + r.start.String() + r.guard.String() + renamedMain + "(); " + r.end.String() + "}"
	}
}

func (r *rewriter) print() string {
	var w strings.Builder
	w.Grow(int(r.Bytes) + len(r.Tokens)/4 + 256)
	w.WriteString("#version " + r.driverVersion.String() + "\n")
	for _, directive := range slices.Concat(r.Extensions, r.Pragmas) {
		w.WriteString(directive + "\n")
	}
	w.WriteString(r.declarations.String())
	line := int32(-1)
	for i, t := range r.Tokens {
		switch gap := t.Line - line; {
		case gap == 0:
			w.WriteByte(' ')
		case gap > 0 && gap <= 8 && line >= 0:
			w.WriteString("\n\n\n\n\n\n\n\n"[:gap])
		default:
			w.WriteString("\n#line " + strconv.Itoa(int(max(t.Line-r.driverVersion.LineOffset(), 0))) + "\n")
		}
		w.WriteString(t.Text)
		for _, text := range r.after[i] {
			w.WriteString(text)
		}
		line = t.Line
	}
	w.WriteByte('\n')
	return w.String()
}
