package top

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// Dial connects to a server that is running already.
type Dial func(context.Context) (*client.Conn, error)

// Timeout is how long a command that runs once waits for the server.
const Timeout = 10 * time.Second

// WithTimeout is context.WithTimeout, with a cause that says that the server has not answered.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the server has not answered in %v: is it stopped?", timeout))
}

// source is a connection that is made when it is needed, and again after a failure.
type source struct {
	dial    Dial
	timeout time.Duration // for each answer

	mu   sync.Mutex
	conn *client.Conn
}

// ask runs question on the connection. It closes the connection if the answer is late or ctx ends.
func (s *source) ask(ctx context.Context, question func(*client.Conn) error) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := WithTimeout(ctx, s.timeout)
	defer cancel()
	if s.conn == nil {
		s.conn, err = s.dial(ctx)
		if err != nil {
			return err
		}
	}
	conn := s.conn
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	err = question(conn)
	if !stop() {
		err = context.Cause(ctx)
	}
	if err != nil {
		_ = conn.Close()
		s.conn = nil
	}
	return err
}

func (s *source) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn != nil {
		_ = s.conn.Close()
	}
}

// sampleResult is the result of sampling the server.
type sampleResult struct {
	stats    client.Stats
	renderer string
	err      error
}

func (s *source) sample(ctx context.Context) (got sampleResult) {
	got.err = s.ask(ctx, func(c *client.Conn) (err error) {
		got.renderer = c.Info().Renderer
		got.stats, err = c.Stats()
		return err
	})
	return got
}

// listResult is the result of asking for a page of an app's resources.
type listResult struct {
	app  uint64
	page client.ResourceList
	err  error
}

func (s *source) list(ctx context.Context, app uint64, offset int) listResult {
	got := listResult{app: app}
	got.err = s.ask(ctx, func(c *client.Conn) (err error) {
		got.page, err = c.Resources(app, offset, 0)
		return err
	})
	return got
}
