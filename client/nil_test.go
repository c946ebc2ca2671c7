package client_test

import (
	"context"
	"fmt"
	"image"
	"net"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestNilSweepHasEveryHandleType(t *testing.T) {
	s := newSweep(t, relayed(t).Conn)
	for _, handle := range s.handles {
		for m := range handle.Type().Methods() {
			for result := range m.Type.Outs() {
				if result.Kind() == reflect.Pointer && result.Elem().PkgPath() == handle.Type().Elem().PkgPath() && s.sample(result).IsNil() {
					t.Errorf("%s returns a %v, and the sweep has none", methodName(handle, m.Name), result)
				}
			}
		}
	}
}

func zeroHandle(of reflect.Type) reflect.Value { return reflect.New(of.Elem()) }

// callAllOn calls every method on the receiver that a function gives for each type of handle.
func callAllOn(t *testing.T, receiver func(reflect.Type) reflect.Value) {
	s := newSweep(t, relayed(t).Conn)
	for _, handle := range s.handles {
		for _, method := range methods(handle) {
			name, f := methodName(handle, method), receiver(handle.Type()).MethodByName(method)
			results := s.call(name, f, s.arguments(f))
			s.readEvents(name, results)
			if n := len(results) - 1; n >= 0 && f.Type().Out(n) == reflect.TypeFor[error]() && method != "Close" && results[n].IsNil() {
				t.Errorf("%s of nil gives no error", name)
			}
		}
	}
}

func TestZeroReceivers(t *testing.T) { callAllOn(t, zeroHandle) }

func TestNilReceivers(t *testing.T) {
	callAllOn(t, reflect.Zero)
	var texture *client.Texture
	check.Mentions(t, texture.Freeze(), client.ErrHandle, "the texture is nil")
	check.Mentions(t, check.ErrorOf(texture.Image()), client.ErrHandle, "the texture is nil")
	var c *client.Conn
	check.Mentions(t, check.ErrorOf(c.LoadImage("a")), client.ErrHandle, "the connection is nil")
}

// nils returns the values of a type that are nil or have a nil or zero handle in them.
func (s *sweep) nils(of reflect.Type) (all []reflect.Value) {
	switch of.Kind() {
	case reflect.Pointer, reflect.Func:
		all = append(all, reflect.Zero(of))
		if slices.ContainsFunc(s.handles, func(h reflect.Value) bool { return h.Type() == of }) {
			all = append(all, zeroHandle(of))
		}
	case reflect.Interface:
		all = append(all, reflect.Zero(of))
		for _, handle := range s.handles {
			if handle.Type().Implements(of) {
				all = append(all, reflect.Zero(handle.Type()), zeroHandle(handle.Type()))
			}
		}
	case reflect.Slice:
		for _, elem := range s.nils(of.Elem()) {
			all = append(all, reflect.Append(reflect.Zero(of), elem))
		}
	case reflect.Array:
		all = append(all, reflect.Zero(of))
	case reflect.Struct:
		for field := range of.Fields() {
			if !field.IsExported() {
				continue
			}
			for _, value := range s.nils(field.Type) {
				whole := reflect.New(of).Elem()
				whole.FieldByIndex(field.Index).Set(value)
				all = append(all, whole)
			}
		}
	default:
	}
	return all
}

func TestNilArguments(t *testing.T) {
	c := relayed(t).Conn
	s := newSweep(t, c)
	try := func(name string, f reflect.Value) {
		for i, in := range slices.Collect(f.Type().Ins()) {
			for _, value := range s.nils(in) {
				args := s.arguments(f)
				args[i] = value
				s.call(fmt.Sprintf("%s with a nil in argument %d", name, i), f, args)
			}
		}
	}
	for name, f := range functions() {
		try(name, reflect.ValueOf(f))
	}
	for _, handle := range s.handles {
		for _, method := range methods(handle) {
			try(methodName(handle, method), handle.MethodByName(method))
		}
	}
	check.Target(c, 4, 4).Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
		for _, method := range methods(reflect.ValueOf(p)) {
			p.SetPipeline(s.sample(reflect.TypeFor[*client.Pipeline]()).Interface().(*client.Pipeline))
			try("a live Pass."+method, reflect.ValueOf(p).MethodByName(method))
		}
	})
	if c.Sync() == nil {
		t.Error("no mistake was reported")
	}
	check.OK(t, c.Finish())
}

func TestNilPointersInInterfaces(t *testing.T) {
	r := relayed(t)
	var img *image.RGBA
	target := check.Target(r.Conn, 4, 4)
	check.Mentions(t, check.ErrorOf(r.NewTexture(img, client.TextureOptions{})), client.ErrInvalid, "the image is nil")
	check.Mentions(t, target.Write(image.Point{}, img), client.ErrInvalid, "the image is nil")
	check.Mentions(t, r.Inject("", (*client.KeyEvent)(nil)), client.ErrInvalid, "the event is nil")
	check.OK(t, target.SetReload(func() (image.Image, error) { return img, nil }))
	r.crash()
	check.Mentions(t, target.Lost(), client.ErrLost, "gave no image")
}

func TestNilContext(t *testing.T) {
	r := relayed(t)
	var ctx context.Context
	a, socket := check.ZeroArray[int32](t, r.Conn, 1), check.Must(r.srv.Connect())
	for _, err := range []error{
		check.ErrorOf(client.Dial(ctx, client.Options{Socket: filepath.Join(t.TempDir(), "socket"), NoStart: true})),
		check.ErrorOf(client.NewConn(ctx, socket, client.Options{})),
		a.AssignContext(ctx, a, nil),
		check.ErrorOf(client.WideSumContext[int64](ctx, a, nil)),
	} {
		check.Mentions(t, err, client.ErrInvalid, "the context is nil")
	}
	check.Is(t, socket.Close(), net.ErrClosed)
}

func TestNilPathStaysEmptyAndCannotBeDrawn(t *testing.T) {
	c := relayed(t).Conn
	var p *client.Path
	a, box := client.Pt(1, 2), client.XYWH(0, 0, 4, 4)
	p.MoveTo(a)
	p.LineTo(a)
	p.QuadTo(a, a)
	p.CubicTo(a, a, a)
	p.Arc(a, a, 0, 1)
	p.AddRoundedRect(box.Rounded(1))
	p.AddEllipse(client.Ellipse(box))
	p.Close()
	p.Reset()
	check.Is(t, check.ErrorOf(c.StorePath(p)), client.ErrInvalid)
	check.Target(c, 4, 4).Canvas().Fill(p, client.FillOptions{})
	check.Is(t, c.Sync(), client.ErrInvalid)
}

func TestAKernelTakesAUniformThatItDoesNotUse(t *testing.T) {
	c := relayed(t).Conn
	k := check.KernelOf(t, c, client.KernelOptions{Source: "uniform float unused; void main() {}"})
	check.OK(t, k.Run(client.RunOptions{Floats: map[string][]float32{"unused": {1}}}))
	check.OK(t, c.Sync())
}
