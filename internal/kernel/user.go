package kernel

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/gpusrv/gpusrv/protocol"
)

// The names of what the server declares for a user's kernel, besides its arguments.
const (
	BlockPrefix  = "gpusrv_b"
	PlaceUniform = "gpusrv_place"   // a uvec4: the first element's index, low and high; the count
	LenUniform   = "gpusrv_lengths" // a uint for each argument
)

var identifier = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9]|_[A-Za-z0-9]){0,63}$`)

// Head returns what comes before a user's kernel. A group of zeros is left to that.
func Head(args []protocol.KernelArg, group [3]int) (string, error) {
	var w strings.Builder
	if group != [3]int{} {
		fmt.Fprintf(&w, "layout(local_size_x = %d, local_size_y = %d, local_size_z = %d) in;\n", group[0], group[1], group[2])
	}
	fmt.Fprintf(&w, "uniform uvec4 %[1]s;\n#define PIECE_FIRST %[1]s.x\n#define PIECE_FIRST_HIGH %[1]s.y\n#define PIECE_COUNT %[1]s.z\n", PlaceUniform)
	fmt.Fprintf(&w, "uniform uint %s[%d];\n", LenUniform, max(len(args), 1))
	seen := make(map[string]bool)
	for i, a := range args {
		if !identifier.MatchString(a.Name) || seen[a.Name] || strings.HasPrefix(a.Name, "gl_") || a.Type.Bytes() == 0 {
			return "", protocol.Errorf(protocol.CodeInvalid, "argument %d cannot be %.80q of %v: each needs a GLSL name of its own", i, a.Name, a.Type)
		}
		seen[a.Name] = true
		fmt.Fprintf(&w, "%s#define %s_len %s[%d]\n", Declare(fmt.Sprint(BlockPrefix, i), a.Name, a.Type, a.Written), a.Name, LenUniform, i)
	}
	return w.String(), nil
}
