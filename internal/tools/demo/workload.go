package demo

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"os"
	"strings"

	"github.com/gpusrv/gpusrv/client"
)

// Workload is what one app of `gpusrv compare` loads and draws.
type Workload struct {
	App    int      // chooses the app's own content
	Unique int64    // bytes of that content; see UniqueBytes
	Meshes int      // chooses the meshes: equal numbers give equal ones
	Model  string   // a glTF file, or "" for none
	Assets []string // image files
}

// A workload's file is its numbers and then its paths, with NUL between them:
// that is the one byte that no path holds.
const workloadNumbers = "%d %d %d"

// Save writes w to a file for RunWorkload.
func (w Workload) Save(path string) error {
	fields := append([]string{fmt.Sprintf(workloadNumbers, w.App, w.Unique, w.Meshes), w.Model}, w.Assets...)
	return os.WriteFile(path, []byte(strings.Join(fields, "\x00")), 0o600)
}

func readWorkload(path string) (Workload, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Workload{}, err
	}
	fields := strings.Split(string(data), "\x00")
	if len(fields) < 2 {
		return Workload{}, fmt.Errorf("%s is not a workload", path)
	}
	w := Workload{Model: fields[1], Assets: fields[2:]}
	if _, err := fmt.Sscanf(fields[0], workloadNumbers, &w.App, &w.Unique, &w.Meshes); err != nil {
		return Workload{}, fmt.Errorf("%s is not a workload: %w", path, err)
	}
	return w, nil
}

// The frame shows the assets and a line of text above a band, which has the meshes on the left,
// the model in the middle and the app's own content on the right.
const (
	textTop    = 452
	bandTop    = 480
	bandMargin = 8
	bandHeight = FrameHeight - bandTop - 2*bandMargin
	bandWidth  = (FrameWidth-bandHeight)/2 - 2*bandMargin
)

// workloadScene draws everything in a Workload, in every frame.
type workloadScene struct {
	sprites []client.Sprite
	meshes  []*client.Geometry
	model   *modelScene
	caption string
}

func newWorkloadScene(c *client.Conn, w Workload) (*workloadScene, error) {
	own, err := newUnique(c, w.App, w.Unique)
	if err != nil {
		return nil, err
	}
	meshes, err := newRosettes(c, w.Meshes)
	if err != nil {
		return nil, err
	}
	assets, errs := loadFiles(c, w.Assets, client.TextureOptions{})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	sprites := arrange(assets, client.XYWH(bandMargin, bandMargin, FrameWidth-2*bandMargin, textTop-bandMargin), 0.04)
	sprites = append(sprites, arrange(own, client.XYWH(FrameWidth-bandMargin-bandWidth, bandTop+bandMargin, bandWidth, bandHeight), 0.04)...)
	var model *modelScene
	if w.Model != "" {
		model, err = newModelScene(c, w.Model, client.Pt(bandHeight, bandHeight))
		if err != nil {
			return nil, err
		}
	}
	return &workloadScene{sprites, meshes, model, fmt.Sprintf("App %d shows %d images, %d meshes, and %d textures of its own.", w.App+1, len(assets), len(meshes), len(own))}, nil
}

func (*workloadScene) Size() image.Point { return image.Pt(FrameWidth, FrameHeight) }

func (s *workloadScene) Draw(cv *client.Canvas, frame int) {
	if s.model != nil {
		s.model.turnTo(frame) // first, since a commit ends the frame's draw list
	}
	cv.Clear(backdrop())
	cv.Clip(client.XYWH(0, bandTop, FrameWidth, FrameHeight-bandTop)).Clear(color.RGBA{0x1d, 0x24, 0x33, 0xff})
	cv.DrawImages(s.sprites)
	cv.DrawText(s.caption, client.TextOptions{At: client.Pt(0, textTop+4), Width: FrameWidth, Align: client.AlignCenter})
	for i, cell := range cells(client.XYWH(bandMargin, bandTop+bandMargin, bandWidth, bandHeight), len(s.meshes)) {
		radius := (cell.Max.X - cell.Min.X) / 2
		place := client.Rotate(float64(frame) / 50).Then(client.Scale(radius, radius)).Then(client.Translate(cell.Min.X+radius, cell.Min.Y+radius))
		cv.Transform(place).DrawGeometry(s.meshes[i], client.DrawGeometryOptions{})
	}
	if s.model != nil {
		cv.Transform(client.Translate((FrameWidth-bandHeight)/2, bandTop+bandMargin)).DrawScene(s.model.scene)
	}
}
