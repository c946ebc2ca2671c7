package server

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestDefaultsFollowTheDeviceAndTheSystem(t *testing.T) {
	for name, tc := range map[string]struct {
		budget, dedicated, shared, system int64    // MiB
		want                              [5]int64 // budget, spill, quota, items and working
	}{
		"software":                 {0, 0, 0, 16384, [5]int64{8192, 0, 4096, 4096, 2048}},
		"software in a container":  {0, 0, 0, 1024, [5]int64{512, 0, 256, 256, 128}},
		"a card":                   {0, 8192, 0, 32768, [5]int64{6144, 8192, 7168, 8192, 3072}},
		"an APU":                   {0, 512, 8192, 16384, [5]int64{6528, 2048, 4288, 4096, 2048}},
		"an APU in a container":    {0, 512, 8192, 2048, [5]int64{1408, 0, 704, 512, 256}},
		"Intel's integrated GPU":   {0, 0, 16384, 16384, [5]int64{8192, 0, 4096, 4096, 2048}},
		"a small budget":           {64, 0, 0, 16384, [5]int64{64, 64, 112, 64, 64}},
		"a small budget on a card": {64, 8192, 0, 16384, [5]int64{64, 64, 112, 64, 64}},
		"a large budget":           {2048, 0, 0, 16384, [5]int64{2048, 64, 1056, 1024, 1024}},
		"a large budget on a card": {2048, 8192, 0, 16384, [5]int64{2048, 2048, 2048, 1024, 1024}},
	} {
		l := newMemoryLimits(Options{Budget: tc.budget << 20}, gpu.Info{Memory: tc.dedicated << 20, SharedMemory: tc.shared << 20}, tc.system<<20)
		check.Equal(t, name, [5]int64{l.Budget >> 20, l.Spill >> 20, l.Quota >> 20, l.Items >> 20, l.working >> 20}, tc.want)
	}
}
