package server

import (
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/gpu/gl"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
	"github.com/gpusrv/gpusrv/protocol"
)

// gauge reads what the kernel or the driver says of the server's memory.
type gauge struct {
	software bool
	drm      measure.DRMFiles
	wholeGPU func() int64 // on the GPU's thread; or nil
}

// newGauge is called on the GPU's thread, once the driver has opened its files.
func newGauge(info gpu.Info) gauge {
	return gauge{info.Software, measure.OwnDRM(), gl.MemoryGauge(info)}
}

// driverStats returns nil if nobody gives a figure.
func (c *conn) driverStats(ours protocol.Totals) *protocol.DriverStats {
	g, d := c.gauge, protocol.DriverStats{AccountedBytes: ours.DeviceBytes}
	if g.software {
		d.Source, d.Bytes, d.AccountedBytes = "process", roundedUp(measure.Resident()), ours.PhysicalBytes
	} else {
		d.Source, d.Bytes = string(measure.FromDRM), g.drm.Used()
		if d.Bytes == 0 && g.wholeGPU != nil {
			c.queue.call(func() { d.Source, d.Bytes = "gl-memory-info", g.wholeGPU() })
		}
	}
	d.UnaccountedBytes = d.Bytes - d.AccountedBytes
	if d.Bytes <= 0 {
		return nil
	}
	return &d
}

// roundedUp makes a figure of the server's own memory too coarse to give the length of a text.
func roundedUp(bytes int64) int64 {
	const step = 1 << 20
	return (bytes + step - 1) / step * step
}
