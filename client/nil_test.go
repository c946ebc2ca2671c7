package client_test

import (
	"context"
	"fmt"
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

func TestNilReceivers(t *testing.T) {
	s := newSweep(t, relayed(t).Conn)
	for _, handle := range s.handles {
		for _, method := range methods(handle) {
			name, f := methodName(handle, method), reflect.Zero(handle.Type()).MethodByName(method)
			results := s.call(name, f, s.arguments(f))
			s.readEvents(name, results)
			if n := len(results) - 1; n >= 0 && f.Type().Out(n) == reflect.TypeFor[error]() && method != "Close" && results[n].IsNil() {
				t.Errorf("%s of nil gives no error", name)
			}
		}
	}
	var texture *client.Texture
	mentions(t, texture.Freeze(), client.ErrHandle, "the texture is nil")
	mentions(t, failureOf(texture.Image()), client.ErrHandle, "the texture is nil")
	var c *client.Conn
	mentions(t, failureOf(c.LoadImage("a")), client.ErrHandle, "the connection is nil")
}

// nils returns the values of a type that are nil or have a nil handle in them.
func (s *sweep) nils(of reflect.Type) (all []reflect.Value) {
	switch of.Kind() {
	case reflect.Pointer, reflect.Func:
		all = append(all, reflect.Zero(of))
	case reflect.Interface:
		if of == reflect.TypeFor[context.Context]() { // Package context forbids a nil one.
			return nil
		}
		all = append(all, reflect.Zero(of))
		for _, handle := range s.handles {
			if handle.Type().Implements(of) {
				all = append(all, reflect.Zero(handle.Type()))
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
