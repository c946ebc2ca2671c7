package report

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

// Progress shows what a long command is doing: on a terminal as one line that
// is rewritten, and elsewhere as a line for each stage.
type Progress struct {
	out      io.Writer
	terminal bool
	stage    string
	shown    time.Time
}

// NewProgress returns a Progress that writes to out.
func NewProgress(out io.Writer) *Progress {
	f, ok := out.(*os.File)
	return &Progress{out: out, terminal: ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"}
}

// Show says that done of a stage's total steps are done. A total of 0 shows no
// count.
func (p *Progress) Show(stage string, done, total int) {
	if stage == p.stage && (!p.terminal || time.Since(p.shown) < 50*time.Millisecond) {
		return
	}
	p.Clear()
	p.stage, p.shown = stage, time.Now()
	switch stage = cli.Printable(stage); {
	case !p.terminal:
		fmt.Fprintln(p.out, stage)
	case total > 0:
		fmt.Fprintf(p.out, "%s %d/%d", stage, done, total)
	default:
		fmt.Fprint(p.out, stage)
	}
}

// Clear takes the line off the terminal, to make way for other output.
func (p *Progress) Clear() {
	if p.terminal {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}
