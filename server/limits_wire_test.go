package server_test

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font/gofont/goregular"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// sparseFile returns the descriptor of a file that starts with head, and is sparse from there to size.
func sparseFile(t testing.TB, head []byte, size int) int {
	f := check.Must(os.Create(filepath.Join(t.TempDir(), "file")))
	t.Cleanup(func() { _ = f.Close() })
	check.Must(f.Write(head))
	check.OK(t, f.Truncate(int64(max(size, len(head)))))
	return int(f.Fd())
}

// try returns what comes of a request that has no reply.
func (p *peer) try(m wire.Message, files ...int) error {
	p.send(m, 0, files...)
	return p.sync()
}

// ask returns what comes of one that has.
func (p *peer) ask(m wire.Message, files ...int) error {
	p.send(m, 2, files...)
	return p.reply()
}

// load returns what comes of one file.
func (p *peer) load(h wire.Handle, file int) error {
	var loaded wire.Loaded
	if err := p.ask(&wire.LoadImages{Handles: []wire.Handle{h}}, file); err != nil {
		return err
	}
	check.OK(p.t, p.in.Decode(&loaded))
	if loaded.Images[0].Error != nil {
		return loaded.Images[0].Error
	}
	return nil
}

func (p *peer) measure(style wire.TextStyle, length int) error {
	style.Length, style.MaxLines, style.Width = uint32(length), 1, cmp.Or(style.Width, 10)
	n := copy(p.staging, shm.BytesOf(&style))
	return p.ask(&wire.MeasureText{Texts: wire.Span{Length: n + (length+3)&^3}})
}

