package compiler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/gpu/gl"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// These tests give llvmpipe their text as it is, where the server's front end would refuse or mend some of it.

// rig is a compiler with a device and its thread.
type rig struct {
	*Compiler
	t         *testing.T
	dev       gpu.Device
	scheduler *sched.Scheduler
}

type noReclaimer struct{}

func (noReclaimer) Maintain() {}
func (noReclaimer) Trim()     {}

func newRig(t *testing.T, limits Limits) *rig {
	r, cache := &rig{t: t, scheduler: sched.New(nil)}, OpenCache()
	check.OK(t, r.scheduler.Start(func() (_ sched.Device, _ sched.Reclaimer, err error) {
		r.dev, err = gl.Open("software")
		return r.dev, noReclaimer{}, err
	}))
	r.Compiler = New(r.dev.Info(), cache, limits, slog.New(slog.NewTextHandler(t.Output(), nil)))
	t.Cleanup(func() {
		r.Close()
		r.scheduler.Close()
	})
	return r
}

func usual() Limits { return DefaultLimits(8 << 30) }

// build builds a shader for a new client, and frees it.
func (r *rig) build(source gpu.Source) (err error) {
	r.scheduler.NewAccount(context.Background(), sched.Client{}).NewQueue().Call(func() {
		var shader *gpu.Shader
		shader, err = r.NewSession(r.dev, r.scheduler).Build(r.t.Context(), Request{Source: source})
		if err == nil {
			r.dev.FreeShader(shader)
		}
	})
	return err
}

// needsWorker reports whether building a shader starts one, and returns the build's error.
func (r *rig) needsWorker(source gpu.Source) (bool, error) {
	r.EndIdle()
	_, before := r.Status()
	err := r.build(source)
	_, after := r.Status()
	return after > before, err
}

// novelKernel is in no cache.
func novelKernel(functions, body string) gpu.Source {
	return gpu.Source{Kernel: fmt.Sprintf("#version 430\nlayout(local_size_x = 1) in; buffer B { vec4 v; };\n%s\nvoid main() { vec4 x = v + %d.0; %s v = x; }",
		functions, rand.IntN(1<<23), body)}
}

// doubling has functions that each call the one before twice.
func doubling(functions int) gpu.Source {
	text := "vec4 f0(vec4 x) { return sin(x.yzwx); }\n"
	for i := range functions {
		text += fmt.Sprintf("vec4 f%d(vec4 x) { return f%d(f%[2]d(x)); }\n", i+1, i)
	}
	return novelKernel(text, fmt.Sprintf("x = f%d(x);", functions))
}

func TestVerdictsOutlastTheServer(t *testing.T) {
	first, second := newRig(t, usual()), newRig(t, usual())
	for name, c := range map[string]struct {
		source gpu.Source
		says   string // in the error
	}{
		"a good kernel": {source: novelKernel("", "")},
		"a mistake":     {novelKernel("", "x = nothing;"), "nothing"},
		"a crash":       {novelKernel("", "x = x"+strings.Repeat("+x", 40_000)+";"), "the shader crashes the driver's compiler"},
	} {
		for _, r := range []*rig{first, second} {
			started, err := r.needsWorker(c.source)
			if started != (r == first) || (err == nil) != (c.says == "") || !strings.Contains(fmt.Sprint(err), c.says) {
				t.Errorf("%s, for the first time %t: a worker started %t, and the error is %v", name, r == first, started, err)
			}
		}
	}
}

func TestTheLimitOnMemoryIsAVerdictAndTheLimitOnTimeIsNot(t *testing.T) {
	check.Equal(t, "the defaults", usual(), Limits{wire.MaxCompileSeconds * time.Second, wire.MaxWorkerBytes, 2 << 30, wire.MaxRecompileMillis * time.Millisecond})
	small, hasty, source := usual(), usual(), doubling(22)
	small.Memory, hasty.Time = 256<<20, 100*time.Millisecond
	for limits, says := range map[Limits]string{small: "too much memory: it may have 256 MiB", hasty: "too long: it may use a processor for 100ms"} {
		r := newRig(t, limits)
		check.Mentions(t, r.build(source), protocol.CodeLimit, says)
		started, err := r.needsWorker(source)
		check.Mentions(t, err, protocol.CodeLimit, says)
		check.Equal(t, says+": a worker tries again", started, limits == hasty)
		check.OK(t, newRig(t, usual()).build(novelKernel("", "")))
	}
}

func TestABinaryPastItsLimitIsRefused(t *testing.T) {
	long := strings.Repeat("n", 1000) // Mesa's binary has the name of each element of an array of structs.
	source := novelKernel(fmt.Sprintf("struct S { float %s; }; uniform U { S s[4000]; }; buffer C { S c[1]; }; uniform U2 { S t[4000]; }; uniform U3 { S u[4000]; };", long),
		fmt.Sprintf("x += s[int(x.x)].%s + t[int(x.y)].%[1]s + u[int(x.z)].%[1]s;", long))
	check.Past(t, newRig(t, usual()).build(source), wire.MaxBinaryBytes)
}

