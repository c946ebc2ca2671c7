package demo

import (
	"bufio"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// Command is a line of input that RunWorkload executes.
type Command string

// The commands, and the answer to each.
const (
	FreeMemory Command = "rest"  // frees memory, and answers Ready
	SendFrame  Command = "frame" // answers with the last frame's FrameBytes of RGBA
	DrawFrames Command = "draw"  // draws for DrawTime, and answers with a line that counts the frames
)

// FrameBytes is the size of a workload's frame.
const FrameBytes = 4 * FrameWidth * FrameHeight

// DrawTime is how long DrawFrames keeps starting frames.
const DrawTime = time.Second

// RunWorkload is one app of `gpusrv compare`, in any of its arms. It draws the Workload saved at path, answers Ready,
// and executes commands until its input ends.
func RunWorkload(c *client.Conn, path string, commands io.Reader, answers io.Writer) error {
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
	lines := bufio.NewScanner(commands)
	for lines.Scan() {
		if err := p.execute(Command(lines.Text()), answers); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (p *player) execute(command Command, answers io.Writer) error {
	var err error
	switch command {
	case FreeMemory:
		debug.FreeOSMemory()
		_, err = fmt.Fprintln(answers, Ready)
	case SendFrame:
		frame := client.Pixels{Size: p.scene.Size(), Data: make([]byte, FrameBytes)}
		err = p.target.ReadPixels(p.target.Bounds().Min, frame)
		if err == nil {
			_, err = answers.Write(frame.Data)
		}
	case DrawFrames:
		first := p.frame
		for start := time.Now(); time.Since(start) < DrawTime; {
			if err := p.next(); err != nil {
				return err
			}
		}
		_, err = fmt.Fprintln(answers, p.frame-first)
	default:
		err = fmt.Errorf("unknown order %q", command)
	}
	return err
}