func TestLimitsOnTheWire(t *testing.T) {
	d := newDesktop(t, server.Options{})
	unharmed, null := bystander(t, d), sparseFile(t, nil, 16)
	free := func(kind wire.Kind) wire.Handle { return wire.NewHandle(kind, 0, 3) }
	syncWith := func(p *peer, value string) error {
		p.write(frame(wire.OpFor[wire.Sync](), 3+len(value), 0, "\x81\xa1x"+value))
		return p.sync()
	}
	array := free(wire.KindArray)
	withArray := func(p *peer, m wire.Message) error {
		return cmp.Or(p.try(&wire.CreateArray{Handle: array, Len: 1}), p.try(m), p.try(&wire.Release{Handle: array}))
	}
	const cheap, costly, goesOn, ends = true, false, false, true
	for name, limit := range map[string]struct {
		most       int
		edge, ends bool
		try        func(p *peer, n int) error
	}{
		"request": {wire.MaxRequest, cheap, ends, func(p *peer, n int) error {
			n -= 6
			return syncWith(p, string([]byte{0xda, byte(n >> 8), byte(n)})+strings.Repeat("x", n))
		}},
		"nesting": {wire.MaxNesting, cheap, ends, func(p *peer, n int) error { return syncWith(p, strings.Repeat("\x91", n-1)+"\x00") }},
		"files": {wire.MaxFiles, cheap, ends, func(p *peer, n int) error {
			return p.try(&wire.Sync{}, slices.Repeat([]int{null}, n)...)
		}},
		"waiting files": {wire.MaxWaitingFiles, cheap, ends, func(p *peer, n int) error {
			for files := range slices.Chunk(slices.Repeat([]int{null}, n), wire.MaxFiles) {
				p.write(frame(wire.OpFor[wire.Ack](), 1, 0, "\x80"), files...)
			}
			return p.sync()
		}},
		"pixels": {wire.MaxPixels, costly, goesOn, func(p *peer, n int) error {
			return p.try(&wire.CreateTarget{Handle: unknown, Desc: wire.TextureDesc{Width: 17, Height: n / 17}})
		}},
		"side": {wire.MaxSide, costly, ends, func(p *peer, n int) error {
			return p.try(&wire.CreateTexture{Handle: unknown, Desc: wire.TextureDesc{Width: n, Height: 1}})
		}},
		"image file": {wire.MaxFileBytes, costly, goesOn, func(p *peer, n int) error {
			return p.load(unknown, sparseFile(p.t, []byte("\x89PNG\r\n\x1a\n"), n))
		}},
		"SVG file": {wire.MaxSVGDepth, cheap, goesOn, func(p *peer, n int) error {
			return p.load(unknown, sparseFile(p.t, []byte(`<svg width="1" height="1">`+strings.Repeat("<g>", n-1)+strings.Repeat("</g>", n-1)+"</svg>"), 0))
		}},
		"font file": {wire.MaxFontBytes, costly, goesOn, func(p *peer, n int) error {
			return p.ask(&wire.OpenFont{Handle: free(wire.KindFont)}, sparseFile(p.t, goregular.TTF[:12], n))
		}},
		"text size": {wire.MaxTextSize, cheap, goesOn, func(p *peer, n int) error { return p.measure(wire.TextStyle{Size: float32(n)}, 1) }},
		"text":      {wire.MaxTextBytes, cheap, goesOn, func(p *peer, n int) error { return p.measure(wire.TextStyle{Size: 1}, n) }},
		"line height": {wire.MaxLineHeight, cheap, goesOn, func(p *peer, n int) error {
			return p.measure(wire.TextStyle{Size: 1, LineHeight: float32(n)}, 1)
		}},
		"measure": {wire.MaxMeasure, costly, goesOn, func(p *peer, n int) error {
			return p.ask(&wire.MeasureText{Texts: wire.Span{Length: n}})
		}},
		"vertices": {wire.MaxVertices, costly, ends, func(p *peer, n int) error {
			return p.try(&wire.CreateGeometry{Handle: free(wire.KindGeometry), Desc: wire.GeometryDesc{Vertices: n, Indices: 3}})
		}},
		"points": {wire.MaxPathPoints, costly, ends, func(p *peer, n int) error {
			return p.try(&wire.CreatePath{Handle: free(wire.KindPath), Desc: wire.PathDesc{Points: uint32(n)}})
		}},
		"draw list": {wire.MaxDrawList, cheap, goesOn, func(p *peer, n int) error {
			// Two clears, of 20 bytes each, leave room for a whole number of commands with no quads.
			commands := shm.View[wire.Command](p.staging[40:n])
			for i := range commands {
				commands[i].Op = wire.DrawQuads
			}
			p.staging[0], p.staging[20] = byte(wire.DrawClear), byte(wire.DrawClear)
			return p.try(&wire.Draw{Target: target, List: wire.Span{Length: n}})
		}},
		"edits": {wire.MaxDrawList, costly, ends, func(p *peer, n int) error {
			return p.try(&wire.EditScene{Handle: p.newScene(3), Edits: wire.Span{Length: n}})
		}},
		"program": {wire.MaxShaderBytes, costly, ends, func(p *peer, n int) error {
			return p.try(&wire.CreateProgram{Handle: free(wire.KindProgram), Vertex: 1, Fragment: uint32(n - 1)})
		}},
		"kernel": {wire.MaxShaderBytes, costly, ends, func(p *peer, n int) error {
			return p.try(&wire.CreateKernel{Handle: free(wire.KindKernel), Defines: 1, Source: uint32(n - 1)})
		}},
		"buffer": {wire.MaxBufferBytes, costly, ends, func(p *peer, n int) error {
			return p.try(&wire.CreateBuffer{Handle: free(wire.KindBuffer), Size: uint32(n)})
		}},
		"layers": {wire.MaxLayers, costly, goesOn, func(p *peer, n int) error {
			return p.try(&wire.CreateLayers{Handle: free(wire.KindLayers), Layers: slices.Repeat([]wire.Handle{icon}, n)})
		}},
		"elements": {wire.MaxElements, costly, goesOn, func(p *peer, n int) error {
			return p.try(&wire.CreateArray{Handle: array, Elem: protocol.ElemUint8, Len: int64(n)})
		}},
		"array write": {wire.MaxArrayWrite, costly, ends, func(p *peer, n int) error {
			return p.try(&wire.WriteArray{Handle: array, Size: uint32(n)})
		}},
		"arrangements": {wire.MaxArrangements, cheap, goesOn, func(p *peer, n int) error {
			return withArray(p, &wire.Rearrange{Handle: array, Steps: slices.Repeat([]wire.Arrangement{{Dims: [4]int64{1, 1, 1, 1}}}, n)})
		}},
		"terms": {wire.MaxTerms, costly, goesOn, func(p *peer, n int) error {
			return withArray(p, &wire.Evaluate{Dst: array, Terms: slices.Repeat([]wire.Term{{Op: wire.TermArray, Array: array}}, n)})
		}},
		"clipboard": {wire.MaxClipboard, costly, ends, func(p *peer, n int) error { return p.ask(&wire.SetClipboard{Length: uint32(n)}) }},
		"title": {wire.MaxTitle, costly, goesOn, func(p *peer, n int) error {
			return p.ask(&wire.OpenWindow{Handle: free(wire.KindWindow), Title: strings.Repeat("x", n), Size: wire.Size{Width: 1, Height: 1}})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if limit.edge {
				check.OK(t, limit.try(d.greeted(t).createBasics(), limit.most))
			}
			var err error
			p := d.greeted(t).createBasics()
			check.OK(t, p.measure(wire.TextStyle{Size: 1}, 1)) // which opens the default font
			check.Allocates(t, mib, func() { err = limit.try(p, limit.most+1) })
			check.JustPast(t, err, int64(limit.most))
			check.Equal(t, "the connection has ended", errors.Is(err, errHungUp), limit.ends)
			if !limit.ends {
				check.OK(t, p.sync())
			}
			unharmed(t)
		})
	}

	err := d.greeted(t).try(&wire.CreateGeometry{Handle: mesh, Desc: wire.GeometryDesc{Vertices: 1, Indices: wire.MaxIndices + 2}})
	check.Equal(t, "excess indices, in whole triangles", check.Past(t, err, wire.MaxIndices), 2)

	p := d.greeted(t)
	check.OK(t, p.measure(wire.TextStyle{Size: 1, Width: wire.MaxTextWidth}, 1))
	err = p.measure(wire.TextStyle{Size: 1, Width: wire.MaxTextWidth + 2}, 1)
	check.Equal(t, "excess width, at the next float32", check.Past(t, err, wire.MaxTextWidth), 2)
}

