package client_test

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

func labelsOf(c *client.Conn) string {
	var labels []string
	for _, r := range check.Must(c.Resources(check.Must(c.Stats()).Clients[0].ID, 0, 0)).Resources {
		if r.Label != "" {
			labels = append(labels, r.Kind+":"+r.Label)
		}
	}
	slices.Sort(labels)
	return strings.Join(labels, " ")
}

func TestLabelsComeBackAfterARecovery(t *testing.T) {
	r := relayed(t)
	c, picture := r.Conn, check.Noise(1, 16, 16)
	texture, win, stream := reloadable(t, c, picture), check.Must(c.NewWindow(client.WindowOptions{})), check.Must(c.NewStream(image.Pt(4, 4), client.StreamOptions{}))
	defer win.Close()
	check.OK(t, win.SetLabel("a"))
	for _, res := range []interface {
		SetLabel(string) error
		Release()
	}{
		texture, stream, listOf(t, c, texture), check.GoFont(t, c), check.Must(c.NewScene()), check.Must(c.StorePath(check.Ring(20, 20, 12, 9))),
		check.Must(client.NewVector[float32](c, 4, client.ArrayOptions{})),
	} {
		defer res.Release()
		check.OK(t, res.SetLabel("a"))
	}
	lost := check.Must(c.LoadTexture(client.Reader("private.png", bytes.NewReader(check.PNG(picture))), client.TextureOptions{}))
	defer lost.Release()
	check.OK(t, lost.SetLabel("z"))
	const want = "array:a display list:a font:a path:a scene:a texture:a texture:a texture:z window:a"
	check.Equal(t, "labels", labelsOf(c), want)
	r.crash()
	check.OK(t, lost.SetReload(func() (image.Image, error) { return picture, nil }))
	check.Equal(t, "labels afterwards", labelsOf(c), want)
}

func TestNoFilesNameBecomesALabel(t *testing.T) {
	c, dir := gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{}), t.TempDir()
	picture, numbers := filepath.Join(dir, "payslip.png"), filepath.Join(dir, "salaries.npy")
	check.OK(t, os.WriteFile(picture, check.PNG(check.Noise(1, 4, 4)), 0o600))
	array := check.Must(client.NewArray[float32](c, client.Dims{4}, client.ArrayOptions{}))
	defer array.Release()
	check.OK(t, array.SaveNPY(numbers, client.NPYOptions{}))
	defer check.Must(c.LoadImage(picture)).Release()
	defer check.Must(client.LoadNPY[float32](c, numbers, client.ArrayOptions{})).Release()
	defer check.Must(c.LoadFont(client.File(check.MonoFontFile), client.FontOptions{})).Release()
	check.Equal(t, "labels", labelsOf(c), "")
}

func ExampleTexture_SetLabel() {
	c, stop := embedded()
	defer stop()
	backdrop := must(c.NewTarget(image.Pt(640, 480), client.TargetOptions{}))
	defer backdrop.Release()
	_ = backdrop.SetLabel("backdrop")

	for _, app := range must(c.Stats()).Clients {
		for _, r := range must(c.Resources(app.ID, 0, 10)).Resources {
			fmt.Printf("%s %q %v: %d bytes\n", r.Kind, r.Label, r.Shape, r.Bytes)
		}
	}
	// Output: target "backdrop" [640 480]: 1228800 bytes
}
