package tradeoff

import (
	"context"
	"errors"
	"image"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/tools/child"
)

// wayServer is the server of one way, and the apps on it.
type wayServer struct {
	server  *child.Server
	conn    *client.Conn    // the last app's connection, which is kept from case to case
	frame   *client.Texture // the last app's render target
	scratch *client.Texture // takes a warm-up write before each timed edit

	empty  client.Stats // the statistics before the case's apps connected
	others []*app
	last   *app

	cancel context.CancelFunc // closes every connection
	ctx    context.Context
}

func startWayServer(ctx context.Context, dir *child.Dir, cfg Config, way Way) (*wayServer, error) {
	// With a cache, every repeat of a miss but the first would be a hit.
	server, err := dir.StartServer(cfg.Gpusrv, way.flag(), "--cache=0", "--device="+cfg.Device)
	if err != nil {
		return nil, err
	}
	r := &wayServer{server: server}
	r.ctx, r.cancel = context.WithCancel(ctx)
	if err := r.createTargets(cfg.Side); err != nil {
		r.stop()
		return nil, err
	}
	return r, nil
}

func (r *wayServer) createTargets(side int) error {
	watcher, err := r.dial()
	if err != nil {
		return err
	}
	go keepAwake(r.ctx, watcher)
	r.conn, err = r.dial()
	if err != nil {
		return err
	}
	var frameErr, scratchErr error
	r.frame, frameErr = r.conn.NewTarget(image.Pt(frameSide(side), frameSide(side)), client.TargetOptions{Private: true})
	r.scratch, scratchErr = r.conn.NewTarget(image.Pt(side, side), client.TargetOptions{Private: true})
	return errors.Join(frameErr, scratchErr, r.conn.Finish())
}

// dial returns a connection that Ctrl-C closes, so that no call blocks after an interrupt.
func (r *wayServer) dial() (*client.Conn, error) {
	conn, err := r.server.Dial(r.ctx, "tradeoff")
	if err == nil {
		context.AfterFunc(r.ctx, func() { _ = conn.Close() })
	}
	return conn, err
}

// keepAwake keeps a server from freeing its buffers while the others are timed. The fastest way waits longest, and
// would otherwise pay most for new pages.
func keepAwake(ctx context.Context, conn *client.Conn) {
	for conn.Finish() == nil {
		if child.Sleep(ctx, 100*time.Millisecond) != nil {
			return
		}
	}
}

func (r *wayServer) stop() {
	r.cancel()
	child.Stop([]*child.Process{r.server.Process})
}

// explain replaces the error of a closed connection with the server's exit status and the end of its log.
func (r *wayServer) explain(err error) error {
	if errors.Is(err, client.ErrClosed) {
		return r.server.Failure("stopped answering")
	}
	return err
}

// held returns the memory of the case's apps, and the index's part of it.
func (r *wayServer) held() (total, index int64, err error) {
	now, err := r.conn.Stats()
	index = now.Totals.IndexBytes - r.empty.Totals.IndexBytes
	// Spare textures count as cached, and an edit that takes one must be charged for it.
	kept := func(s client.Stats) int64 { return s.Totals.PhysicalBytes - s.Totals.CachedBytes }
	return kept(now) - kept(r.empty) + index, index, err
}

// addOtherApps connects every app of a case but the last, and uploads their pictures.
func (r *wayServer) addOtherApps(c *Case, picture *image.RGBA) error {
	var err error
	r.empty, err = r.conn.Stats()
	if err != nil {
		return err
	}
	for range c.Apps - 1 {
		other := &app{conn: r.conn, picture: picture}
		if !c.oneConn {
			other.conn, err = r.dial()
			if err != nil {
				return err
			}
		}
		r.others = append(r.others, other)
		if err := other.upload(c.columns); err != nil {
			return err
		}
	}
	return nil
}

// releaseApps releases all textures of the case, and waits until the server has done so.
func (r *wayServer) releaseApps() error {
	err := r.last.release()
	for _, other := range r.others {
		err = errors.Join(err, other.release())
		if other.conn != r.conn {
			_ = other.conn.Close() // The connection holds no resources.
		}
	}
	r.others = nil
	return err
}
