package server

import (
	"context"
	"errors"

	"github.com/gpusrv/gpusrv/protocol"
)

// Stats is the account that a client's Stats gives, of memory and work, without being a client.
// It fails while the server has no working context.
func (s *Server) Stats(ctx context.Context) (*protocol.Stats, error) {
	s.mu.Lock()
	current := s.current
	s.mu.Unlock()
	result := make(chan *protocol.Stats, 1)
	if current == nil || !current.sample(result) {
		return nil, errors.New("the server has no context")
	}
	select {
	case stats := <-result:
		return stats, nil
	case <-current.ctx.Done():
		return nil, context.Cause(current.ctx)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// sample sends the statistics when they are ready, and reports false if the service has ended.
func (s *service) sample(result chan<- *protocol.Stats) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	s.workers.Go(func() {
		onlooker := &conn{service: s, queue: s.gpu.newQueue(new(share))}
		stats := onlooker.account()
		stats.Driver = onlooker.driverStats(stats.Totals)
		result <- stats
	})
	return true
}
