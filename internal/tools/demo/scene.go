// Package demo holds the scenes of demo-client. They use package client and
// nothing else of gpusrv, as any application would.
package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// Scene is something to draw. Its resources last as long as its connection.
type Scene interface {
	// Size is the size of a frame in pixels.
	Size() image.Point
	// Draw covers the whole canvas with the given frame, counted from 0.
	Draw(cv *client.Canvas, frame int)
}

// PlayOptions say what to do with a scene after its first frame.
type PlayOptions struct {
	Out    string // a PNG file for the first frame
	Frames int    // how many more frames to draw and time
	Window bool   // show it in a window
	Title  string // the window's title
	Hold   bool   // print "ready", then keep everything until the context ends
}

// Play draws scene, and prints to out what opts ask for.
func Play(ctx context.Context, c *client.Conn, scene Scene, opts PlayOptions, out io.Writer) error {
	if opts.Window {
		defer runtime.KeepAlive(scene)
		return show(ctx, c, scene, opts, out)
	}
	p, err := newPlayer(c, scene)
	if err != nil {
		return err
	}
	defer p.close()
	if opts.Out != "" {
		if err := retryAfterLoss(p.redraw, func() error { return save(p.target.Image, opts.Out) }); err != nil {
			return err
		}
	}
	if opts.Frames > 0 {
		start := time.Now()
		for range opts.Frames {
			if err := p.next(); err != nil {
				return err
			}
		}
		printRate(out, opts.Frames, "frames", time.Since(start))
	}
	if opts.Hold {
		debug.FreeOSMemory() // an idle process would keep its garbage for minutes
		fmt.Fprintln(out, Ready)
		return p.hold(ctx)
	}
	return nil
}

// Ready is the line that an application prints once its first frame is finished.
const Ready = "ready"

func printRate(out io.Writer, count int, unit string, took time.Duration) {
	fmt.Fprintf(out, "%d %s in %.3f s: %.1f %s/s\n", count, unit, took.Seconds(), float64(count)/took.Seconds(), unit)
}

// player draws the frames of a scene in turn.
type player struct {
	conn   *client.Conn
	scene  Scene
	target *client.Texture
	frame  int
}

// newPlayer returns once the first frame is finished.
func newPlayer(c *client.Conn, scene Scene) (*player, error) {
	target, err := c.NewTarget(scene.Size(), client.TargetOptions{})
	if err != nil {
		return nil, err
	}
	p := &player{conn: c, scene: scene, target: target}
	if err := p.next(); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// next draws a frame and waits for the GPU.
func (p *player) next() error {
	p.frame++
	return retryAfterLoss(p.restore, p.draw)
}

func (p *player) draw() error {
	p.scene.Draw(p.target.Canvas(), p.frame-1)
	return p.conn.Finish()
}

// restore replaces the target, whose pixels were lost with the server.
func (p *player) restore() error {
	target, err := p.conn.NewTarget(p.scene.Size(), client.TargetOptions{})
	if err != nil {
		return err
	}
	p.target.Release()
	p.target = target
	return restore(p.scene)
}

// redraw draws the last frame again, into a new target.
func (p *player) redraw() error {
	if err := p.restore(); err != nil {
		return err
	}
	return p.draw()
}

// hold keeps the last frame through each recovery, until the context ends.
func (p *player) hold(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() { _ = p.conn.Close() })() // Closing the connection ends the loop over its events.
	for range p.conn.Events() {
		if err := retryAfterLoss(func() error { return nil }, p.redraw); err != nil && p.conn.Err() == nil {
			return err
		}
	}
	<-ctx.Done()
	return nil
}

func save(read func() (image.Image, error), path string) error {
	picture, err := read()
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}

func (p *player) close() {
	p.target.Release()
	runtime.KeepAlive(p.scene) // the collector releases what an unreachable scene holds
}

// Restorer is a Scene with resources that the client does not restore after a recovery.
type Restorer interface {
	// Restore creates the lost resources again.
	Restore() error
}

// maxAttempts is how many times a frame is attempted before its error is returned.
const maxAttempts = 5

// isRestorable reports whether restoring the lost resources may cure an error. Work that hung the GPU would hang it again.
func isRestorable(err error) bool {
	return errors.Is(err, client.ErrLost) && !errors.Is(err, client.ErrGuilty)
}

func restore(scene Scene) error {
	if m, ok := scene.(Restorer); ok {
		return m.Restore()
	}
	return nil
}

// retryAfterLoss runs work, and after each loss of content calls restore and runs it again.
func retryAfterLoss(restore, work func() error) error {
	err := work()
	for try := 1; try < maxAttempts && isRestorable(err); try++ {
		err = restore()
		if err == nil {
			err = work()
		}
	}
	return err
}
