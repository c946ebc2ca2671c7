package server_test

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"log/slog"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// createdHandle is the handle of a kind that createEachKind creates, and vacant one that it leaves free.
func createdHandle(kind wire.Kind) wire.Handle { return wire.NewHandle(kind, 0, 3+int(kind)) }
func vacant(kind wire.Kind) wire.Handle        { return wire.NewHandle(kind, 0, 3) }

func record[T any](records ...T) []byte { return shm.Bytes(records) }

func trianglePath() (wire.PathDesc, []byte) {
	return wire.PathDesc{Verbs: 4, Points: 3},
		slices.Concat(record(wire.VerbMove, wire.VerbLine, wire.VerbLine, wire.VerbClose), record[float32](0, 0, 4, 0, 0, 4))
}

// createEachKind gives p one thing of most kinds, besides those of createBasics.
func (p *peer) createEachKind() *peer {
	staged := func(data []byte) wire.Span {
		return wire.Span{Offset: mib, Length: copy(p.staging[mib:], data)}
	}
	const vertex, fragment = "in vec2 at; void main() { gl_Position = vec4(at, 0.0, 1.0); }",
		"uniform vec4 tint; uniform sampler2D s; out vec4 c; void main() { c = tint * texture(s, vec2(0.0)); }"
	desc, path := trianglePath()
	p.createBasics().newScene(createdHandle(wire.KindScene).Slot())
	p.send(&wire.CreateBuffer{Handle: createdHandle(wire.KindBuffer), Size: 256, Zero: true}, 0)
	p.send(&wire.CreateDepth{Handle: createdHandle(wire.KindDepth), Size: wire.Size{Width: 4, Height: 4}, Samples: 1}, 0)
	p.send(&wire.CreateArray{Handle: createdHandle(wire.KindArray), Len: 16}, 0)
	check.OK(p.t, p.try(&wire.CreatePath{Handle: createdHandle(wire.KindPath), Desc: desc, Data: staged(path)}))
	check.OK(p.t, p.try(&wire.CreateList{Handle: createdHandle(wire.KindList), List: staged(recordable()[0])}))
	p.send(&wire.CreateProgram{Handle: createdHandle(wire.KindProgram), Vertex: uint32(len(vertex)), Fragment: uint32(len(fragment)), Data: staged([]byte(vertex + fragment))}, 0)
	check.OK(p.t, p.ask(&wire.AwaitProgram{Handle: createdHandle(wire.KindProgram)}))
	check.OK(p.t, p.ask(&wire.CreatePipeline{Handle: createdHandle(wire.KindPipeline), Program: createdHandle(wire.KindProgram), State: protocol.PipelineOptions{
		Vertices: []protocol.VertexLayout{{Stride: 8, Attributes: []protocol.Attribute{{Name: "at"}}}},
	}}))
	return p
}

// recordable returns lists with every command that a display list can have.
func recordable() [][]byte {
	type command = wire.Command
	same, all, white := wire.Matrix{0: 1, 3: 1}, wire.Rect{X1: 4, Y1: 4}, [4]uint8{255, 255, 255, 255}
	quad := record(wire.Quad{Matrix: same, Source: all, Color: white, Texture: icon})
	text := record(wire.TextRun{Matrix: same, Visible: all, Color: white, Style: wire.TextStyle{Size: 4, Length: 1}})
	desc, path := trianglePath()
	shape := func(style wire.ShapeStyle) []byte {
		return record(wire.Shape{Matrix: same, Visible: all, Color: white, Style: style, Path: desc})
	}
	return [][]byte{
		slices.Concat(record(command{Op: wire.DrawQuads, Count: 1}), quad, record(command{Op: wire.DrawMeshes, Count: 1, Object: mesh}), quad),
		slices.Concat(record(command{Op: wire.DrawClip, Count: 1}), record(all), record(wire.Matrix{3, 1, -1, 3}), record(command{Op: wire.DrawClear}), record(wire.Color{})),
		slices.Concat(record(command{Op: wire.DrawText}), text, []byte("a\x00\x00\x00"), record(command{Op: wire.DrawGlyphs}), text, record(wire.Glyph{ID: 40, Y: 3})),
		slices.Concat(record(command{Op: wire.DrawShape}), shape(wire.ShapeStyle{Width: 1, MiterLimit: 4, Blur: 1, Dashes: 2}), record[float32](1, 2), path),
		slices.Concat(
			record(command{Op: wire.DrawClipShape}), shape(wire.ShapeStyle{}), path,
			record(command{Op: wire.DrawShape, Flags: wire.DrawPainted, Object: createdHandle(wire.KindPath)}), shape(wire.ShapeStyle{}),
			record(wire.Paint{Matrix: same, Stops: 2}), record(wire.Stop{}, wire.Stop{Offset: 1}),
		),
		slices.Concat(
			record(command{Op: wire.DrawList, Flags: wire.DrawLayer, Object: createdHandle(wire.KindList)}),
			record(wire.Replay{Matrix: same, Visible: all, Opacity: 0.5, Blend: protocol.BlendScreen}),
		),
	}
}

