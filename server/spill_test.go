package server_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"testing"

	"pgregory.net/rapid"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu/fault"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

const plenty = 1 << 30

// forceSpill has another client take all of the budget for a moment, which spills all that can be.
func (d *desktop) forceSpill(t *testing.T, after *client.Conn) {
	t.Helper()
	check.OK(t, after.Sync())
	stats, other := d.stats(), d.app()
	room := stats.Totals.BudgetBytes - stats.Kinds["program"].DeviceBytes
	owned(t, check.Must(other.NewEmptyBuffer(int(room), client.BufferOptions{})))
	check.OK(t, other.Sync())
	check.Equal(t, "bytes on the device", d.stats().Totals.DeviceBytes, stats.Totals.BudgetBytes)
	d.leave(other)
}

func refusalOf(t *testing.T, err error) protocol.Error {
	t.Helper()
	e, ok := errors.AsType[*client.Error](err)
	if !ok {
		t.Fatalf("got %v, want a refusal", err)
	}
	return protocol.Error{Code: e.Code, Limit: e.Limit, Asked: e.Asked, Allowed: e.Allowed}
}

func rawPixels(t *testing.T, tex *client.Texture) []byte {
	t.Helper()
	p := client.Pixels{Size: tex.Size(), Format: tex.Format(), Data: make([]byte, tex.Size().X*tex.Size().Y*tex.Format().Bytes())}
	check.OK(t, tex.ReadPixels(image.Point{}, p))
	return p.Data
}

// drawn returns what a drawing makes of a small white target.
func drawn(t *testing.T, c *client.Conn, draw func(*client.Canvas)) []byte {
	t.Helper()
	target := check.Target(c, 64, 64)
	defer target.Release()
	target.Canvas().Clear(color.White)
	draw(target.Canvas())
	return rawPixels(t, target)
}

func TestEveryPlacementSurvivesSpilling(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Budget: 16 * mib, Spill: plenty})
	c := d.app()
	made := func(w, h int, opts client.TextureOptions) *client.Texture {
		return check.Must(c.NewTexture(check.Noise(w, w, h), opts))
	}
	patched := func(base *client.Texture) *client.Texture {
		clone := check.Must(keep(t, base).Clone())
		write(t, c, clone, image.Pt(60, 1), check.Noise(2, 9, 9))
		return clone
	}
	placements := map[string]func() *client.Texture{
		"in an atlas":    func() *client.Texture { return made(37, 21, client.TextureOptions{}) },
		"by itself":      func() *client.Texture { return made(301, 200, client.TextureOptions{}) },
		"private":        func() *client.Texture { return made(37, 21, client.TextureOptions{Private: true}) },
		"with mipmaps":   func() *client.Texture { return made(301, 200, client.TextureOptions{Mipmaps: true}) },
		"patched":        func() *client.Texture { return patched(made(700, 600, client.TextureOptions{Mipmaps: true})) },
		"tiled":          func() *client.Texture { return made(c.Info().TextureSide+1, 12, client.TextureOptions{}) },
		"a drawn target": func() *client.Texture { return label(t, c, "spilled", client.TextOptions{Size: 20}) },
	}
	for _, format := range []client.Format{client.R8, client.RGBA16, client.RGBA16F, client.R32F} {
		placements[format.String()] = func() *client.Texture {
			data := check.Bytes(1, 35*21*format.Bytes())
			for i := range data { // every float is a normal number
				data[i] = data[i]&0x3f | 0x20
			}
			return check.Must(c.NewTexturePixels(client.Pixels{Size: image.Pt(35, 21), Format: format, Data: data}, client.TextureOptions{}))
		}
	}
	for name, place := range placements {
		t.Run(name, func(t *testing.T) {
			tex := owned(t, place())
			draw := func(cv *client.Canvas) {
				cv.DrawImage(tex, client.ImageOptions{Size: client.Pt(64, 64)})
				cv.Clip(client.XYWH(0, 0, 32, 32)).DrawImage(tex, client.ImageOptions{At: client.Pt(-float32(tex.Size().X/12), 0)})
			}
			pixels, picture := rawPixels(t, tex), drawn(t, c, draw)
			d.forceSpill(t, c)
			restores := d.stats().Counters.Restores
			check.Equal(t, "it reads back the same", bytes.Equal(rawPixels(t, tex), pixels), true)
			check.Equal(t, "restores for reading", d.stats().Counters.Restores, restores)
			check.Equal(t, "it draws the same", bytes.Equal(drawn(t, c, draw), picture), true)
			check.Equal(t, "restores for drawing", d.stats().Counters.Restores, restores+1)
			check.Equal(t, "and reads back the same again", bytes.Equal(rawPixels(t, tex), pixels), true)
		})
	}
}