func TestLimitsOnAHello(t *testing.T) {
	d := newDesktop(t, server.Options{})
	hello := func(name, staging int) error {
		mem, fd, err := shm.Create("test", staging)
		check.OK(t, err)
		defer wire.CloseFiles([]int{fd})
		mem.Unmap()
		return d.dial(t).ask(&wire.Hello{Version: wire.Version, Name: strings.Repeat("x", name)}, fd)
	}
	check.OK(t, hello(wire.MaxName, wire.MaxStaging))
	check.JustPast(t, hello(wire.MaxName+1, 1), wire.MaxName)
	check.Is(t, hello(1, wire.MaxStaging+1), protocol.CodeInvalid)
	check.JustPast(t, wire.CheckSocketPath(strings.Repeat("x", wire.MaxSocketPath+1)), wire.MaxSocketPath)
}

func TestLimitsOnWhatAConnectionHolds(t *testing.T) {
	d := newDesktop(t, server.Options{})
	frame := wire.StreamDesc{Width: 1, Height: 1}
	mem, frames, err := shm.Create("test", wire.StreamFrames*frame.FrameBytes())
	check.OK(t, err)
	defer wire.CloseFiles([]int{frames})
	mem.Unmap()
	for kind, limit := range map[wire.Kind]struct {
		most int
		add  func(*peer, wire.Handle) error
	}{
		wire.KindFont: {wire.MaxFonts, func(p *peer, h wire.Handle) error { return p.ask(&wire.OpenFont{Handle: h}) }},
		wire.KindTexture: {wire.MaxStreams, func(p *peer, h wire.Handle) error {
			return p.try(&wire.CreateStream{Handle: h, Desc: frame}, frames)
		}},
	} {
		t.Run(kind.String(), func(t *testing.T) {
			p := d.greeted(t)
			for slot := range limit.most {
				check.OK(t, limit.add(p, wire.NewHandle(kind, 0, slot)))
			}
			check.JustPast(t, limit.add(p, wire.NewHandle(kind, 0, limit.most)), int64(limit.most))
			check.OK(t, p.try(&wire.Release{Handle: wire.NewHandle(kind, 0, 0)}))
			check.OK(t, limit.add(p, wire.NewHandle(kind, 1, 0)))
		})
	}
}

