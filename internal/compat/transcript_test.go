package compat_test

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpusrv/gpusrv/internal/check"
	"github.com/gpusrv/gpusrv/internal/compat"
)

// step is one line of a transcript, which is gzipped JSON: a request with all that goes with it,
// or an event.
type step struct {
	About   string   `json:"about"`
	Files   []file   `json:"files,omitempty"`   // the request's descriptors
	Writes  []change `json:"writes,omitempty"`  // by the client, before it
	Request frame    `json:"request,omitempty"` // as it was on the socket
	Reply   frame    `json:"reply,omitempty"`   // with no request, one that comes unasked
	Results []change `json:"results,omitempty"` // written by the server, before its reply
}

// file is a regular file's content, or the size of shared memory.
type file struct {
	Content []byte `json:"content,omitempty"`
	Shared  int    `json:"shared,omitempty"`
}

// change is bytes in one of the shared memories, which are numbered as they are sent.
type change struct {
	Memory int    `json:"memory"`
	Offset int    `json:"offset"`
	Bytes  []byte `json:"bytes"`
}

func save(t *testing.T, path string, steps []step) {
	out := check.Must(os.Create(path))
	packed := check.Must(gzip.NewWriterLevel(out, gzip.BestCompression))
	lines := json.NewEncoder(packed)
	for _, s := range steps {
		check.OK(t, lines.Encode(s))
	}
	check.OK(t, errors.Join(packed.Close(), out.Close()))
}

func read(t *testing.T, path string) (steps []step) {
	in := check.Must(os.Open(path))
	defer in.Close()
	for lines := json.NewDecoder(check.Must(gzip.NewReader(in))); ; {
		var s step
		err := lines.Decode(&s)
		if errors.Is(err, io.EOF) {
			return steps
		}
		check.OK(t, err)
		steps = append(steps, s)
	}
}

const transcript = "transcript.jsonl.gz"

func TestReleasedClientsStillWork(t *testing.T) {
	paths := compat.Records(transcript)
	check.Equal(t, "there is a transcript", len(paths) > 0, true)
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) { replay(t, read(t, path)) })
	}
}

// TestRecord replays what today's client sends. Under `make api` it keeps the transcript, which
// must then have every request and draw command.
func TestRecord(t *testing.T) {
	steps := record(t, tour)
	replay(t, steps)
	if path := compat.NewRecord(t, transcript); path != "" {
		checkComplete(t, steps)
		if !t.Failed() {
			save(t, path, steps)
		}
	}
}
