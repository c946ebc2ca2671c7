package glsl

import (
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/server/internal/glsl/parse"
	"github.com/gpusrv/gpusrv/server/internal/glsl/refuse"
	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

// What GLSL leaves unset may hold what another client's shader has left there.

// zeroVariables makes private variables, out parameters, outputs and missing results zeros.
func (r *rewriter) zeroVariables() {
	for _, v := range r.Variables {
		switch name := r.name(v.Name); {
		case !r.needsZeros(v):
		case v.Storage == parse.Private && v.Type.Numeric() && v.Next > 0:
			r.prefix(v.Next, "= %v(0) ", v.Type)
		case v.Ready == 0:
		case v.Name == "gl_FragData":
			r.zero(&r.start, name+"[0]", v.Type.Element, 0)
		case v.Global:
			r.zero(&r.start, name, v.Type, 0)
		default:
			var statements strings.Builder
			r.zero(&statements, name, v.Type, 0)
			r.after[v.Ready] = append(r.after[v.Ready], statements.String())
		}
	}
	for _, f := range r.Functions {
		if f.OpenEnd > 0 && f.Result.Numeric() {
			r.prefix(f.OpenEnd, "return %v(0); ", f.Result)
		}
	}
}

// needsZeros leaves out a fragment output that is never used, since a write could change the others' locations, and the
// outputs of a tessellation control shader, which its invocations share.
func (r *rewriter) needsZeros(v *parse.Variable) bool {
	switch {
	case v.Storage == parse.Private:
		return v.Unset && (v.Used() || v.Next == 0)
	case r.stage == TessControl || !v.Global:
		return false
	case v.Storage == parse.Builtin:
		return v.Written() && (v.Type.Numeric() || v.Name == "gl_FragData")
	}
	return v.Unset && (v.Used() || r.stage != Fragment)
}

// zeroedTogether is how many assignments a loop has in its body. The text then does not grow with an array, a small
// array needs no loop, and a large one takes few of llvmpipe's iterations.
const zeroedTogether = 16

// zero writes the statements that zero a place, inside some loops.
func (r *rewriter) zero(w *strings.Builder, place string, t types.Type, loops int) {
	switch {
	case t.Numeric():
		r.write(w, " %s = %v(0);", place, t)
	case t.Kind == types.Struct:
		for _, m := range t.Members {
			r.zero(w, r.format("%s.%s", place, r.name(m.Name)), m.Type, loops)
		}
	case t.Kind == types.Array:
		step, looped := max(zeroedTogether/max(t.Element.Leaves(), 1), 1), 0
		if t.Length >= 2*step {
			i := "gpusrv_i" + strconv.Itoa(loops)
			looped = t.Length - t.Length%step
			r.write(w, " for (%s %s = 0; %[2]s < %d; %[2]s += %[4]d) {", r.highp("int"), i, looped, step)
			for k := range step {
				r.zero(w, r.format("%s[%s + %d]", place, i, k), t.Element, loops+1)
			}
			w.WriteString(" }")
		}
		for k := looped; k < t.Length; k++ {
			r.zero(w, r.format("%s[%d]", place, k), t.Element, loops)
		}
	}
}

// zeroShared has a work group zero its shared memory before the user's main.
func (r *rewriter) zeroShared() {
	shared := r.shared()
	for _, v := range shared {
		r.zeroTogether(r.name(v.Name), v.Type, 1)
	}
	if len(shared) > 0 {
		r.write(&r.declarations, "void gpusrv_barrier() { memoryBarrierShared(); barrier(); } ")
		r.write(&r.start, " gpusrv_barrier(); ")
	}
}

// zeroTogether writes a loop for each member that is not a struct, which divides the member's elements among the
// invocations. The arrays around the place have count elements in all.
func (r *rewriter) zeroTogether(place string, t types.Type, count int) {
	switch {
	case t.Numeric():
		r.write(&r.start, " for (int gpusrv_i = int(gl_LocalInvocationIndex); gpusrv_i < %d; gpusrv_i += %d) %s = %v(0);", count, min(r.Invocations(), 1<<16), place, t)
	case t.Kind == types.Struct:
		for _, m := range t.Members {
			r.zeroTogether(r.format("%s.%s", place, r.name(m.Name)), m.Type, count)
		}
	case t.Unsized():
		refuse.At(r.Tokens[0].Line, "the shared array %.80s must have a size", place)
	case t.Kind == types.Array:
		r.zeroTogether(r.format("%s[gpusrv_i / %d %% %d]", place, count, t.Length), t.Element, count*t.Length)
	}
}
