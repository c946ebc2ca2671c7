// Package xtest gives a test an X server of its own, and drives it with the usual
// tools. It needs Xvfb, xdotool, xprop, openbox and ImageMagick.
package xtest

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/pdeathsig"
)

// patience is long because it only runs out in a test that fails.
const patience = 30 * time.Second

// Options describe a display. The zero value is 1280×800 with no window manager.
type Options struct {
	Size          image.Point
	WindowManager bool // openbox, with its default settings
	DPI           int  // Xft.dpi, of which 96 is a scale of 1
	// Framebuffer is a folder in which the screen lies, without the pointer, as the
	// XWD file Xvfb_screen0. Reading that takes none of the X server's time.
	Framebuffer string
	Without     string // an extension that the X server lacks
}

// Display is a running Xvfb.
type Display struct {
	Name string // the value of DISPLAY
	PID  int    // of the X server

	open    context.Context // ends with Close, after which Name may be someone else's
	cancel  context.CancelFunc
	daemons sync.WaitGroup
}

// Start returns a display that is ready for windows. It ends with Close, or with
// this process.
func Start(opts Options) (*Display, error) {
	d := &Display{}
	d.open, d.cancel = context.WithCancel(context.Background())
	err := d.startServer(opts)
	if err == nil && opts.DPI != 0 {
		_, err = d.output("xprop", "-root", "-f", "RESOURCE_MANAGER", "8s", "-set", "RESOURCE_MANAGER", fmt.Sprintf("Xft.dpi: %d\n", opts.DPI))
	}
	if err == nil && opts.WindowManager {
		err = d.startWindowManager()
	}
	if err != nil {
		d.Close()
		return nil, fmt.Errorf("starting an X display: %w", err)
	}
	return d, nil
}

// Close ends the display, and so its clients. It may be called again.
func (d *Display) Close() {
	d.cancel()
	d.daemons.Wait()
}

func (d *Display) startServer(opts Options) error {
	size := cmp.Or(opts.Size, image.Pt(1280, 800))
	// Without -noreset, the server forgets its properties whenever it has no client.
	cmd := d.Command("Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", fmt.Sprintf("%dx%dx24", size.X, size.Y))
	if opts.Framebuffer != "" {
		cmd.Args = append(cmd.Args, "-fbdir", opts.Framebuffer, "-nocursor")
	}
	if opts.Without != "" {
		cmd.Args = append(cmd.Args, "-extension", opts.Without)
	}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that it removes its socket
	number, err := d.daemon(cmd, syscall.SIGTERM)
	if err != nil {
		return err
	}
	d.Name, d.PID = ":"+number, cmd.Process.Pid
	return nil
}

func (d *Display) startWindowManager() error {
	// The first synthetic key changes the keyboard's map. Openbox would then let go of its
	// shortcuts for a moment, and miss the one that is being typed.
	if _, err := d.output("xdotool", "key", "shift"); err != nil {
		return err
	}
	cmd := d.Command("openbox", "--sm-disable", "--startup", "echo ready")
	cmd.Env = append(cmd.Env, "XDG_CONFIG_HOME=/dev/null", "XDG_CACHE_HOME=/dev/null") // not the user's own
	_, err := d.daemon(cmd, syscall.SIGKILL)
	return err
}

// daemon starts cmd, which gets the signal if this process dies, and waits for the
// line with which it announces that it is ready.
func (d *Display) daemon(cmd *exec.Cmd, signal syscall.Signal) (string, error) {
	lines, stdout, err := os.Pipe()
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, &stderr, 5*time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	failure, ended := pdeathsig.Start(cmd, signal), make(chan error, 1)
	d.daemons.Go(func() {
		defer lines.Close()
		defer stdout.Close()
		if failure == nil {
			failure = cmd.Wait()
		}
		ended <- failure
	})
	_ = lines.SetReadDeadline(time.Now().Add(patience))
	for scanner := bufio.NewScanner(lines); scanner.Scan(); {
		// Anything longer than a word is an error message.
		if words := strings.Fields(scanner.Text()); len(words) == 1 {
			return words[0], nil
		}
	}
	d.cancel()
	err = cmp.Or(<-ended, errors.New("it ended before it was ready"))
	return "", fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, &stderr)
}
