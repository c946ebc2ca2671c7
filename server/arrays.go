package server

import (
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute"
	"github.com/gpusrv/gpusrv/server/internal/compute/kernel"
)

func (c *conn) createArray(_ uint64, m *wire.CreateArray) error {
	a, files := &resources.Array{Elem: m.Elem, Len: m.Len, Private: m.Private || c.private}, c.in.TakeFiles()
	if len(files) > 0 {
		wire.CloseFiles(files[1:])
		err := errOutOfFiles()
		if files[0] != wire.LostFile {
			a.Backing, err = resources.NewBacking(files[0], m.Offset, min(m.Len, wire.MaxBackedElements)*m.Elem.Bytes())
		}
		if err != nil {
			c.poison(m.Handle, err)
		} else {
			c.do(m.Handle, func() error { return c.client.CreateArray(m.Handle, a) })
		}
		return nil
	}
	return c.operate(0, m.Handle, nil, func(t *compute.Task) error { return t.Create(m.Handle, a, m.Pending) })
}

func (c *conn) writeArray(_ uint64, m *wire.WriteArray) error {
	if err := wire.CheckLimit("bytes in a write to an array", int64(m.Size), wire.MaxArrayWrite); err != nil {
		return err
	}
	refuse := func(h wire.Handle, cause error) {
		c.doWork(h, 0, c.task(func(t *compute.Task) error { return t.RefuseWrite(m, cause) }))
	}
	return c.withPayload(m.Handle, m.Data, int(m.Size), refuse, func(data []byte) (work, error) {
		var digest resources.Digest
		w := c.task(func(t *compute.Task) error { return t.Write(m, data, digest) })
		if m.Fills && c.shares(m.Private) {
			w.hash = func() { digest = c.hasher.Chunk(data) }
		}
		return w, nil
	})
}

func (c *conn) readArray(seq uint64, m *wire.ReadArray) error {
	into, err := c.span(m.Into)
	if err != nil {
		return err
	}
	return c.operate(seq, m.Handle, &wire.Done{}, func(t *compute.Task) error { return t.Read(m, into) })
}

func (c *conn) accessFile(seq uint64, m *wire.AccessFile) error {
	return c.operate(seq, m.Handle, &wire.Done{}, func(t *compute.Task) error { return t.AccessFile(m) })
}

func (c *conn) copyArray(seq uint64, m *wire.CopyArray) error {
	return c.operate(0, 0, nil, func(t *compute.Task) error {
		err := t.Copy(m)
		if seq == 0 {
			return err
		}
		c.reply(seq, &wire.Done{}, err)
		return nil
	})
}

func (c *conn) resizeArray(seq uint64, m *wire.ResizeArray) error {
	return c.operate(seq, m.Handle, &wire.Done{}, func(t *compute.Task) error { return t.Resize(m) })
}

func (c *conn) rearrange(seq uint64, m *wire.Rearrange) error {
	c.doWork(m.Handle, 0, c.task(func(t *compute.Task) error { return t.Rearrange(m) }))
	return c.sync(seq, &wire.Sync{})
}

func (c *conn) derive(_ uint64, m *wire.Derive) error {
	return c.operate(0, m.Handle, nil, func(t *compute.Task) error { return t.Derive(m) })
}

func (c *conn) arrayToTexture(_ uint64, m *wire.ArrayToTexture) error {
	m.Private = m.Private || c.private
	return c.operate(0, m.Handle, nil, func(t *compute.Task) error { return t.ToTexture(m) })
}

func (c *conn) evaluate(seq uint64, m *wire.Evaluate) error {
	if m.Dst == 0 {
		x, err := kernel.Fuse(m.Terms, &m.Reduction, c.limits.Software)
		result := new(wire.Reduced)
		return c.operate(seq, 0, result, func(t *compute.Task) error {
			if err == nil {
				result.Value, err = t.Reduce(x, m.Wide)
			}
			return err
		})
	}
	x, err := kernel.Fuse(m.Terms, nil, c.limits.Software)
	return c.operate(seq, m.Dst, &wire.Done{}, func(t *compute.Task) error {
		switch {
		case err == nil:
			return t.Assign(x, m.Dst, m.Len, c.private)
		case m.Len != nil:
			return c.client.Poison(m.Dst, err)
		}
		return err
	})
}
