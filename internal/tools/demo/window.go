package demo

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// Interactive is a Scene that responds in a window.
type Interactive interface {
	// MinSize is the smallest window that it can be laid out in.
	MinSize() image.Point
	// Handle sees every event, and a frame's before Draw does. It asks the window for
	// a frame when it wants one.
	Handle(win *client.Window, ev client.Event)
}

// Retained is a Scene whose scene graph is in the server, which then draws the window without the client.
type Retained interface{ Graph() *client.Scene }

// show plays a scene in a window. With a frame to save or frames to time it ends
// after those, unless it is to hold; otherwise, when the user closes the window.
func show(ctx context.Context, c *client.Conn, scene Scene, opts PlayOptions, out io.Writer) error {
	wanted := client.WindowOptions{Title: opts.Title, Size: scene.Size()}
	interactive, isInteractive := scene.(Interactive)
	if isInteractive {
		wanted.MinSize = interactive.MinSize()
	}
	win, err := c.NewWindow(wanted)
	if err != nil {
		return err
	}
	defer win.Close()
	defer context.AfterFunc(ctx, win.Close)()
	var start time.Time
	drawn, failures := 0, 0
	for ev := range win.Events() {
		if recovered, ok := ev.(client.RecoveredEvent); ok && errors.Is(recovered.Cause, client.ErrGuilty) {
			return recovered.Cause
		}
		if isInteractive {
			interactive.Handle(win, ev)
		}
		frame, ok := ev.(client.FrameEvent)
		if !ok {
			continue
		}
		if err := restore(scene); err != nil && !isRestorable(err) && ctx.Err() == nil {
			return err
		}
		scene.Draw(frame.Canvas, drawn)
		err = win.Present()
		if err == nil && drawn <= opts.Frames {
			err = c.Finish()
		}
		if drawn == 0 && err == nil && opts.Out != "" {
			err = save(win.Image, opts.Out)
		}
		failures++
		if isRestorable(err) && failures < maxAttempts {
			win.RequestFrame()
			continue
		}
		failures = 0
		if err != nil && ctx.Err() == nil {
			return err
		}
		if drawn == 0 {
			start = time.Now()
		}
		drawn++
		if drawn <= opts.Frames {
			win.RequestFrame()
		} else if drawn == opts.Frames+1 {
			if opts.Frames > 0 {
				printRate(out, opts.Frames, "frames", time.Since(start))
			}
			if scene, ok := scene.(Retained); ok {
				win.SetScene(scene.Graph())
			}
			if opts.Hold {
				fmt.Fprintln(out, Ready)
			} else if opts.Frames > 0 || opts.Out != "" {
				return nil
			}
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return c.Err()
}
