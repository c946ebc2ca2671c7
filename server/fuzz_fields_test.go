package server_test

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// exchange is requests that are valid after createEachKind, and what they need.
type exchange struct {
	requests []wire.Message
	staged   []byte // at the start of staging memory
	file     []byte // comes with the first request that takes descriptors, unless it is nil
}

// exchanges has every request but Hello, which FuzzStream covers. Most of what is made is then used.
func exchanges() []exchange {
	const kernelSource, vertex, fragment = "uniform float by; void main() { a[gl_GlobalInvocationID.x % 16u] = by; }",
		"void main() { gl_Position = vec4(0); }", "out vec4 c; void main() { c = vec4(1); }"
	of := func(requests ...wire.Message) exchange { return exchange{requests: requests} }
	span := func(n int) wire.Span { return wire.Span{Length: n} }
	array, buffer, scene := createdHandle(wire.KindArray), createdHandle(wire.KindBuffer), createdHandle(wire.KindScene)
	window, newArray, kernel := vacant(wire.KindWindow), vacant(wire.KindArray), vacant(wire.KindKernel)
	all, size, line := wire.Rect{X1: 4, Y1: 4}, wire.Size{Width: 4, Height: 4}, [4]int64{1, 1, 1, 16}
	open, read := &wire.OpenWindow{Handle: window, Title: "a", Size: size}, &wire.ReadTexture{Handle: unknown, Region: all, Into: span(64)}
	desc, path := trianglePath()
	text := append(record(wire.TextStyle{Font: vacant(wire.KindFont), Size: 4, Length: 1}), "a\x00\x00\x00"...)
	commands := glBatch(glCommand(glstream.OpCreateContext, 1, 0, 0, 0), glCommand(glstream.OpUseContext, 1), glCommand(glstream.OpGetError))
	pass, edits := passDrawing(), sceneEdits()[2]
	copy(pass[len(record(wire.Command{}))+len(record(wire.Pass{}))+len(record(wire.Step{})):], record(vacant(wire.KindPipeline)))
	return []exchange{
		of(&wire.Ack{}, &wire.Sync{}, &wire.GetStats{}, &wire.GetMemInfo{}, &wire.GetLimits{}, &wire.GetTime{}, &wire.Cancel{Request: 1}),
		of(&wire.GC{}),
		{requests: []wire.Message{&wire.OpenGL{Table: glstream.Fingerprint}, &wire.AttachGL{Memory: 1}, &wire.RunGL{Commands: span(len(commands))}}, staged: commands, file: make([]byte, 4096)},
		of(&wire.SetLabel{Handle: icon, Label: "a"}, &wire.ListResources{Count: 4}, &wire.GetTrace{}),
		of(&wire.CreateTexture{Handle: unknown, Desc: tiny, Data: span(32)}, &wire.More{Data: span(32)}, &wire.WriteTexture{Handle: unknown, Region: all, Data: span(64)}, read),
		of(&wire.CreateTarget{Handle: unknown, Desc: tiny}, &wire.Freeze{Handle: unknown}),
		of(&wire.Clone{Handle: unknown, Source: target}, &wire.Release{Handle: unknown}),
		{requests: []wire.Message{&wire.LoadImages{Handles: []wire.Handle{unknown}}}, file: check.PNG(check.Noise(1, 4, 4))},
		{requests: []wire.Message{&wire.CreateStream{Handle: unknown, Desc: wire.StreamDesc{Width: 4, Height: 4}}, &wire.UpdateStream{Handle: unknown}}, file: make([]byte, 192)},
		of(&wire.CreateGeometry{Handle: vacant(wire.KindGeometry), Desc: wire.GeometryDesc{Vertices: 1, Indices: 3}, Data: span(32)},
			&wire.WriteGeometry{Handle: mesh, Count: wire.GeometryDesc{Vertices: 1}, Data: span(20)}),
		{requests: []wire.Message{&wire.OpenFont{Handle: vacant(wire.KindFont), Family: "serif", Weight: 700}, &wire.MeasureText{Texts: span(len(text))}}, staged: text},
		{requests: []wire.Message{&wire.CreatePath{Handle: vacant(wire.KindPath), Desc: desc, Data: span(len(path))}}, staged: path},
		{requests: []wire.Message{&wire.CreateList{Handle: vacant(wire.KindList), List: span(len(recordable()[0]))}}, staged: recordable()[0]},
		of(open, &wire.SetIcon{Handle: window, Size: size, Cursor: true, Data: span(64)}, &wire.Draw{Target: window, Begin: size, Present: true}, &wire.GetFrame{Handle: window}),
		of(open, &wire.SetWindow{Handle: window, Title: new("a"), Size: new(size), MinSize: new(size), Cursor: new(protocol.Cursor(0)), Scene: new(scene), Frame: true},
			&wire.Inject{Title: "a", Event: wire.Event{Kind: wire.EventText, Text: "a"}}),
		of(&wire.SetClipboard{Length: 4, Data: span(4)}, &wire.GetClipboard{}),
		of(&wire.CreateBuffer{Handle: vacant(wire.KindBuffer), Size: 64, Data: span(64)},
			&wire.WriteBuffer{Handle: buffer, Offset: 4, Size: 64, Data: span(64)}, &wire.ReadBuffer{Handle: buffer, Offset: 4, Into: span(64)}),
		{requests: []wire.Message{
			&wire.CreateProgram{Handle: vacant(wire.KindProgram), Vertex: uint32(len(vertex)), Fragment: uint32(len(fragment)), Data: span(len(vertex + fragment))},
			&wire.AwaitProgram{Handle: vacant(wire.KindProgram)},
		}, staged: []byte(vertex + fragment)},
		{requests: []wire.Message{&wire.CreatePipeline{Handle: vacant(wire.KindPipeline), Program: createdHandle(wire.KindProgram), State: protocol.PipelineOptions{
			Vertices: []protocol.VertexLayout{{Stride: 8, Attributes: []protocol.Attribute{{Name: "at"}}}}, Blend: &protocol.BlendState{}, Stencil: &protocol.Stencil{},
		}}, &wire.Draw{Target: target, List: span(len(pass))}}, staged: pass},
		of(&wire.CreateLayers{Handle: vacant(wire.KindLayers), Layers: []wire.Handle{icon, target}}),
		of(&wire.CreateDepth{Handle: vacant(wire.KindDepth), Size: size, Samples: 4}),
		{requests: []wire.Message{
			&wire.CreateScene{Handle: vacant(wire.KindScene)}, &wire.EditScene{Handle: scene, Edits: span(len(edits)), Commit: true}, &wire.Publish{Scene: scene, Secret: wire.Token{1}},
		}, staged: edits},
		{requests: []wire.Message{
			&wire.CreateArray{Handle: newArray, Len: 16}, &wire.AccessFile{Handle: newArray, Size: 8}, &wire.CopyArray{Dst: array, To: 1, Src: newArray, Count: 4},
		}, file: make([]byte, 4096)},
		of(&wire.WriteArray{Handle: array, Size: 64, Data: span(64)}, &wire.ResizeArray{Handle: array, Len: 20}, &wire.ReadArray{Handle: array, Offset: 4, Into: span(64)}),
		of(&wire.Rearrange{Handle: array, Steps: []wire.Arrangement{{Dims: [4]int64{1, 2, 8, 1}}}}),
		of(&wire.Derive{Handle: newArray, Source: array, Slice: &wire.Slice{Dims: line, Step: [4]int64{1, 1, 1, 1}, Count: line}}),
		of(&wire.Derive{Handle: newArray, Source: array, AxisReduction: &wire.AxisReduction{Dims: [3]int64{2, 8, 1}, Reduction: protocol.ReduceMax}}),
		of(&wire.Derive{Handle: newArray, Source: array, MatMul: &wire.MatMul{Right: array, M: 4, K: 4, N: 4}}),
		of(&wire.Derive{Handle: newArray, Source: icon, Texels: &wire.TexelType{}}),
		of(&wire.ArrayToTexture{Handle: unknown, Source: array, Desc: wire.TextureDesc{Width: 4, Height: 4, Format: protocol.R32F}}),
		of(&wire.Evaluate{Terms: []wire.Term{{Op: wire.TermArray, Array: array}, {Op: wire.TermAdd, Operands: []int{0, 0}}}, Dst: array}),
		{requests: []wire.Message{
			&wire.CreateKernel{Handle: kernel, Args: []protocol.KernelArg{{Name: "a", Written: true}}, Group: [3]int{4, 1, 1}, Source: uint32(len(kernelSource)), Data: span(len(kernelSource))},
			&wire.AwaitProgram{Handle: kernel}, &wire.RunKernel{Kernel: kernel, Args: []wire.Handle{array}, Size: [3]int64{16, 1, 1}, Uniforms: [][]byte{nil}},
		}, staged: []byte(kernelSource)},
	}
}