func passDrawing() []byte {
	type step = wire.Step
	buffer, all := record(wire.Bound{Handle: createdHandle(wire.KindBuffer)}), record(wire.Rect{X1: 4, Y1: 4})
	steps := slices.Concat(
		record(step{Op: wire.StepUse}), record(createdHandle(wire.KindPipeline)), record(step{Op: wire.StepClearDepth}), record[float32](1),
		record(step{Op: wire.StepVertices}), buffer, record(step{Op: wire.StepIndices, Index: 2}), buffer,
		record(step{Op: wire.StepBind}), record(wire.Bound{Handle: icon}), record(step{Op: wire.StepUniform}), record[float32](1, 1, 1, 1),
		record(step{Op: wire.StepViewport}), all, record(step{Op: wire.StepScissor}), all, record(step{Op: wire.StepStencil}),
		record(step{Op: wire.StepDraw, Index: 1}), record(wire.Call{Count: 3, Instances: 1}),
	)
	return slices.Concat(record(wire.Command{Op: wire.DrawPass, Count: uint32(len(steps))}), record(wire.Pass{Depth: createdHandle(wire.KindDepth)}), steps)
}

func sceneDrawing() []byte {
	return slices.Concat(
		record(wire.Command{Op: wire.DrawScene, Object: createdHandle(wire.KindScene)}),
		record(wire.Replay{Matrix: wire.Matrix{0: 1, 3: 1}, Visible: wire.Rect{X1: 4, Y1: 4}, Opacity: 1}),
	)
}

func sceneEdits() [][]byte {
	first, inner, same := []uint64{0}, []uint64{0, 0}, protocol.Mat4{0: 1, 5: 1, 10: 1, 15: 1}
	two, all := slices.Concat(wireEdit(wire.EditInsert, first), wireEdit(wire.EditInsert, inner)), wire.Area{Max: wire.Point{X: 4, Y: 4}}
	edits := [][]byte{
		slices.Concat(two, wireEdit(wire.EditMove, inner, record[uint32](1)...), wireEdit(wire.EditEmpty, first), wireEdit(wire.EditRemove, first)),
		slices.Concat(
			two, wireEdit(wire.EditCamera, first, record(wire.Camera{Viewport: all, View: same, Projection: same})...),
			wireEdit(wire.EditMesh, inner, record(wire.Mesh{Buffer: createdHandle(wire.KindBuffer), Indices: 3, Vertices: 3, Max: protocol.Vec3{X: 1, Y: 1}})...),
			wireEdit(wire.EditInsert, inner), wireEdit(wire.EditLight, inner, record(wire.Light{Kind: protocol.LightAmbient})...),
		),
	}
	styles := [][]byte{
		wireEdit(wire.EditTransform, first, record(same)...), wireEdit(wire.EditOpacity, first, record[float32](0.5)...),
		wireEdit(wire.EditClip, first, record(all)...),
		wireEdit(wire.EditMotion, first, record(wire.Motion{Timing: wire.Timing{Duration: 1}, Axis: protocol.Vec3{Z: 1}})...),
		wireEdit(wire.EditFade, first, record(wire.Fade{Timing: wire.Timing{Duration: 1}, From: 1})...),
	}
	for i, style := range styles {
		edits = append(edits, slices.Concat(two, style, wireEdit(wire.EditDrawing, inner, recordable()[i]...)))
	}
	return edits
}

// fuzzedDesktop starts a server, and returns a check for after each input's client has left: another
// client's pixels have stayed, and what the client held has been given back.
func fuzzedDesktop(f *testing.F) (d *desktop, unharmed func(*testing.T)) {
	d = &desktop{Server: servertest.NewServer(f, server.Options{Quota: 8 * mib, Logger: slog.New(slog.DiscardHandler)})}
	d.watcher = d.Connect(f, client.Options{})
	picture := check.Noise(1, 4, 4)
	neighbour := check.Texture(d.watcher, picture)
	check.Shows(f, neighbour, picture, 0)
	before := d.stats().Totals
	return d, func(t *testing.T) {
		check.Stats(t, d.watcher, func(s client.Stats) bool {
			return s.Totals.Clients == before.Clients && s.Totals.LogicalBytes == before.LogicalBytes
		})
		check.Shows(t, neighbour, picture, 0)
	}
}