func TestEveryKindOfDrawBringsItsContentBack(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Budget: 16 * mib, Spill: plenty})
	c := d.app()
	draws := drawings(t, c, 64, 3)
	var faces [6]*client.Texture
	for i := range faces {
		faces[i] = keep(t, check.Must(c.NewTexture(check.Noise(i, 16, 16), client.TextureOptions{Mipmaps: true})))
	}
	cube, layers := owned(t, check.Must(c.NewTextureCube(faces))), owned(t, check.Must(c.NewTextureArray(faces[:3])))
	buffer := owned(t, check.Must(c.NewBuffer(check.Bytes(1, 64), client.BufferOptions{})))
	pipeline := compiled(t, c, `uniform samplerCube cube; uniform sampler2DArray layers; readonly buffer Data { uint n[16]; }; out vec4 colour;
		void main() {
			vec2 at = gl_FragCoord.xy / 64.0;
			vec3 way = vec3(cos(at.x * 6.3), at.y * 6.0 - 3.0, sin(at.x * 6.3));
			colour = (textureLod(cube, way, at.x * 2.0) + textureLod(layers, vec3(at, at.y * 3.0), at.x * 2.0) + unpackUnorm4x8(n[int(at.x * 16.0)])) / 3.0;
		}`, client.PipelineOptions{})
	draws["layers and buffers"] = func(cv *client.Canvas) {
		cv.Render(client.PassOptions{}, func(p *client.Pass) {
			p.SetPipeline(pipeline)
			p.SetTexture("cube", cube, client.Sampler{})
			p.SetTexture("layers", layers, client.Sampler{})
			p.SetBuffer("Data", buffer.All())
			p.Draw(client.DrawOptions{Count: 3})
		})
	}
	list := recording(t, c, draws["one mesh"])
	draws["a display list"] = func(cv *client.Canvas) { cv.DrawList(list) }
	for name, draw := range draws {
		t.Run(name, func(t *testing.T) {
			picture := drawn(t, c, draw)
			d.forceSpill(t, c)
			check.Equal(t, "it draws the same", bytes.Equal(drawn(t, c, draw), picture), true)
		})
	}
}

