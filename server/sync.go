package server

import "github.com/gpusrv/gpusrv/protocol/wire"

// syncing is a Sync that waits for its turn. They are pooled, as drawings are.
type syncing struct {
	conn              *conn
	seq               uint64
	finish, endsFrame bool
	verdict           error

	run    func() error
	answer func()
}

func (c *conn) sync(seq uint64, m *wire.Sync) error {
	if seq == 0 { // with no reply to carry it, the failure stays for the next
		return nil
	}
	endsFrame := c.drew && len(c.windows) == 0
	c.drew, c.activity = false, 0
	if !m.Finish && !endsFrame && c.queue.idle() { // waking the GPU's thread would take longer than all the rest
		c.reply(seq, &wire.Done{}, c.queue.takeNoted())
		return nil
	}
	s, _ := c.syncs.Get().(*syncing)
	if s == nil {
		s = new(syncing)
		s.run, s.answer = s.reached, s.send
	}
	s.conn, s.seq, s.finish, s.endsFrame = c, seq, m.Finish, endsFrame
	c.do(0, s.run)
	return nil
}

func (s *syncing) reached() error {
	c := s.conn
	if s.endsFrame {
		c.gpu.countFrame(c.share, false)
	}
	s.verdict = c.queue.takeFailure()
	if s.finish {
		c.gpu.afterGPU(s.answer)
	} else {
		s.send()
	}
	return nil
}

func (s *syncing) send() {
	c, seq, verdict := s.conn, s.seq, s.verdict
	s.conn, s.verdict = nil, nil
	c.syncs.Put(s)
	c.reply(seq, &wire.Done{}, verdict)
}
