package measure

import (
	"os"

	"github.com/prometheus/procfs"
)

// Resident returns the calling process's resident memory, or 0 without /proc. Unlike PSS, it
// costs the same however much that is.
func Resident() int64 {
	self, err := procfs.Self()
	if err != nil {
		return 0
	}
	status, _ := self.NewStatus() // it is zero after an error
	return int64(status.VmRSS)
}

// OwnDRM returns the DRM files that the calling process has open now.
func OwnDRM() DRMFiles { return drmFiles([]int{os.Getpid()}) }