// fields returns what can be changed in the exchange: numbers, flags, strings, and slices' lengths.
func (e exchange) fields() (all []reflect.Value) {
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			visit(v.Elem())
		case reflect.Struct:
			for i := range v.NumField() {
				visit(v.Field(i))
			}
		case reflect.Array, reflect.Slice:
			for i := range v.Len() {
				visit(v.Index(i))
			}
		}
		if v.CanSet() && v.Kind() != reflect.Struct && v.Kind() != reflect.Array && v.Kind() != reflect.Pointer {
			all = append(all, v)
		}
	}
	for _, m := range e.requests {
		visit(reflect.ValueOf(m))
	}
	return all
}

// setField makes a value of the field's type from n. The shift lets a small change make that huge, or just under a power of two.
func setField(v reflect.Value, n int64, shift uint8) {
	n = n<<(shift%64) - int64(shift/64%2)
	switch {
	case v.CanInt():
		v.SetInt(n)
	case v.CanUint():
		v.SetUint(uint64(n))
	case v.CanFloat():
		v.SetFloat(float64(math.Float32frombits(uint32(n))))
	case v.Kind() == reflect.Bool:
		v.SetBool(n%2 != 0)
	case v.Kind() == reflect.String:
		v.SetString(string(record(n)[:uint64(n)%9]))
	case v.Kind() == reflect.Slice:
		longer := reflect.AppendSlice(v, reflect.MakeSlice(v.Type(), 32, 32))
		v.Set(longer.Slice(0, int(uint64(n)%32)))
	}
}

