package kernel

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
)

// The names of what the server declares for a user's kernel, besides its arguments.
const (
	BlockPrefix  = "gpusrv_b"
	PlaceUniform = "gpusrv_place"   // a uvec4: the first element's index, low and high; the count
	LenUniform   = "gpusrv_lengths" // a uint for each argument
)

var identifier = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9]|_[A-Za-z0-9]){0,63}$`)

// readSuffix ends the name of the function that replaces indexing for a read-only argument.
const readSuffix = "_at"

// NewSource checks a user's kernel against the device's limits, and declares its arguments. The result's Probe has
// blocks in place of shared variables, so that the driver reports their size.
func NewSource(definesText, kernelText []byte, args []protocol.KernelArg, group [3]int, limits *protocol.Limits) (*resources.ProgramSource, error) {
	defines, err0 := glsl.CleanPart("defines", definesText)
	text, err1 := glsl.CleanPart("kernel", kernelText)
	if err := cmp.Or(err0, err1); err != nil {
		return nil, err
	}
	if group == [3]int{} && !strings.Contains(text.String(), "local_size_") {
		group = [3]int{64, 1, 1}
	}
	secret := dedupe.Sum(fmt.Append(nil, defines, text, args))
	head, err := userHead(args, group, secret[:16])
	if err := cmp.Or(err, wire.CheckLimit("arguments of a kernel", int64(len(args)), int64(limits.Arguments)), checkGroup(group, limits)); err != nil {
		return nil, err
	}
	for _, a := range args {
		if !a.Written {
			defines, text = defines.IndexAsCall(a.Name, readSuffix), text.IndexAsCall(a.Name, readSuffix)
		}
	}
	cleared, declarations, err := text.ZeroShared(defines)
	if err != nil {
		return nil, wire.Errorf(protocol.CodeShader, "kernel, %v", err)
	}
	if limits.LoopIterations > 0 && glsl.HasLoops(defines, text) { // the loops that clear shared memory are too short to matter alone
		cleared = cleared.ForDesktop().WithLoopCheck(defines).SkipPaddingLanes()
	}
	source := &resources.ProgramSource{Source: gpu.Source{Kernel: cleared.AssembleKernel(head + declarations + defines.String())}, Args: args}
	source.Finish = func(shader *gpu.Shader, failure error) error {
		glsl.RestoreNames(&shader.Info)
		shader.Info.SharedBytes = sharedBytes(nil)
		if failure == nil {
			return checkBindings(shader, len(args))
		}
		// The probe's size may be rounded up, so it is used only to explain a failure to compile.
		return cmp.Or(
			wire.CheckLimit("bytes of shared memory in a work group", int64(shader.Info.SharedBytes), int64(limits.SharedBytes)),
			glsl.Explain("kernel", failure),
		)
	}
	return source, nil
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

// sharedBytes is 0 without a probe.
func sharedBytes(probe *gpu.Shader) (bytes int) {
	if probe == nil {
		return 0
	}
	for _, b := range probe.Info.Bindings {
		if strings.HasPrefix(b.Name, glsl.SharedPrefix) {
			bytes += b.Bytes
		}
	}
	return bytes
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

// userHead returns the declarations that precede a user's kernel. If group is all zeros, the kernel declares its own
// size.
//
// Mesa lets atomics and out parameters write to a readonly block. So a read-only argument's array has a name that the
// kernel cannot know, made from a secret such as the hash of its text.
func userHead(args []protocol.KernelArg, group [3]int, secret []byte) (string, error) {
	var w strings.Builder
	if group != [3]int{} {
		fmt.Fprintf(&w, "layout(local_size_x = %d, local_size_y = %d, local_size_z = %d) in;\n", group[0], group[1], group[2])
	}
	fmt.Fprintf(&w, "uniform uvec4 %[1]s;\n#define PIECE_FIRST %[1]s.x\n#define PIECE_FIRST_HIGH %[1]s.y\n#define PIECE_COUNT %[1]s.z\n", PlaceUniform)
	fmt.Fprintf(&w, "uniform uint %s[%d];\n", LenUniform, max(len(args), 1))
	seen := make(map[string]bool)
	for i, a := range args {
		if !identifier.MatchString(a.Name) || seen[a.Name] || strings.HasPrefix(a.Name, "gl_") || a.Type.Bytes() == 0 {
			return "", wire.Errorf(protocol.CodeInvalid, "argument %d cannot be %.80q of %v: each needs a GLSL name of its own", i, a.Name, a.Type)
		}
		seen[a.Name] = true
		block := fmt.Sprint(BlockPrefix, i)
		if a.Written {
			w.WriteString(declareBlock(block, a.Name, a.Type, true))
		} else {
			hidden := fmt.Sprintf("gpusrv_%x_%d", secret, i)
			fmt.Fprintf(&w, "%s%s %s_get(uint i_) { return %s_get(i_); }\n%[2]s %[3]s%[5]s(uint i_) { return %[4]s[i_]; }\n",
				declareBlock(block, hidden, a.Type, false), scalar(a.Type), a.Name, hidden, readSuffix)
		}
		fmt.Fprintf(&w, "#define %s_len %s[%d]\n", a.Name, LenUniform, i)
	}
	return w.String(), nil
}
