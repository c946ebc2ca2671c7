package glsl

import (
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/server/internal/glsl/parse"
	"github.com/gpusrv/gpusrv/server/internal/glsl/refuse"
	"github.com/gpusrv/gpusrv/server/internal/glsl/types"
)

func (r *rewriter) replaceConstants(values map[string]int) {
	if len(values) == 0 {
		return
	}
	for i, t := range r.Tokens {
		if value, found := values[t.Text]; found {
			r.Tokens[i].Text = strconv.Itoa(value)
		}
	}
}

// fixConstants gives the driver our value of each size and constant index that it could compute differently. The
// expression stays, so that the driver still refuses one that is invalid.
func (r *rewriter) fixConstants() {
	for _, c := range r.Constants {
		r.suffix(c.Before, " int((")
		r.prefix(c.After, ")) * 0 + %d ", c.Value)
	}
}

// clampIndices passes each index that is not proved to be in range through a function, which evaluates it once.
func (r *rewriter) clampIndices() {
	lengths, calls := make(map[blockElement]string), false
	for _, index := range r.Indices {
		switch {
		case index.Block != nil:
			// An index outside the array becomes the one just past its end, so its offset cannot overflow. Robust access
			// drops a write there and reads zeros, where a clamp would let the spare invocations of a kernel's last work
			// group overwrite the last element.
			r.suffix(index.Open, "gpusrv_clamp(uint((")
			r.prefix(index.Close, ")), %s())", r.lengthFunction(blockElement{index.Block, index.Element}, lengths))
		case r.driverVersion.Number == 100 && index.Length <= 1024 && !r.Declared["clamp"]:
			// GLSL ES 1.00 may refuse a call of the shader's own function in an index. A mediump float holds this bound.
			r.suffix(index.Open, "int(clamp(float((")
			r.prefix(index.Close, ")), 0.0, %d.0))", index.Length-1)
			continue
		case index.Unsigned:
			r.suffix(index.Open, "gpusrv_clamp((")
			r.prefix(index.Close, "), %du)", index.Length-1)
		default:
			r.suffix(index.Open, "gpusrv_clamp((")
			r.prefix(index.Close, "), %d)", index.Length-1)
		}
		calls = true
	}
	if calls {
		r.declareClamp()
	}
}

// declareClamp uses no built-in function that the version lacks, or that the shader may have replaced.
func (r *rewriter) declareClamp() {
	hasIntegers := r.Version.AtLeast(130, 300)
	signed, unsigned := "clamp(i, 0, last)", "min(i, last)"
	if !hasIntegers || len(r.Declared) > 0 {
		signed, unsigned = "i < 0 ? 0 : i > last ? last : i", "i > last ? last : i"
	}
	const function = "%[1]s gpusrv_clamp(%[1]s i, %[1]s last) { return %s; } "
	r.write(&r.declarations, function, r.highp("int"), signed)
	if hasIntegers {
		r.write(&r.declarations, function, r.highp("uint"), unsigned)
	}
}

// highp keeps a type from being as narrow as 16 bits in GLSL ES.
func (r *rewriter) highp(name string) string {
	if r.Version.ES() {
		return "highp " + name
	}
	return name
}

type blockElement struct {
	block   *parse.Block
	element int // as in parse.Index
}

// lengthFunction returns the name of a function that gives the length of a storage block's last member. It defines that
// right after the block, where no other name hides the block's.
func (r *rewriter) lengthFunction(b blockElement, defined map[blockElement]string) string {
	instance := b.block.Instance
	if instance == nil || instance.Type.Kind != types.Array || instance.Type.Element.Kind == types.Array {
		b.element = -1
	}
	if defined[b] != "" {
		return defined[b]
	}
	name, member := "gpusrv_length"+strconv.Itoa(len(defined)), r.name(b.block.Type.Members[len(b.block.Type.Members)-1].Name)
	var lengths strings.Builder
	switch {
	case instance == nil:
		r.write(&lengths, " | %s.length()", member)
	case b.element >= 0:
		r.write(&lengths, " | %s[%d].%s.length()", r.name(instance.Name), b.element, member)
	default:
		r.writeLengths(&lengths, r.name(instance.Name), instance.Type, member, b.block.End)
	}
	r.after[b.block.End] = append(r.after[b.block.End], r.format(" %s %s() { return uint(0%s); }", r.highp("uint"), name, lengths.String()))
	defined[b] = name
	return name
}

// writeLengths combines the lengths in all blocks of an array, into a bound that is less than twice the greatest.
func (r *rewriter) writeLengths(w *strings.Builder, place string, t types.Type, member string, token int) {
	if t.Kind != types.Array {
		r.write(w, " | %s.%s.length()", place, member)
		return
	}
	if t.Unsized() {
		refuse.At(r.Tokens[token].Line, "an array of arrays of blocks must have a size")
	}
	for i := range t.Length {
		r.writeLengths(w, r.format("%s[%d]", place, i), t.Element, member, token)
	}
}
