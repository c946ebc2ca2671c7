package tradeoff

import (
	"context"
	"errors"
	"image"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/tools/child"
)

// rig is the server of one way, and the apps on it.
type rig struct {
	server  *child.Server
	conn    *client.Conn    // the last app's, which lasts from case to case
	frame   *client.Texture // what it draws into
	scratch *client.Texture // where it rehearses an edit

	empty  client.Stats // before the case's apps came
	others []*app
	last   *app

	hangUp context.CancelFunc // closes every connection
	alive  context.Context
}

func startRig(ctx context.Context, dir *child.Dir, cfg Config, way Way) (*rig, error) {
	// With a cache, every repeat of a miss but the first would be a hit.
	server, err := dir.StartServer(cfg.Gpusrv, way.flag(), "--cache=0", "--device="+cfg.Device)
	if err != nil {
		return nil, err
	}
	r := &rig{server: server}
	r.alive, r.hangUp = context.WithCancel(ctx)
	if err := r.equip(cfg.Side); err != nil {
		r.stop()
		return nil, err
	}
	return r, nil
}

func (r *rig) equip(side int) error {
	watcher, err := r.dial()
	if err != nil {
		return err
	}
	go keepAwake(r.alive, watcher)
	r.conn, err = r.dial()
	if err != nil {
		return err
	}
	var frameErr, scratchErr error
	r.frame, frameErr = r.conn.NewTarget(image.Pt(frameSide(side), frameSide(side)), client.TargetOptions{Private: true})
	r.scratch, scratchErr = r.conn.NewTarget(image.Pt(side, side), client.TargetOptions{Private: true})
	return errors.Join(frameErr, scratchErr, r.conn.Finish())
}

// dial returns a connection that Ctrl-C closes, so that no call outwaits it.
func (r *rig) dial() (*client.Conn, error) {
	conn, err := r.server.Dial(r.alive, "tradeoff")
	if err == nil {
		context.AfterFunc(r.alive, func() { _ = conn.Close() })
	}
	return conn, err
}

// keepAwake stops a server from giving its buffers back while it waits for its
// turn. The fastest way waits longest, and would pay most for fresh pages.
func keepAwake(ctx context.Context, conn *client.Conn) {
	for conn.Finish() == nil {
		if child.Sleep(ctx, 100*time.Millisecond) != nil {
			return
		}
	}
}

func (r *rig) stop() {
	r.hangUp()
	child.Stop([]*child.Process{r.server.Process})
}

// explain gives the server's last words, if its end is why err happened.
func (r *rig) explain(err error) error {
	if errors.Is(err, client.ErrClosed) {
		return r.server.Failure("stopped answering")
	}
	return err
}

// held returns the memory of the case's apps, and the index's part of it.
func (r *rig) held() (total, index int64, err error) {
	now, err := r.conn.Stats()
	index = now.Totals.IndexBytes - r.empty.Totals.IndexBytes
	// Spare textures count as cached, and an edit that takes one must be charged for it.
	kept := func(s client.Stats) int64 { return s.Totals.PhysicalBytes - s.Totals.CachedBytes }
	return kept(now) - kept(r.empty) + index, index, err
}

// seat brings in every app of a case but the last.
func (r *rig) seat(c *Case, picture *image.RGBA) error {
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

// vacate returns once the server holds nothing of the case.
func (r *rig) vacate() error {
	err := r.last.release()
	for _, other := range r.others {
		err = errors.Join(err, other.release())
		if other.conn != r.conn {
			_ = other.conn.Close() // it holds nothing
		}
	}
	r.others = nil
	return err
}
