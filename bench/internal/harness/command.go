package harness

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/child"
)

// timeout is how long a row may take for each round.
const timeout = 2 * time.Minute

// Run is what --json writes.
type Run struct {
	Hardware Hardware `json:"hardware"`
	Rounds   int      `json:"rounds"`
	Quick    bool     `json:"quick"`
	Results  []Result `json:"results"`
}

// Main is the main function of the command and of each process that it starts. A row that fails is an error; a row that
// misses its target, or lacks its peer, is not.
func Main(rows []Row) error {
	if variable, ok := os.LookupEnv(roleVariable); ok {
		return runRole(rows, variable)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var s Settings
	only := regexp.MustCompile("")
	file := flag.String("json", "", "write the figures to this `file` too")
	flag.TextVar(only, "only", only, "run the rows whose names match this `regexp`")
	flag.IntVar(&s.Rounds, "rounds", 7, "how often each side is measured")
	flag.BoolVar(&s.Quick, "quick", false, "one round of little work, which checks the outputs and gives no figure worth having")
	flag.StringVar(&s.Gpusrv, "gpusrv", filepath.Join(filepath.Dir(self), "gpusrv"), "the server's `program`, with demo-client beside it")
	flag.Parse()
	if s.Quick {
		s.Rounds = 1
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return !only.MatchString(r.Name) })
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("%q is not a flag", flag.Arg(0))
	case s.Rounds < 1:
		return errors.New("--rounds must be at least 1")
	case len(rows) == 0:
		return fmt.Errorf("no row matches %q", only)
	}
	s.Gpusrv, err = exec.LookPath(s.Gpusrv)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	run, err := runRows(ctx, self, s, rows)
	if *file != "" && run.Results != nil {
		err = errors.Join(err, run.save(*file))
	}
	return err
}

func runRows(ctx context.Context, self string, s Settings, rows []Row) (Run, error) {
	run := Run{Rounds: s.Rounds, Quick: s.Quick}
	dir, err := child.NewDir("bench")
	if err != nil {
		return run, err
	}
	defer dir.Remove()
	run.Hardware, err = findHardware(ctx, dir, s.Gpusrv)
	if err != nil {
		return run, err
	}
	run.Hardware.print(os.Stdout)
	s.Software = run.Hardware.Software
	var failures []error
	for _, row := range rows {
		start := time.Now()
		result, err := runRow(ctx, dir, self, role{Settings: s, Row: row.Name})
		if ctx.Err() != nil {
			return run, context.Cause(ctx)
		}
		if err != nil {
			result = Result{Row: row.Name, Failure: err.Error()}
		}
		result.Seconds = time.Since(start).Seconds()
		result.print(os.Stdout)
		run.Results = append(run.Results, result)
		if result.Failure != "" {
			failures = append(failures, fmt.Errorf("%s failed", row.Name))
		}
	}
	return run, errors.Join(failures...)
}

// runRow runs a row in its own process, so that no row inherits another's context, libraries or heap.
func runRow(ctx context.Context, dir *child.Dir, self string, p role) (result Result, err error) {
	temporary := dir.NewPath("")
	if err := os.Mkdir(temporary, 0o700); err != nil {
		return result, err
	}
	process, err := dir.Start("the row", []string{self}, p.variable(), "TMPDIR="+temporary)
	if err != nil {
		return result, err
	}
	defer child.Stop([]*child.Process{process})
	ctx, cancel := context.WithTimeout(ctx, time.Duration(p.Rounds+1)*timeout)
	defer cancel()
	err = process.Read(ctx, readAnswer(&result))
	return result, err
}

func (r Run) save(path string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o666)
}
