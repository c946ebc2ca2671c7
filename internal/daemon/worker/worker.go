// Package worker runs native code on clients' input in confined child processes.
//
// A worker is this program's own executable, started again under the name in argv[0] that Kind.Main looks for. It loads
// its libraries, gives up the network and the file system, and then does one job at a time. A Pool starts workers on
// demand, watches each job's time and memory, and ends the workers that are idle.
package worker

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// processName is a worker's argv[0], and its name in ps.
const processName = "gpusrv-worker"

// socketFD is the worker's end of the socket to its pool.
const socketFD = 3

// Kind is one sort of worker, which turns jobs of type J into results of type R. Both travel as msgpack.
type Kind[J, R any] struct {
	Name string
	// Open runs in a new worker before that is confined, with the pool's Options.Args. It must load every library and
	// open every device that the jobs need, and must not touch a client's input.
	Open func(args []string) (Service[J, R], error)
}

// Service is the part of a worker that does its jobs. Do runs on the thread that ran Open.
type Service[J, R any] struct {
	// Do must not keep the files. If it reports last, the worker gets no further job.
	Do func(job *J, files []int) (result R, last bool)
	// Writable lists the folders that the jobs may use. They may also reopen the devices that Open has left open.
	Writable []string
}

// reply answers a job. A worker also sends one when it is ready, or has failed to start.
type reply[R any] struct {
	Result  R
	Last    bool
	Failure string
}

// Main returns at once, unless this process is a worker of the kind. Then it never returns. An init function calls it, so
// that any program that links a server can be that server's worker.
func (k Kind[J, R]) Main() {
	if len(os.Args) < 2 || os.Args[0] != processName || os.Args[1] != k.Name {
		return
	}
	if err := k.serve(os.Args[2:]); !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, err)
	}
	exit()
}

func (k Kind[J, R]) serve(args []string) error {
	socket, err := asSocket(os.NewFile(socketFD, "pool"))
	if err != nil {
		return err
	}
	service, err := k.start(args)
	if err != nil {
		return send(socket, &reply[R]{Failure: err.Error()}, nil)
	}
	jobs := wire.NewReader(socket, wire.MaxWorkerBytes)
	for done := new(reply[R]); ; {
		if err := send(socket, done, nil); err != nil {
			return err
		}
		job := new(J)
		if err := receive(jobs, job); err != nil {
			return err
		}
		files := jobs.TakeFiles()
		done.Result, done.Last = service.Do(job, files)
		wire.CloseFiles(files)
	}
}

func (k Kind[J, R]) start(args []string) (service Service[J, R], err error) {
	if err := prepareProcess(); err != nil {
		return service, err
	}
	service, err = k.Open(args)
	if err != nil {
		return service, err
	}
	return service, confine(service.Writable)
}

// asSocket closes the file, and returns a connection for the same socket.
func asSocket(file *os.File) (*net.UnixConn, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}