// fuzzed returns what runs one input as a new client of a fuzzedDesktop.
func fuzzed(f *testing.F) func(t *testing.T, input func(*peer)) {
	d, unharmed := fuzzedDesktop(f)
	return func(t *testing.T, input func(*peer)) {
		p := d.greeted(t).createEachKind()
		input(p)
		check.OK(t, p.socket.Close())
		unharmed(t)
	}
}

// answered reports whether err is nil. Any other outcome must be the client's mistake, and
// leave its connection open.
func answered(t *testing.T, err error) bool {
	t.Helper()
	if _, coded := errors.AsType[*protocol.Error](err); err != nil && (!coded || errors.Is(err, errHungUp) || errors.Is(err, protocol.CodeDevice)) {
		t.Fatal(err)
	}
	return err == nil
}

func (p *peer) drawList(list []byte) error {
	return p.try(&wire.Draw{Target: target, List: wire.Span{Length: copy(p.staging[:wire.MaxDrawList], list)}})
}

// A seed that is refused would leave most of the server out of the fuzzer's reach.
func TestTheFuzzersSeedsAreValid(t *testing.T) {
	d := newDesktop(t, server.Options{})
	for _, list := range append(recordable(), passDrawing(), sceneDrawing()) {
		check.OK(t, d.greeted(t).createEachKind().drawList(list))
	}
	for _, edits := range sceneEdits() {
		p := d.greeted(t).createEachKind()
		check.OK(t, p.editScene(createdHandle(wire.KindScene), true, edits))
		check.OK(t, p.drawList(sceneDrawing()))
	}
}

// A list is drawn as it is, and then recorded and replayed.
func FuzzDrawList(f *testing.F) {
	for _, list := range append(recordable(), passDrawing(), sceneDrawing()) {
		f.Add(list)
	}
	run := fuzzed(f)
	f.Fuzz(func(t *testing.T, list []byte) {
		run(t, func(p *peer) {
			answered(t, p.drawList(list))
			if answered(t, p.try(&wire.CreateList{Handle: vacant(wire.KindList), List: wire.Span{Length: len(list)}})) {
				replay := sceneDrawing()
				copy(replay, record(wire.Command{Op: wire.DrawList, Object: vacant(wire.KindList)}))
				answered(t, p.drawList(replay))
			}
		})
	})
}

// The second run of edits meets the nodes that the first has committed.
func FuzzSceneEdits(f *testing.F) {
	seeds := sceneEdits()
	for i, edits := range seeds {
		f.Add(edits, seeds[(i+1)%len(seeds)])
	}
	run := fuzzed(f)
	f.Fuzz(func(t *testing.T, first, second []byte) {
		run(t, func(p *peer) {
			for _, edits := range [][]byte{first, second} {
				answered(t, p.editScene(createdHandle(wire.KindScene), true, edits))
				answered(t, p.drawList(sceneDrawing()))
			}
		})
	})
}