func takesFiles(m wire.Message) bool { return wire.Requests()[wire.OpOf(m)-1].Files != "" }

// play returns the first error. It waits for each request but one that a More follows.
func (e exchange) play(t *testing.T, p *peer) (first error) {
	copy(p.staging, e.staged)
	for i, m := range e.requests {
		if run, ok := m.(*wire.RunKernel); ok && float64(run.Size[0])*float64(run.Size[1])*float64(run.Size[2]) > 1<<20 && slices.Max(run.Size[:]) < 1<<48 {
			continue // One dispatch cannot be cut up, and this one would run for minutes.
		}
		var files []int
		if e.file != nil && i == slices.IndexFunc(e.requests, takesFiles) {
			files = []int{sharedFile(t, e.file)}
		}
		if _, ok := m.(*wire.AwaitProgram); ok { // Its reply may follow that of a later Sync.
			p.send(m, 2)
			err := p.reply()
			answered(t, err)
			first = cmp.Or(first, err)
			continue
		}
		p.send(m, uint64(10+i), files...)
		if i+1 < len(e.requests) && wire.OpOf(e.requests[i+1]) == wire.OpFor[wire.More]() {
			continue
		}
		err := p.readAnswers(t)
		if errors.Is(err, errHungUp) || errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		first = cmp.Or(first, err)
	}
	return first
}

func TestTheFuzzersHaveAValidSeedForEveryRequest(t *testing.T) {
	d, seeded := newDesktop(t, server.Options{}), map[wire.Op]bool{wire.OpFor[wire.Hello](): true}
	for _, e := range exchanges() {
		if err := e.play(t, d.greeted(t).createEachKind()); err != nil {
			t.Errorf("the exchange that begins with %T: %v", e.requests[0], err)
		}
		for _, m := range e.requests {
			seeded[wire.OpOf(m)] = true
		}
	}
	for _, request := range wire.Requests() {
		if !seeded[wire.OpOf(request.Body)] {
			t.Errorf("exchanges has no %T", request.Body)
		}
	}
}

// Two fields of valid requests get any values. Changing encoded bytes, as FuzzRequests does, seldom
// makes a number longer, or gets a request with a descriptor past its first check.
func FuzzFields(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 1))
	for i, e := range exchanges() {
		for range 1 + len(e.fields())/6 {
			field, shift := uint8(random.IntN(256)), []uint8{0, 31, 62, 63, 64 + 31, 64 + 63}[random.IntN(6)]
			f.Add(uint8(i), field, int64(1), shift, field, int64(1), shift)
		}
	}
	run := fuzzed(f)
	f.Fuzz(func(t *testing.T, which, field0 uint8, value0 int64, shift0, field1 uint8, value1 int64, shift1 uint8) {
		all := exchanges()
		e := all[int(which)%len(all)]
		if fields := e.fields(); len(fields) > 0 {
			setField(fields[int(field0)%len(fields)], value0, shift0)
			setField(fields[int(field1)%len(fields)], value1, shift1)
		}
		run(t, func(p *peer) { _ = e.play(t, p) }) // It fails the test for any error but the client's.
	})
}
