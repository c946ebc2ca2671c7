package targets

import (
	"encoding/binary"
	"fmt"
	"image"
	"testing"
	"time"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/bench/internal/plain"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// The target: dedup on reaches at least 0.7 of the rate of dedup off. A round is
// 64 MiB, or 4,096 icons, with no tile that the server has seen before.
func BenchmarkUploadNeverSeen(b *testing.B) {
	for _, edge := range []int{32, 512, 4096} {
		b.Run(fmt.Sprint(edge), func(b *testing.B) {
			count, size := min(4096*4096/(edge*edge), 4096), 4*edge*edge
			data, serial := check.Bytes(1, count*size), uint64(0)
			upload := func(c *client.Conn) harness.Side {
				return func() time.Duration {
					for i := 0; i < len(data); i += 128 {
						serial++
						binary.LittleEndian.PutUint64(data[i:], serial)
					}
					textures := make([]*client.Texture, count)
					took := harness.Timed(func() {
						for i := range textures {
							textures[i] = check.Must(c.NewTexturePixels(client.Pixels{Size: image.Pt(edge, edge), Data: data[i*size:]}, client.TextureOptions{}))
						}
						check.OK(b, c.Finish())
					})
					for _, t := range textures {
						t.Release()
					}
					check.OK(b, c.Finish())
					return took
				}
			}
			// With no cache, both servers reuse the memory that a round frees.
			t := race(b, 9, upload(serve(b, "--dedup=off")()), upload(serve(b, "--cache=0")()))
			b.ReportMetric(float64(len(data))/t[0]/1000, "off-GB/s")
			b.ReportMetric(t[0]/t[1], "rate-on/off")
		})
	}
}

// The target: at least 0.8 of the plain program's rate. Both sides produce each
// frame by copying it from elsewhere, as a decoder or camera would. The baseline
// is the faster of producing it in ordinary memory and in a mapped buffer.
func BenchmarkStream1080p(b *testing.B) {
	size := image.Pt(1920, 1080)
	c, source := serve(b)(), check.Noise(1, size.X, size.Y)
	stream := check.Must(c.NewStream(size, client.StreamOptions{}))
	defer stream.Release()

	plain.Open(b)
	plain.Texture(size, gl.LINEAR)
	buffers, frame := plain.NewRing(len(source.Pix)), make([]byte, len(source.Pix))
	direct := func() {
		copy(frame, source.Pix)
		plain.Upload(size, gl.Ptr(frame))
	}
	mapped := func() {
		buffers.Use(func(buffer uint32, mem []byte) {
			copy(mem, source.Pix)
			gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, buffer)
			plain.Upload(size, nil)
			gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, 0)
		})
	}
	streamed := func() { check.OK(b, stream.Update(func(p []client.Plane) { copy(p[0].Data, source.Pix) })) }
	t := race(b, 7, harness.Repeated(60, direct, gl.Finish), harness.Repeated(60, mapped, gl.Finish), harness.Repeated(60, streamed, harness.Finisher(b, c)))
	check.Shows(b, stream.Texture(), source, 0)
	b.ReportMetric(1e6/min(t[0], t[1]), "plain-frames/s")
	b.ReportMetric(min(t[0], t[1])/t[2], "rate/plain")
}

// The target: under a millisecond.
func BenchmarkTestConnection(b *testing.B) {
	t := race(b, 500, func() time.Duration {
		var c *client.Conn
		took := harness.Timed(func() { c = gpusrvtest.Connect(b) })
		check.OK(b, c.Close())
		return took
	})
	b.ReportMetric(t[0], "µs/connection")
}
