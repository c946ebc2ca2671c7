package glsl

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/glsl/parse"
	"github.com/gpusrv/gpusrv/server/internal/glsl/preprocess"
)

const renamedMain = preprocess.AliasPrefix + "main"

// addedPrefix matches what the server has put before a user's name.
var addedPrefix = regexp.MustCompile(`\b(` + parse.ArgumentPrefix + `(` + preprocess.AliasPrefix + `)?|` + preprocess.AliasPrefix + `)`)

// DriverName returns how the driver's text spells a user's name, unless Options.CheckLoops is set.
func DriverName(name string) string { return preprocess.Alias(name) }

// OriginalNames puts the user's names back in a text.
func OriginalNames(text string) string {
	if !strings.Contains(text, preprocess.ServerPrefix) {
		return text
	}
	return addedPrefix.ReplaceAllString(text, "")
}

// RestoreNames gives a linked program's attributes, uniforms and bindings the names that the user wrote. One of those
// may then equal a name of the server's.
func RestoreNames(info *wire.ProgramInfo) {
	for _, variables := range [][]wire.Variable{info.Attributes, info.Uniforms} {
		for i, v := range variables {
			variables[i].Name = OriginalNames(v.Name)
		}
	}
	for i, b := range info.Bindings {
		info.Bindings[i].Name = OriginalNames(b.Name)
	}
}

func restoreInError(err *error) {
	if refusal, ok := errors.AsType[*protocol.Error](*err); ok {
		refusal.Message = OriginalNames(refusal.Message)
	}
}

// location matches how drivers start a message: "0:12(5): " for Mesa, "0(12) : " for NVIDIA and "ERROR: 0:12: " for
// others.
var location = regexp.MustCompile(`^(?:(?:ERROR|WARNING): )?\d+(?::(\d+)(?:\(\d+\))?|\((\d+)\) ?): *`)

// Explain turns a gpu.CompileError into an error for the user, given the program's first stage. In any other error it
// only restores the user's names.
func Explain(first Stage, err error) error {
	restoreInError(&err)
	failed, ok := errors.AsType[*gpu.CompileError](err)
	if !ok {
		return err
	}
	lines := slices.Concat(messages(stageName(first), failed.Vertex), messages(stageName(Fragment), failed.Fragment))
	if len(lines) == 0 {
		lines = messages("linking", failed.Link)
	}
	return wire.Errorf(protocol.CodeShader, "%s", strings.Join(lines, "\n"))
}

// messages returns a compiler's log with each line in one form, such as
// "fragment shader, line 12: ...".
func messages(stage, log string) (lines []string) {
	for line := range strings.Lines(OriginalNames(log)) {
		line = strings.TrimSpace(line)
		if at := location.FindStringSubmatch(line); at != nil {
			lines = append(lines, stage+", line "+at[1]+at[2]+": "+line[len(at[0]):])
		} else if line != "" {
			lines = append(lines, stage+": "+line)
		}
	}
	return lines
}
