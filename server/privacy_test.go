package server_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

func newMarkedDevice(d gpu.Device) gpu.Device {
	marker := new(atomic.Uint32)
	marker.Store(0xff)
	return markedDevice{d, marker}
}

func allZeros(t *testing.T, what string, data []byte) {
	t.Helper()
	check.Equal(t, what, firstDifference(data, make([]byte, len(data))), "")
}

func TestAnArrayThatWasNeverFilledShowsNothing(t *testing.T) {
	const size = 4096
	d := newDesktop(t, server.Options{Wrap: gpu.WrapFunc(newMarkedDevice), Budget: 8 * mib, Quota: 1 << 30})
	p, array := d.greeted(t), wire.NewHandle(wire.KindArray, 0, 0)
	read := func() error {
		p.send(&wire.ReadArray{Handle: array, Into: wire.Span{Offset: mib, Length: size}}, 1)
		defer p.send(&wire.Release{Handle: array}, 0)
		err := p.reply()
		allZeros(t, "what was read", p.staging[mib:][:size])
		return err
	}
	for _, fill := range []*wire.WriteArray{
		nil,
		{Handle: array, Fills: true, Size: 4, Data: wire.Span{Length: 4}},
		{Handle: array, Fills: true, Offset: 4, Size: size - 4, Data: wire.Span{Length: size - 4}},
	} {
		p.send(&wire.CreateArray{Handle: array, Elem: protocol.ElemUint8, Len: size, Pending: true}, 0)
		if fill != nil {
			p.send(fill, 0)
		}
		check.OK(t, read())
	}
	p.send(&wire.CreateArray{Handle: array, Elem: protocol.ElemUint8, Len: 1 << 29}, 0)
	check.Is(t, p.sync(), protocol.CodeLimit)
	check.Is(t, read(), protocol.CodeLimit)
}

func TestACancelledFillShowsNothing(t *testing.T) {
	d := newDesktop(t, server.Options{Wrap: gpu.WrapFunc(newMarkedDevice)})
	p, array, n := d.greeted(t), wire.NewHandle(wire.KindArray, 0, 0), int64(24*mib)
	terms := []wire.Term{{Op: wire.TermConst, Elem: protocol.ElemUint8, Value: new(wire.Value)}}
	if !d.watcher.Info().Software { // zeros still, but slowly
		terms = append(terms, wire.Term{Op: wire.TermIndex, Elem: protocol.ElemUint8})
		for last := 0; len(terms) < 200; last = len(terms) - 1 {
			terms = append(terms, wire.Term{Op: wire.TermRem, Elem: protocol.ElemUint8, Operands: []int{last, 1}})
		}
	}
	for seq := uint64(1); ; seq++ { // until the cancelling comes while the array is being filled
		before := d.stats().Counters.Dispatches
		p.send(&wire.Evaluate{Terms: terms, Dst: array, Len: &n}, seq)
		check.Stats(t, d.watcher, func(s client.Stats) bool { return s.Counters.Dispatches > before })
		p.send(&wire.Cancel{Request: seq}, 0)
		verdict := p.answer()
		p.send(&wire.ReadArray{Handle: array, Offset: n - mib, Into: wire.Span{Length: mib}}, 1000)
		err := p.answer()
		allZeros(t, "what was read", p.staging[:mib])
		p.send(&wire.Release{Handle: array}, 0)
		if verdict != nil {
			check.Is(t, verdict, wire.CodeCancelled)
			check.Is(t, err, wire.CodeCancelled)
			return
		}
		n = min(2*n, 1024*mib)
		if seq == 20 {
			t.Fatal("no fill was ever cancelled")
		}
	}
}

// answer is reply, passing over events and reports of progress.
func (p *peer) answer() error {
	for {
		h, err := p.in.Next()
		if err != nil || h.Op == wire.OpFor[protocol.Error]() {
			refusal := new(protocol.Error)
			check.OK(p.t, errors.Join(err, p.in.Decode(refusal)))
			return refusal
		}
		if h.Seq != 0 {
			return nil
		}
	}
}

