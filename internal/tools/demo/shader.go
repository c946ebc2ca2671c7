package demo

import (
	"fmt"
	"image"
	"image/color"
	"io"
	"os"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// Shader runs a fragment shader over the frame: a GLSL main, or Shadertoy's mainImage.
type Shader struct {
	pipeline *client.Pipeline
	uniforms map[string]string

	inWindow  bool
	now, last time.Duration
	// These are in pixels.
	size, pointer    client.Point
	dragged, pressed client.Point // as Shadertoy has them, from the bottom left
	scale            float32
	down, clicked    bool
}

var _ Interactive = (*Shader)(nil)

// NewShader compiles the shader at path.
func NewShader(c *client.Conn, path string) (*Shader, error) {
	const most = 16 << 20 // well past the server's limit, so the server refuses a file that is cut here
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, most))
	if err != nil {
		return nil, err
	}
	f := adapt(string(text))
	program, err := c.NewProgram(client.ProgramOptions{Vertex: coverFrame, Fragment: f.source})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defer program.Release()
	// Such shaders write arbitrary alpha, so the blend keeps the frame's.
	opaque := &client.BlendState{Color: client.Equation{Src: client.FactorOne}, Alpha: client.Equation{Dst: client.FactorOne}}
	pipeline, err := c.NewPipeline(program, client.PipelineOptions{Blend: opaque})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Shader{pipeline: pipeline, uniforms: f.uniforms, size: client.Pt(FrameWidth, FrameHeight), scale: 1}, nil
}

// Size implements Scene.
func (*Shader) Size() image.Point { return image.Pt(FrameWidth, FrameHeight) }

// Draw implements Scene. Off screen, a frame is a sixtieth of a second.
func (s *Shader) Draw(cv *client.Canvas, frame int) {
	if !s.inWindow {
		s.now = time.Duration(frame) * time.Second / 60
	}
	// The signs of iMouse's z and w say that the button is down, and that it has just gone down.
	sign := map[bool]float32{true: 1, false: -1}
	now, size := [4]float32{float32(s.now.Seconds())}, [4]float32{s.size.X, s.size.Y, 1}
	values := map[string][4]float32{
		"time": now, "resolution": size, "mouse": {s.pointer.X, s.pointer.Y},
		"iTime": now, "iResolution": size, "iTimeDelta": {float32((s.now - s.last).Seconds())}, "iFrame": {float32(frame)},
		"iMouse": {s.dragged.X, s.dragged.Y, sign[s.down] * s.pressed.X, sign[s.clicked] * s.pressed.Y},
	}
	s.last, s.clicked = s.now, false

	cv.Clear(color.Black)
	cv.Render(client.PassOptions{}, func(p *client.Pass) {
		p.SetPipeline(s.pipeline)
		for name, value := range values {
			switch kind := s.uniforms[name]; kind {
			case "int":
				p.SetInts(name, int32(value[0]))
			case "float":
				p.SetFloats(name, value[0])
			case "vec2", "vec3", "vec4":
				p.SetFloats(name, value[:kind[3]-'0']...)
			}
		}
		p.Draw(client.DrawOptions{Count: 3})
	})
}

// MinSize implements Interactive.
func (*Shader) MinSize() image.Point { return image.Pt(64, 64) }

// Handle implements Interactive.
func (s *Shader) Handle(win *client.Window, ev client.Event) {
	switch ev := ev.(type) {
	case client.ResizeEvent:
		s.size, s.scale = client.Pt(ev.Size.X*ev.Scale, ev.Size.Y*ev.Scale), ev.Scale
	case client.FrameEvent:
		s.inWindow, s.now, s.size = true, ev.Time, client.Pt(float32(ev.Pixels.X), float32(ev.Pixels.Y))
		win.RequestFrame()
	case client.MoveEvent:
		s.point(ev.Pos)
	case client.ButtonEvent:
		if ev.Button == client.ButtonLeft {
			s.down = ev.Down
			s.point(ev.Pos)
			if ev.Down {
				s.pressed, s.clicked = s.dragged, true
			}
		}
	}
}

func (s *Shader) point(at client.Point) {
	s.pointer = client.Pt(at.X*s.scale, at.Y*s.scale)
	if s.down {
		s.dragged = client.Pt(s.pointer.X, s.size.Y-s.pointer.Y)
	}
}
