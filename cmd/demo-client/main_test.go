package main

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/server"
)

func TestCommandLine(t *testing.T) {
	t.Setenv("GPUSRV_SOCKET", gpusrvtest.NewServer(t, server.Options{}).Socket)
	t.Chdir(t.TempDir())
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	const box = "/usr/share/assimp/models/glTF2/BoxTextured-glTF/BoxTextured.gltf"
	shader := []byte("void mainImage(out vec4 c, vec2 p) { c = vec4(iTime); }")
	for name, data := range map[string][]byte{"a.png": picture.Bytes(), "a.frag": shader, "bad\x1b[2J": []byte("text")} {
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	out := filepath.Join(t.TempDir(), "out.png")
	for _, test := range []struct {
		args string
		code int
		says string
	}{
		{"gallery . --mipmaps", 0, `warning: load bad\x1b[2J: `},
		{"--frames 2 view a.png --poke 1,2,3,4 --out " + out, 0, "2 frames in "},
		{"churn --cycles 3", 0, "3 cycles in "},
		{"text Hello --size 20 --frames 1", 0, "1 frames in "},
		{"text Hello --font a.png", 1, "load a.png: "},
		{"text Hello --size 0", 2, "more than 0"},
		{"model " + box + " --frames 2", 0, "2 frames in "},
		{"model " + box + " --frames 2 --window", 0, "2 frames in "},
		{"model a.png", 1, "load a.png: not a glTF file"},
		{"shader a.frag --frames 2 --window", 0, "2 frames in "},
		{"shader missing.frag", 1, "missing.frag: no such file"},
		{"embed --token 12", 1, "32 hexadecimal digits"},
		{"embed --publish --window", 2, "cannot go with --window"},
		{"gallery missing", 1, "missing: no such file"},
		{"view missing.png", 1, "missing.png: no such file"},
		{"view a.png --poke 6,6,3,3", 1, "outside the 8×8 picture"},
		{"view a.png --poke=-1,0,3,3", 1, "outside the 8×8 picture"},
		{"view a.png --out missing/out.png", 1, "missing/out.png"},
		{"view a.png --socket missing", 1, "no server answers"},
		{"view a.png --poke 1,2,3", 2, "X,Y,W,H"},
		{"view a.png --poke 1,2,0,4", 2, "at least 1"},
		{"view a.png --frames 0", 2, "at least 1"},
		{"churn --cycles -1", 2, "at least 1"},
		{"view", 2, "--help"},
		{"nonsense", 2, "unknown command"},
		{"", 2, "name a scene"},
	} {
		expect(t, test.args, test.code, test.says)
	}

	saved, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	frame, err := png.Decode(bytes.NewReader(saved))
	if err != nil {
		t.Fatal(err)
	}
	for at, want := range map[image.Point]color.RGBA{{1, 2}: {R: 255, A: 255}, {3, 5}: {R: 255, A: 255}, {4, 5}: {A: 255}, {3, 6}: {A: 255}} {
		if got := color.RGBAModel.Convert(frame.At(at.X, at.Y)); got != want {
			t.Errorf("%v is %v, want %v", at, got, want)
		}
	}
}

// expect runs the command, and checks its exit code and what it prints.
func expect(t *testing.T, args string, wantCode int, says string) {
	t.Helper()
	var printed strings.Builder
	root := rootCommand()
	root.SetArgs(strings.Fields(args))
	root.SetOut(&printed)
	root.SetErr(&printed)
	if code := cli.Run(root); code != wantCode || !strings.Contains(printed.String(), says) {
		t.Errorf("%s: exit %d with %q, want %d with %q", args, code, &printed, wantCode, says)
	}
}
