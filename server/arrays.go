package server

import (
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compiler"
	"github.com/gpusrv/gpusrv/server/internal/compute"
	"github.com/gpusrv/gpusrv/server/internal/compute/kernel"
)

func arrayHandlers() []handler[*conn] {
	return servedBy(func(c *conn) *arrayOps { return &c.arrays },
		on((*arrayOps).createArray), on((*arrayOps).resizeArray), on((*arrayOps).derive), on((*arrayOps).arrayToTexture),
		on((*arrayOps).writeArray), on((*arrayOps).readArray), on((*arrayOps).accessFile), on((*arrayOps).copyArray),
		on((*arrayOps).rearrange), on((*arrayOps).evaluate), on((*arrayOps).runKernel),
		on((*arrayOps).getTime), onCommand((*arrayOps).cancel),
	)
}

// arrayOps runs one client's operations on arrays as tasks. An operation with a sequence number is
// in cancels from when it is queued until it is answered.
type arrayOps struct {
	*requestPath
	engine   *compute.Engine
	compiler *compiler.Session
	software bool
	session  *compute.Session // nil until it is needed
	cancels  sync.Map         // of *compute.Control, by sequence number
}

// task returns the work of an operation, which is cancelled when the client goes.
func (o *arrayOps) task(control *compute.Control, operation func(*compute.Task) error) work {
	if o.session == nil {
		o.session = o.engine.NewSession(o.client, o.jobs.account, o.compiler)
	}
	return work{cooperative: true, run: func() error { return o.session.Do(control, operation) }}
}

// operate queues an operation. With a sequence number it can be cancelled, reports its
// progress, and is answered with result, as Sync would be.
func (o *arrayOps) operate(seq uint64, object wire.Handle, result wire.Message, operation func(*compute.Task) error) error {
	if seq == 0 {
		o.jobs.submit(object, 0, o.task(nil, operation))
		return nil
	}
	control, reported := new(compute.Control), time.Now()
	control.Progress = func(done, total int64) {
		if now := time.Now(); done < total && now.Sub(reported) > 20*time.Millisecond {
			reported = now
			o.out.sendIfKeepingUp(&wire.Progress{Request: seq, Done: done, Total: total})
		}
	}
	o.cancels.Store(seq, control)
	o.jobs.submit(object, 0, o.task(control, operation))
	o.jobs.activity = 0
	o.jobs.do(0, func() error {
		o.cancels.Delete(seq)
		o.out.reply(seq, result, o.jobs.queue.CheckError())
		return nil
	})
	return nil
}

func (o *arrayOps) cancel(m *wire.Cancel) {
	if control, ok := o.cancels.Load(m.Request); ok {
		control.(*compute.Control).Cancelled.Store(true)
	}
}

func (o *arrayOps) createArray(_ uint64, m *wire.CreateArray) error {
	a, files := &resources.Array{Elem: m.Elem, Len: m.Len, Private: o.isPrivate(m.Private)}, o.in.reader.TakeFiles()
	if len(files) == 0 {
		return o.operate(0, m.Handle, nil, func(t *compute.Task) error { return compute.Create(t, m.Handle, a, m.Pending) })
	}
	wire.CloseFiles(files[1:])
	err := errOutOfFiles()
	if files[0] != wire.LostFile {
		a.Backing, err = resources.NewBacking(files[0], m.Offset, min(m.Len, wire.MaxBackedElements)*m.Elem.Bytes())
	}
	if err != nil {
		o.poison(m.Handle, err)
	} else {
		o.jobs.do(m.Handle, func() error { return o.client.CreateArray(m.Handle, a) })
	}
	return nil
}

func (o *arrayOps) writeArray(_ uint64, m *wire.WriteArray) error {
	if err := wire.CheckLimit("bytes in a write to an array", int64(m.Size), wire.MaxArrayWrite); err != nil {
		return err
	}
	refuse := func(h wire.Handle, cause error) {
		o.jobs.submit(h, 0, o.task(nil, func(t *compute.Task) error { return compute.RefuseWrite(t, m, cause) }))
	}
	return o.in.withPayload(m.Handle, m.Data, int(m.Size), refuse, func(data []byte) (work, error) {
		var digest resources.Digest
		w := o.task(nil, func(t *compute.Task) error { return compute.Write(t, m, data, digest) })
		if m.Fills && o.shares(m.Private) {
			w.hash = func() { digest = o.hasher.Chunk(data) }
		}
		return w, nil
	})
}

func (o *arrayOps) readArray(seq uint64, m *wire.ReadArray) error {
	into, err := o.in.span(m.Into)
	if err != nil {
		return err
	}
	return o.operate(seq, m.Handle, &wire.Done{}, func(t *compute.Task) error { return compute.Read(t, m, into) })
}

func (o *arrayOps) accessFile(seq uint64, m *wire.AccessFile) error {
	return o.operate(seq, m.Handle, &wire.Done{}, func(t *compute.Task) error { return compute.AccessFile(t, m) })
}

func (o *arrayOps) copyArray(seq uint64, m *wire.CopyArray) error {
	return o.operate(0, 0, nil, func(t *compute.Task) error {
		err := compute.Copy(t, m)
		if seq == 0 {
			return err
		}
		o.out.reply(seq, &wire.Done{}, err)
		return nil
	})
}

func (o *arrayOps) resizeArray(seq uint64, m *wire.ResizeArray) error {
	return o.operate(seq, m.Handle, &wire.Done{}, func(t *compute.Task) error { return compute.Resize(t, m) })
}

func (o *arrayOps) rearrange(seq uint64, m *wire.Rearrange) error {
	o.jobs.submit(m.Handle, 0, o.task(nil, func(t *compute.Task) error { return compute.Rearrange(t, m) }))
	return o.jobs.sync(seq, false)
}

func (o *arrayOps) derive(_ uint64, m *wire.Derive) error {
	return o.operate(0, m.Handle, nil, func(t *compute.Task) error { return compute.Derive(t, m) })
}

func (o *arrayOps) arrayToTexture(_ uint64, m *wire.ArrayToTexture) error {
	m.Private = o.isPrivate(m.Private)
	return o.operate(0, m.Handle, nil, func(t *compute.Task) error { return compute.ToTexture(t, m) })
}

func (o *arrayOps) evaluate(seq uint64, m *wire.Evaluate) error {
	if m.Dst == 0 {
		x, err := kernel.Fuse(m.Terms, &m.Reduction, o.software)
		result := new(wire.Reduced)
		return o.operate(seq, 0, result, func(t *compute.Task) error {
			if err == nil {
				result.Value, err = compute.Reduce(t, x, m.Wide)
			}
			return err
		})
	}
	x, err := kernel.Fuse(m.Terms, nil, o.software)
	return o.operate(seq, m.Dst, &wire.Done{}, func(t *compute.Task) error {
		switch {
		case err == nil:
			return compute.Assign(t, x, m.Dst, m.Len, o.client.Private)
		case m.Len != nil:
			return o.client.Poison(m.Dst, err)
		}
		return err
	})
}

func (o *arrayOps) runKernel(seq uint64, m *wire.RunKernel) error {
	return o.operate(seq, m.Kernel, &wire.Done{}, func(t *compute.Task) error { return compute.Run(t, m) })
}

func (o *arrayOps) getTime(seq uint64, _ *wire.GetTime) error {
	return o.operate(0, 0, nil, func(t *compute.Task) error {
		o.out.reply(seq, &wire.Time{Nanos: t.Now()}, nil)
		return nil
	})
}
