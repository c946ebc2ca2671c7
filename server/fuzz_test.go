package server_test

import (
	"errors"
	"io"
	"log/slog"
	"slices"
	"syscall"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/check"
	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/server"
)

// stocked is the handle of a kind that stock creates, and vacant one that it leaves free.
func stocked(kind protocol.Kind) protocol.Handle { return protocol.NewHandle(kind, 0, 3+int(kind)) }
func vacant(kind protocol.Kind) protocol.Handle  { return protocol.NewHandle(kind, 0, 3) }

func record[T any](records ...T) []byte { return shm.Bytes(records) }

func trianglePath() (protocol.PathDesc, []byte) {
	return protocol.PathDesc{Verbs: 4, Points: 3},
		slices.Concat(record(protocol.VerbMove, protocol.VerbLine, protocol.VerbLine, protocol.VerbClose), record[float32](0, 0, 4, 0, 0, 4))
}

// stock gives p one thing of most kinds, besides those of furnish.
func (p *peer) stock() *peer {
	staged := func(data []byte) protocol.Span {
		return protocol.Span{Offset: mib, Length: copy(p.staging[mib:], data)}
	}
	const vertex, fragment = "in vec2 at; void main() { gl_Position = vec4(at, 0.0, 1.0); }",
		"uniform vec4 tint; uniform sampler2D s; out vec4 c; void main() { c = tint * texture(s, vec2(0.0)); }"
	desc, path := trianglePath()
	p.furnish().newScene(stocked(protocol.KindScene).Slot())
	p.send(&protocol.CreateBuffer{Handle: stocked(protocol.KindBuffer), Size: 256, Zero: true}, 0)
	p.send(&protocol.CreateDepth{Handle: stocked(protocol.KindDepth), Size: protocol.Size{Width: 4, Height: 4}, Samples: 1}, 0)
	p.send(&protocol.CreateArray{Handle: stocked(protocol.KindArray), Len: 16}, 0)
	check.OK(p.t, p.try(&protocol.CreatePath{Handle: stocked(protocol.KindPath), Desc: desc, Data: staged(path)}))
	check.OK(p.t, p.try(&protocol.CreateList{Handle: stocked(protocol.KindList), List: staged(recordable()[0])}))
	p.send(&protocol.CreateProgram{Handle: stocked(protocol.KindProgram), Vertex: uint32(len(vertex)), Fragment: uint32(len(fragment)), Data: staged([]byte(vertex + fragment))}, 0)
	check.OK(p.t, p.ask(&protocol.AwaitProgram{Handle: stocked(protocol.KindProgram)}))
	check.OK(p.t, p.ask(&protocol.CreatePipeline{Handle: stocked(protocol.KindPipeline), Program: stocked(protocol.KindProgram), State: protocol.PipelineState{
		Vertices: []protocol.VertexLayout{{Stride: 8, Attributes: []protocol.Attribute{{Name: "at"}}}},
	}}))
	return p
}

