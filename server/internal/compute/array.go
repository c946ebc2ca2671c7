package compute

import (
	"cmp"
	"errors"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute/shuffle"
)

// array is destination for an operation that reads all elements, so none of them may be lost.
func (t *Task) array(h wire.Handle) (*resources.Array, error) {
	a, err := t.destination(h)
	if err != nil {
		return nil, err
	}
	return a, checkReadable(h, a, 0, a.Bytes())
}

func checkReadable(h wire.Handle, a *resources.Array, offset, size int64) error {
	if err := a.CheckReadable(offset, size); err != nil {
		return wire.AsError(err, h)
	}
	return nil
}

// destination returns h's array, with zeros for any chunk that was pending and with no transfer
// of its bytes under way. It is good until the task ends or detaches.
func (t *Task) destination(h wire.Handle) (*resources.Array, error) {
	a, err := t.client.PendingArray(h)
	if err != nil {
		return nil, wire.AsError(err, h)
	}
	t.waitUntil(func() bool { return !t.transferring(a.Backing) })
	for i := a.Pending(); i >= 0 && err == nil; i = a.Pending() {
		err = t.own(a, int64(i)*wire.ChunkBytes, 1, true)
	}
	return a, err
}

// transferring reports whether a detached transfer uses any bytes of a file array.
func (s *Session) transferring(file *resources.Backing) bool {
	for other := range s.transfers {
		if file != nil && file.Overlaps(other) {
			return true
		}
	}
	return false
}

// resident is array for an operation that needs it on the device.
func (t *Task) resident(h wire.Handle, length int64) (*resources.Array, error) {
	a, err := t.residentDestination(h, length)
	if err != nil {
		return nil, err
	}
	return a, checkReadable(h, a, 0, a.Bytes())
}

// residentDestination is destination for an operation that needs the array on the device.
func (t *Task) residentDestination(h wire.Handle, length int64) (*resources.Array, error) {
	a, err := t.destination(h)
	switch {
	case err != nil:
	case a.Backing != nil:
		err = invalid("the array is in a file or in host memory, and this needs it on the device: copy it there")
	case length >= 0 && a.Len != length:
		err = invalid("the array has %d elements, and the shape %d", a.Len, length)
	}
	return a, err
}

// own makes a the only holder of the chunks that some bytes lie in.
func (t *Task) own(a *resources.Array, offset, size int64, keep bool) error {
	for i := offset / wire.ChunkBytes; a.Backing == nil && size > 0 && i*wire.ChunkBytes < offset+size; i++ {
		before := t.client.IsChunkExclusive(a, int(i))
		err := t.client.MakeChunkWritable(a, int(i), keep)
		if t.waitedForRoom(err) {
			err = t.client.MakeChunkWritable(a, int(i), keep)
		}
		if err != nil {
			return err
		}
		if !before { // even one that is not kept may have had room made for it
			if err := t.spend(2 * a.ChunkBytes(int(i)) * int64(flag(keep))); err != nil {
				return err
			}
		}
	}
	return nil
}

func noRoom(err error) bool {
	return errors.Is(err, protocol.CodeLimit) || errors.Is(err, protocol.CodeDevice)
}

// waitedForRoom reports whether memory that was refused is worth asking for again, once it has
// waited for the client's detached transfers to give theirs back.
func (t *Task) waitedForRoom(refusal error) bool {
	if !noRoom(refusal) || len(t.transfers) == 0 {
		return false
	}
	t.waitUntil(func() bool { return len(t.transfers) == 0 })
	return true
}

// derive gives h a new array that fill overwrites, or the reason that it could not.
func (t *Task) derive(h wire.Handle, a *resources.Array, fill func() error) error {
	if err := t.client.CreateArray(h, a); err != nil {
		return err
	}
	err := t.own(a, 0, a.Bytes(), false)
	if err == nil && a.Len > 0 {
		err = fill()
	}
	return t.client.Discard(h, err)
}