func TestSpilledContentIsStillSharedAndCounted(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Budget: 4 * mib})
	a, b, picture, data := d.app(), d.app(), check.Noise(1, 512, 512), someWords(1, mib)
	first := upload(t, a, picture, client.TextureOptions{})
	wordsOf(t, a, data, client.ArrayOptions{})
	d.forceSpill(t, a)
	before := d.stats()
	second, array := upload(t, b, picture, client.TextureOptions{}), wordsOf(t, b, data, client.ArrayOptions{})
	holdsWords(t, "the array", array, data)
	stats := d.stats()
	check.Equal(t, "hits", stats.Counters.Hits, before.Counters.Hits+2)
	check.Equal(t, "device, host and spilled", [3]int64{stats.Totals.DeviceBytes, stats.Totals.HostBytes, stats.Totals.SpilledBytes}, [3]int64{0, 2 * mib, 2 * mib})
	check.Equal(t, "textures", stats.Kinds["texture"], protocol.KindStats{Resources: 1, LogicalBytes: 2 * mib, PhysicalBytes: mib, HostBytes: mib})
	check.Equal(t, "arrays", stats.Kinds["array"], stats.Kinds["texture"])

	check.Must(client.WideSum[int64](array))
	stats = d.stats()
	for _, row := range stats.Clients {
		check.Equal(t, "a client's device and host", [2]int64{row.DeviceBytes, row.HostBytes}, [2]int64{mib / 2, mib / 2})
	}
	n := stats.Counters
	check.Equal(t, "spills and restores", [4]int64{n.Spills, n.SpilledBytes, n.Restores, n.RestoredBytes}, [4]int64{2, 2 * mib, 1, mib})

	patch := check.Noise(2, 9, 9)
	write(t, b, second, image.Pt(60, 60), patch)
	check.Shows(t, second, edited(picture, image.Pt(60, 60), patch), 0)
	check.Shows(t, first, picture, 0)
	write(t, b, second, image.Pt(60, 60), picture.SubImage(image.Rect(60, 60, 69, 69)))
	check.Must(b.GC())
	check.Equal(t, "textures after an undo", d.stats().Kinds["texture"], stats.Kinds["texture"])
}

func TestAFrameMayUseMoreThanTheBudget(t *testing.T) {
	inParallel(t)
	const n, side = 22, 256
	d := newDesktop(t, server.Options{Budget: 2 * mib, Spill: plenty})
	c, want := d.app(), image.NewRGBA(image.Rect(0, 0, 64, 64))
	var textures []*client.Texture
	for i := range n {
		picture := check.Noise(i, side, side)
		textures = append(textures, upload(t, c, picture, client.TextureOptions{}))
		check.Paste(want.SubImage(image.Rect(0, 3*i, 64, 64)).(*image.RGBA), image.Point{}, picture)
	}
	quads := func(cv *client.Canvas) {
		var sprites []client.Sprite
		for i, tex := range textures {
			sprites = append(sprites, client.Sprite{Texture: tex, ImageOptions: client.ImageOptions{Source: image.Rect(0, 3*i, 64, 64), At: client.Pt(0, float32(3*i))}})
		}
		cv.DrawImages(sprites)
	}
	list := recording(t, c, quads)
	pipeline := compiled(t, c, "uniform sampler2D picture; out vec4 c; void main() { c = texelFetch(picture, ivec2(gl_FragCoord.xy), 0); }", client.PipelineOptions{})
	depth := owned(t, check.Must(c.NewDepthBuffer(image.Pt(64, 64), client.DepthBufferOptions{})))
	pass := func(opts client.PassOptions) func(*client.Canvas) {
		return func(cv *client.Canvas) {
			cv.Render(opts, func(p *client.Pass) {
				p.SetPipeline(pipeline)
				for i, tex := range textures {
					p.SetScissor(image.Rect(0, 3*i, 64, 3*i+3))
					p.SetTexture("picture", tex, client.Sampler{})
					p.Draw(client.DrawOptions{Count: 3})
				}
			})
		}
	}
	for name, draw := range map[string]func(*client.Canvas){
		"quads": quads, "a display list": func(cv *client.Canvas) { cv.DrawList(list) },
		"a pass": pass(client.PassOptions{}), "a pass with depth": pass(client.PassOptions{Depth: depth}),
	} {
		t.Run(name, func(t *testing.T) {
			check.Equal(t, "the picture is right", bytes.Equal(drawn(t, c, draw), want.Pix), true)
			check.Equal(t, "within the budget", d.stats().Totals.DeviceBytes <= 2*mib, true)
		})
	}
}

