package gpuplot_test

import (
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	// The gallery imports these, which go.mod must therefore provide.
	_ "gonum.org/v1/gonum/mat"
	_ "gonum.org/v1/plot/cmpimg"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

const testdata = "github.com/gpusrv/gpusrv/adapters/gpuplot/testdata/"

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var errorTexts strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "CGO_ENABLED=0"), &errorTexts
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &errorTexts)
	}
	return strings.TrimSpace(string(out))
}

// buildGallery makes a program of the Example functions in gonum's source. An overlay puts their
// files in this module, unchanged but for importing testdata/vgimg in place of the real one.
func buildGallery(t *testing.T, source string) (program string) {
	dir, overlay := t.TempDir(), map[string]string{}
	add := func(path, code string) {
		file := filepath.Join(dir, fmt.Sprint(len(overlay), ".go"))
		check.OK(t, os.WriteFile(file, []byte(code), 0o600))
		overlay[filepath.Join("testdata/gallery", path)] = file
	}
	example := regexp.MustCompile(`(?ms)^func (Example\w*)\(\) \{$.*?^\}$`)
	var imports, entries strings.Builder
	// The examples of the other packages are about file formats and vgimg's options.
	for _, pkg := range []string{".", "palette", "palette/moreland", "plotter", "plotutil", "text", "vg"} {
		name := filepath.Base(filepath.Join("plot", pkg))
		fmt.Fprintf(&imports, "import %s %q\n", name, testdata+"gallery/"+name)
		paths := check.Must(filepath.Glob(filepath.Join(source, pkg, "*example_test.go")))
		if pkg == "plotter" { // whose examples take their data from these
			for _, file := range []string{"field_test.go", "heat_test.go", "volcano_data_test.go"} {
				paths = append(paths, filepath.Join(source, pkg, file))
			}
		}
		for _, path := range paths {
			code := strings.ReplaceAll(string(check.Must(os.ReadFile(path))), "gonum.org/v1/plot/vg/vgimg", testdata+"vgimg")
			add(filepath.Join(name, strings.TrimSuffix(filepath.Base(path), "_test.go")+".go"), code)
			for _, m := range example.FindAllStringSubmatch(code, -1) {
				if !strings.Contains(m[0], "http.Get") { // one downloads a font
					fmt.Fprintf(&entries, "\"%[1]s.%[2]s\": %[1]s.%[2]s,\n", name, m[1])
				}
			}
		}
	}
	add("main.go", fmt.Sprintf("package main\n%simport %q\nfunc main() { vgimg.Run(map[string]func(){\n%s}) }", &imports, testdata+"vgimg", &entries))
	config, program := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "gallery")
	check.OK(t, os.WriteFile(config, check.Must(json.Marshal(map[string]map[string]string{"Replace": overlay})), 0o600))
	run(t, ".", "go", "build", "-buildvcs=false", "-overlay", config, "-o", program, "./testdata/gallery")
	return program
}

func readPNG(path string) *image.RGBA {
	file := check.Must(os.Open(path))
	defer file.Close()
	return check.Copy(check.Must(png.Decode(file)))
}

// nearestBetween returns the picture nearest to m in which each value is between a's and b's.
// Package vgimg's anti-aliasing doubles where a stroke overlaps itself and along the top and left
// of the picture, and leaves out the edges of images. These fade at a higher resolution, but so
// does the seam between two fills, which both sides have.
// As in worst, the race detector would only slow it.
//
//go:norace
func nearestBetween(m, a, b *image.RGBA) *image.RGBA {
	near := image.NewRGBA(m.Rect)
	for i, v := range m.Pix {
		near.Pix[i] = min(max(v, min(a.Pix[i], b.Pix[i])), max(a.Pix[i], b.Pix[i]))
	}
	return near
}

// With -artifacts, the pictures are kept.
func TestGonumsExamplesMatchVgimg(t *testing.T) {
	source := run(t, ".", "go", "list", "-m", "-f", "{{.Dir}}", "gonum.org/v1/plot")
	work, out := t.TempDir(), t.ArtifactDir()
	check.OK(t, os.CopyFS(filepath.Join(work, "testdata"), os.DirFS(filepath.Join(source, "plotter/testdata"))))
	gallery, socket := buildGallery(t, source), e2e.Socket(t)
	t.Chdir("../..") // the core module, which can build the server
	// An embedded server would be under the race detector, which doubles the time.
	e2e.Serve(t, e2e.Binaries(t), socket)
	run(t, work, gallery, socket, out)

	for name, within := range map[string]tolerance{"shapes": shapes, "text": text, "whole": whole} {
		paths := check.Must(filepath.Glob(filepath.Join(out, "*."+name+".vgimg.png")))
		check.Equal(t, "pictures", len(paths), 58)
		for _, path := range paths {
			path = strings.TrimSuffix(path, ".vgimg.png")
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				got, want := readPNG(path+".gpuplot.png"), readPNG(path+".vgimg.png")
				if name == "shapes" {
					want = nearestBetween(got, want, readPNG(path+".fine.png"))
				}
				within := within
				if filepath.Base(path) == "plotter.ExampleContour-0.shapes" {
					within.levels = 42 // a loop much smaller than a pixel is a dot, which vgimg drops
				}
				within.check(t, got, want)
			})
		}
	}
}

// The page's code is marked "golang" since the core module, which checks "go", cannot import gonum.
func TestTheManualsProgramBuilds(t *testing.T) {
	page, dir := check.Must(os.ReadFile("../../docs/gonum-plot.md")), t.TempDir()
	code := regexp.MustCompile("(?s)```golang\n(.*?)```").FindSubmatch(page)[1]
	check.OK(t, os.WriteFile(filepath.Join(dir, "main.go"), code, 0o600))
	run(t, ".", "go", "build", "-o", os.DevNull, filepath.Join(dir, "main.go"))
}
