// Package glsl prepares users' shaders for the driver, and the driver's messages for users.
//
// Target.Parse reads a shader, in any version of GLSL or GLSL ES, and Shader.Rewrite returns the text for the driver.
// That text has no macros, keeps the user's line numbers, has no index that reaches outside its array, and gives
// variables zeros to start with. It depends only on the shader's tokens and their lines, the target and the options.
package glsl

import (
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/glsl/parse"
	"github.com/gpusrv/gpusrv/server/internal/glsl/preprocess"
	"github.com/gpusrv/gpusrv/server/internal/glsl/refuse"
)

// Stage is the kind of a shader.
type Stage = parse.Stage

// The stages.
const (
	Vertex         = parse.Vertex
	TessControl    = parse.TessControl
	TessEvaluation = parse.TessEvaluation
	Geometry       = parse.Geometry
	Fragment       = parse.Fragment
	Compute        = parse.Compute
)

// stageName returns what messages call a stage.
func stageName(s Stage) string {
	return [...]string{"vertex shader", "tessellation control shader", "tessellation evaluation shader", "geometry shader", "fragment shader", "kernel"}[s]
}

// Source is a shader as a client has sent it.
type Source struct {
	Stage         Stage
	Defines, Text string

	// Head is the server's declarations and macros, which precede Defines. There ServerName spells the server's names.
	Head string
	// Group is the size of a work group, if neither Head nor Text declares one.
	Group [3]int
	// ReadOnly has the arrays that the shader may only read, each with an expression for its length. Head declares
	// each as ReadOnlyName(name).
	ReadOnly map[string]string
}

// ServerName returns how Source.Head spells a name that starts with "gpusrv_". No user's name can equal it.
func ServerName(name string) string {
	return preprocess.ServerMark + strings.TrimPrefix(name, preprocess.ServerPrefix)
}

// ReadOnlyName returns how Source.Head spells an array of Source.ReadOnly.
func ReadOnlyName(name string) string {
	return ServerName(parse.ArgumentPrefix + preprocess.Alias(name))
}

// Shader is a shader that has been parsed.
type Shader struct {
	unit  *parse.Unit
	stage Stage
}

// Parse reads a shader, and checks it against the limits. The driver may still find it invalid.
func (t *Target) Parse(source Source) (_ *Shader, err error) {
	defer restoreInError(&err)
	defer refuse.Recover(stageName(source.Stage), &err)
	config := parse.Config{Stage: source.Stage, Constants: t.Constants, Group: source.Group, Arguments: make(map[string]string)}
	for name, length := range source.ReadOnly {
		config.Arguments[preprocess.Alias(name)] = length
	}
	tokens := preprocess.Run(preprocess.Source{Head: source.Head, Defines: source.Defines, Text: source.Text, Reserve: t.reserve}, &t.Dialects)
	s := &Shader{parse.Run(tokens, &config), source.Stage}
	s.checkMemory(t)
	return s, nil
}

// checkMemory refuses only shared memory that cannot fit with any padding, and leaves the rest to the driver.
func (s *Shader) checkMemory(t *Target) {
	shared, scalars := s.shared(), 0
	for _, v := range shared {
		scalars += v.Type.Scalars()
	}
	if 4*scalars > t.Limits.SharedBytes {
		refuse.IfOver(SharedLimit, int64(s.SharedBytes()), int64(t.Limits.SharedBytes))
	}
	if t.StackBytes > 0 {
		refuse.IfOver("bytes of an invocation's arrays, under the server's `ulimit -s`", s.unit.PrivateBytes, t.StackBytes/16)
	}
	if s.stage == Compute && (len(shared) > 0 || s.unit.Builtins["barrier"]) {
		refuse.IfOver("bytes of a work group's private arrays", s.unit.PrivateBytes*int64(min(s.unit.Invocations(), t.Limits.Invocations)), wire.MaxGroupPrivateBytes)
	}
}

// SharedLimit names the limit on SharedBytes.
const SharedLimit = "bytes of shared memory in a work group"

// shared returns the shared variables that are used. Drivers leave out the others.
func (s *Shader) shared() (list []*parse.Variable) {
	for _, v := range s.unit.Variables {
		if v.Storage == parse.Shared && v.Global && v.Used() {
			list = append(list, v)
		}
	}
	return list
}

// SharedBytes returns the size of a kernel's shared memory in the std430 layout.
func (s *Shader) SharedBytes() (bytes int) {
	for _, v := range s.shared() {
		bytes = v.Type.Place(bytes)
	}
	return bytes
}

// Dialect returns what follows #version, such as "300 es".
func (s *Shader) Dialect() string { return s.unit.Version.String() }

// HasLoops reports whether the user's text has a loop.
func (s *Shader) HasLoops() bool { return s.unit.HasLoops }

// Writes reports whether the shader may write a built-in variable.
func (s *Shader) Writes(builtin string) bool {
	return slices.ContainsFunc(s.unit.Variables, func(v *parse.Variable) bool { return v.Name == builtin && v.Written() })
}

// Writable returns a test of whether any of the shaders may write a storage block, by the name that the user gave it.
// GL has no read-only storage binding, and Mesa lets atomic functions and out parameters write a readonly block. So a
// block counts as written unless it is declared readonly and nothing writes it.
func Writable(shaders ...*Shader) func(block string) bool {
	readOnly := make(map[string]bool)
	for _, s := range shaders {
		for _, b := range s.unit.Blocks {
			if name := OriginalNames(b.Name); b.Storage == parse.Buffer {
				before, seen := readOnly[name]
				readOnly[name] = b.ReadOnly && !b.Written && (before || !seen)
			}
		}
	}
	return func(block string) bool {
		block, _, _ = strings.Cut(block, "[")
		return !readOnly[block]
	}
}
