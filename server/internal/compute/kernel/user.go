package kernel

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
)

// The names of what the server declares for a user's kernel, besides its arguments, as a compiled kernel lists them.
// No uniform of the user's can have such a name.
const (
	BlockPrefix  = "gpusrv_b"
	PlaceUniform = "(place)"   // a uvec4: the first element's index, low and high; the count
	LenUniform   = "(lengths)" // a uint for each argument
)

// These are the uniforms' names in the text for the driver.
const (
	placeName = "gpusrv_place"
	lenName   = "gpusrv_lengths"
)

var identifier = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9]|_[A-Za-z0-9]){0,63}$`)

// NewSource checks a user's kernel against the target's limits, and declares its arguments.
func NewSource(definesText, kernelText []byte, args []protocol.KernelArg, group [3]int, target *glsl.Target) (*resources.ProgramSource, error) {
	limits := &target.Limits
	if err := cmp.Or(wire.CheckLimit("arguments of a kernel", int64(len(args)), int64(limits.Arguments)), checkGroup(group, limits)); err != nil {
		return nil, err
	}
	head, readOnly, err := userHead(args, group)
	if err != nil {
		return nil, err
	}
	parsed, err := target.Parse(glsl.Source{
		Stage: glsl.Compute, Head: head, Defines: string(definesText), Text: string(kernelText), Group: [3]int{64, 1, 1}, ReadOnly: readOnly,
	})
	if err != nil {
		return nil, err
	}
	text, err := parsed.Rewrite(glsl.Options{CheckLoops: limits.LoopIterations > 0 && parsed.HasLoops()})
	if err != nil {
		return nil, err
	}
	sharedBytes := parsed.SharedBytes()
	return &resources.ProgramSource{Source: gpu.Source{Kernel: text}, Args: args, Finish: func(shader *gpu.Shader, failure error) error {
		if failure != nil { // a driver may need less padding, so the size of shared memory only explains a failure
			return cmp.Or(wire.CheckLimit(glsl.SharedLimit, int64(sharedBytes), int64(limits.SharedBytes)), glsl.Explain(glsl.Compute, failure))
		}
		if err := checkBindings(shader, len(args)); err != nil {
			return glsl.Explain(glsl.Compute, err)
		}
		shader.Info.SharedBytes = sharedBytes
		nameUniforms(&shader.Info)
		return nil
	}}, nil
}

func nameUniforms(info *wire.ProgramInfo) {
	for i, u := range info.Uniforms {
		switch u.Name {
		case placeName:
			info.Uniforms[i].Name = PlaceUniform
		case lenName:
			info.Uniforms[i].Name = LenUniform
		}
	}
	glsl.RestoreNames(info)
}

func checkGroup(group [3]int, limits *protocol.Limits) error {
	if group == [3]int{} {
		return nil
	}
	for i, n := range group {
		if n < 1 {
			return wire.Errorf(protocol.CodeInvalid, "a work group cannot be %v", group)
		}
		if err := wire.CheckLimit("a work group's size along "+"xyz"[i:i+1], int64(n), int64(limits.GroupSize[i])); err != nil {
			return err
		}
	}
	return wire.CheckLimit("invocations in a work group", int64(group[0]*group[1]*group[2]), int64(limits.Invocations))
}

// checkBindings refuses a kernel that takes anything but its arguments.
func checkBindings(shader *gpu.Shader, args int) error {
	for _, b := range shader.Info.Bindings {
		declared := false
		for i := range args {
			declared = declared || b.Name == fmt.Sprint(BlockPrefix, i)
		}
		if !declared || b.Kind != wire.BindStorage {
			return wire.Errorf(protocol.CodeShader, "the kernel declares the %v %q: it takes only its arguments, which are declared for it, and plain uniforms", b.Kind, b.Name)
		}
	}
	return nil
}

// userHead returns the declarations that precede a user's kernel, and glsl.Source.ReadOnly. If group is all zeros, the
// kernel may declare its own size.
func userHead(args []protocol.KernelArg, group [3]int) (head string, readOnly map[string]string, err error) {
	var w strings.Builder
	if group != [3]int{} {
		fmt.Fprintln(&w, glsl.GroupLayout(group))
	}
	fmt.Fprintf(&w, "uniform uvec4 %[1]s;\n#define PIECE_FIRST %[1]s.x\n#define PIECE_FIRST_HIGH %[1]s.y\n#define PIECE_COUNT %[1]s.z\n", glsl.ServerName(placeName))
	fmt.Fprintf(&w, "uniform uint %s[%d];\n", glsl.ServerName(lenName), max(len(args), 1))
	seen, readOnly := make(map[string]bool), make(map[string]string)
	for i, a := range args {
		if !identifier.MatchString(a.Name) || seen[a.Name] || strings.HasPrefix(a.Name, "gl_") || a.Type.Bytes() == 0 {
			return "", nil, wire.Errorf(protocol.CodeInvalid, "argument %d cannot be %.80q of %v: each needs a GLSL name of its own", i, a.Name, a.Type)
		}
		seen[a.Name] = true
		block := glsl.ServerName(fmt.Sprint(BlockPrefix, i))
		if a.Written {
			w.WriteString(declareBlock(block, a.Name, a.Type, true))
		} else {
			array := glsl.ReadOnlyName(a.Name)
			fmt.Fprintf(&w, "%s%s %s_get(uint i_) { return %s_get(i_); }\n", declareBlock(block, array, a.Type, false), scalar(a.Type), a.Name, array)
			readOnly[a.Name] = fmt.Sprintf("%s[%d]", lenName, i)
		}
		fmt.Fprintf(&w, "#define %s_len %s[%d]\n", a.Name, glsl.ServerName(lenName), i)
	}
	return w.String(), readOnly, nil
}