// recordable returns lists with every command that a display list can have.
func recordable() [][]byte {
	type command = protocol.Command
	same, all, white := protocol.Matrix{0: 1, 3: 1}, protocol.Rect{X1: 4, Y1: 4}, [4]uint8{255, 255, 255, 255}
	quad := record(protocol.Quad{Matrix: same, Source: all, Color: white, Texture: icon})
	text := record(protocol.TextRun{Matrix: same, Visible: all, Color: white, Style: protocol.TextStyle{Size: 4, Length: 1}})
	desc, path := trianglePath()
	shape := func(style protocol.ShapeStyle) []byte {
		return record(protocol.Shape{Matrix: same, Visible: all, Color: white, Style: style, Path: desc})
	}
	return [][]byte{
		slices.Concat(record(command{Op: protocol.DrawQuads, Count: 1}), quad, record(command{Op: protocol.DrawMeshes, Count: 1, Object: mesh}), quad),
		slices.Concat(record(command{Op: protocol.DrawClip, Count: 1}), record(all), record(protocol.Matrix{3, 1, -1, 3}), record(command{Op: protocol.DrawClear}), record(protocol.Color{})),
		slices.Concat(record(command{Op: protocol.DrawText}), text, []byte("a\x00\x00\x00"), record(command{Op: protocol.DrawGlyphs}), text, record(protocol.Glyph{ID: 40, Y: 3})),
		slices.Concat(record(command{Op: protocol.DrawShape}), shape(protocol.ShapeStyle{Width: 1, MiterLimit: 4, Blur: 1, Dashes: 2}), record[float32](1, 2), path),
		slices.Concat(
			record(command{Op: protocol.DrawClipShape}), shape(protocol.ShapeStyle{}), path,
			record(command{Op: protocol.DrawShape, Flags: protocol.DrawPainted, Object: stocked(protocol.KindPath)}), shape(protocol.ShapeStyle{}),
			record(protocol.Paint{Matrix: same, Stops: 2}), record(protocol.Stop{}, protocol.Stop{Offset: 1}),
		),
		slices.Concat(
			record(command{Op: protocol.DrawList, Flags: protocol.DrawLayer, Object: stocked(protocol.KindList)}),
			record(protocol.Replay{Matrix: same, Visible: all, Opacity: 0.5, Blend: protocol.BlendScreen}),
		),
	}
}

func passDrawing() []byte {
	type step = protocol.Step
	buffer, all := record(protocol.Bound{Handle: stocked(protocol.KindBuffer)}), record(protocol.Rect{X1: 4, Y1: 4})
	steps := slices.Concat(
		record(step{Op: protocol.StepUse}), record(stocked(protocol.KindPipeline)), record(step{Op: protocol.StepClearDepth}), record[float32](1),
		record(step{Op: protocol.StepVertices}), buffer, record(step{Op: protocol.StepIndices, Index: 2}), buffer,
		record(step{Op: protocol.StepBind}), record(protocol.Bound{Handle: icon}), record(step{Op: protocol.StepUniform}), record[float32](1, 1, 1, 1),
		record(step{Op: protocol.StepViewport}), all, record(step{Op: protocol.StepScissor}), all, record(step{Op: protocol.StepStencil}),
		record(step{Op: protocol.StepDraw, Index: 1}), record(protocol.Call{Count: 3, Instances: 1}),
	)
	return slices.Concat(record(protocol.Command{Op: protocol.DrawPass, Count: uint32(len(steps))}), record(protocol.Pass{Depth: stocked(protocol.KindDepth)}), steps)
}

func sceneDrawing() []byte {
	return slices.Concat(
		record(protocol.Command{Op: protocol.DrawScene, Object: stocked(protocol.KindScene)}),
		record(protocol.Replay{Matrix: protocol.Matrix{0: 1, 3: 1}, Visible: protocol.Rect{X1: 4, Y1: 4}, Opacity: 1}),
	)
}

func sceneEdits() [][]byte {
	first, inner, same := []uint64{0}, []uint64{0, 0}, protocol.Mat4{0: 1, 5: 1, 10: 1, 15: 1}
	two, all := slices.Concat(wireEdit(protocol.EditInsert, first), wireEdit(protocol.EditInsert, inner)), protocol.Area{Max: protocol.Point{X: 4, Y: 4}}
	edits := [][]byte{
		slices.Concat(two, wireEdit(protocol.EditMove, inner, record[uint32](1)...), wireEdit(protocol.EditEmpty, first), wireEdit(protocol.EditRemove, first)),
		slices.Concat(
			two, wireEdit(protocol.EditCamera, first, record(protocol.Camera{Viewport: all, View: same, Projection: same})...),
			wireEdit(protocol.EditMesh, inner, record(protocol.Mesh{Buffer: stocked(protocol.KindBuffer), Indices: 3, Vertices: 3, Max: protocol.Vec3{X: 1, Y: 1}})...),
			wireEdit(protocol.EditInsert, inner), wireEdit(protocol.EditLight, inner, record(protocol.Light{Kind: protocol.LightAmbient})...),
		),
	}
	styles := [][]byte{
		wireEdit(protocol.EditTransform, first, record(same)...), wireEdit(protocol.EditOpacity, first, record[float32](0.5)...),
		wireEdit(protocol.EditClip, first, record(all)...),
		wireEdit(protocol.EditMotion, first, record(protocol.Motion{Timing: protocol.Timing{Duration: 1}, Axis: protocol.Vec3{Z: 1}})...),
		wireEdit(protocol.EditFade, first, record(protocol.Fade{Timing: protocol.Timing{Duration: 1}, From: 1})...),
	}
	for i, style := range styles {
		edits = append(edits, slices.Concat(two, style, wireEdit(protocol.EditDrawing, inner, recordable()[i]...)))
	}
	return edits
}