// A driver with no cache stands for a full disk.
func TestCodeThatCannotBeHandedOverWithinTheLimitIsRefused(t *testing.T) {
	source, working := doubling(7), newRig(t, usual())
	t.Setenv("MESA_SHADER_CACHE_DISABLE", "true")
	check.Past(t, newRig(t, usual()).build(source), wire.MaxHandOverMillis)
	check.OK(t, working.build(source))
}

func TestASlowLinkIsPastTheLimitWhereTheServerWouldRepeatIt(t *testing.T) {
	limits := usual()
	limits.Recompile = time.Millisecond
	r := newRig(t, limits)
	r.recompiles, r.software = true, false
	check.Mentions(t, r.build(doubling(7)), protocol.CodeLimit, "machine code")
	r.recompiles = false
	check.OK(t, r.build(doubling(7)))
}

func TestClientsThatBringOneShaderTogetherShareAWorker(t *testing.T) {
	r, source := newRig(t, usual()), novelKernel("", "x = nothing;")
	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() {
			if _, ok := errors.AsType[*gpu.CompileError](r.build(source)); !ok {
				t.Error("a client has not got the compiler's log")
			}
		})
	}
	clients.Wait()
	_, started := r.Status()
	check.Equal(t, "workers", started, 1)
}

// removeCache tries again, since Mesa may add a file in the background meanwhile.
func removeCache(t *testing.T) {
	err := os.RemoveAll(string(OpenCache()))
	for errors.Is(err, syscall.ENOTEMPTY) {
		err = os.RemoveAll(string(OpenCache()))
	}
	check.OK(t, err)
}

func TestADamagedOrOutdatedVerdictIsJudgedAgain(t *testing.T) {
	r, source := newRig(t, usual()), novelKernel("", "")
	check.OK(t, r.build(source))
	key := r.verdicts.key(&source, nil)
	path := r.verdicts.path(key)
	for name, damage := range map[string]func(){
		"an empty file": func() { check.OK(t, os.Truncate(path, 0)) },
		"a changed byte": func() {
			file := check.Must(os.ReadFile(path))
			file[len(file)/2]++
			check.OK(t, os.WriteFile(path, file, 0o600))
		},
		"another driver's binary": func() {
			v := r.verdicts.find(key)
			v.Binary.Data[8]++ // in the hash of the driver's build
			r.verdicts.keep(key, v)
		},
		"an unknown format": func() { r.verdicts.keep(key, &verdict{Binary: gpu.Binary{Format: 1, Data: []byte{1}}}) },
		"no cache":          func() { removeCache(t) },
	} {
		damage()
		for _, want := range []bool{true, false} {
			started, err := r.needsWorker(source)
			check.OK(t, err)
			check.Equal(t, name+": a worker starts", started, want)
		}
	}
}

// olderDriver takes none of the workers' binaries.
type olderDriver struct{ gpu.Device }

func (d olderDriver) StartShader(source *gpu.Source) *gpu.Shader {
	foreign := *source
	foreign.Binary.Format++
	return d.Device.StartShader(&foreign)
}

func TestAfterADriverUpdateOnlyQuickShadersAreCompiled(t *testing.T) {
	r := newRig(t, usual())
	r.dev = olderDriver{r.dev}
	check.OK(t, r.build(novelKernel("", "")))
	check.Mentions(t, r.build(doubling(7)), protocol.CodeDevice, "has been updated", "gpusrv stop")
}

func TestTheCacheMayBeRemovedUnderAnIdleWorker(t *testing.T) {
	r := newRig(t, usual())
	check.OK(t, r.build(novelKernel("", "")))
	removeCache(t)
	check.OK(t, r.build(doubling(7)))
}

func TestACachePastItsLimitIsEmptied(t *testing.T) {
	r, source := newRig(t, usual()), novelKernel("", "")
	check.OK(t, r.build(source))
	filler := filepath.Join(OpenCache().driverFolder(), "filler")
	check.OK(t, os.WriteFile(filler, nil, 0o600))
	check.OK(t, os.Truncate(filler, wire.MaxShaderCacheBytes))

	next := newRig(t, usual())
	check.OK(t, next.build(novelKernel("", "")))
	check.Is(t, check.ErrorOf(os.Stat(filler)), os.ErrNotExist)
	started, err := next.needsWorker(source)
	check.OK(t, err)
	check.Equal(t, "the first verdict has gone too", started, true)
}

func TestTheCacheIsAFolderThatOnlyTheUserCanWrite(t *testing.T) {
	home, temporary := t.TempDir(), t.TempDir()
	t.Setenv("XDG_CACHE_HOME", home)
	t.Setenv("TMPDIR", temporary)
	for _, parent := range []string{home, temporary} {
		c := string(chooseCache())
		if !strings.HasPrefix(c, parent) {
			t.Fatalf("the cache is %q, and should be under %q", c, parent)
		}
		check.OK(t, os.Chmod(c, 0o777))
	}
	check.Equal(t, "the cache", chooseCache(), "")
}
