package client

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// compilation is a program or a kernel on its way. It has a recipe only once it has compiled,
// so a recovery never repeats a source that has yet to show that it can be.
type compilation struct {
	conn    *Conn
	kind    wire.Kind
	program *Program
	request func(wire.Handle) error // which does not refer to the program
	link    *link                   // that it was started on
}

func (m *compilation) start() (err error) {
	c := m.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	m.program.res, err = c.createLocked(m.kind, m.request)
	if err == nil {
		m.program.res.hide()
		m.link = c.replies.link.Load()
	}
	return err
}

// finish starts it if need be, and leaves no handle if it fails.
func (m *compilation) finish() error {
	return m.conn.retry(func() error {
		if m.link == nil {
			if err := m.start(); err != nil {
				return err
			}
		}
		err := m.await()
		if err != nil {
			m.program.Release()
			m.link = nil
		}
		return err
	})
}

// await takes a turn, since the server runs the request beside later ones.
func (m *compilation) await() error {
	c, p := m.conn, m.program
	c.lockForLoad()
	defer c.mu.Unlock()
	if err := c.outlived(m.link); err != nil {
		return err
	}
	compiled := c.askLoad(&wire.AwaitProgram{Handle: p.res.handle}, &p.info)
	c.mu.Unlock()
	err := compiled.wait()
	c.mu.Lock()
	err = cmp.Or(err, c.outlived(m.link))
	if err != nil {
		return err
	}
	c.handles.at(p.res.handle).known = true
	request, was := m.request, p.info
	c.remember(p.res.handle, func(h wire.Handle, _ []wire.Handle) (func() error, error) {
		err := request(h)
		var info wire.ProgramInfo
		compiled := c.ask(&wire.AwaitProgram{Handle: h}, &info)
		return func() error {
			err := compiled.wait()
			if err == nil && !reflect.DeepEqual(info, was) { // passes name uniforms and bindings by index
				err = errors.New("the new server's driver compiles it differently")
			}
			return err
		}, err
	})
	return nil
}