// Whichever allocation the driver refuses, no level of the texture has what was in its memory.
func TestAWriteThatFailsHalfwayShowsNothing(t *testing.T) {
	failing := new(atomic.Int64)
	d := newDesktop(t, server.Options{Wrap: gpu.WrapFunc(func(d gpu.Device) gpu.Device { return refusing{newMarkedDevice(d), failing} })})
	spy := &memoryProbe{t: t, c: d.app()}
	for name, change := range map[string]func(*client.Texture){
		"write": func(tex *client.Texture) {
			check.OK(t, tex.WritePixels(image.Point{}, spy.pixels(client.RGBA8, 200, 200)))
		},
		"draw": func(tex *client.Texture) { tex.Canvas().Clear(color.Transparent) },
	} {
		for nth, failed := int64(1), true; failed; nth++ {
			clone := hold(spy, check.Must(spy.texture(client.RGBA8, 200, 200, client.TextureOptions{Mipmaps: true}).Clone()))
			check.Must(spy.c.GC())
			failing.Store(nth)
			change(clone)
			failed = spy.c.Sync() != nil
			check.Equal(t, "whether anything was refused", failed || nth > 1, true)
			failing.Store(0)
			spy.shade("uniform sampler2D picture; void main() { colour = textureLod(picture, gl_FragCoord.xy / 32.0, float(int(gl_FragCoord.x) % 8)); }",
				func(p *client.Pass) { p.SetTexture("picture", clone, client.Sampler{}) })
			allZeros(t, fmt.Sprint("a ", name, " without texture ", nth), spy.seen[len(spy.seen)-1])
			spy.release()
		}
	}
}

// refusing has no room for the texture at which a count reaches zero.
type refusing struct {
	gpu.Device
	count *atomic.Int64
}

func (d refusing) NewTexture(desc gpu.TextureDesc) (*gpu.Texture, error) {
	if d.count.Add(-1) == 0 {
		return nil, errors.New("the GPU is out of memory")
	}
	return d.Device.NewTexture(desc)
}

// Whatever mixture of two pictures the server takes, it must not be stored under the key of either.
func TestChangingStagingMemoryPlantsNothing(t *testing.T) {
	const side, size = 256, 4 * 256 * 256
	d := newDesktop(t, server.Options{})
	p, honest, pictures := d.greeted(t), d.app(), [...]*image.RGBA{check.Noise(1, side, side), check.Noise(2, side, side)}
	all, buffer, array := wire.Span{Length: size}, wire.NewHandle(wire.KindBuffer, 0, 2), wire.NewHandle(wire.KindArray, 0, 3)
	for range 8 {
		var changer sync.WaitGroup
		var stop atomic.Bool
		changer.Go(func() {
			for i := 0; !stop.Load(); i++ {
				copy(p.staging, pictures[i%2].Pix)
				runtime.Gosched()
			}
		})
		p.send(&wire.CreateTexture{Handle: icon, Desc: wire.TextureDesc{Width: side, Height: side}, Data: all}, 0)
		p.send(&wire.CreateBuffer{Handle: buffer, Size: size, Data: all}, 0)
		p.send(&wire.CreateArray{Handle: array, Elem: protocol.ElemUint8, Len: size, Pending: true}, 0)
		p.send(&wire.WriteArray{Handle: array, Size: size, Fills: true, Data: all}, 0)
		err := p.sync()
		stop.Store(true)
		changer.Wait()
		check.OK(t, err)
		v := &memoryProbe{t: t, c: honest}
		for _, m := range pictures {
			check.Shows(t, hold(v, check.Texture(honest, m)), m, 0)
			got := make([]byte, size)
			check.OK(t, hold(v, check.Must(honest.NewBuffer(m.Pix, client.BufferOptions{}))).Read(0, got))
			check.Equal(t, "the buffer", firstDifference(got, m.Pix), "")
			check.Equal(t, "the array", firstDifference(check.Must(hold(v, check.Must(client.NewArrayOf(honest, nil, m.Pix, client.ArrayOptions{}))).Values()), m.Pix), "")
		}
		v.release()
		for _, h := range []wire.Handle{icon, buffer, array} {
			p.send(&wire.Release{Handle: h}, 0)
		}
		check.OK(t, p.sync())
		check.Must(honest.GC())
	}
}