// Create makes an array of zeros, or one in a file.
func Create(t *Task, h wire.Handle, a *resources.Array, pending bool) error {
	if err := t.client.CreateArray(h, a); err != nil || pending {
		return err
	}
	return t.client.Discard(h, t.own(a, 0, a.Bytes(), true))
}

// Resize cuts an array short, or adds zeros.
func Resize(t *Task, m *wire.ResizeArray) error {
	a, err := t.residentDestination(m.Handle, -1)
	if err != nil {
		return err
	}
	return t.client.ResizeArray(a, m.Len)
}

func checkRun(a *resources.Array, offset, size, unit int64) error {
	if total := a.Bytes() / unit; offset < 0 || size < 0 || offset > total || size > total-offset {
		return invalid("%d from %d do not fit in an array of %d", size, offset, total)
	}
	return nil
}

// Write replaces some bytes. With a chunk that fills a new array, a failure discards that array.
func Write(t *Task, m *wire.WriteArray, data []byte, digest resources.Digest) error {
	a, err := t.client.PendingArray(m.Handle)
	if err == nil && a.Backing != nil {
		err = invalid("an array in a file is written through the file")
	}
	if err == nil {
		err = checkRun(a, m.Offset, int64(len(data)), 1)
	}
	if err != nil || len(data) == 0 {
		return err
	}
	i := int(m.Offset / wire.ChunkBytes)
	if !m.Fills {
		return writePart(t, a, m, data)
	}
	if m.Offset%wire.ChunkBytes != 0 || int64(len(data)) != a.ChunkBytes(i) {
		return upload(t, a, m.Offset, data, true)
	}
	if !t.client.ShareChunk(a, i, digest, false) {
		if err := upload(t, a, m.Offset, data, false); err != nil {
			return t.client.Discard(m.Handle, err)
		}
		t.client.ShareChunk(a, i, digest, true) // another client may have come first meanwhile
	}
	return nil
}

// writePart takes the room for the later parts too, so that a refusal changes nothing.
func writePart(t *Task, a *resources.Array, m *wire.WriteArray, data []byte) error {
	next := m.Offset + int64(len(data))
	if m.Follows && m.Offset == a.Refused { // the first part has said why
		a.Refused = next * int64(flag(m.Rest > 0))
		return nil
	}
	err := checkRun(a, next, m.Rest, 1)
	if err == nil && m.Rest > 0 && !m.Follows {
		a.Refused = next
		err = t.own(a, m.Offset, int64(len(data))+m.Rest, true)
		if err == nil {
			a.Refused = 0
		}
	}
	if err != nil {
		return err
	}
	return upload(t, a, m.Offset, data, true)
}

// RefuseWrite handles a WriteArray whose payload the server could not take, and returns the cause.
// If earlier parts of a larger write have been made, the bytes of this part are lost.
func RefuseWrite(t *Task, m *wire.WriteArray, cause error) error {
	if m.Fills {
		return t.client.Discard(m.Handle, cause)
	}
	a, err := t.client.PendingArray(m.Handle)
	if err != nil || checkRun(a, m.Offset, int64(m.Size), 1) != nil {
		return cause
	}
	if m.Follows && m.Offset != a.Refused {
		a.LoseBytes(m.Offset, int64(m.Size), cause)
	} else { // nothing has been written, and the later parts are left out too
		a.Refused = (m.Offset + int64(m.Size)) * int64(flag(m.Rest > 0))
	}
	return cause
}

// AccessFile keeps track of what the client reads from and writes to an array's file by itself.
func AccessFile(t *Task, m *wire.AccessFile) error {
	a, err := t.destination(m.Handle)
	if err != nil {
		return err
	}
	if a.Backing == nil {
		return invalid("the array is not in a file or in host memory")
	}
	if err := checkRun(a, m.Offset, m.Size, 1); err != nil {
		return err
	}
	switch m.Access {
	case wire.WillRead:
		return checkReadable(m.Handle, a, m.Offset, m.Size)
	case wire.WillWrite:
		return a.Backing.CheckWritable(m.Offset + m.Size)
	case wire.HasWritten:
		a.Overwritten(m.Offset, m.Size)
	case wire.WriteFailed:
		a.LoseBytes(m.Offset, m.Size, errors.New("a write to its file stopped half way"))
	default:
		return invalid("there is no access %d to a file", m.Access)
	}
	return nil
}

