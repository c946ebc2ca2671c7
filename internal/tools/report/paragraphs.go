package report

import (
	"io"
	"strings"
	"unicode/utf8"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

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
