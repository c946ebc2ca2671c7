package demo

import (
	"math"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gltf"
)

const (
	firstYaw, firstPitch = -0.5, 0.35 // These angles show the front, the right and the top.
	slope                = 0.25       // the tangent of half the vertical field of view
	filled               = 0.94       // the fraction of the frame that the model fills at its widest
)

// modelScene is a scene with one model, which is scaled to a radius of 1. The model rotates, and the camera and the lights
// are fixed.
type modelScene struct {
	scene             *client.Scene
	camera, turntable *client.Node
	half              client.Vec3 // the half extents of the scaled model's bounding box

	size       client.Point
	yaw, pitch float64
	zoom       float32
}

func newModelScene(c *client.Conn, path string, size client.Point) (*modelScene, error) {
	model, err := gltf.Load(c, path)
	if err != nil {
		return nil, err
	}
	defer model.Release()
	s := &modelScene{size: size, yaw: firstYaw, pitch: firstPitch, zoom: 1}
	s.scene, err = c.NewScene()
	if err != nil {
		return nil, err
	}
	s.camera = s.scene.Root().Add()
	addLights(s.camera)
	s.turntable = s.camera.Add()

	lo, hi := model.Bounds()
	half := hi.Sub(lo).Mul(0.5)
	scale := 1 / max(half.Len(), 1e-9)
	if half == (client.Vec3{}) { // one point, or none
		scale = 1
	}
	s.half = half.Mul(scale)
	model.AddTo(s.turntable).SetMatrix(client.Translate3D(lo.Add(half).Mul(-1)).Then(client.Scale3D(client.V3(scale, scale, scale))))
	return s, s.commit()
}

// addLights adds lights that are dim enough for a white model to show against white.
func addLights(camera *client.Node) {
	camera.Add().SetLight(client.Light{Kind: client.LightAmbient, Intensity: 0.25})
	camera.Add().SetLight(client.Light{Direction: client.V3(0.45, -0.65, -0.6), Intensity: 0.6})
	camera.Add().SetLight(client.Light{Direction: client.V3(-0.8, 0.1, -0.5), Intensity: 0.15})
}

// distance returns the least camera distance at which the bounding box stays in the frame throughout a rotation.
func (s *modelScene) distance(aspect float32) float32 {
	const steps = 64
	var least float32
	for step := range 2 * steps {
		corner := s.half
		corner.Y *= float32(1 - 2*(step%2))
		p := turn(2*math.Pi*float64(step/2)/steps, firstPitch).Apply(corner)
		least = max(least, p.Z+max(p.X/aspect, p.Y, -p.Y)/(slope*filled))
	}
	return max(least, 1.5)
}

func turn(yaw, pitch float64) client.Mat4 {
	return client.Rotate3D(client.V3(0, 1, 0), yaw).Then(client.Rotate3D(client.V3(1, 0, 0), pitch))
}

func (s *modelScene) commit() error {
	aspect := max(s.size.X, 1) / max(s.size.Y, 1)
	away := s.distance(aspect)
	s.camera.SetCamera(client.Camera{
		Viewport: client.Rect{Max: s.size}, View: client.Translate3D(client.V3(0, 0, -away)),
		Projection: client.Perspective(2*math.Atan(float64(slope/s.zoom)), aspect, away-1.1, away+1.1),
	})
	s.turntable.SetMatrix(turn(s.yaw, s.pitch))
	return s.scene.Commit()
}

// turnTo sets the rotation from the frame number, not from the clock, so that frames can be compared.
func (s *modelScene) turnTo(frame int) {
	if yaw := firstYaw + float64(frame)/50; yaw != s.yaw {
		s.yaw = yaw
		_ = s.commit() // This fails only if the connection has ended, which the frame's Finish reports.
	}
}
