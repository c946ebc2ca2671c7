package compute

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// operand is an array that is gone through piece by piece. Only one that is in a file or unbound
// may start anywhere but at its first element.
type operand struct {
	array         *resources.Array
	first         int64
	reads, writes bool
	anyOrder      bool // what is written does not depend on the order of the pieces
	unbound       bool // on the device, the body reaches it by copies and is given no range for it

	// The lanes use these, since the array may be released once the task has detached.
	file *resources.Backing
	each int64
}

// Pieces of files take turns in a few lanes of mapped memory, which kernels use directly. A
// goroutine for each lane reads and writes while the GPU works on the others.
const lanes = 4

// leastStep is the fewest elements in a piece that is not the last.
const leastStep = 256

type lane struct {
	blocks []*resources.Block // by operand; nil for one on the device
	filled atomic.Bool
	used   chan struct{} // the GPU is done with the piece
}

// streamState is how far one operation has streamed its operands.
type streamState struct {
	operands    []operand
	total, step int64
	backward    bool
	begun       bool  // the body has been called
	done        int64 // elements
	lanes       []lane
	stop        chan struct{}
	running     atomic.Int32

	mu   sync.Mutex
	err  error
	wake func()
}

// stream calls body for each piece of some elements, with where each operand has it. A piece has at
// most the given number, lies in one chunk, and starts at a multiple of 256. The pieces come in
// rising order, unless the written operand allows any and overlaps another in a file.
//
// If it fails after the first piece has begun, the elements that it was to write are lost.
func (t *Task) stream(operands []operand, total, most int64, detach bool, body func(first, count int64, pieces []gpu.Range) error) error {
	backward, err := mustGoBackward(operands, total)
	if err != nil {
		return err
	}
	for _, o := range operands {
		if o.writes && o.array.Backing != nil && total > 0 {
			if err := o.array.Backing.CheckWritable((o.first + total) * o.array.Elem.Bytes()); err != nil {
				return err
			}
		}
	}
	f := &streamState{operands: operands, total: total, step: t.pieceLength(operands, most), backward: backward, stop: make(chan struct{}), wake: t.wake}
	if err := t.startLanes(f); err != nil {
		return err
	}
	for n := int64(0); n < f.pieces() && err == nil; n++ {
		err = t.streamPiece(f, n, body)
	}
	if err == nil { // before the task detaches, after which later operations may read these
		f.markOverwritten(false)
	}
	if len(f.lanes) > 0 {
		err = t.endLanes(f, err, detach)
	}
	if err == nil {
		f.markOverwritten(true)
	} else if f.begun {
		f.markLost(err)
	}
	return err
}

func (t *Task) streamPiece(f *streamState, n int64, body func(first, count int64, pieces []gpu.Range) error) (err error) {
	first, count := f.span(n)
	var l *lane
	if len(f.lanes) > 0 {
		l = &f.lanes[n%lanes]
		t.waitUntil(func() bool { return l.filled.Load() || f.failure() != nil })
		if err := f.failure(); err != nil {
			return err
		}
		l.filled.Store(false)
	}
	t.client.Unbind()
	pieces := make([]gpu.Range, len(f.operands))
	for i := range pieces {
		pieces[i], err = t.piece(f, l, i, first, count)
		if err != nil {
			return err
		}
	}
	f.begun = true
	if err := body(first, count, pieces); err != nil {
		return err
	}
	if l != nil {
		t.dev.Barrier()
		t.scheduler.AfterGPU(func() { l.used <- struct{}{} })
	}
	if err := t.cancelled(); err != nil {
		return err
	}
	f.done += count
	if t.control != nil {
		t.control.Progress(f.done, f.total)
	}
	return nil
}

func (f *streamState) pieces() int64 { return (f.total + f.step - 1) / f.step }

// span returns the elements of the piece whose turn is n.
func (f *streamState) span(n int64) (first, count int64) {
	if f.backward {
		n = f.pieces() - 1 - n
	}
	return n * f.step, min(f.step, f.total-n*f.step)
}

