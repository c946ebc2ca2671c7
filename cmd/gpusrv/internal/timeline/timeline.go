// Package timeline writes a server's trace in the Chrome JSON trace format, which Perfetto opens.
// Each client is a process there, and each of its tracks a thread.
package timeline

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/protocol"
)

// event is one event of the Chrome trace format. Times are in microseconds.
type event struct {
	Name     string   `json:"name"`
	Phase    string   `json:"ph"`
	PID      int      `json:"pid"`
	TID      int      `json:"tid"`
	Start    float64  `json:"ts"`
	Duration *float64 `json:"dur,omitempty"`
	Scope    string   `json:"s,omitempty"`
	Args     args     `json:"args,omitzero"`
}

type args struct {
	Name   string `json:"name,omitempty"`
	Bytes  int    `json:"bytes,omitempty"`
	Events int    `json:"events,omitempty"`
}

// Writer writes a trace part by part, and keeps only a number for each client.
type Writer struct {
	Events, Dropped int

	out   *bufio.Writer
	comma string
	pids  map[uint64]int // the trace's id for each connection; a real process may have many connections
	err   error
}

// NewWriter begins a file.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{out: bufio.NewWriter(out), pids: make(map[uint64]int)}
	_, w.err = w.out.WriteString(`{"displayTimeUnit":"ms","traceEvents":[`)
	return w
}

// Add writes one part of a trace, and returns the first error of any write so far.
func (w *Writer) Add(part protocol.Trace) error {
	for _, c := range part.Clients {
		if w.pids[c.ID] == 0 {
			w.writeMetadata(c)
		}
	}
	var last event
	for _, e := range part.Events {
		pid := w.pids[e.Client]
		last = event{Name: "frame", Phase: "i", Scope: "t", PID: pid, TID: tid(pid, e.Track), Start: float64(e.Start) / 1e3, Args: args{Bytes: e.Bytes}}
		if e.Track != protocol.TrackFrames {
			last.Name, last.Phase, last.Scope, last.Duration = describe(e.Work), "X", "", new(float64(e.Nanos)/1e3)
		}
		w.write(last)
	}
	w.Events, w.Dropped = w.Events+len(part.Events), w.Dropped+part.Dropped
	if part.Dropped > 0 {
		w.write(event{Name: "dropped", Phase: "i", Scope: "g", PID: last.PID, TID: last.TID, Start: last.Start, Args: args{Events: part.Dropped}})
	}
	return w.err
}

// tid returns a track's thread id, which Perfetto requires to be unique in the whole trace.
func tid(pid int, track protocol.Track) int { return pid + 1 + int(track) }

func (w *Writer) writeMetadata(c protocol.TraceClient) {
	pid, name := 10*(len(w.pids)+1), fmt.Sprintf("%s (pid %d)", cli.Printable(c.Name), c.PID)
	w.pids[c.ID] = pid
	if c.ID == 0 {
		name = "the server's own work"
	}
	w.write(event{Name: "process_name", Phase: "M", PID: pid, TID: pid, Args: args{Name: name}})
	for track, name := range [...]string{protocol.TrackThread: "server thread", protocol.TrackGPU: "GPU", protocol.TrackFrames: "frames"} {
		w.write(event{Name: "thread_name", Phase: "M", PID: pid, TID: tid(pid, protocol.Track(track)), Args: args{Name: name}})
	}
}

func describe(work protocol.Activity) string {
	var words []string
	for bit, word := range [...]string{"draw", "upload", "read", "kernel", "compile"} {
		if work&(1<<bit) != 0 {
			words = append(words, word)
		}
	}
	return cmp.Or(strings.Join(words, "+"), "other")
}

func (w *Writer) write(e event) {
	text, err := json.Marshal(e)
	if err == nil {
		_, err = fmt.Fprintf(w.out, "%s\n%s", w.comma, text)
	}
	w.comma, w.err = ",", cmp.Or(w.err, err)
}

// Close ends the file. It does not repeat an error that Add has returned.
func (w *Writer) Close() error {
	if w.err != nil {
		return nil
	}
	_, err := w.out.WriteString("\n]}\n")
	return cmp.Or(err, w.out.Flush())
}
