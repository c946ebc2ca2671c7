package glsl

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// location matches how drivers start a message: "0:12(5): " for Mesa, "0(12) : " for NVIDIA and "ERROR: 0:12: " for
// others.
var location = regexp.MustCompile(`^(?:(?:ERROR|WARNING): )?\d+(?::(\d+)(?:\(\d+\))?|\((\d+)\) ?): *`)

// Explain turns a gpu.CompileError into an error for the user, given the name of the first stage. In any other error it
// only restores the user's names.
func Explain(first string, err error) error {
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		refusal.Message = originalNames.Replace(refusal.Message)
	}
	failed, ok := errors.AsType[*gpu.CompileError](err)
	if !ok {
		return err
	}
	lines := slices.Concat(messages(first, failed.Vertex), messages("fragment shader", failed.Fragment))
	if len(lines) == 0 {
		lines = messages("linking", failed.Link)
	}
	return wire.Errorf(protocol.CodeShader, "%s", strings.Join(lines, "\n"))
}

// messages returns a compiler's log with each line in one form, such as
// "fragment shader, line 12: ...".
func messages(stage, log string) (lines []string) {
	for line := range strings.Lines(originalNames.Replace(log)) {
		line = strings.TrimSpace(line)
		if at := location.FindStringSubmatch(line); at != nil {
			lines = append(lines, stage+", line "+at[1]+at[2]+": "+line[len(at[0]):])
		} else if line != "" {
			lines = append(lines, stage+": "+line)
		}
	}
	return lines
}
