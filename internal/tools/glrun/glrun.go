// Package glrun runs an unmodified program with its OpenGL served by gpusrv.
package glrun

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu/glvnd"
)

// Options say which installation and server a program is to use.
type Options struct {
	Executable string        // the gpusrv command, with no symbolic links
	Socket     string        // an absolute path
	Timeout    time.Duration // for the server to start and answer
}

// Environment returns this process's environment, changed so that a program draws through the server. It starts the server
// if there is none. It fails unless the library is installed and a server of the same build has answered.
func Environment(ctx context.Context, o Options) ([]string, error) {
	library, err := FindLibrary(o.Executable)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, o.Timeout, fmt.Errorf("no server has answered in %v; run `gpusrv doctor`", o.Timeout))
	defer cancel()
	if err := o.reachServer(ctx); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, err
	}
	ours, err := writeVendor(o.Socket, library)
	if err != nil {
		return nil, err
	}
	others, _ := glvnd.Others()
	env := environment(os.Environ())
	env.set(glvnd.FilesVariable, strings.Join(append([]string{ours}, others...), ":"))
	env.set("GPUSRV_SOCKET", o.Socket)
	env.steerToolkits()
	return env, nil
}