func TestArraysMayBeLargerThanTheBudget(t *testing.T) {
	inParallel(t)
	const budget, n = 26 * mib, 33 * mib / 4
	d := newDesktop(t, server.Options{Budget: budget, Spill: 4 * budget, Quota: plenty})
	c, want := d.app(), someWords(1, 4*n)
	a := wordsOf(t, c, want, client.ArrayOptions{})
	check.OK(t, a.Assign(a.Expr().Add(client.Index[uint32]())))
	check.OK(t, adding(t, c, true).Run(on(a)))
	var sum int64
	for i := range want {
		want[i] += 2 * uint32(i)
		sum += int64(want[i])
	}
	check.Equal(t, "the sum", check.Must(client.WideSum[int64](a)), sum)

	clone, patch := owned(t, check.Must(a.Clone())), someWords(2, 64)
	check.OK(t, clone.Write(wire.ChunkBytes/4-8, patch))
	check.OK(t, check.Must(a.CopyFrom(0, clone, wire.ChunkBytes/4-8, 16)).Wait())
	copy(want, patch)
	ends := owned(t, check.Must(a.Slice(client.Span{From: 1, To: n, Step: n - 2})))
	holdsWords(t, "the ends", ends, []uint32{want[1], want[n-1]})
	holdsWords(t, "the array", a, want)
	check.Equal(t, "the peak is within the budget", memInfo(c).PeakBytes <= budget, true)

	// A chunk of each of two arrays does not fit.
	err := a.AssignContext(t.Context(), a.Expr().Add(clone), nil)
	check.Equal(t, "the limit", refusalOf(t, err).Limit, wire.LimitBudget)
	holdsWords(t, "the array after a refusal", a, want)
}

func TestASpilledArrayIsRearranged(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Budget: 4 * mib})
	c, data := d.app(), someWords(1, 4*300*200)
	a, want := wordsOf(t, c, data, client.ArrayOptions{}), make([]uint32, len(data))
	for i, v := range data {
		want[i%200*300+i/200] = v
	}
	check.OK(t, a.Reshape(300, 200))
	d.forceSpill(t, c)
	check.OK(t, a.Transpose())
	d.forceSpill(t, c)
	check.OK(t, adding(t, c, false).Run(on(a)))
	for i := range want {
		want[i] += uint32(i)
	}
	holdsWords(t, "the array", a, want)
}

func TestAGreedyClientSpillsItsOwnContent(t *testing.T) {
	inParallel(t)
	for name, greed := range map[string]struct{ hot, uses int }{"never drawn": {6, 0}, "drawn once": {6, 1}, "drawn often": {3, 3}} {
		t.Run(name, func(t *testing.T) {
			d := newDesktop(t, server.Options{Budget: 8*mib + mib/2, Spill: plenty})
			steady, greedy := d.Connect(t, client.Options{Name: "steady"}), d.app()
			var textures []*client.Texture
			for i := range greed.hot {
				textures = append(textures, upload(t, steady, check.Noise(i, 512, 512), client.TextureOptions{}))
			}
			draw := func(c *client.Conn, all ...*client.Texture) {
				drawn(t, c, func(cv *client.Canvas) {
					for _, tex := range all {
						cv.DrawImage(tex, client.ImageOptions{})
					}
				})
			}
			draw(steady, textures...)
			for frame := range 3 {
				draw(steady, textures...)
				for i := range 8 { // all of the budget, between two frames
					tex := upload(t, greedy, check.Noise(100+8*frame+i, 512, 512), client.TextureOptions{})
					for range greed.uses {
						draw(greedy, tex)
					}
				}
				for _, row := range d.stats().Clients {
					check.Equal(t, "whether "+row.Name+" has content spilled", row.HostBytes > 0, row.Name != "steady")
				}
			}
		})
	}
}

