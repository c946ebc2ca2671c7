package server

import (
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// requestPath is what a request passes through on its way to a client's content and back. It does
// not change, and a topic that has no state of its own needs nothing else.
type requestPath struct {
	in         *inbox
	out        *outbox
	jobs       *workQueue
	client     *resources.Client // belongs to the GPU's thread, but for its Identity, Hold and Drop
	store      *resources.Store
	handleList *handleList
	hasher     *resources.Hasher
	dedup      bool
}

func pathOf(c *conn) *requestPath { return &c.path }

// isPrivate reports whether content is private, given whether its request asks for that.
func (p *requestPath) isPrivate(asked bool) bool { return asked || p.client.Private }

// shares reports whether content is to be hashed, given whether its request asks for it to be private.
func (p *requestPath) shares(private bool) bool { return p.dedup && !p.isPrivate(private) }

// poison refuses a creation, so that each later use of the handle gives the cause.
func (p *requestPath) poison(h wire.Handle, cause error) {
	p.jobs.do(h, func() error { return p.client.Poison(h, cause) })
}

func (p *requestPath) releaseContent(h wire.Handle) {
	p.jobs.do(h, func() error { return p.client.Release(h) })
}

func handleHandlers() []handler[*conn] {
	return servedBy(pathOf, onCommand(clone), onCommand(freeze), onCommand(setLabel))
}

func clone(p *requestPath, m *wire.Clone) {
	p.jobs.do(m.Handle, func() error { return p.client.Clone(m.Handle, m.Source) })
}

func freeze(p *requestPath, m *wire.Freeze) {
	p.jobs.do(m.Handle, func() error { return p.client.Freeze(m.Handle) })
}

func setLabel(p *requestPath, m *wire.SetLabel) {
	err := wire.CheckLabel(m.Label)
	if err == nil && !p.client.Private {
		err = p.handleList.setLabel(m.Handle, m.Label)
	}
	p.jobs.refuse(m.Handle, err)
}
