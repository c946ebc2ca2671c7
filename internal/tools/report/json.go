package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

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
