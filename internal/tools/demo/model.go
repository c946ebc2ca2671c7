package demo

import (
	"image"
	"image/color"
	"math"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

const (
	orbitTime   = 16 * time.Second
	dragRadians = 0.008 // for each unit that the pointer moves
	zoomNotch   = 1.15
)

// Model shows a glTF model. In a window it orbits, and can be dragged and zoomed.
type Model struct {
	view     *modelScene
	inWindow bool
	orbiting time.Time // when the orbit started; zero while the model is dragged
	pointer  client.Point
}

var _ Interactive = (*Model)(nil)

// modelBackdrop contrasts with black and with white, which is glTF's default for lines and points.
func modelBackdrop() color.RGBA { return color.RGBA{0x5c, 0x6b, 0x84, 0xff} }

// NewModel loads the model at path.
func NewModel(c *client.Conn, path string) (*Model, error) {
	s, err := newModelScene(c, path, client.Pt(FrameWidth, FrameHeight))
	if err != nil {
		return nil, err
	}
	s.scene.Root().Insert(0).SetDrawing(func(cv *client.Canvas) {
		const side = 1 << 15 // larger than any window
		cv.FillRect(client.XYWH(0, 0, side, side), modelBackdrop())
	})
	return &Model{view: s}, s.commit()
}

// Empty reports whether the model has nothing to draw.
func (m *Model) Empty() bool { return m.view.half == client.Vec3{} }

// Size implements Scene.
func (*Model) Size() image.Point { return image.Pt(FrameWidth, FrameHeight) }

// Draw implements Scene.
func (m *Model) Draw(cv *client.Canvas, frame int) {
	if !m.inWindow {
		m.view.turnTo(frame)
	}
	cv.DrawScene(m.view.scene)
}

// Graph implements Retained.
func (m *Model) Graph() *client.Scene { return m.view.scene }

// MinSize implements Interactive.
func (*Model) MinSize() image.Point { return image.Pt(64, 64) }

// Handle implements Interactive.
func (m *Model) Handle(_ *client.Window, ev client.Event) {
	s := m.view
	switch ev := ev.(type) {
	case client.ResizeEvent:
		s.size = ev.Size
		if !m.inWindow {
			m.inWindow = true
			m.orbit(true)
		}
	case client.ButtonEvent:
		if ev.Button != client.ButtonLeft {
			return
		}
		m.pointer = ev.Pos
		m.orbit(!ev.Down)
	case client.MoveEvent:
		if !m.orbiting.IsZero() {
			return
		}
		s.yaw += dragRadians * float64(ev.Pos.X-m.pointer.X)
		s.pitch = min(max(s.pitch+dragRadians*float64(ev.Pos.Y-m.pointer.Y), -math.Pi/2), math.Pi/2)
		m.pointer = ev.Pos
	case client.ScrollEvent:
		s.zoom = min(max(s.zoom*float32(math.Pow(zoomNotch, -float64(ev.Delta.Y))), 0.2), 50)
	default:
		return
	}
	_ = s.commit() // This fails only if the connection has ended, which ends the window's events.
}

// orbit starts or stops the server's animation, from the angle that it has reached.
func (m *Model) orbit(on bool) {
	if !m.orbiting.IsZero() {
		m.view.yaw += 2 * math.Pi * time.Since(m.orbiting).Seconds() / orbitTime.Seconds()
	}
	var motion client.Motion
	m.orbiting = time.Time{}
	if on {
		m.orbiting, motion = time.Now(), spin(client.V3(0, 1, 0), orbitTime)
	}
	m.view.turntable.SetMotion(motion)
}

// spin returns an endless rotation about the origin.
func spin(axis client.Vec3, period time.Duration) client.Motion {
	return client.Motion{Timing: client.Timing{Duration: period, Repeat: client.Forever}, To: client.Pose{Angle: 2 * math.Pi}, Axis: axis}
}