func TestAChunksPaddingCannotBePlanted(t *testing.T) {
	const size = 1<<16 + 1001 // so that it is shared
	d := newDesktop(t, server.Options{})
	p, array := d.greeted(t), wire.NewHandle(wire.KindArray, 0, 0)
	kernel, n := wire.NewHandle(wire.KindKernel, 0, 1), copy(p.staging[mib:], "void main() { a[16634] = ~0u; }") // three bytes of that word are padding
	p.send(&wire.CreateKernel{Handle: kernel, Source: uint32(n), Args: []protocol.KernelArg{{Name: "a", Type: protocol.ElemUint8, Written: true}}, Data: wire.Span{Offset: mib, Length: n}}, 0)
	p.send(&wire.AwaitProgram{Handle: kernel}, 1)
	check.OK(t, p.reply())
	p.send(&wire.CreateArray{Handle: array, Elem: protocol.ElemUint8, Len: size}, 0)
	p.send(&wire.RunKernel{Kernel: kernel, Args: []wire.Handle{array}, Size: [3]int64{1, 1, 1}}, 0)
	p.send(&wire.WriteArray{Handle: array, Size: size, Fills: true, Data: wire.Span{Length: size}}, 0)
	check.OK(t, p.sync())

	v := &memoryProbe{t: t, c: d.app()}
	defer v.release()
	v.lookPast(hold(v, check.Must(client.NewArrayOf(v.c, nil, make([]byte, size), client.ArrayOptions{}))), false)
	check.Equal(t, "hits", d.stats().Counters.Hits, 1)
	allZeros(t, "what a kernel sees", v.seen[0])
}

// deriveAll makes one of everything that can come of a picture, and of what has no content of its own.
func (v *memoryProbe) deriveAll(picture *image.RGBA, private bool) {
	c, opts := v.c, client.TextureOptions{Private: private}
	tex := hold(v, check.Must(c.NewTexture(picture, opts)))
	patched, drawn := hold(v, check.Must(tex.Clone())), hold(v, check.Must(tex.Clone()))
	check.OK(v.t, patched.Write(image.Point{}, check.Noise(2, 3, 3)))
	drawn.Canvas().Clear(color.White)
	hold(v, check.Must(c.NewTextureArray([]*client.Texture{tex, tex})))
	hold(v, check.Must(c.Record(func(cv *client.Canvas) { cv.DrawImage(tex, client.ImageOptions{}) })))
	scene := hold(v, check.Must(c.NewScene()))
	scene.Root().SetImage(tex, client.ImageOptions{})
	check.OK(v.t, scene.Commit())

	target := hold(v, check.Must(c.NewTarget(image.Pt(9, 9), client.TargetOptions{Private: private})))
	target.Canvas().DrawImage(tex, client.ImageOptions{})
	check.OK(v.t, target.Freeze())
	buffer := hold(v, check.Must(hold(v, check.Must(c.NewBuffer(picture.Pix, client.BufferOptions{Private: private}))).Clone()))
	check.OK(v.t, buffer.Write(0, []byte{1}))

	array := hold(v, check.Must(client.NewArrayOf(c, client.Dims{64, 64}, picture.Pix[:64*64], client.ArrayOptions{Private: private})))
	for _, derived := range []*client.Array[uint8]{
		check.Must(array.Clone()), check.Must(array.Expr().Offset(1).Eval()), check.Must(array.MatMul(hold(v, check.Must(client.NewArray[uint8](c, client.Dims{64, 64}, client.ArrayOptions{Private: private}))))), check.Must(array.Slice(client.Span{To: 9}, client.Span{To: 9})),
	} {
		hold(v, check.Must(hold(v, derived).Texture(client.R8, client.TextureOptions{})))
	}
	hold(v, check.Must(hold(v, check.Must(client.NewArrayFromTexture[uint8](tex))).Texture(client.RGBA8, client.TextureOptions{})))
	hold(v, check.Must(c.NewProgram(client.ProgramOptions{Vertex: coverShader, Fragment: tintShader, Private: private})))
	hold(v, check.Must(c.NewKernel(client.KernelOptions{Source: "void main() {}", Private: private})))
	check.OK(v.t, c.Sync())
}