func TestPressureGivesWayInOrder(t *testing.T) {
	inParallel(t)
	var faults fault.Injector
	for name, tc := range map[string]struct {
		opts server.Options
		want func(onDevice int64) protocol.Error
	}{
		"the budget": {server.Options{Budget: 3 * mib}, func(int64) protocol.Error {
			return protocol.Error{Code: protocol.CodeLimit, Limit: wire.LimitBudget, Asked: 4 * mib, Allowed: 3 * mib}
		}},
		"the driver": {server.Options{Wrap: &faults}, func(onDevice int64) protocol.Error {
			return protocol.Error{Code: protocol.CodeDevice, Asked: onDevice + mib, Allowed: onDevice}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			tc.opts.Spill, tc.opts.Quota = 2*mib, plenty
			d := newDesktop(t, tc.opts)
			if tc.opts.Wrap != nil {
				faults.LimitMemory(faults.Allocated() + 3*mib)
			}
			c := d.app()
			upload(t, c, check.Noise(9, 512, 512), client.TextureOptions{}).Release()
			zeroWords(t, c, mib).Release()
			var textures []*client.Texture
			for i := range 5 {
				textures = append(textures, upload(t, c, check.Noise(i, 512, 512), client.TextureOptions{}))
				totals := d.stats().Totals
				check.Equal(t, fmt.Sprint("cached and spilled after texture ", i), [2]int64{totals.CachedBytes, totals.SpilledBytes}, [2]int64{int64(max(2-i, 0)) * mib, int64(max(i-2, 0)) * mib})
			}
			check.Texture(c, check.Noise(5, 512, 512)).Release()
			check.Equal(t, "a texture", refusalOf(t, c.Sync()), tc.want(3*mib))
			clone := owned(t, check.Must(textures[4].Clone()))
			check.OK(t, clone.Write(image.Point{}, check.Noise(5, 512, 512)))
			check.Equal(t, "a copy", refusalOf(t, c.Sync()), tc.want(3*mib))
			check.Shows(t, clone, check.Noise(4, 512, 512), 0)

			for i, tex := range textures[:4] { // with both full, content still changes places
				tex.Canvas().FillRect(client.XYWH(0, 0, 1, 1), color.White)
				check.Shows(t, tex, edited(check.Noise(i, 512, 512), image.Point{}, check.Filled(1, 1, color.White)), 0)
			}
			check.Equal(t, "spilled bytes", d.stats().Totals.SpilledBytes, 2*mib)
		})
	}
}

func TestAWriteIsNotLeftWithoutItsMipmaps(t *testing.T) {
	inParallel(t)
	var faults fault.Injector
	d := newDesktop(t, server.Options{Wrap: &faults, Spill: -1})
	c := d.app()
	tex := upload(t, c, check.Noise(1, 300, 300), client.TextureOptions{Mipmaps: true})
	check.Must(c.GC())
	faults.LimitMemory(faults.Allocated())
	check.OK(t, tex.Write(image.Point{}, check.Noise(2, 300, 300)))
	check.Is(t, c.Sync(), protocol.CodeDevice)
	check.Shows(t, tex, check.Noise(1, 300, 300), 0)
}

func TestAnySequenceMatchesUnderASmallBudget(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{Budget: 3 * mib, Spill: plenty})
	rapid.Check(t, func(t *rapid.T) {
		m := &model{connect: func() *client.Conn {
			return check.Must(client.Dial(t.Context(), client.Options{Socket: d.Socket}))
		}}
		for i := range m.apps {
			m.apps[i] = m.connect()
			defer func() { check.OK(t, m.apps[i].Close()) }()
		}
		t.Repeat(map[string]func(*rapid.T){
			"": m.Check, "upload": m.Upload, "upload more": m.Upload, "clone": m.Clone, "write": m.Write, "draw": m.Draw,
			"freeze": m.Freeze, "release": m.Release, "disconnect": m.Disconnect, "collect": m.Collect, "shrink": m.Shrink,
		})
	})
	check.Equal(t, "content came back", d.stats().Counters.Restores > 0, true)
}
