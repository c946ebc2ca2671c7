package soak

import (
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// folder has the socket, the files that all applications load, and the epoch.
type folder string

const (
	iconCount, iconSide = 6, 24
	labelCount          = 8
	side                = 96 // of targets and windows
)

func (f folder) socket() string     { return filepath.Join(string(f), "socket") }
func (f folder) epochFile() string  { return filepath.Join(string(f), "epoch") }
func (f folder) icon(i int) string  { return filepath.Join(string(f), fmt.Sprint("icon", i, ".png")) }
func (f folder) label(i int) string { return filepath.Join(string(f), fmt.Sprint("label", i)) }

// epoch is odd while one server lives, and even from just before its death until the next listens.
func (f folder) epoch() int {
	return check.Must(strconv.Atoi(string(check.Must(os.ReadFile(f.epochFile())))))
}

func iconPicture(i int) *image.RGBA { return check.Noise(100+i, iconSide, iconSide) }

func drawLabel(cv *client.Canvas, i int) {
	cv.Clear(color.White)
	cv.DrawText(fmt.Sprint("Soak ", i*7919, " gq"), client.TextOptions{At: client.Pt(2, 2), Size: float32(10 + 3*i), Width: side})
	cv.Fill(client.Circle(client.Pt(70, 70), float32(5+2*i)), client.FillOptions{})
}

// furnish writes the files. Text and curves have no model on the CPU, so theirs is what a server
// draws when it is left in peace.
func (f folder) furnish(t *testing.T, c *client.Conn) {
	defer c.Close()
	for i := range iconCount {
		check.OK(t, os.WriteFile(f.icon(i), check.PNG(iconPicture(i)), 0o600))
	}
	target := check.Target(c, side, side)
	defer target.Release()
	for i := range labelCount {
		drawLabel(target.Canvas(), i)
		check.OK(t, os.WriteFile(f.label(i), check.Copy(check.Must(target.Image())).Pix, 0o600))
	}
}
