package xtest

import (
	"image"
	"image/color"
	"testing"
)

func TestFindAndScreenshot(t *testing.T) {
	d, err := Start(Options{Size: image.Pt(400, 300), WindowManager: true})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	if got := d.Run(t, "xdotool", "getdisplaygeometry"); got != "400 300" {
		t.Errorf("the display measures %s", got)
	}
	app := d.Command("xmessage", "-title", "a (test)", "-geometry", "120x80+50+60", "-bg", "#336699", "-buttons", "", " ")
	if err := app.Start(); err != nil {
		t.Fatal(err)
	}
	m := d.Screenshot(t, d.Find(t, "a (test)"))
	if m.Bounds() != image.Rect(0, 0, 120, 80) {
		t.Errorf("the screenshot covers %v", m.Bounds())
	}
	for _, at := range []image.Point{{0, 0}, {119, 79}} {
		if got := color.RGBAModel.Convert(m.At(at.X, at.Y)); got != (color.RGBA{0x33, 0x66, 0x99, 0xff}) {
			t.Errorf("the pixel at %v is %v", at, got)
		}
	}

	d.Close()
	_ = app.Wait() // it has been killed
	if d.Command("xdotool", "version").Run() == nil {
		t.Error("a program ran against a closed display")
	}
}