func requestSeeds() []wire.Message {
	array, buffer, some := createdHandle(wire.KindArray), createdHandle(wire.KindBuffer), wire.Span{Length: 64}
	all, size := wire.Rect{X1: 4, Y1: 4}, wire.Size{Width: 4, Height: 4}
	terms := []wire.Term{{Op: wire.TermArray, Array: array}, {Op: wire.TermAdd, Operands: []int{0, 0}}}
	return []wire.Message{
		&wire.CreateTexture{Handle: unknown, Desc: wire.TextureDesc{Width: 4, Height: 2, Format: protocol.RGBA16, Mipmaps: true}, Data: some},
		&wire.WriteTexture{Handle: icon, Region: all, Data: wire.Span{Length: 32}}, &wire.More{Data: wire.Span{Length: 32}},
		&wire.Clone{Handle: unknown, Source: target}, &wire.ReadTexture{Handle: unknown, Region: all, Into: some},
		&wire.CreateTarget{Handle: unknown, Desc: tiny, Private: true}, &wire.Freeze{Handle: unknown},
		&wire.WriteGeometry{Handle: mesh, Count: wire.GeometryDesc{Vertices: 1}, Data: wire.Span{Length: 20}}, &wire.Release{Handle: mesh},
		&wire.WriteBuffer{Handle: buffer, Offset: 4, Size: 64, Data: some}, &wire.ReadBuffer{Handle: buffer, Offset: 4, Into: some},
		&wire.CreateLayers{Handle: vacant(wire.KindLayers), Layers: []wire.Handle{icon, target}},
		&wire.CreateDepth{Handle: vacant(wire.KindDepth), Size: size, Samples: 4},
		&wire.OpenFont{Handle: vacant(wire.KindFont), Family: "serif", Weight: 700}, &wire.MeasureText{Texts: some},
		&wire.OpenWindow{Handle: vacant(wire.KindWindow), Title: "a", Size: size},
		&wire.SetIcon{Handle: vacant(wire.KindWindow), Size: wire.Size{Width: 4, Height: 4}, Cursor: true, Data: some},
		&wire.OpenWindow{Handle: vacant(wire.KindWindow), Size: size, Centered: true},
		&wire.Draw{Target: vacant(wire.KindWindow), Begin: size, Present: true},
		&wire.SetClipboard{Length: 64, Data: some}, &wire.Publish{Scene: createdHandle(wire.KindScene), Secret: wire.Token{1}},
		&wire.WriteArray{Handle: array, Size: 64, Data: some}, &wire.ResizeArray{Handle: array, Len: 20}, &wire.ReadArray{Handle: array, Offset: 4, Into: some},
		&wire.Rearrange{Handle: array, Steps: []wire.Arrangement{{Dims: [4]int64{1, 2, 8, 1}}}},
		&wire.Derive{Handle: vacant(wire.KindArray), Source: array, AxisReduction: &wire.AxisReduction{Dims: [3]int64{2, 8, 1}}},
		&wire.CopyArray{Dst: array, To: 1, Src: vacant(wire.KindArray), Count: 1},
		&wire.Evaluate{Terms: terms, Dst: array}, &wire.ArrayToTexture{Handle: unknown, Source: array, Desc: wire.TextureDesc{Width: 4, Height: 4, Format: protocol.R32F}},
	}
}

// Two requests of any kind, with any staging memory, are answered in whole messages.
func FuzzRequests(f *testing.F) {
	body := func(m wire.Message) string {
		var out wire.Encoder
		out.Encode(m, 0, 0)
		return out.String()[len(frame(0, 0, 0, "")):]
	}
	seeds := requestSeeds()
	for i, m := range seeds[1:] {
		f.Add(uint8(wire.OpOf(seeds[i])), body(seeds[i]), uint8(wire.OpOf(m)), body(m), make([]byte, 64))
	}
	run := fuzzed(f)
	f.Fuzz(func(t *testing.T, op0 uint8, body0 string, op1 uint8, body1 string, staging []byte) {
		run(t, func(p *peer) {
			copy(p.staging, staging)
			for i, body := range []string{body0, body1} {
				// No shader comes from the fuzzer, since one might never end.
				if op := wire.Op([]uint8{op0, op1}[i]); op != wire.OpFor[wire.CreateProgram]() && op != wire.OpFor[wire.CreateKernel]() {
					request := frame(op, len(body), 0, body)
					request[8] = byte(10 + i) // its sequence number
					p.write(request)
				}
			}
			_ = p.readAnswers(t) // It fails the test for any error but the client's.
		})
	})
}

// readAnswers reads whole messages until all requests so far are carried out, or the server has said
// why it hangs up. It returns the first error. Work that takes long is left to end with the connection.
func (p *peer) readAnswers(t *testing.T) (first error) {
	const last = 1 << 20
	p.send(&wire.Sync{Finish: true}, last)
	check.OK(t, p.socket.SetReadDeadline(time.Now().Add(5*time.Second)))
	for h := (wire.Header{}); h.Seq != last; {
		var err error
		h, err = p.in.Next()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		} else if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
			t.Fatal("the server hung up without saying why")
		}
		check.OK(t, err)
		if h.Op == wire.OpFor[protocol.Error]() {
			refusal := new(protocol.Error)
			check.OK(t, p.in.Decode(refusal))
			answered(t, refusal)
			if h.Seq == 0 {
				return errors.Join(refusal, errHungUp)
			}
			first = cmp.Or(first, error(refusal))
		}
	}
	return first
}

