// Package compare runs the same applications with a GL context each, through one
// server, and through one server that stores equal content once, and measures
// what each way costs. docs/compare.md gives the method.
package compare

import (
	"context"
	"fmt"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/child"
)

// DefaultUnique is the usual size of each app's own content.
const DefaultUnique = 4 << 20

// OwnContextCommand is the hidden command of gpusrv that runs a demo.Workload on
// an embedded server.
const OwnContextCommand = "own-context-app"

// Config describes a comparison.
type Config struct {
	Apps   int    // at least 1
	Device string // as `gpusrv serve` takes it

	// The built-in app.
	Assets   string // a folder of images; "" for the default sample
	Unique   int64  // bytes of each app's own content
	Disjoint bool   // the apps have no assets, meshes or model in common either

	// The user's program, which takes the built-in app's place.
	Command []string
	Timeout time.Duration // how long a copy may take to get ready

	Gpusrv     string // the path of gpusrv
	DemoClient string // the path of demo-client, for the built-in app

	Progress func(stage string, done, total int) // may be nil; total is 0 if the stage has nothing to count
	Warn     func(error)                         // gets each file that is left out; may be nil
}

// comparison holds the state of one call of Run.
type comparison struct {
	Config
	dir       *child.Dir // for sockets, logs and workloads
	workloads []string   // the file for each built-in app
	appBytes  int64      // an estimate of one app with its own context
	readiness readiness  // what is known of the user's program
}

func newComparison(cfg Config) (*comparison, error) {
	if cfg.Progress == nil {
		cfg.Progress = func(string, int, int) {}
	}
	if cfg.Warn == nil {
		cfg.Warn = func(error) {}
	}
	dir, err := child.NewDir("compare")
	return &comparison{Config: cfg, dir: dir, appBytes: contextBytes}, err
}

// Run carries out a comparison. Whatever the outcome, it leaves no process and
// no file behind, and it touches no server but its own.
func Run(ctx context.Context, cfg Config) (*Result, error) {
	c, err := newComparison(cfg)
	if err != nil {
		return nil, err
	}
	defer c.dir.Remove()
	result, err := c.run(ctx)
	if ctx.Err() != nil { // Any error is a result of the cancellation.
		return nil, context.Cause(ctx)
	}
	return result, err
}

func (c *comparison) run(ctx context.Context) (*Result, error) {
	r := &Result{Workload: Workload{Apps: c.Apps, Command: c.Command}}
	var err error
	if c.isBuiltIn() {
		err = c.prepare(ctx, &r.Workload)
	} else {
		err = checkFits(c.Apps, c.appBytes)
	}
	if err != nil {
		return nil, err
	}
	for _, arm := range r.Arms.each() {
		if err := c.runArm(ctx, arm); err != nil {
			return nil, fmt.Errorf("%s: %w", arm.name, err)
		}
	}
	r.conclude()
	return r, nil
}

func (c *comparison) isBuiltIn() bool { return len(c.Command) == 0 }
