package compiler

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/daemon/worker"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/gpu/gl"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// step is how far a worker takes a source.
type step uint8

const (
	link step = iota // and return the binary
	load             // as the server will
	run              // load, and then draw or dispatch nothing; only in software
)

type job struct {
	Source  gpu.Source
	Step    step
	Variant *gpu.Variant // for running a program; nil for a native program's trial
	Trial   bool         // the server will not need the machine code
}

type outcome struct {
	verdict `msgpack:",inline"`
	Foreign bool          // the driver does not take the job's binary
	Took    time.Duration // the processor time of the thread that called the driver
}

// OpenGLRehearsal draws nothing with an OpenGL program, in the state that a gpu.Variant's OpenGL describes.
type OpenGLRehearsal func(dev gpu.Device, shader *gpu.Shader, variant []byte) error

func workerKind(drawGL OpenGLRehearsal) worker.Kind[job, outcome] {
	return worker.Kind[job, outcome]{Name: "shader", Open: shaderWorker{drawGL: drawGL}.open}
}

// WorkerMain returns at once, unless this process is a shader worker. See worker.Kind.Main.
func WorkerMain(drawGL OpenGLRehearsal) { workerKind(drawGL).Main() }

// shaderWorker is the code that runs in a worker.
type shaderWorker struct {
	dev    gl.Compiler
	drawGL OpenGLRehearsal
}

// open takes the device's name and the cache.
func (w shaderWorker) open(args []string) (service worker.Service[job, outcome], err error) {
	w.dev, err = gl.OpenCompiler(args[0])
	if err != nil {
		return service, err
	}
	// A driver may load its compiler when that is first needed, which a confined process cannot do.
	for _, source := range [...]gpu.Source{
		{Vertex: "#version 430\nvoid main() { gl_Position = vec4(0); }", Fragment: "#version 430\nout vec4 c; void main() { c = vec4(0); }"},
		{Kernel: "#version 430\nlayout(local_size_x = 1) in; void main() {}"},
	} {
		if first, _ := w.do(&job{Source: source, Step: link}, nil); first.failure() != nil {
			return service, first.failure()
		}
	}
	service.Do = w.do
	if cache := Cache(args[1]); cache != "" {
		service.Writable = []string{cache.driverFolder()}
	}
	return service, nil
}

func (w shaderWorker) do(j *job, _ []int) (result outcome, last bool) {
	began := threadTime()
	shader := w.dev.StartShader(&j.Source)
	done, err := w.dev.FinishShader(shader)
	for ; !done; done, err = w.dev.FinishShader(shader) {
		time.Sleep(time.Millisecond)
	}
	switch {
	case err != nil || j.Source.IsStage():
	case j.Step == link:
		result.Binary = w.dev.Binary(shader)
		err = wire.CheckLimit("bytes in a compiled shader", int64(len(result.Binary.Data)), wire.MaxBinaryBytes)
	case j.Step == run && j.Source.Kernel != "":
		w.dev.DispatchNothing(shader)
	case j.Step == run && j.Source.OpenGL != nil:
		err = w.drawGL(w.dev, shader, j.Variant.OpenGL)
	case j.Step == run:
		err = drawNothing(w.dev, shader, j.Variant)
	}
	result.Took, result.Foreign = threadTime()-began, errors.Is(err, gpu.ErrForeignBinary)
	if log, ok := errors.AsType[*gpu.CompileError](err); ok {
		result.verdict = verdict{Log: log}
	} else if err != nil {
		result.verdict = verdict{Refusal: wire.AsError(err, 0)}
	}
	w.dev.FreeShader(shader)
	// The server relies on the driver's cache for whatever was slow, and only closing the device is sure to write that.
	// It must find a quick variant too: compiling one changes Mesa's copy of the shader, and so the keys of all later ones.
	last = errors.Is(w.dev.Err(), gpu.ErrLost) || j.Variant != nil && !j.Trial || j.Step != link && result.Took > maxHandOver
	if last {
		w.dev.Close()
	}
	return result, last
}

func threadTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) // Every Linux has that clock.
	return time.Duration(t.Nano())
}
