package server

import (
	"cmp"
	"io"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/working"
)

// inbox reads one client's requests and their payloads. The client can write to staging at any
// moment, so whatever is checked or hashed is first copied out of it.
type inbox struct {
	reader  *wire.Reader
	staging shm.Memory
	out     *outbox
	jobs    *workQueue // nil until the client has been greeted
	buffers *bytePool
	account *working.Account
	// memory is that of the current request. It is released when the request's handler returns or, if
	// withPayload has queued work, when that has run.
	memory        *working.Reservation
	quota, budget int64
	requests      int // read so far
	reused        wire.FrameMessages
}

func (in *inbox) close() {
	in.staging.Unmap()
	in.reader.Close()
}

// next returns the next message other than an Ack, and answers those. It returns io.EOF once the
// client has gone, even if requests are unread, since nobody would see their results.
func (in *inbox) next() (wire.Header, error) {
	const pollEvery = 16 // since polling is a system call
	for {
		if in.jobs.unflushed && !in.reader.Buffered() {
			in.jobs.flush()
		}
		in.out.waitForRoom()
		in.requests++
		if in.requests%pollEvery == 0 {
			in.jobs.account.PollSocket()
		}
		if in.jobs.account.Abandoned() {
			return wire.Header{}, io.EOF
		}
		h, err := in.reader.Next()
		if err != nil || h.Op != wire.OpFor[wire.Ack]() {
			return h, err
		}
		in.out.reply(h.Seq, &wire.Done{}, nil)
	}
}

// span returns staging memory, which the client can change at any moment.
func (in *inbox) span(s wire.Span) ([]byte, error) {
	if s.Offset < 0 || s.Length < 0 || s.Offset > len(in.staging) || s.Length > len(in.staging)-s.Offset {
		return nil, wire.Errorf(protocol.CodeMalformed, "%d bytes at %d are outside the %d of staging memory", s.Length, s.Offset, len(in.staging))
	}
	return in.staging[s.Offset:][:s.Length], nil
}

// withPayload copies a request's payload into the server's own memory, passes it to
// prepare, and queues any work that results. An error from prepare, or a lack of
// memory, goes to refuse. The error that withPayload returns ends the connection.
func (in *inbox) withPayload(object wire.Handle, first wire.Span, size int, refuse func(wire.Handle, error), prepare func([]byte) (work, error)) error {
	var payload *[]byte
	refusal := in.checkQuota(size)
	if refusal == nil {
		refusal = in.memory.GrowForContent(int64(size))
	}
	if refusal == nil {
		payload, refusal = in.buffers.get(size)
	}
	err := in.receive(payload, first, size)
	var rest work
	if err == nil && refusal == nil {
		rest, refusal = prepare(*payload)
	}
	if err != nil || refusal != nil || rest.run == nil {
		in.buffers.put(payload)
		if err == nil && refusal != nil {
			refuse(object, refusal)
		}
		return err
	}
	run, memory := rest.run, in.memory
	in.memory = in.account.NewReservation()
	rest.run = func() error {
		defer memory.Release()
		defer in.buffers.put(payload)
		return run()
	}
	in.jobs.submit(object, size, rest)
	return nil
}

// receive reads a payload to its end, starting with a given part, and keeps it unless
// payload is nil.
func (in *inbox) receive(payload *[]byte, part wire.Span, size int) error {
	for got := 0; ; {
		data, err := in.span(part)
		if err != nil {
			return err
		}
		if len(data) > size-got {
			return wire.Errorf(protocol.CodeMalformed, "%d bytes came for a payload of %d", got+len(data), size)
		}
		if payload != nil {
			copy((*payload)[got:], data)
		}
		got += len(data)
		if got == size {
			return nil
		}
		h, err := in.next()
		if err != nil {
			return err
		}
		if h.Op != wire.OpFor[wire.More]() {
			return wire.Errorf(protocol.CodeMalformed, "message %d came after %d bytes of a payload of %d", h.Op, got, size)
		}
		var more wire.More
		if err := in.reader.Decode(&more); err != nil {
			return err
		}
		part = more.Data
	}
}

// checkQuota refuses, before any memory is taken for it, what could never be
// stored.
func (in *inbox) checkQuota(size int) error {
	if size <= wire.MaxDrawList { // it may be a list, which is not stored
		return nil
	}
	return cmp.Or(wire.CheckLimit(wire.LimitQuota, int64(size), in.quota), wire.CheckLimit(wire.LimitBudget, int64(size), in.budget))
}

// mapShared maps the one descriptor of the current message.
func (in *inbox) mapShared(what string, limit int64) (shm.Memory, error) {
	files := in.reader.TakeFiles()
	defer wire.CloseFiles(files)
	if len(files) != 1 {
		return nil, wire.Errorf(protocol.CodeMalformed, "%d descriptors came for the %s", len(files), what)
	}
	if files[0] == wire.LostFile {
		return nil, errOutOfFiles()
	}
	mem, err := shm.Map(files[0], limit)
	if err != nil {
		return nil, wire.Errorf(protocol.CodeInvalid, "the %s is unusable: %v", what, err)
	}
	return mem, nil
}