func upload(t *Task, a *resources.Array, offset int64, data []byte, keep bool) error {
	if err := t.own(a, offset, int64(len(data)), keep); err != nil {
		return err
	}
	for at, n := range shuffle.Steps(int64(len(data)), gpu.MaxStream) {
		t.client.WriteArray(a, offset+at, data[at:][:n])
		a.Overwritten(offset+at, n)
		t.store.Counters().UploadedBytes += n
		if err := t.spend(n); err != nil {
			return err
		}
	}
	return nil
}

// Read fills into from some bytes on. It goes through host memory that the GPU writes, since
// a driver may move a buffer that is read directly. So it does not if there is no room for that,
// or the bytes are spilled.
func Read(t *Task, m *wire.ReadArray, into []byte) error {
	a, err := t.residentDestination(m.Handle, -1)
	if err == nil {
		err = checkRun(a, m.Offset, int64(len(into)), 1)
	}
	if err == nil {
		err = checkReadable(m.Handle, a, m.Offset, int64(len(into)))
	}
	if err != nil || len(into) == 0 {
		return err
	}
	var through *resources.Block
	if !a.IsSpilled(m.Offset) {
		through, err = t.borrow(min(int64(len(into)), scratchBytes), true)
		if err != nil && !noRoom(err) {
			return err
		}
	}
	for at, n := range shuffle.Steps(int64(len(into)), scratchBytes) {
		t.store.Counters().DownloadedBytes += n
		if through == nil || a.IsSpilled(m.Offset+at) {
			t.client.ReadArray(a, m.Offset+at, into[at:][:n])
			if err := t.spend(n); err != nil {
				return err
			}
			continue
		}
		t.client.CopyOut(through.Range, a, m.Offset+at, n)
		t.waitForGPU()
		copy(into[at:][:n], through.Mem)
	}
	return nil
}

// Copy detaches once all is issued, so that later kernels run while its last pieces travel.
func Copy(t *Task, m *wire.CopyArray) error {
	dst, err := t.destination(m.Dst)
	if err != nil {
		return err
	}
	src, err := t.destination(m.Src)
	switch {
	case err != nil:
		return err
	case src.Elem != dst.Elem:
		return invalid("an array of %v cannot be copied to one of %v", src.Elem, dst.Elem)
	case src == dst:
		return invalid("an array cannot be copied to itself")
	}
	each := src.Elem.Bytes()
	if err := cmp.Or(checkRun(dst, m.To, m.Count, each), checkRun(src, m.From, m.Count, each)); err != nil {
		return err
	}
	if err := checkReadable(m.Src, src, m.From*each, m.Count*each); err != nil {
		return err
	}
	if err := t.own(dst, m.To*each, m.Count*each, true); err != nil {
		return err
	}
	operands := []operand{{array: src, first: m.From, reads: true, unbound: true}, {array: dst, first: m.To, writes: true, anyOrder: true, unbound: true}}
	return t.stream(operands, m.Count, min(t.slice/2, wire.ChunkBytes)/each, true, func(first, count int64, pieces []gpu.Range) error {
		from, to, size := (m.From+first)*each, (m.To+first)*each, count*each
		switch {
		case src.Backing != nil && dst.Backing != nil:
			t.dev.CopyBuffer(pieces[1], pieces[0])
		case src.Backing != nil:
			t.client.CopyIn(dst, to, size, pieces[0])
		case dst.Backing != nil:
			t.client.CopyOut(pieces[1], src, from, size)
		default:
			t.client.CopyArray(dst, to, src, from, size)
		}
		return t.spend(2 * size)
	})
}