// The steps of a pass meet a program with a storage block, a uniform block and an array.
func FuzzPass(f *testing.F) {
	const vertex, fragment = "in vec2 at; uniform vec2 by[3]; void main() { gl_Position = vec4(at + by[gl_VertexID % 3], 0.0, 1.0); }",
		"layout(std430) buffer S { vec4 s[]; }; layout(std140) uniform U { vec4 u; }; out vec4 c; void main() { c = u; s[1] = u; }"
	type step = wire.Step
	buffer := createdHandle(wire.KindBuffer)
	storage, program := wire.NewHandle(wire.KindBuffer, 0, 4), wire.NewHandle(wire.KindProgram, 0, 5)
	head := len(record(wire.Command{})) + len(record(wire.Pass{}))
	seeds := [][]byte{passDrawing()[head:], slices.Concat(
		record(step{Op: wire.StepUse}), record(vacant(wire.KindPipeline)), record(step{Op: wire.StepVertices}), record(wire.Bound{Handle: buffer}),
		record(step{Op: wire.StepBind}), record(wire.Bound{Handle: storage}), record(step{Op: wire.StepBind, Index: 1}), record(wire.Bound{Handle: buffer, Size: 64}),
		record(step{Op: wire.StepUniform}), record[float32](0, 0, 1, 0, 0, 1), record(step{Op: wire.StepDraw}), record(wire.Call{Count: 3, Instances: 2}),
	)}
	for _, steps := range seeds {
		f.Add(steps)
	}
	run := fuzzed(f)
	f.Fuzz(func(t *testing.T, steps []byte) {
		run(t, func(p *peer) {
			p.send(&wire.CreateBuffer{Handle: storage, Size: 256, Zero: true}, 0)
			p.send(&wire.CreateProgram{Handle: program, Vertex: uint32(len(vertex)), Fragment: uint32(len(fragment)), Data: wire.Span{Length: copy(p.staging, vertex+fragment)}}, 0)
			check.OK(t, p.ask(&wire.AwaitProgram{Handle: program}))
			check.OK(t, p.ask(&wire.CreatePipeline{Handle: vacant(wire.KindPipeline), Program: program, State: protocol.PipelineOptions{
				Vertices: []protocol.VertexLayout{{Stride: 8, Attributes: []protocol.Attribute{{Name: "at"}}}},
			}}))
			list := slices.Concat(record(wire.Command{Op: wire.DrawPass, Count: uint32(len(steps))}), record(wire.Pass{Depth: createdHandle(wire.KindDepth)}), steps)
			p.send(&wire.Draw{Target: target, List: wire.Span{Length: copy(p.staging, list)}}, 0)
			if err := p.readAnswers(t); slices.ContainsFunc(seeds, func(seed []byte) bool { return bytes.Equal(seed, steps) }) {
				check.OK(t, err)
			}
		})
	})
}

// Any bytes and descriptors, from a connection's first byte on, get whole messages or a hang-up.
func FuzzStream(f *testing.F) {
	var out wire.Encoder
	out.Encode(&wire.Hello{Version: wire.Version, Name: "app", CloseReason: wire.Span{Offset: 64, Length: 64}}, 1, 1)
	hello := slices.Clone(out.Bytes())
	out.Reset()
	out.Encode(&wire.CreateArray{Handle: vacant(wire.KindArray), Len: 4}, 2, 1)
	out.Encode(&wire.WriteArray{Handle: vacant(wire.KindArray), Size: 16, Data: wire.Span{Length: 8}}, 0, 0)
	out.Encode(&wire.Ack{}, 3, 0)
	out.Encode(&wire.More{Data: wire.Span{Length: 8}}, 0, 0)
	out.Encode(&wire.Sync{}, 4, 0)
	f.Add(hello, uint8(1), out.Bytes(), uint8(1))
	f.Add(hello[:9], uint8(3), hello[9:], uint8(0))
	f.Add(hello, uint8(0), out.Bytes(), uint8(wire.MaxFiles+1))
	d, unharmed := fuzzedDesktop(f)
	f.Fuzz(func(t *testing.T, first []byte, firstFiles uint8, second []byte, secondFiles uint8) {
		p, memory := d.dial(t), sharedFile(t, nil) // It stays empty, so no shader comes from the fuzzer.
		p.write(first, slices.Repeat([]int{memory}, int(firstFiles%128))...)
		p.write(second, slices.Repeat([]int{memory}, int(secondFiles%128))...)
		_ = p.socket.CloseWrite() // The server may have hung up.
		for {
			h, err := p.in.Next()
			if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
				break
			}
			check.OK(t, err)
			if refusal := new(protocol.Error); h.Op == wire.OpOf(refusal) {
				check.OK(t, p.in.Decode(refusal))
				answered(t, refusal)
			}
		}
		unharmed(t)
	})
}

// sharedFile returns a descriptor that serves both as shared memory and as a regular file.
func sharedFile(t *testing.T, content []byte) int {
	mem, fd, err := shm.Create("test", cmp.Or(len(content), 4096))
	check.OK(t, err)
	copy(mem, content)
	mem.Unmap()
	t.Cleanup(func() { wire.CloseFiles([]int{fd}) })
	return fd
}
