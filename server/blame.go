package server

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// appOf identifies a client across its runs. A sandbox chooses its own paths and could pass for
// another application, so its executable does not count.
func appOf(who resources.Identity) blame.App {
	executable := "sandbox"
	if !who.Sandboxed {
		executable, _ = os.Readlink(fmt.Sprintf("/proc/%d/exe", who.PID)) // Without it, the name identifies the client.
	}
	return blame.NewApp(strings.TrimSuffix(executable, " (deleted)"), who.Name, who.PID)
}

// programGate keeps from the driver each program with which an application has hung or crashed a server.
type programGate struct {
	ledger *blame.Ledger
	app    blame.App
}

// admit returns a program's ID, which its shader gets too, or why the program is refused.
func (g programGate) admit(source *resources.ProgramSource) (gpu.ProgramID, error) {
	id, err := g.admitHashed(dedupe.Sum([]byte(source.Vertex)), dedupe.Sum([]byte(source.Fragment)), dedupe.Sum([]byte(source.Kernel)), source.Private)
	finish := source.Finish
	source.Finish = func(shader *gpu.Shader, failure error) error {
		shader.Program = id
		return finish(shader, failure)
	}
	return id, err
}

// admitHashed is admit for the hashes of a program's three texts.
func (g programGate) admitHashed(vertex, fragment, kernel dedupe.Key, private bool) (gpu.ProgramID, error) {
	key := dedupe.Root([]byte("blame"), vertex, fragment, kernel)
	return g.ledger.Admit(g.app, gpu.ProgramID{Key: gpu.ProgramKey(key), Kernel: kernel != dedupe.Sum(nil), Private: private})
}

// label returns a handle's label, or "".
func (c *handleList) label(h wire.Handle) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[h].label
}

// handlePanic names the client whose request has panicked, and ends its connection for good, so that
// it does not send that again. Unless only the client's own state can be damaged, the panic goes on.
func (c *conn) handlePanic(value any, contained bool) error {
	c.service.log.Error("a client's request has made the server panic", "pid", c.peer.PID, "name", c.peer.Name, "panic", fmt.Sprint(value), "stack", string(debug.Stack()))
	c.service.opts.Ledger.AddPanic(c.programs.gate.app)
	last := wire.AsError(wire.Errorf(protocol.CodeDevice, "a request has met an error in the server, whose log has the details"), 0)
	c.peer.out.sendLast(last)
	if !contained {
		panic(value)
	}
	return last
}

// containsPanic reports whether the server can go on after a panic in a request's handler. These
// read a client's bytes into its own state. Others change what connections share, such as scenes.
func containsPanic(op wire.Op) bool {
	switch op {
	case wire.OpFor[wire.Draw](), wire.OpFor[wire.CreateList](), wire.OpFor[wire.CreatePath](), wire.OpFor[wire.MeasureText](),
		wire.OpFor[wire.CreateProgram](), wire.OpFor[wire.CreateKernel](), wire.OpFor[wire.CreatePipeline](), wire.OpFor[wire.RunGL]():
		return true
	}
	return false
}
