package harness

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/tools/child"
)

const (
	// roleVariable holds a role, as JSON, in the environment of a process that this program starts.
	roleVariable = "GPUSRV_BENCH_ROLE"
	// answerMark tells answers from whatever a driver prints.
	answerMark = "answer: "
)

// role says whether a child process measures a row or is one of the row's apps.
type role struct {
	Settings
	Row string
	App bool
}

func (p role) variable() string { return roleVariable + "=" + string(check.Must(json.Marshal(p))) }

// runRole is the main function of a child process that has a role.
func runRole(rows []Row, variable string) error {
	var p role
	if err := json.Unmarshal([]byte(variable), &p); err != nil {
		return err
	}
	r := &Harness{Settings: p.Settings, result: Result{Row: p.Row}}
	for _, row := range rows {
		switch {
		case row.Name != p.Row:
		case p.App:
			r.run(func() { row.App(r, os.Args[1:]) })
			if r.result.Failure != "" {
				return errors.New(r.result.Failure)
			}
		default:
			r.run(func() { row.Measure(r) })
			Answer(r.result)
		}
	}
	return nil
}

// App is a process that runs the row's App. It reads commands, one to a line, and writes answers.
type App struct {
	*child.Process
	r *Harness
}

// StartApp starts an app and does not wait for it. The app may call Answer once it is ready.
func (r *Harness) StartApp(args []string, env ...string) App {
	argv := append([]string{check.Must(os.Executable())}, args...)
	return App{r.Start(fmt.Sprint("the app ", args), argv, append(env, role{r.Settings, r.result.Row, true}.variable())...), r}
}

// Send sends a line, which the app reads from Commands.
func (a App) Send(command string) {
	_, _ = fmt.Fprintln(a.Stdin, command) // If the app has exited, reading its answer fails.
}

// Receive waits for an app's next answer.
func Receive[V any](a App) (v V) {
	check.OK(a.r, a.Read(a.r.Context(), readAnswer(&v)))
	return v
}

// Ask sends a command and waits for its answer.
func Ask[V any](a App, command string) V {
	a.Send(command)
	return Receive[V](a)
}

func readAnswer[V any](v *V) func(*bufio.Reader) error {
	return func(from *bufio.Reader) error {
		for {
			line, err := from.ReadBytes('\n')
			if err != nil {
				return err
			}
			if _, text, ok := bytes.Cut(line, []byte(answerMark)); ok {
				return json.Unmarshal(text, v)
			}
		}
	}
}

// Commands yields, in an app, each line that Send has sent to it.
func Commands(yield func(string) bool) {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if !yield(lines.Text()) {
			return
		}
	}
}

// Answer sends a value from an app as JSON. An *image.RGBA can be sent too.
func Answer[V any](v V) { fmt.Printf("%s%s\n", answerMark, check.Must(json.Marshal(v))) }
