package compare

import (
	"context"
	"fmt"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/child"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// armRun holds the processes of one arm.
type armRun struct {
	*comparison
	arm     namedArm
	apps    []*child.Process
	servers []*child.Process
	server  *child.Server // the latest server, which the next app uses
}

func (c *comparison) runArm(ctx context.Context, arm namedArm) error {
	vram := measure.StartVRAM(ctx)
	a := &armRun{comparison: c, arm: arm}
	a.step("starting apps", 0, c.Apps)
	if err := child.TouchMemory(ctx, c.Apps, c.appBytes); err != nil {
		return err
	}
	defer a.stop()
	if err := a.startApps(ctx); err != nil {
		return err
	}
	a.step("settling", 0, 0)
	if err := a.measureMemory(ctx, vram); err != nil {
		return err
	}
	if !c.isBuiltIn() {
		return nil
	}
	a.step("drawing", 0, 0)
	if err := a.readFrames(ctx); err != nil {
		return err
	}
	return a.measureRate(ctx)
}

func (a *armRun) stop() {
	child.Stop(a.apps)
	child.Stop(a.servers)
}

func (a *armRun) step(what string, done, total int) {
	a.Progress(a.arm.name+": "+what, done, total)
}

func (a *armRun) addServer(ctx context.Context) error {
	s, err := a.startServer(a.arm.dedup)
	if err != nil {
		return err
	}
	a.server, a.servers = s, append(a.servers, s.Process)
	conn, err := s.Dial(ctx, "compare")
	if err != nil {
		return err
	}
	a.arm.server = conn.Info()
	return conn.Close()
}

// startApps starts each app once the one before is ready, and times them.
func (a *armRun) startApps(ctx context.Context) error {
	startApp := a.startBuiltIn
	a.arm.Setup = "each app embeds the renderer, with a context of its own"
	if !a.isBuiltIn() {
		startApp = a.startCommand
		a.arm.Setup = "one private server for each app"
	}
	if a.arm.oneServer {
		a.arm.Setup = "one server, dedup off"
		if a.arm.dedup {
			a.arm.Setup = "one server, dedup on"
		}
		if err := a.addServer(ctx); err != nil {
			return err
		}
	}
	var times []float64
	for i := range a.Apps {
		a.step("starting apps", i+1, a.Apps)
		start := time.Now()
		if err := startApp(ctx, i); err != nil {
			return err
		}
		times = append(times, float64(time.Since(start).Microseconds())/1000)
		if i == 0 && !a.arm.oneServer && !a.isBuiltIn() {
			if err := a.checkFirstCopy(ctx); err != nil {
				return err
			}
		}
	}
	if a.readiness != silent {
		a.arm.ColdFrameMS = new(times[0])
		a.arm.FirstFrameMS = new(measure.Median(times))
	}
	return nil
}

func appName(i int) string { return fmt.Sprint("app ", i+1) }

func (c *comparison) startServer(dedup bool) (*child.Server, error) {
	flag := "--dedup=off"
	if dedup {
		flag = "--dedup=on"
	}
	return c.dir.StartServer(c.Gpusrv, append(c.deviceFlag(), flag)...)
}

func (c *comparison) deviceFlag() []string {
	if c.Device == "" {
		return nil
	}
	return []string{"--device=" + c.Device}
}

// serverUsage sums up what a server's clients hold.
type serverUsage struct {
	handles int
	bytes   int64
}

// serverUsageOf uses a short-lived connection, so that no extra connection is open while memory is measured.
func serverUsageOf(ctx context.Context, s *child.Server) (serverUsage, error) {
	conn, err := s.Dial(ctx, "compare")
	if err != nil {
		return serverUsage{}, err
	}
	defer conn.Close()
	stats, err := conn.Stats()
	return serverUsage{stats.Totals.Handles, stats.Totals.LogicalBytes}, err
}