// markOverwritten makes the written operands readable: those in files, or those on the device.
func (f *streamState) markOverwritten(inFile bool) {
	for _, o := range f.operands {
		if each := o.array.Elem.Bytes(); o.writes && (o.array.Backing != nil) == inFile {
			o.array.Overwritten(o.first*each, f.total*each)
		}
	}
}

// markLost loses the written operands, and any other that shares bytes of a file with one.
func (f *streamState) markLost(cause error) {
	for _, o := range f.operands {
		if o.writes || slices.ContainsFunc(f.operands, func(w operand) bool { return w.writes && w.overlaps(o, f.total) }) {
			each := o.array.Elem.Bytes()
			o.array.LoseBytes(o.first*each, f.total*each, cause)
		}
	}
}

func (t *Task) pieceLength(operands []operand, most int64) int64 {
	var backed int64 // bytes for each index
	for _, o := range operands {
		each := o.array.Elem.Bytes()
		most = min(most, wire.ChunkBytes/each)
		if o.array.Backing != nil {
			most, backed = min(most, scratchBytes/each), backed+each
		}
	}
	if backed > 0 { // and less if that is refused
		most = min(most, t.laneRoom()/lanes/backed)
	}
	return max(int64(1)<<bits.Len64(uint64(most))/2, leastStep)
}

// piece can be refused by the budget only if it is the first, so that such a refusal changes
// nothing. Each later one takes the room of the one before.
func (t *Task) piece(f *streamState, l *lane, index int, first, count int64) (gpu.Range, error) {
	o := f.operands[index]
	each := o.array.Elem.Bytes()
	if o.array.Backing == nil && o.unbound {
		return gpu.Range{}, nil
	}
	if o.array.Backing == nil {
		r, err := t.client.Chunk(o.array, int(first*each/wire.ChunkBytes), f.begun)
		return gpu.Range{Buffer: r.Buffer, Offset: int(first * each % wire.ChunkBytes), Size: int(count * each)}, err
	}
	if o.reads {
		t.store.Counters().UploadedBytes += count * each
	}
	if o.writes {
		t.store.Counters().DownloadedBytes += count * each
	}
	return gpu.Range{Buffer: l.blocks[index].Buffer, Size: int(count * each)}, nil
}

func (t *Task) borrowLanes(f *streamState) error {
	for i, o := range f.operands {
		if o.array.Backing == nil || f.total == 0 {
			continue
		}
		f.operands[i].file, f.operands[i].each = o.array.Backing, o.array.Elem.Bytes()
		if f.lanes == nil {
			f.lanes = make([]lane, min(groupsFor(f.total, f.step), lanes))
		}
		for n := range f.lanes {
			l := &f.lanes[n]
			if l.blocks == nil {
				l.blocks, l.used = make([]*resources.Block, len(f.operands)), make(chan struct{}, 1)
			}
			var err error
			l.blocks[i], err = t.borrow(min(f.step, f.total)*o.array.Elem.Bytes(), true)
			if err != nil {
				return err
			}
		}
	}
	for _, o := range f.operands { // the lanes must leave room for these
		if o.array.Backing == nil && !o.unbound && f.total > 0 {
			if _, err := t.client.Chunk(o.array, 0, false); err != nil {
				return err
			}
		}
	}
	return nil
}

// startLanes makes the pieces smaller until there is room for them.
func (t *Task) startLanes(f *streamState) error {
	for before := len(t.loans); ; f.step, f.lanes = f.step/2, nil {
		err := t.borrowLanes(f)
		if err == nil {
			break
		}
		if !noRoom(err) || f.lanes == nil || f.step == leastStep {
			return err
		}
		t.returnBlocks(before)
	}
	f.running.Store(int32(len(f.lanes)))
	for n := range f.lanes {
		go func() {
			err := f.serve(n)
			f.signal(func() {
				f.running.Add(-1)
				if f.err == nil {
					f.err = err
				}
			})
		}()
	}
	return nil
}

