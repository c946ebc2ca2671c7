package resources

import (
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// The record of a handle and its content can take far more host memory than the quota charges for a
// tiny texture or buffer. So records count against the limits on items.
const (
	recordBytes = 768
	freeHandles = 1024 // that a client may have whatever others hold
	// maxPoisons is how many of a client's failed creations keep their own errors.
	maxPoisons = 4096
)

func (c *handleTable) checkRecords() error {
	if c.filled < freeHandles {
		return nil
	}
	bytes := int64(c.filled+1-freeHandles) * recordBytes
	if err := wire.CheckLimit("the client's bytes of handles", bytes, c.items.limit/2); err != nil {
		return err
	}
	return c.items.check(bytes, recordBytes)
}

// countRecord counts one handle more, or for a step of -1 one fewer.
func (c *handleTable) countRecord(step int) {
	if max(c.filled, c.filled+step) > freeHandles {
		c.items.records.Add(int64(step) * recordBytes)
	}
	c.filled += step
}

// Poisons bounds the memory of a client's failed creations, which last until their handles are released.
// The zero value is ready to use.
type Poisons struct {
	count  int
	shared *protocol.Error
}

// Add returns the error for later uses of a handle to give. Past maxPoisons, that has only the cause's code.
func (p *Poisons) Add(cause *protocol.Error) *protocol.Error {
	p.count++
	if p.count <= maxPoisons {
		return cause
	}
	if p.shared == nil || p.shared.Code != cause.Code {
		p.shared = &protocol.Error{Code: cause.Code, Message: "its creation failed, as did thousands of others that have not been released"}
	}
	return p.shared
}

// Remove undoes an Add.
func (p *Poisons) Remove() { p.count-- }
