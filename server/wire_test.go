package server_test

import (
	"bytes"
	"errors"
	"image"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// The handles that createBasics creates, and one that is free.
var (
	target  = wire.NewHandle(wire.KindTexture, 0, 0)
	icon    = wire.NewHandle(wire.KindTexture, 0, 1)
	mesh    = wire.NewHandle(wire.KindGeometry, 0, 2)
	unknown = wire.NewHandle(wire.KindTexture, 0, 3)
)

var tiny = wire.TextureDesc{Width: 4, Height: 4}

func (p *peer) createBasics() *peer {
	p.send(&wire.CreateTarget{Handle: target, Desc: tiny}, 0)
	p.send(&wire.CreateTexture{Handle: icon, Desc: tiny, Data: wire.Span{Length: 64}}, 0)
	p.send(&wire.CreateGeometry{Handle: mesh, Desc: wire.GeometryDesc{Vertices: 1, Indices: 3}, Data: wire.Span{Length: 32}}, 0)
	check.OK(p.t, p.sync())
	return p
}

// bystander returns a check that another client still has its pixels.
func bystander(t *testing.T, d *desktop) func(check.T) {
	picture := check.Noise(1, 4, 4)
	tex := upload(t, d.app(), picture, client.TextureOptions{})
	return func(t check.T) { check.Shows(t, tex, picture, 0) }
}

func TestABadRequestGetsItsCode(t *testing.T) {
	d := newDesktop(t, server.Options{})
	unharmed := bystander(t, d)
	one := func(m wire.Message) func(*peer) { return func(p *peer) { p.send(m, 0) } }
	quad := func(h wire.Handle, source wire.Rect) func(*peer) {
		return func(p *peer) {
			p.draw(target, wire.Command{Op: wire.DrawQuads, Count: 1}, wire.Quad{Matrix: wire.Matrix{1, 0, 0, 1}, Source: source, Texture: h})
		}
	}
	command := func(head wire.Command) func(*peer) { return func(p *peer) { p.draw(target, head) } }
	pixel := wire.Rect{X1: 1, Y1: 1}
	for name, tc := range map[string]struct {
		do   func(*peer)
		want protocol.Code
	}{
		"unknown request":   {func(p *peer) { p.write(frame(999, 1, 0, "\x80")) }, protocol.CodeUnsupported},
		"unknown handle":    {one(&wire.Release{Handle: unknown}), protocol.CodeHandle},
		"zero handle":       {one(&wire.Release{}), protocol.CodeHandle},
		"stale handle":      {quad(wire.NewHandle(wire.KindTexture, 1, 1), pixel), protocol.CodeHandle},
		"mesh as texture":   {quad(mesh, pixel), protocol.CodeHandle},
		"texture as mesh":   {command(wire.Command{Op: wire.DrawMeshes, Object: icon}), protocol.CodeHandle},
		"occupied slot":     {one(&wire.CreateTarget{Handle: icon, Desc: tiny}), protocol.CodeHandle},
		"clone to new kind": {one(&wire.Clone{Handle: unknown, Source: mesh}), protocol.CodeHandle},
		"empty target":      {one(&wire.CreateTarget{Handle: unknown}), protocol.CodeInvalid},
		"vast target":       {one(&wire.CreateTarget{Handle: unknown, Desc: wire.TextureDesc{Width: 1 << 62, Height: 4}}), protocol.CodeLimit},
		"source outside":    {quad(icon, wire.Rect{X1: 5, Y1: 4}), protocol.CodeInvalid},
		"source before":     {quad(icon, wire.Rect{X0: -1, X1: 1, Y1: 1}), protocol.CodeInvalid},
		"source backwards":  {quad(icon, wire.Rect{X0: 3, X1: 1, Y1: 1}), protocol.CodeInvalid},
		"list cut short":    {command(wire.Command{Op: wire.DrawQuads, Count: 1 << 31}), protocol.CodeInvalid},
		"unknown command":   {command(wire.Command{Op: 77}), protocol.CodeUnsupported},
		"too many clips":    {command(wire.Command{Op: wire.DrawClip, Count: 10}), protocol.CodeLimit},
		"long list":         {one(&wire.Draw{Target: target, List: wire.Span{Length: wire.MaxDrawList + 1}}), protocol.CodeLimit},
		"write outside":     {one(&wire.WriteTexture{Handle: icon, Region: wire.Rect{X0: 4, X1: 5, Y1: 1}, Data: wire.Span{Length: 4}}), protocol.CodeInvalid},
		"write misformed":   {one(&wire.WriteTexture{Handle: icon, Region: pixel, Format: protocol.R8, Data: wire.Span{Length: 1}}), protocol.CodeInvalid},
		"read too small":    {one(&wire.ReadTexture{Handle: icon, Region: pixel, Into: wire.Span{Length: 3}}), protocol.CodeInvalid},
		"icon of no window": {one(&wire.SetIcon{Handle: icon}), protocol.CodeHandle},
		"hot spot outside": {func(p *peer) {
			window, size := wire.NewHandle(wire.KindWindow, 0, 9), wire.Size{Width: 4, Height: 4}
			check.OK(p.t, p.ask(&wire.OpenWindow{Handle: window, Size: size, Hidden: true}))
			p.send(&wire.SetIcon{Handle: window, Size: size, Cursor: true, HotX: 4, Data: wire.Span{Length: 64}}, 0)
		}, protocol.CodeInvalid},
		"vertices outside": {one(&wire.WriteGeometry{
			Handle: mesh, At: wire.GeometryDesc{Vertices: 1}, Count: wire.GeometryDesc{Vertices: 1}, Data: wire.Span{Length: 20},
		}), protocol.CodeInvalid},
	} {
		t.Run(name, func(t *testing.T) {
			p := d.greeted(t).createBasics()
			tc.do(p)
			check.Is(t, p.sync(), tc.want)
			check.OK(t, p.sync())
			unharmed(t)
		})
	}
}

func TestAWrongQuadAmongManySpritesIsLeftOutAlone(t *testing.T) {
	d, pixel := newDesktop(t, server.Options{}), wire.Rect{X1: 1, Y1: 1}
	for name, tc := range map[string]struct {
		texture wire.Handle
		source  wire.Rect
		want    error
	}{
		"stale handle":    {wire.NewHandle(wire.KindTexture, 1, 1), pixel, protocol.CodeHandle},
		"mesh as texture": {mesh, pixel, protocol.CodeHandle},
		"source outside":  {icon, wire.Rect{X1: 5, Y1: 4}, protocol.CodeInvalid},
		"source before":   {icon, wire.Rect{X0: -1, X1: 1, Y1: 1}, protocol.CodeInvalid},
	} {
		t.Run(name, func(t *testing.T) {
			p, white := d.greeted(t), bytes.Repeat([]byte{0xff}, 64)
			copy(p.staging, white)
			p.send(&wire.CreateTarget{Handle: target, Desc: tiny}, 0)
			p.send(&wire.CreateTexture{Handle: icon, Desc: tiny, Data: wire.Span{Length: 64}}, 0)
			p.send(&wire.CreateGeometry{Handle: mesh, Desc: wire.GeometryDesc{Vertices: 1, Indices: 3}, Data: wire.Span{Offset: 64, Length: 32}}, 0)
			quads := slices.Repeat([]wire.Quad{{Matrix: wire.Matrix{1, 0, 0, 1}, Source: pixel, Texture: icon, Color: [4]uint8(white)}}, 40)
			quads[20].Texture, quads[20].Source, quads[20].Matrix[4], quads[39].Matrix[4] = tc.texture, tc.source, 2, 1
			for range 2 { // the first draw of a texture finds where it lies
				p.draw(target, wire.Command{Op: wire.DrawQuads, Count: 40}, quads...)
				check.Is(t, p.sync(), tc.want)
			}
			check.OK(t, p.ask(&wire.ReadTexture{Handle: target, Region: wire.Rect{X1: 4, Y1: 1}, Into: wire.Span{Length: 16}}))
			check.Equal(t, "the first row", [4]uint32(shm.View[uint32](p.staging[:16])), [4]uint32{1<<32 - 1, 1<<32 - 1})
		})
	}
}

func TestAStreamThatMakesNoSenseEndsItsConnectionOnly(t *testing.T) {
	d := newDesktop(t, server.Options{})
	unharmed := bystander(t, d)
	raw := func(op wire.Op, body string) func(*peer) {
		return func(p *peer) { p.write(frame(op, len(body), 0, body)) }
	}
	create := func(data wire.Span) func(*peer) {
		return func(p *peer) { p.send(&wire.CreateTexture{Handle: icon, Desc: tiny, Data: data}, 0) }
	}
	null := check.Must(os.Open(os.DevNull))
	defer null.Close()
	nulls := func(n int) []int { return slices.Repeat([]int{int(null.Fd())}, n) }

	for name, tc := range map[string]struct {
		do   func(*peer)
		want protocol.Code
	}{
		"oversized":         {func(p *peer) { p.write(frame(wire.OpFor[wire.Sync](), wire.MaxRequest+1, 0, "")) }, protocol.CodeLimit},
		"not msgpack":       {raw(wire.OpFor[wire.Release](), "\xc1"), protocol.CodeMalformed},
		"wrong type":        {raw(wire.OpFor[wire.Release](), "\x81\xa6handle\xa1x"), protocol.CodeMalformed},
		"trailing bytes":    {raw(wire.OpFor[wire.Sync](), "\x80\x80"), protocol.CodeMalformed},
		"deep nesting":      {raw(wire.OpFor[wire.Sync](), "\x81\xa1x"+strings.Repeat("\x91", 8)+"\x00"), protocol.CodeLimit},
		"array claims much": {raw(wire.OpFor[wire.LoadImages](), "\x81\xa7handles\xdd\x7f\xff\xff\xff"), protocol.CodeMalformed},
		"second hello":      {func(p *peer) { p.hello(wire.Hello{Version: 1}) }, protocol.CodeMalformed},
		"stray part":        {raw(wire.OpFor[wire.More](), "\x80"), protocol.CodeMalformed},
		"payload cut short": {create(wire.Span{Length: 63}), protocol.CodeMalformed},
		"payload too long":  {create(wire.Span{Length: 65}), protocol.CodeMalformed},
		"span outside":      {create(wire.Span{Offset: 2*mib - 63, Length: 64}), protocol.CodeMalformed},
		"span negative":     {create(wire.Span{Offset: -1, Length: 64}), protocol.CodeMalformed},
		"span overflowing":  {create(wire.Span{Offset: 1<<63 - 1, Length: 64}), protocol.CodeMalformed},
		"icon too large": {func(p *peer) {
			p.send(&wire.SetIcon{Size: wire.Size{Width: wire.MaxIconSide + 1, Height: 1}}, 0)
		}, protocol.CodeLimit},
		"icon negative":  {func(p *peer) { p.send(&wire.SetIcon{Size: wire.Size{Width: -1, Height: -1}}, 0) }, protocol.CodeInvalid},
		"files missing":  {func(p *peer) { p.write(frame(wire.OpFor[wire.LoadImages](), 1, 3, "\x80")) }, protocol.CodeMalformed},
		"files unwanted": {func(p *peer) { p.send(&wire.LoadImages{}, 0, nulls(2)...) }, protocol.CodeMalformed},
		"files too many": {func(p *peer) { p.send(&wire.LoadImages{}, 0, nulls(200)...) }, protocol.CodeLimit},
		"files unannounced": {func(p *peer) {
			for range 3 {
				p.write(frame(wire.OpFor[wire.Ack](), 1, 0, "\x80"), nulls(60)...)
			}
		}, protocol.CodeLimit},
	} {
		t.Run(name, func(t *testing.T) {
			p := d.greeted(t)
			tc.do(p)
			err := p.sync()
			check.Is(t, err, tc.want)
			check.Is(t, err, errHungUp)
			unharmed(t)
		})
	}
}

func TestABadHelloIsRefused(t *testing.T) {
	d := newDesktop(t, server.Options{})
	unsealed := check.Must(unix.MemfdCreate("test", unix.MFD_CLOEXEC))
	defer wire.CloseFiles([]int{unsealed})
	check.OK(t, unix.Ftruncate(unsealed, mib))
	for name, tc := range map[string]struct {
		do   func(*peer)
		want protocol.Code
	}{
		"none":       {func(p *peer) { p.send(&wire.Sync{}, 1) }, protocol.CodeMalformed},
		"http":       {func(p *peer) { p.write([]byte("GET / HTTP/1.1\r\n\r\n")) }, protocol.CodeLimit},
		"no version": {func(p *peer) { p.hello(wire.Hello{}) }, protocol.CodeUnsupported},
		"long name":  {func(p *peer) { p.hello(wire.Hello{Version: wire.Version, Name: strings.Repeat("x", 257)}) }, protocol.CodeLimit},
		"can shrink": {func(p *peer) { p.send(&wire.Hello{Version: wire.Version}, 1, unsealed) }, protocol.CodeInvalid},
	} {
		t.Run(name, func(t *testing.T) {
			p := d.dial(t)
			tc.do(p)
			check.Is(t, p.reply(), tc.want)
		})
	}
}

func TestAnOlderClientIsToldToRebuild(t *testing.T) {
	p := newDesktop(t, server.Options{}).dial(t)
	p.hello(wire.Hello{Version: 1})
	err := p.reply()
	check.Is(t, err, protocol.CodeUnsupported)
	check.Equal(t, "the advice", strings.Contains(err.Error(), "rebuild"), true)
}

func TestANewerClientIsMetAtThisVersion(t *testing.T) {
	p := newDesktop(t, server.Options{}).dial(t)
	p.hello(wire.Hello{Version: 99})
	check.OK(t, p.reply())
	var welcome wire.Welcome
	check.OK(t, p.in.Decode(&welcome))
	check.Equal(t, "version", welcome.Version, wire.Version)
	const unknownField = "\x81\xa3new\x92\x01\x80"
	for _, b := range frame(wire.OpFor[wire.Sync](), len(unknownField), 0, unknownField) { // and a byte at a time
		p.write([]byte{b})
	}
	check.OK(t, p.sync())
}

func TestAPipeIsNotWaitedFor(t *testing.T) {
	p := newDesktop(t, server.Options{}).greeted(t)
	r, w, err := os.Pipe()
	check.OK(t, err)
	defer r.Close()
	defer w.Close()
	p.send(&wire.LoadImages{Handles: []wire.Handle{icon}}, 2, int(r.Fd()))
	check.OK(t, p.reply())
	var loaded wire.Loaded
	check.OK(t, p.in.Decode(&loaded))
	check.Is(t, loaded.Images[0].Error, protocol.CodeImage)
}

func TestADeviceIsNotRead(t *testing.T) {
	zeros := check.Must(os.Open("/dev/zero"))
	defer zeros.Close()
	err := newDesktop(t, server.Options{}).greeted(t).load(icon, int(zeros.Fd()))
	check.Is(t, err, protocol.CodeImage)
	check.Equal(t, err.Error(), strings.Contains(err.Error(), "not a regular file"), true)
}

func TestAClientThatStallsHoldsUpNobody(t *testing.T) {
	d := newDesktop(t, server.Options{})
	unharmed := bystander(t, d)
	d.greeted(t).write(frame(wire.OpFor[wire.Sync](), 100, 0, "half"))
	d.greeted(t).send(&wire.CreateTexture{Handle: icon, Desc: tiny, Data: wire.Span{Length: 1}}, 0)

	const requests = 50_000 // far more replies than the socket and the server will hold
	nonReader, sent := d.greeted(t), make(chan struct{})
	go func() {
		defer close(sent)
		for seq := range uint64(requests) {
			nonReader.send(&wire.Sync{}, seq+1)
		}
	}()
	for range 2000 {
		unharmed(t)
	}
	for seq := range uint64(requests) {
		check.Equal(t, "sequence number", check.Must(nonReader.in.Next()).Seq, seq+1)
	}
	<-sent
}

// Whatever a list holds, the server answers, the device reports no error, and a
// neighbour in the atlas does not show.
func TestAnyDrawListIsSurvived(t *testing.T) {
	d := newDesktop(t, server.Options{Logger: slog.New(slog.DiscardHandler)})
	unharmed := bystander(t, d)
	p := d.greeted(t).createBasics()
	float := rapid.OneOf(rapid.Float32Range(-8, 8), rapid.Float32(), rapid.SampledFrom([]float32{0, 1}))
	edge := rapid.OneOf(rapid.Int32Range(0, 4), rapid.Int32())
	rapid.Check(t, func(t *rapid.T) {
		quads := make([]wire.Quad, rapid.IntRange(0, 20).Draw(t, "quads"))
		for i := range quads {
			quads[i] = wire.Quad{
				Matrix:  wire.Matrix(rapid.SliceOfN(float, 6, 6).Draw(t, "matrix")),
				Source:  wire.Rect{X0: edge.Draw(t, "x"), X1: edge.Draw(t, "x"), Y1: edge.Draw(t, "y")},
				Texture: rapid.SampledFrom([]wire.Handle{icon, icon, target, mesh, unknown}).Draw(t, "texture"),
				Color:   [4]uint8{0xff, 0xff, 0xff, 0xff},
			}
		}
		op := rapid.SampledFrom([]wire.DrawOp{wire.DrawQuads, wire.DrawQuads, wire.DrawMeshes, wire.DrawClip, 0}).Draw(t, "op")
		p.draw(target, wire.Command{Op: op, Count: uint32(len(quads)), Object: mesh}, quads...)
		if err := p.sync(); errors.Is(err, errHungUp) || errors.Is(err, protocol.CodeDevice) {
			t.Fatal(err)
		}
		p.send(&wire.ReadTexture{Handle: target, Region: wire.RectOf(image.Rect(0, 0, 4, 4)), Into: wire.Span{Length: 64}}, 3)
		check.OK(t, p.reply())
		check.Equal(t, "what transparent draws left", slices.Max(shm.View[uint32](p.staging[:64])), 0)
		unharmed(t)
	})
}