// fuzzed starts a server, and returns what runs one input as a new client of it. Whatever
// that does, another client's pixels stay, and what it held is given back when it leaves.
func fuzzed(f *testing.F) func(t *testing.T, input func(*peer)) {
	d := &desktop{Server: gpusrvtest.NewServer(f, server.Options{Quota: 8 * mib, Logger: slog.New(slog.DiscardHandler)})}
	d.watcher = d.Connect(f, client.Options{})
	picture := check.Noise(1, 4, 4)
	neighbour := check.Texture(d.watcher, picture)
	check.Shows(f, neighbour, picture, 0)
	before := d.stats().Totals
	return func(t *testing.T, input func(*peer)) {
		p := d.greeted(t).stock()
		input(p)
		check.OK(t, p.socket.Close())
		check.Stats(t, d.watcher, func(s client.Stats) bool {
			return s.Totals.Clients == before.Clients && s.Totals.LogicalBytes == before.LogicalBytes
		})
		check.Shows(t, neighbour, picture, 0)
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
	return p.try(&protocol.Draw{Target: target, List: protocol.Span{Length: copy(p.staging[:protocol.MaxDrawList], list)}})
}

// A seed that is refused would leave most of the server out of the fuzzer's reach.
func TestTheFuzzersSeedsAreValid(t *testing.T) {
	d := newDesktop(t, server.Options{})
	for _, list := range append(recordable(), passDrawing(), sceneDrawing()) {
		check.OK(t, d.greeted(t).stock().drawList(list))
	}
	for _, edits := range sceneEdits() {
		p := d.greeted(t).stock()
		check.OK(t, p.editScene(stocked(protocol.KindScene), true, edits))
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
			if answered(t, p.try(&protocol.CreateList{Handle: vacant(protocol.KindList), List: protocol.Span{Length: len(list)}})) {
				replay := sceneDrawing()
				copy(replay, record(protocol.Command{Op: protocol.DrawList, Object: vacant(protocol.KindList)}))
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
				answered(t, p.editScene(stocked(protocol.KindScene), true, edits))
				answered(t, p.drawList(sceneDrawing()))
			}
		})
	})
}

