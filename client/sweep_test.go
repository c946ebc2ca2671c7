package client_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// sweep calls every method of every handle type by reflection, so that new methods are covered too.
type sweep struct {
	t       *testing.T
	handles []reflect.Value // a live one of each type
	samples []reflect.Value // those, and a usable value of each other type that needs one
}

// newSweep makes a handle of each type. The pass is one that has ended.
func newSweep(t *testing.T, c *client.Conn) *sweep {
	t.Chdir(t.TempDir()) // Some methods write a file.
	target, scene := check.Target(c, 4, 4), check.Must(c.NewScene())
	array, other := check.ZeroArray[float32](t, c, 1), check.ZeroArray[float32](t, c, 1)
	program := check.ProgramOf(t, c, client.ProgramOptions{Vertex: check.PlaceVertex, Fragment: "out vec4 c; void main() { c = vec4(1); }"})
	var pass *client.Pass
	target.Canvas().Render(client.PassOptions{}, func(p *client.Pass) { pass = p })
	s := &sweep{t: t}
	for _, handle := range []any{
		target.Canvas(), pass, scene.Root().Add(), check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(4, 4)})), scene,
		check.Must(array.CopyFrom(0, other, 0, 1)), array, check.Must(client.NewVector[float32](c, 1, client.ArrayOptions{})),
		check.Must(c.NewStream(image.Pt(4, 4), client.StreamOptions{})), check.Square(c), check.BufferOf[float32](t, c, 1), check.Wall(t, c),
		check.Must(c.NewTextureArray([]*client.Texture{target})), check.Must(c.NewDepthBuffer(image.Pt(4, 4), client.DepthBufferOptions{})),
		check.GoFont(t, c), check.Must(c.StorePath(check.Ring(2, 2, 2, 4))), listOf(t, c, target), check.Must(c.NewPipeline(program, check.PlaceInput)), program,
		check.KernelOf(t, c, client.KernelOptions{Source: "void main() {}"}), check.Must(c.MeasureText("a", client.TextOptions{})), target, c,
	} {
		s.handles = append(s.handles, reflect.ValueOf(handle))
	}
	file := check.Must(os.Create(filepath.Join(t.TempDir(), "file")))
	t.Cleanup(func() { _ = file.Close() })
	s.samples = slices.Clone(s.handles)
	for _, value := range []any{
		t.Context(), check.Noise(1, 1, 1), color.White, check.Ring(2, 2, 2, 4), client.CloseEvent{}, new(bytes.Buffer), file, fstest.MapFS{}, image.Pt(1, 1), "a",
		client.XYWH(0, 0, 1, 1),
	} {
		s.samples = append(s.samples, reflect.ValueOf(value))
	}
	return s
}

// functions are the package's functions that take a handle, or another argument that can be nil.
func functions() map[string]any {
	return map[string]any{
		"NewArray": client.NewArray[float32], "NewArrayOf": client.NewArrayOf[float32], "NewArrayFromTexture": client.NewArrayFromTexture[uint8],
		"NewFileArray": client.NewFileArray[float32], "NewHostArray": client.NewHostArray[float32], "NewVector": client.NewVector[float32],
		"LoadNPY": client.LoadNPY[float32], "OpenNPY": client.OpenNPY[float32], "ReadNPY": client.ReadNPY[float32], "ReadNPYHeader": client.ReadNPYHeader,
		"Convert": client.Convert[int32, float32],
		"NewConn": func(socket *net.UnixConn) error {
			return check.ErrorOf(client.NewConn(context.Background(), socket, client.Options{}))
		},
		"ReadNPY of a good file": func(c *client.Conn) error {
			file := append(npyHeader("f4", client.Dims{1}, client.NPYOptions{}), 0, 0, 0, 0)
			return check.ErrorOf(client.ReadNPY[float32](c, bytes.NewReader(file), client.ArrayOptions{}))
		},
		"Reader": func(c *client.Conn, r io.Reader) error {
			return check.ErrorOf(c.LoadTexture(client.Reader("a", r), client.TextureOptions{}))
		},
		"FS": func(c *client.Conn, fsys fs.FS) error {
			return check.ErrorOf(c.LoadFont(client.FS(fsys, "a"), client.FontOptions{}))
		},
	}
}

// sample returns a usable value, or the zero value if there is none.
func (s *sweep) sample(of reflect.Type) reflect.Value {
	for _, v := range slices.Backward(s.samples) {
		if v.Type().AssignableTo(of) {
			return v
		}
	}
	if of.Kind() == reflect.Func {
		return reflect.MakeFunc(of, func([]reflect.Value) (results []reflect.Value) {
			for result := range of.Outs() {
				results = append(results, reflect.Zero(result))
			}
			return results
		})
	}
	return reflect.Zero(of)
}

func (s *sweep) arguments(f reflect.Value) (args []reflect.Value) {
	for in := range f.Type().Ins() {
		args = append(args, s.sample(in))
	}
	return args
}

// call reports a panic, and returns the results.
func (s *sweep) call(name string, f reflect.Value, args []reflect.Value) []reflect.Value {
	defer func() {
		if p := recover(); p != nil {
			s.t.Errorf("%s panics: %v\n%s", name, p, debug.Stack())
		}
	}()
	if f.Type().IsVariadic() {
		return f.CallSlice(args)
	}
	return f.Call(args)
}

// methods lists those of a handle, with the ones that end it last.
func methods(handle reflect.Value) (names []string) {
	var ending []string
	for m := range handle.Type().Methods() {
		if slices.Contains([]string{"Release", "Close", "Remove"}, m.Name) {
			ending = append(ending, m.Name)
		} else {
			names = append(names, m.Name)
		}
	}
	return append(names, ending...)
}

func methodName(handle reflect.Value, method string) string {
	return fmt.Sprintf("%s.%s", handle.Type().Elem().Name(), method)
}

// readEvents ranges over the result of an Events method, which must have none.
func (s *sweep) readEvents(name string, results []reflect.Value) {
	if len(results) == 1 && results[0].Type().CanSeq() && results[0].Kind() == reflect.Func {
		s.call(name, results[0], []reflect.Value{reflect.ValueOf(func(e client.Event) bool {
			s.t.Errorf("%s yields %v", name, e)
			return false
		})})
	}
}
