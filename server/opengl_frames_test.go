package server_test

import (
	"fmt"
	"image"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// A frame is cleared, and then either only waited for, or read into the memory that a window would show.
func BenchmarkReadingAGLFrameBack(b *testing.B) {
	d := &desktop{Server: servertest.NewServer(b, server.Options{})}
	for _, size := range []image.Point{{800, 600}, {1920, 1080}, {3840, 2160}} {
		b.Run(fmt.Sprintf("%dx%d", size.X, size.Y), func(b *testing.B) {
			p, width, height := d.openGL(b), uint32(size.X), uint32(size.Y)
			memory, file, err := shm.Create("test", 4*size.X*size.Y)
			check.OK(b, err)
			defer memory.Unmap()
			defer wire.CloseFiles([]int{file})
			check.OK(b, p.try(&wire.AttachGL{Memory: 1}, file))
			p.do(glCommand(glstream.OpDefineSurface, 1, width, height, gl.RGBA8))
			frame := func(done *atomic.Uint32, serial uint32, end glstream.Command) time.Duration {
				began := time.Now()
				for p.do(glCommand(glstream.OpClear, gl.COLOR_BUFFER_BIT), end); done.Load() != serial; {
					runtime.Gosched()
				}
				return time.Since(began)
			}
			var serial uint32
			var waited, read time.Duration
			for b.Loop() {
				serial++
				waited += frame(&p.status().Fences, serial, glCommand(glstream.OpFence, serial))
				read += frame(&p.status().Frames, serial, glCommand(glstream.OpReadSurface, 1, 0, 0, width, height, 1, 0, 0, 4*width, serial))
			}
			b.ReportMetric(1000*waited.Seconds()/float64(serial), "waited-ms")
			b.ReportMetric(1000*read.Seconds()/float64(serial), "read-ms")
			b.ReportMetric(0, "ns/op")
		})
	}
}
