package report

import (
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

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
	return &Progress{out: out, terminal: cli.IsTerminal(out)}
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

// WriteParagraphs writes each text on lines of its own, wrapped for a terminal.
func WriteParagraphs(w io.Writer, texts ...string) error {
	const columns, indent = 80, "  "
	var b strings.Builder
	for _, text := range texts {
		used := 0
		for i, word := range strings.Split(cli.Printable(text), " ") {
			n := utf8.RuneCountInString(word)
			if i > 0 && used+1+n > columns {
				b.WriteString("\n" + indent)
				used = len(indent)
			} else if i > 0 {
				b.WriteByte(' ')
				used++
			}
			b.WriteString(word)
			used += n
		}
		b.WriteByte('\n')
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// WriteJSON writes v, indented. JSON lets a string hold characters that a terminal obeys, such as
// U+009B, so those are escaped too.
func WriteJSON[T any](w io.Writer, v T) error {
	var raw, safe strings.Builder
	if err := cli.PrintJSON(&raw, v); err != nil {
		return err
	}
	for _, r := range raw.String() {
		if r == '\n' || unicode.IsGraphic(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(w, safe.String())
	return err
}
