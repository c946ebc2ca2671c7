// Package cli holds the conventions that both commands follow: exit codes, sizes
// and showing users' text on a terminal.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// UsageError is wrong usage that a command's RunE finds itself.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// Prepare gives a program --version and shell completion. Run calls it.
func Prepare(root *cobra.Command) {
	if info, ok := debug.ReadBuildInfo(); ok {
		root.Version = version(info)
	}
	root.AddCommand(completionCommand(root.Name()))
	addCompletions(root)
}

// statusError is a failure that has an exit code of its own.
type statusError interface {
	error
	ExitStatus() int
}

// Run executes root and returns the exit code: 0, 1 for a failure, 2 for wrong usage, or
// what the error's method ExitStatus returns. SIGINT, SIGTERM and SIGHUP cancel the command's context; a second
// signal ends the process.
func Run(root *cobra.Command) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop)

	Prepare(root)
	parsed := false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }
	root.SilenceErrors, root.SilenceUsage = true, true
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	for line := range strings.Lines(root.Name() + ": " + err.Error()) {
		root.PrintErrln(Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
	}
	if _, usage := errors.AsType[UsageError](err); usage || !parsed {
		root.PrintErrf("Run '%s --help' for usage.\n", cmd.CommandPath())
		return 2
	}
	if own, ok := errors.AsType[statusError](err); ok {
		return own.ExitStatus()
	}
	return 1
}

// Printable escapes whatever in s could move the cursor or reorder a line.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// PrintJSON writes v, indented.
func PrintJSON[T any](w io.Writer, v T) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}

// Size is a number of bytes. As a flag it takes 4096, 64MiB, 1.5GB or 64M; a
// bare letter is a power of 1024, as in most Unix tools.
type Size int64

// Set implements pflag.Value.
func (s *Size) Set(text string) error {
	if strings.TrimRight(text, "kKmMgGtT") != text {
		text += "iB"
	}
	n, err := humanize.ParseBytes(text)
	if err != nil || n > math.MaxInt64 || strings.Contains(text, ",") {
		return errors.New("not a size such as 4096, 64MiB or 1.5GiB")
	}
	*s = Size(n)
	return nil
}

// Type implements pflag.Value.
func (*Size) Type() string { return "SIZE" }

// String rounds to a tenth of the largest binary unit that fits.
func (s Size) String() string {
	if s == 0 {
		return "0"
	}
	value, unit := float64(s), 0
	for ; math.Abs(value) >= 1024 && unit < 4; unit++ {
		value /= 1024
	}
	return fmt.Sprintf("%.*f %s", min(unit, 1), value, [...]string{"B", "KiB", "MiB", "GiB", "TiB"}[unit])
}

// version returns the version that the Go toolchain recorded: the tag or the commit of the clone or the module that was
// built, or "(devel)" if the source had no history.
func version(info *debug.BuildInfo) string {
	text := info.Main.Version + ", built with " + info.GoVersion
	for _, s := range info.Settings {
		if s.Key == "-tags" {
			text += " and the tags " + s.Value
		}
	}
	return text
}

// IsTerminal reports whether out is a terminal that obeys control sequences.
func IsTerminal(out io.Writer) bool {
	f, ok := out.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}
