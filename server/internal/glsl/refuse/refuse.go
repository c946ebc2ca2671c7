// Package refuse ends the work on a shader at its first error. The front end is recursive, so an error unwinds it by a
// panic, which never leaves a function that defers Recover.
package refuse

import (
	"fmt"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

type refusal struct{ err *protocol.Error }

// At refuses a shader for a mistake in one of its lines.
func At(line int32, format string, args ...any) {
	panic(refusal{&protocol.Error{Code: protocol.CodeShader, Message: fmt.Sprintf("line %d: ", line) + fmt.Sprintf(format, args...)}})
}

// IfOver refuses a shader that asks for more than a limit allows.
func IfOver(name string, asked, allowed int64) {
	if asked > allowed {
		panic(refusal{wire.AsError(wire.CheckLimit(name, asked, allowed), 0)})
	}
}

// Recover stores a refusal in err, with the name of the text before its message. It must be deferred directly.
func Recover(name string, err *error) {
	switch r := recover().(type) {
	case nil:
	case refusal:
		r.err.Message = name + ", " + r.err.Message
		*err = r.err
	default:
		panic(r)
	}
}

// Depth counts the constructs that are open.
type Depth int

// Enter opens a construct, and refuses a shader that nests too deeply.
func (d *Depth) Enter() {
	*d++
	IfOver("a shader's nesting", int64(*d), wire.MaxShaderNesting)
}

// Leave closes a construct.
func (d *Depth) Leave() { *d-- }

// Steps counts work whose amount the length of the text does not bound.
type Steps int

// Spend adds n steps, and refuses a shader that takes too many.
func (s *Steps) Spend(n int) {
	*s += Steps(n)
	IfOver("steps to expand a shader's macros, or to match its calls", int64(*s), wire.MaxShaderSteps)
}

// Text counts the bytes that the driver will get.
type Text int

// Add adds n bytes, and refuses a shader that has too many.
func (t *Text) Add(n int) {
	*t += Text(n)
	IfOver("bytes of an expanded shader", int64(*t), wire.MaxExpandedShader)
}

// Memory reserves what a shader takes in the front end, in steps that precede its growth. The zero value reserves nothing.
type Memory struct {
	Reserve func(bytes int64) error
	spare   int64
}

// Take counts bytes that are about to be allocated, and refuses a shader that cannot have them.
func (m *Memory) Take(bytes int) {
	const step = 256 << 10
	m.spare -= int64(bytes)
	if m.spare >= 0 || m.Reserve == nil {
		return
	}
	if err := m.Reserve(step - m.spare); err != nil {
		panic(refusal{wire.AsError(err, 0)})
	}
	m.spare = step
}
