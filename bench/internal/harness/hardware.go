package harness

import (
	"context"
	"runtime"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/tools/child"
)

// Hardware is what a run was made on.
type Hardware struct {
	Renderer string `json:"renderer"`
	Software bool   `json:"software"`
	CPU      string `json:"cpu"`
	Cores    int    `json:"cores"`
	Kernel   string `json:"kernel"`
	Go       string `json:"go"`
}

// findHardware asks a server, so that this process loads no driver.
func findHardware(ctx context.Context, dir *child.Dir, gpusrv string) (Hardware, error) {
	s, err := dir.StartServer(gpusrv)
	if err != nil {
		return Hardware{}, err
	}
	defer child.Stop([]*child.Process{s.Process})
	c, err := s.Dial(ctx, "bench")
	if err != nil {
		return Hardware{}, err
	}
	defer c.Close()
	info := c.Info()
	h := Hardware{Renderer: info.Renderer, Software: info.Software, Cores: runtime.NumCPU(), Go: runtime.Version()}
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return h, err
	}
	if cpus, _ := fs.CPUInfo(); len(cpus) > 0 { // Some architectures list no CPUs.
		h.CPU = cpus[0].ModelName
	}
	var system unix.Utsname
	err = unix.Uname(&system)
	h.Kernel = unix.ByteSliceToString(system.Release[:])
	return h, err
}
