package server

import (
	"cmp"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// span returns staging memory, which the client can change at any moment.
func (c *conn) span(s wire.Span) ([]byte, error) {
	if s.Offset < 0 || s.Length < 0 || s.Offset > len(c.staging) || s.Length > len(c.staging)-s.Offset {
		return nil, wire.Errorf(protocol.CodeMalformed, "%d bytes at %d are outside the %d of staging memory", s.Length, s.Offset, len(c.staging))
	}
	return c.staging[s.Offset:][:s.Length], nil
}

// withPayload copies a request's payload into the server's own memory, has
// prepare look at it, and queues any work that results. If there is a refusal on
// the way, it goes to refuse. An error ends the connection.
func (c *conn) withPayload(object wire.Handle, first wire.Span, size int, refuse func(wire.Handle, error), prepare func([]byte) (work, error)) error {
	var payload *[]byte
	refusal := c.checkQuota(size)
	if refusal == nil {
		payload, refusal = c.buffers.get(size)
	}
	err := c.receive(payload, first, size)
	var rest work
	if err == nil && refusal == nil {
		rest, refusal = prepare(*payload)
	}
	if err != nil || refusal != nil || rest.run == nil && rest.step == nil {
		c.buffers.put(payload)
		if err == nil && refusal != nil {
			refuse(object, refusal)
		}
		return err
	}
	c.doWork(object, size+rest.more, rest.then(func(err error) error {
		c.buffers.put(payload)
		return err
	}))
	return nil
}

// receive reads a payload to its end, starting with a given part, and keeps it if
// there is somewhere to.
func (c *conn) receive(payload *[]byte, part wire.Span, size int) error {
	for got := 0; ; {
		data, err := c.span(part)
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
		h, err := c.header()
		if err != nil {
			return err
		}
		if h.Op != wire.OpFor[wire.More]() {
			return wire.Errorf(protocol.CodeMalformed, "message %d came after %d bytes of a payload of %d", h.Op, got, size)
		}
		var more wire.More
		if err := c.in.Decode(&more); err != nil {
			return err
		}
		part = more.Data
	}
}

// checkQuota refuses, before any memory is taken for it, what could never be
// stored.
func (c *conn) checkQuota(size int) error {
	if size <= wire.MaxDrawList { // it may be a list, which is not stored
		return nil
	}
	return cmp.Or(wire.CheckLimit(wire.LimitQuota, int64(size), c.welcome.Quota), wire.CheckLimit(wire.LimitBudget, int64(size), c.budget))
}

// mapShared maps the one descriptor of the current message.
func (c *conn) mapShared(what string, limit int64) (shm.Memory, error) {
	files := c.in.TakeFiles()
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
