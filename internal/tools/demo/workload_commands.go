package demo

import (
	"bufio"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// Order is a line that RunWorkload obeys.
type Order string

// The orders, and what answers each.
const (
	Rest     Order = "rest"  // gives garbage back to the system, and answers Ready
	SendLast Order = "frame" // answers with the last frame's FrameBytes of RGBA
	Sprint   Order = "draw"  // draws for SprintTime, and answers with a line that counts the frames
)

// FrameBytes is the size of a workload's frame.
const FrameBytes = 4 * FrameWidth * FrameHeight

// SprintTime is how long a Sprint goes on starting frames.
const SprintTime = time.Second

// RunWorkload is one app of `gpusrv compare`, in any of its arms. It draws the
// Workload saved at path, answers Ready, and obeys orders until they end.
func RunWorkload(c *client.Conn, path string, orders io.Reader, answers io.Writer) error {
	w, err := readWorkload(path)
	if err != nil {
		return err
	}
	scene, err := newWorkloadScene(c, w)
	if err != nil {
		return err
	}
	p, err := newPlayer(c, scene)
	if err != nil {
		return err
	}
	defer p.close()
	fmt.Fprintln(answers, Ready)
	lines := bufio.NewScanner(orders)
	for lines.Scan() {
		if err := p.obey(Order(lines.Text()), answers); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (p *player) obey(order Order, answers io.Writer) error {
	var err error
	switch order {
	case Rest:
		debug.FreeOSMemory()
		_, err = fmt.Fprintln(answers, Ready)
	case SendLast:
		frame := client.Pixels{Size: p.scene.Size(), Data: make([]byte, FrameBytes)}
		err = p.target.ReadPixels(p.target.Bounds().Min, frame)
		if err == nil {
			_, err = answers.Write(frame.Data)
		}
	case Sprint:
		first := p.frame
		for start := time.Now(); time.Since(start) < SprintTime; {
			if err := p.next(); err != nil {
				return err
			}
		}
		_, err = fmt.Fprintln(answers, p.frame-first)
	default:
		err = fmt.Errorf("unknown order %q", order)
	}
	return err
}