// A load past the limit starts only when another has been answered, and so does what follows it.
func TestALoadPastTheLimitWaits(t *testing.T) {
	p := newDesktop(t, server.Options{}).greeted(t)
	const loads = wire.MaxLoads + 1
	var files [loads]int
	for i := range files {
		files[i] = sparseFile(t, check.PNG(check.Noise(i, 256, 256)), 0)
	}
	for i, file := range files {
		p.send(&wire.LoadImages{Handles: []wire.Handle{wire.NewHandle(wire.KindTexture, 0, i)}}, 2, file)
	}
	p.send(&wire.Ack{}, 3)
	check.Equal(t, "the first reply", check.Must(p.in.Next()).Op, wire.OpFor[wire.Loaded]())
	for range loads {
		check.OK(t, p.reply())
	}
}

func TestLimitsOnTheTextOfADrawList(t *testing.T) {
	d := newDesktop(t, server.Options{})
	c, unharmed := d.app(), bystander(t, d)
	canvas := keep(t, check.Target(c, 8, 8)).Canvas()
	repeated := func(text string, opts client.TextOptions, times int) *client.DisplayList {
		one := recording(t, c, func(cv *client.Canvas) { cv.DrawText(text, opts) })
		return recording(t, c, func(cv *client.Canvas) {
			for range times {
				cv.DrawList(one)
			}
		})
	}

	long := repeated(strings.Repeat("a ", 2048), client.TextOptions{Width: 30, MaxLines: 1}, wire.MaxListTextBytes/4096)
	canvas.DrawList(long)
	check.OK(t, c.Sync())
	canvas.DrawList(long)
	canvas.DrawText("a", client.TextOptions{})
	check.JustPast(t, c.Sync(), wire.MaxListTextBytes)

	canvas.DrawList(repeated(strings.Repeat("a", 1024), client.TextOptions{}, wire.MaxListGlyphs/1024))
	canvas.DrawText("a", client.TextOptions{})
	check.Allocates(t, 4*mib, func() { check.JustPast(t, c.Sync(), wire.MaxListGlyphs) })
	unharmed(t)
}

func TestUncommittedEditsAreBoundedByTheQuota(t *testing.T) {
	const quota = mib
	p := newDesktop(t, server.Options{Quota: quota}).greeted(t)
	var inserts [][]byte
	for i := range uint64(50_000) {
		inserts = append(inserts, wireEdit(wire.EditInsert, []uint64{i}))
	}
	edits, h := slices.Concat(inserts...), p.newScene(0)
	check.Allocates(t, 6*quota, func() { check.Past(t, p.editScene(h, false, edits), 2*quota) })
	check.OK(t, p.editScene(p.newScene(1), true, inserts[:1000]...))
}

func TestTheLimitOnEmbeddingsThatFail(t *testing.T) {
	d := newDesktop(t, server.Options{})
	bad, good, c := d.publisher(), d.publisher(), d.app()
	deepest := bad.node
	for range wire.MaxRotatedClips + 1 {
		deepest = deepest.Add().SetTransform(client.Rotate(0.01)).SetClip(pane)
	}
	deepest.SetDrawing(func(cv *client.Canvas) { cv.FillRect(pane, color.White) })
	check.OK(t, bad.scene.Commit())
	good.paint(t, 10)
	for _, failures := range []int{wire.MaxEmbedFailures - 1, wire.MaxEmbedFailures} {
		s := check.Must(c.NewScene())
		for range failures {
			s.Root().Add().SetEmbed(bad.token)
		}
		s.Root().Add().SetEmbed(good.token)
		check.OK(t, s.Commit())
		check.Equal(t, fmt.Sprint("it shows after ", failures), overGrey(t, c, s).RGBAAt(4, 4) == grey(10), failures < wire.MaxEmbedFailures)
		s.Release()
	}
}

func TestTheLastSlotTakesBoundedMemory(t *testing.T) {
	p := newDesktop(t, server.Options{}).greeted(t).createBasics()
	last := wire.NewHandle(wire.KindTexture, 0, wire.MaxHandles-1)
	check.Allocates(t, mib, func() { check.OK(t, p.try(&wire.Clone{Handle: last, Source: icon})) })
	check.OK(t, p.try(&wire.Release{Handle: last}))
	check.Is(t, p.try(&wire.Release{Handle: last - 1000}), protocol.CodeHandle)
}
