package client

import (
	"reflect"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A method of a nil or zero handle works on a placeholder: a released resource on a connection that refuses
// every request with ErrHandle. The method's usual checks then give the right result, which is an error if
// it returns one, and otherwise no effect.

func errNilHandle(what string) error { return wire.Errorf(ErrHandle, "the %s is nil", what) }

func errNilArgument(what string) error { return wire.Errorf(ErrInvalid, "the %s is nil", what) }

func nilConn(what string) *Conn {
	c := newConn(Options{}, false)
	c.nilHandle = errNilHandle(what)
	c.in.Fail(c.nilHandle)
	return c
}

func nilResource(what string) *resource { return &resource{conn: nilConn(what), released: true} }

func (r *resource) orPlaceholder(what string) *resource {
	if r == nil {
		return nilResource(what)
	}
	return r
}

// orZero returns p or, if that is nil, a pointer to a zero value.
func orZero[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

// isNil reports whether an interface is nil or holds a nil pointer.
func isNil(v any) bool {
	value := reflect.ValueOf(v)
	return v == nil || value.Kind() == reflect.Pointer && value.IsNil()
}
