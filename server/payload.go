package server

import (
	"github.com/gpusrv/gpusrv/protocol"
)

// span returns staging memory, which the client can change at any moment.
func (c *conn) span(s protocol.Span) ([]byte, error) {
	if s.Offset < 0 || s.Length < 0 || s.Offset > len(c.staging) || s.Length > len(c.staging)-s.Offset {
		return nil, protocol.Errorf(protocol.CodeMalformed, "%d bytes at %d are outside the %d of staging memory", s.Length, s.Offset, len(c.staging))
	}
	return c.staging[s.Offset:][:s.Length], nil
}

// receive copies a payload into the server's own memory, starting with its first
// part. With a refusal it keeps nothing, but still reads to the payload's end.
// An error ends the connection.
func (c *conn) receive(part protocol.Span, size int, refusal error) (*[]byte, error) {
	var payload *[]byte
	if refusal == nil {
		payload = c.buffers.get(size)
	}
	for got := 0; ; {
		data, err := c.span(part)
		if err != nil {
			return nil, err
		}
		if len(data) > size-got {
			return nil, protocol.Errorf(protocol.CodeMalformed, "%d bytes came for a payload of %d", got+len(data), size)
		}
		if payload != nil {
			copy((*payload)[got:], data)
		}
		if got += len(data); got == size {
			return payload, nil
		}
		h, err := c.header()
		if err != nil {
			return nil, err
		}
		if h.Op != protocol.OpMore {
			return nil, protocol.Errorf(protocol.CodeMalformed, "message %d came after %d bytes of a payload of %d", h.Op, got, size)
		}
		var more protocol.More
		if err := c.in.Decode(&more); err != nil {
			return nil, err
		}
		part = more.Data
	}
}

// checkQuota refuses, before any memory is taken for it, a payload that could
// never be stored.
func (c *conn) checkQuota(size int) error {
	return protocol.CheckLimit(protocol.LimitQuota, int64(size), c.welcome.Quota)
}

// consume queues work that uses a payload, and then gives the payload back.
func (c *conn) consume(object protocol.Handle, payload *[]byte, work func() error) {
	c.do(object, len(*payload), func() error {
		defer c.buffers.put(payload)
		return work()
	})
}