// endLanes waits until neither the goroutines nor the GPU use the lanes. If the task
// detaches meanwhile, later ones wait only if they use the same files.
func (t *Task) endLanes(f *streamState, err error, detach bool) error {
	if err != nil {
		close(f.stop)
	} else if detach {
		for _, o := range f.operands {
			if o.file == nil {
				continue
			}
			o.file.Retain()
			t.transfers[o.file]++
			defer t.endTransfer(o.file)
		}
		t.detach()
		f.signal(func() { f.wake = t.wake })
	}
	t.waitUntil(func() bool { return f.running.Load() == 0 })
	if err == nil {
		err = f.failure()
	}
	if err != nil {
		t.waitForGPU()
	}
	return err
}

func (s *Session) endTransfer(file *resources.Backing) {
	s.transfers[file]--
	if s.transfers[file] == 0 {
		delete(s.transfers, file)
	}
	file.Release()
	s.wake()
}

func (f *streamState) signal(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	f.wake()
}

func (f *streamState) failure() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

// serve takes one lane through its pieces.
func (f *streamState) serve(n int) error {
	l := &f.lanes[n]
	for turn := int64(n); turn < f.pieces(); turn += lanes {
		first, _ := f.span(turn)
		if err := f.each(l, first, func(o operand, mem, rest []byte, at int64) error {
			if turn < lanes { // a kernel can reach all of the block, which was anybody's
				clear(rest)
			}
			if !o.reads {
				return nil
			}
			return o.file.Read(mem, at)
		}); err != nil {
			return err
		}
		f.signal(func() { l.filled.Store(true) })
		select {
		case <-l.used:
		case <-f.stop:
			return nil
		}
		if err := f.each(l, first, func(o operand, mem, _ []byte, at int64) error {
			if !o.writes {
				return nil
			}
			return o.file.Write(mem, at)
		}); err != nil {
			return err
		}
	}
	return nil
}

func (f *streamState) each(l *lane, first int64, do func(o operand, mem, rest []byte, at int64) error) error {
	for i, o := range f.operands {
		if b := l.blocks[i]; b != nil {
			size := min(f.step, f.total-first) * o.each
			if err := do(o, b.Mem[:size], b.Mem[size:], (o.first+first)*o.each); err != nil {
				return err
			}
		}
	}
	return nil
}

// mustGoBackward reports whether a stream must take its last piece first, so that no bytes of a file are
// overwritten before another operand has read them, as memmove does. It refuses operands for which neither order works.
func mustGoBackward(operands []operand, total int64) (bool, error) {
	forwardWorks, backwardWorks := true, true
	for i, written := range operands {
		for j, other := range operands {
			if i == j || !written.writes || !written.overlaps(other, total) {
				continue
			}
			// The distance changes linearly with the index, so the two ends decide.
			atStart, atEnd := written.fileOffset(0)-other.fileOffset(0), written.fileOffset(total)-other.fileOffset(total)
			forwardWorks = forwardWorks && !other.writes && atStart <= 0 && atEnd <= 0
			backwardWorks = backwardWorks && !other.writes && written.anyOrder && atStart >= 0 && atEnd >= 0
		}
	}
	if !forwardWorks && !backwardWorks {
		return false, invalid("the array that is written overlaps another in one file, and would overwrite elements before they are read: write to other bytes, or copy the input first")
	}
	return !forwardWorks, nil
}

// fileOffset is where one of the operand's elements starts in its file.
func (o operand) fileOffset(index int64) int64 {
	return o.array.Backing.Offset() + (o.first+index)*o.array.Elem.Bytes()
}

// overlaps reports whether the first total elements of two operands share bytes of a file.
func (o operand) overlaps(other operand, total int64) bool {
	a, b := o.array.Backing, other.array.Backing
	return a != nil && b != nil && a.SameFile(b) &&
		max(o.fileOffset(0), other.fileOffset(0)) < min(o.fileOffset(total), other.fileOffset(total))
}