func requestSeeds() []protocol.Message {
	array, buffer, some := stocked(protocol.KindArray), stocked(protocol.KindBuffer), protocol.Span{Length: 64}
	all, size := protocol.Rect{X1: 4, Y1: 4}, protocol.Size{Width: 4, Height: 4}
	terms := []protocol.Term{{Op: protocol.TermArray, Array: array}, {Op: protocol.TermAdd, Operands: []int{0, 0}}}
	return []protocol.Message{
		&protocol.CreateTexture{Handle: unknown, Desc: protocol.TextureDesc{Width: 4, Height: 2, Format: protocol.RGBA16, Mipmaps: true}, Data: some},
		&protocol.WriteTexture{Handle: icon, Region: all, Data: protocol.Span{Length: 32}}, &protocol.More{Data: protocol.Span{Length: 32}},
		&protocol.Clone{Handle: unknown, Source: target}, &protocol.ReadTexture{Handle: unknown, Region: all, Into: some},
		&protocol.CreateTarget{Handle: unknown, Desc: tiny, Private: true}, &protocol.Freeze{Handle: unknown},
		&protocol.WriteGeometry{Handle: mesh, Count: protocol.GeometryDesc{Vertices: 1}, Data: protocol.Span{Length: 20}}, &protocol.Release{Handle: mesh},
		&protocol.WriteBuffer{Handle: buffer, Offset: 4, Size: 64, Data: some}, &protocol.ReadBuffer{Handle: buffer, Offset: 4, Into: some},
		&protocol.CreateLayers{Handle: vacant(protocol.KindLayers), Layers: []protocol.Handle{icon, target}},
		&protocol.CreateDepth{Handle: vacant(protocol.KindDepth), Size: size, Samples: 4},
		&protocol.OpenFont{Handle: vacant(protocol.KindFont), Family: "serif", Weight: 700}, &protocol.MeasureText{Texts: some},
		&protocol.OpenWindow{Handle: vacant(protocol.KindWindow), Title: "a", Size: size},
		&protocol.SetIcon{Handle: vacant(protocol.KindWindow), Size: protocol.Size{Width: 4, Height: 4}, Cursor: true, Data: some},
		&protocol.OpenWindow{Handle: vacant(protocol.KindWindow), Size: size, Centered: true},
		&protocol.Draw{Target: vacant(protocol.KindWindow), Begin: &size, Present: true},
		&protocol.SetClipboard{Length: 64, Data: some}, &protocol.Publish{Scene: stocked(protocol.KindScene), Secret: protocol.Token{1}},
		&protocol.WriteArray{Handle: array, Size: 64, Data: some}, &protocol.ResizeArray{Handle: array, Len: 20}, &protocol.ReadArray{Handle: array, Offset: 4, Into: some},
		&protocol.Rearrange{Handle: array, Steps: []protocol.Arrangement{{Dims: [4]int64{1, 2, 8, 1}}}},
		&protocol.Derive{Handle: vacant(protocol.KindArray), Source: array, Along: &protocol.Along{Dims: [3]int64{2, 8, 1}}},
		&protocol.CopyArray{Dst: array, To: 1, Src: vacant(protocol.KindArray), Count: 1},
		&protocol.Evaluate{Terms: terms, Dst: array}, &protocol.ArrayToTexture{Handle: unknown, Source: array, Desc: protocol.TextureDesc{Width: 4, Height: 4, Format: protocol.R32F}},
	}
}

// Two requests of any kind, with any staging memory, are answered in whole messages.
func FuzzRequests(f *testing.F) {
	body := func(m protocol.Message) string {
		var out protocol.Encoder
		out.Encode(m, 0, 0)
		return out.String()[len(frame(0, 0, 0, "")):]
	}
	seeds := requestSeeds()
	for i, m := range seeds[1:] {
		f.Add(uint8(seeds[i].Op()), body(seeds[i]), uint8(m.Op()), body(m), make([]byte, 64))
	}
	run := fuzzed(f)
	f.Fuzz(func(t *testing.T, op0 uint8, body0 string, op1 uint8, body1 string, staging []byte) {
		run(t, func(p *peer) {
			copy(p.staging, staging)
			for i, body := range []string{body0, body1} {
				// No shader comes from the fuzzer, since one might never end.
				if op := protocol.Op([]uint8{op0, op1}[i]); op != protocol.OpCreateProgram && op != protocol.OpCreateKernel {
					request := frame(op, len(body), 0, body)
					request[8] = byte(10 + i) // its sequence number
					p.write(request)
				}
			}
			const last = 12
			p.send(&protocol.Sync{Finish: true}, last)
			for h := (protocol.Header{}); h.Seq != last; {
				var err error
				if h, err = p.in.Next(); errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
					t.Fatal("the server hung up without saying why")
				}
				if check.OK(t, err); h.Op == protocol.OpError {
					var refusal protocol.Error
					check.OK(t, p.in.Decode(&refusal))
					if answered(t, &refusal); h.Seq == 0 {
						return
					}
				}
			}
		})
	})
}