func TestWhatComesOfPrivateContentIsPrivate(t *testing.T) {
	for name, connection := range map[string]bool{"resources": false, "connection": true} {
		t.Run(name, func(t *testing.T) {
			d, picture := newDesktop(t, server.Options{}), check.Noise(1, 300, 300)
			secret, other := &memoryProbe{t: t, c: d.Connect(t, client.Options{Private: connection})}, &memoryProbe{t: t, c: d.app()}
			// cost is all that the other can learn by making the same things.
			cost := func() [4]int64 {
				before := d.stats().Counters
				other.deriveAll(picture, false)
				check.Must(other.c.GC())
				after := d.stats().Counters
				other.release()
				check.Must(other.c.GC())
				return [4]int64{after.Hits + after.NearHits - before.Hits - before.NearHits, after.Merges - before.Merges, after.UploadedBytes - before.UploadedBytes, after.Compilations - before.Compilations}
			}
			alone, hashed := cost(), d.stats().Counters.HashedBytes
			secret.deriveAll(picture, !connection)
			check.Must(secret.c.GC())
			check.Equal(t, "bytes hashed", d.stats().Counters.HashedBytes, hashed)
			check.Equal(t, "bytes of index", d.stats().Totals.IndexBytes, 0)
			check.Equal(t, "hits, merges, uploads and compilations", cost(), alone)

			d.leave(secret.c)
			check.Stats(t, d.watcher, func(s client.Stats) bool {
				return s.Kinds["program"].PhysicalBytes+s.Kinds["geometry"].PhysicalBytes+s.Kinds["list"].PhysicalBytes+s.Kinds["scene"].PhysicalBytes == 0
			})
			check.Equal(t, "cached arrays", memInfo(d.watcher).CachedBytes, 0)
			check.Equal(t, "hits, merges, uploads and compilations afterwards", cost(), alone)
		})
	}
}

func TestAPrivateConnectionSharesNoListPathOrScene(t *testing.T) {
	d := newDesktop(t, server.Options{})
	for _, private := range []bool{true, false, true} {
		v, path := &memoryProbe{t: t, c: d.Connect(t, client.Options{Private: private})}, new(client.Path)
		t.Cleanup(v.release)
		path.AddEllipse(client.Circle(client.Pt(5, 5), 4))
		stored := hold(v, check.Must(v.c.StorePath(path)))
		draw := func(cv *client.Canvas) {
			cv.Fill(stored, client.FillOptions{})
			cv.DrawText("secret", client.TextOptions{})
		}
		scene := hold(v, check.Must(v.c.NewScene()))
		scene.Root().Add().SetDrawing(draw)
		check.OK(t, scene.Commit())
		v.target(16, 16).Canvas().DrawList(hold(v, check.Must(v.c.Record(draw))))
		check.OK(t, v.c.Sync())
		stats := check.Must(v.c.Stats())
		check.Equal(t, "shapings and tessellations", [2]int64{stats.Counters.Shapings, stats.Counters.Tessellations}, [2]int64{1, 1})
		for _, row := range stats.Clients {
			check.Equal(t, "bytes that a client shares", row.ShareBytes-row.ExclusiveBytes, 0)
		}
	}
}

func TestAHandleMeansNothingToAnotherConnection(t *testing.T) {
	d := newDesktop(t, server.Options{})
	owner, spy := d.greeted(t), d.greeted(t)
	window := owner.window("a secret title")
	copy(owner.staging, bytes.Repeat([]byte("a secret"), 8))
	owner.send(&wire.CreateTexture{Handle: icon, Desc: tiny, Data: wire.Span{Length: 64}}, 0)
	check.OK(t, owner.sync())
	key, title := wire.Event{Window: window, Kind: wire.EventText, Text: "a secret text"}, "mine"
	for _, m := range []wire.Message{
		&wire.ReadTexture{Handle: icon, Region: wire.Rect{X1: 4, Y1: 4}, Into: wire.Span{Length: 64}},
		&wire.ReadTexture{Handle: window, Region: wire.Rect{X1: 4, Y1: 4}, Into: wire.Span{Length: 64}},
		&wire.Clone{Handle: unknown, Source: icon}, &wire.SetWindow{Handle: window, Title: &title}, &wire.Release{Handle: window},
	} {
		spy.send(m, 0)
		check.Is(t, spy.sync(), protocol.CodeHandle)
	}
	allZeros(t, "what was read", spy.staging[:64])
	spy.send(&wire.Inject{Event: key}, 1)
	check.Is(t, spy.reply(), protocol.CodeHandle)

	// Both now have a window with the same handle, and the spy's sync would meet any event.
	spy.window("another")
	owner.send(&wire.Inject{Event: key}, 0)
	check.Equal(t, "the owner's event", owner.event(), key)
	spy.send(&wire.Sync{}, 2)
	check.Equal(t, "the spy's next message", check.Must(spy.in.Next()).Seq, 2)

	reports := check.Must(json.Marshal([]any{d.stats(), memInfo(d.watcher)}))
	check.Equal(t, "whether statistics have content, a title or input", bytes.Contains(reports, []byte("a secret")), false)
}
