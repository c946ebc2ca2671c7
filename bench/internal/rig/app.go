package rig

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

// role is the part of a row that a process plays.
type role struct {
	Settings
	Row string
	App bool
}

func (p role) variable() string { return roleVariable + "=" + string(check.Must(json.Marshal(p))) }

// play is the whole life of such a process.
func play(rows []Row, variable string) error {
	var p role
	if err := json.Unmarshal([]byte(variable), &p); err != nil {
		return err
	}
	r := &Rig{Settings: p.Settings, result: Result{Row: p.Row}}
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

// App is a process that runs the row's App. It is told lines, and gives answers.
type App struct {
	*child.Process
	r *Rig
}

// StartApp does not wait for the app, which may Answer once it is ready.
func (r *Rig) StartApp(args []string, env ...string) App {
	argv := append([]string{check.Must(os.Executable())}, args...)
	return App{r.Start(fmt.Sprint("the app ", args), argv, append(env, role{r.Settings, r.result.Row, true}.variable())...), r}
}

// Tell sends a line, which the app gets from Orders.
func (a App) Tell(order string) {
	_, _ = fmt.Fprintln(a.Stdin, order) // if it has gone, reading its answer says so
}

// Hear waits for an app's next answer.
func Hear[V any](a App) (v V) {
	check.OK(a.r, a.Read(a.r.Context(), readAnswer(&v)))
	return v
}

// Ask is Tell and then Hear.
func Ask[V any](a App, order string) V {
	a.Tell(order)
	return Hear[V](a)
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

// Orders yields, in an app, each line that it is told.
func Orders(yield func(string) bool) {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if !yield(lines.Text()) {
			return
		}
	}
}

// Answer sends from an app anything that has a form in JSON, as an *image.RGBA has.
func Answer[V any](v V) { fmt.Printf("%s%s\n", answerMark, check.Must(json.Marshal(v))) }
