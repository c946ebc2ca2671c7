package gltf

import (
	"bytes"
	"encoding/base64"
	"image"
	"log/slog"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu/fault"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/server"
)

func TestRecoverAModelUnlessItsFileHasChanged(t *testing.T) {
	var faults fault.Injector
	c := servertest.NewServer(t, server.Options{Device: "software", Wrap: &faults, Logger: slog.New(slog.DiscardHandler)}).Connect(t, client.Options{})
	var scenes [2]*client.Scene
	for i := range scenes {
		files := texturedQuad("", "", "")
		inside := "data:;base64," + base64.StdEncoding.EncodeToString(files["texels.png"].Data)
		files["model"].Data = bytes.Replace(files["model"].Data, []byte("texels.png"), []byte(inside), 1)
		model := check.Must(LoadFS(c, files, "model"))
		scenes[i] = check.Must(c.NewScene())
		defer scenes[i].Release()
		model.AddTo(scenes[i].Root().SetCamera(client.Camera{Viewport: client.XYWH(0, 0, 32, 32), View: client.Identity(), Projection: client.Orthographic(client.Pt(2, 2), -1, 1)}))
		model.Release()
		if i == 1 { // as many vertices, with other numbers
			files["model"].Data = bytes.Replace(files["model"].Data, []byte(`"TEXCOORD_0"`), []byte(`"NORMAL":0,"TEXCOORD_0"`), 1)
		}
		check.OK(t, scenes[i].Commit())
	}
	draw := func() image.Image {
		target := check.Target(c, 32, 32)
		defer target.Release()
		target.Canvas().DrawScene(scenes[0])
		return check.Must(target.Image())
	}
	before := draw()
	faults.Lose()
	check.OK(t, c.Finish())
	check.Equal(t, "the same pixels", bytes.Equal(check.Copy(draw()).Pix, check.Copy(before).Pix), true)
	check.Is(t, scenes[1].Lost(), client.ErrLost)
	checkErrorContains(t, "a changed model", scenes[1].Lost(), "has changed")
}
