package kernel

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/gpusrv/gpusrv/internal/wire"
	"github.com/gpusrv/gpusrv/protocol"
)

// The names of what the server declares for a user's kernel, besides its arguments.
const (
	BlockPrefix  = "gpusrv_b"
	PlaceUniform = "gpusrv_place"   // a uvec4: the first element's index, low and high; the count
	LenUniform   = "gpusrv_lengths" // a uint for each argument
)

var identifier = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9]|_[A-Za-z0-9]){0,63}$`)

// ReadSuffix ends the name of the function that stands for indexing an argument that is only read.
const ReadSuffix = "_at"

// Head returns what comes before a user's kernel. A group of zeros is left to that.
//
// Mesa lets atomics and out parameters write to a readonly block. So such an argument's array
// has a name that the kernel cannot know, made from a secret such as the hash of its text.
func Head(args []protocol.KernelArg, group [3]int, secret []byte) (string, error) {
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
			w.WriteString(Declare(block, a.Name, a.Type, true))
		} else {
			hidden := fmt.Sprintf("gpusrv_%x_%d", secret, i)
			fmt.Fprintf(&w, "%s%s %s_get(uint i_) { return %s_get(i_); }\n%[2]s %[3]s%[5]s(uint i_) { return %[4]s[i_]; }\n",
				Declare(block, hidden, a.Type, false), scalar(a.Type), a.Name, hidden, ReadSuffix)
		}
		fmt.Fprintf(&w, "#define %s_len %s[%d]\n", a.Name, LenUniform, i)
	}
	return w.String(), nil
}
