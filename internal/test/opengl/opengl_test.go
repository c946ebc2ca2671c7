// Package opengl runs the C tests in libgl/test, with the sanitizers, against real servers.
package opengl

import (
	"bufio"
	"context"
	"fmt"
	"image/color"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/gpu/fault"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/server"
)

const vendorVariable = "__EGL_VENDOR_LIBRARY_FILENAMES"

// built is the folder of the library and the test program. $GPUSRV_TEST_LIBGL names one that has them already.
func built() string {
	if folder := os.Getenv("GPUSRV_TEST_LIBGL"); folder != "" {
		return folder
	}
	return check.Must(filepath.Abs("../../../bin/check"))
}

func vendorFile() string { return filepath.Join(built(), "gpusrv_egl.json") }

// The servers here, and their workers, start with only our own library in their environment.
func TestMain(m *testing.M) {
	if os.Getenv("GPUSRV_TEST_LIBGL") == "" {
		if output, err := exec.Command("make", "-s", "-C", "../../../libgl", "check", "OUT="+built()).CombinedOutput(); err != nil {
			fmt.Fprintf(os.Stderr, "%s%v\n", output, err)
			os.Exit(1)
		}
	}
	_ = os.Setenv(vendorVariable, vendorFile())
	os.Exit(m.Run())
}

// program is a running C test.
type program struct {
	t      *testing.T
	cmd    *exec.Cmd
	input  io.Writer
	output *bufio.Scanner
}

func start(t *testing.T, socket, name string) *program {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, filepath.Join(built(), "libgl-test"), name)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GPUSRV_SOCKET="+socket, "GPUSRV_NO_START=1", vendorVariable+"="+vendorFile()), t.Output()
	p := &program{t, cmd, check.Must(cmd.StdinPipe()), bufio.NewScanner(check.Must(cmd.StdoutPipe()))}
	check.OK(t, cmd.Start())
	return p
}

// meet calls meanwhile once the program waits in its function of that name, and then lets it go on.
func (p *program) meet(meanwhile func()) {
	if !p.output.Scan() {
		p.t.Fatal("the program has ended:", p.cmd.Wait())
	}
	meanwhile()
	check.Must(io.WriteString(p.input, "\n"))
}

func (p *program) wait() { check.OK(p.t, p.cmd.Wait()) }

// run runs C tests, after each of which the server must hold nothing.
func run(t *testing.T, opts server.Options, names ...string) {
	srv := servertest.NewServer(t, opts)
	watcher := srv.Connect(t, client.Options{})
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			start(t, srv.Socket, name).wait()
			check.Empty(t, watcher)
		})
	}
}

func TestLibrary(t *testing.T) {
	run(t, server.Options{}, "arrays", "textures", "large", "mapping", "zeros", "feedback", "frames", "errors", "steady", "verdicts", "threads", "fork",
		"syncs", "images", "formats", "clipping", "levels")
}

// lacking is a device without some of its extensions.
type lacking struct {
	gpu.Device
	extensions []string
}

func (d lacking) Info() gpu.Info {
	info := d.Device.Info()
	info.Extensions = slices.DeleteFunc(slices.Clone(info.Extensions), func(name string) bool { return slices.Contains(d.extensions, name) })
	return info
}

func without(extensions ...string) server.Options {
	return server.Options{Wrap: gpu.WrapFunc(func(d gpu.Device) gpu.Device { return lacking{d, extensions} })}
}

// llvmpipe then takes the ways of a GPU.
func TestPixelsThroughBuffers(t *testing.T) {
	run(t, without("GL_MESA_pack_invert"), "arrays", "mapping", "textures", "large", "zeros", "frames", "formats")
}

func TestOnlyTheDevicesFormatsAreOffered(t *testing.T) {
	run(t, without("GL_KHR_texture_compression_astc_ldr", "GL_EXT_texture_sRGB_R8"), "lacking")
}

func TestTheQuotaIsOutOfMemory(t *testing.T) { run(t, server.Options{Quota: 20 << 20}, "quota") }

func TestWithNoServerThereIsNoDisplay(t *testing.T) {
	start(t, filepath.Join(t.TempDir(), "socket"), "absent").wait()
}

func TestAResetLosesContexts(t *testing.T) {
	var faults fault.Injector
	srv := servertest.NewServer(t, server.Options{Wrap: &faults})
	p := start(t, srv.Socket, "loss")
	p.meet(faults.Lose)
	p.meet(func() { srv.Connect(t, client.Options{}) })
	p.wait()
	check.Equal(t, "devices", faults.Opened(), 2)
}

func TestNeighboursShareProgramsAndNoState(t *testing.T) {
	srv := servertest.NewServer(t, server.Options{})
	native := srv.Connect(t, client.Options{})
	first, second := start(t, srv.Socket, "neighbour"), start(t, srv.Socket, "neighbour")
	for round := range 3 {
		first.meet(func() {
			second.meet(func() {
				if round == 0 {
					programs := check.Must(native.Stats()).Kinds["program"]
					check.Equal(t, "programs", programs.Resources, 1)
					check.Equal(t, "their logical bytes", programs.LogicalBytes, 2*programs.PhysicalBytes)
				}
				drawNatively(t, native, round)
			})
		})
	}
	first.wait()
	second.wait()
}

func drawNatively(t *testing.T, c *client.Conn, seed int) {
	picture := check.Noise(seed, 201, 7)
	texture := check.Texture(c, picture)
	defer texture.Release()
	check.Shows(t, texture, picture, 0)
	check.Shows(t, check.Drawn(t, c, 201, 7, func(canvas *client.Canvas) { canvas.DrawImage(texture, client.ImageOptions{}) }), picture, 1)
	pipeline := check.Covering(t, c, check.TintFragment)
	check.Shows(t, check.Rendered(t, c, 4, 4, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.Draw(check.ThreeVertices)
	}), check.Filled(4, 4, color.RGBA{R: 255, A: 255}), 0)
}

func TestTheServerNeverLoadsTheLibrary(t *testing.T) {
	servertest.NewServer(t, server.Options{})
	if maps := string(check.Must(os.ReadFile("/proc/self/maps"))); strings.Contains(maps, "libEGL_gpusrv") || !strings.Contains(maps, "libEGL_") {
		t.Error("the server has loaded our library, or no other")
	}
}
