package scene_test

import (
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// studio is a scene of 32×32 pixels, which a wall fills.
type studio struct {
	*testing.T
	c      *client.Conn
	scene  *client.Scene
	camera *client.Node
}

func newStudio(t *testing.T, c *client.Conn) studio {
	s := check.NewScene(t, c)
	return studio{t, c, s, s.Root().Add().SetCamera(client.Camera{Viewport: client.XYWH(0, 0, 32, 32), Projection: client.Orthographic(client.Pt(2, 2), -9, 9)})}
}

func (s studio) wall(m client.Material) *client.Node {
	return s.camera.Add().SetMesh(check.Wall(s.T, s.c), m)
}

func (s studio) shows(want func(x, y float64) check.Shade) {
	s.Helper()
	check.Shows(s, check.Committed(s.T, s.c, s.scene), check.Computed(32, 32, want), 3)
}

func (s studio) isAll(want check.Shade) {
	s.Helper()
	s.shows(func(_, _ float64) check.Shade { return want })
}

func (s studio) texels(w int, colors ...color.NRGBA) client.Map {
	m := image.NewNRGBA(image.Rect(0, 0, w, len(colors)/w))
	for i, c := range colors {
		m.SetNRGBA(i%w, i/w, c)
	}
	texture := check.Must(s.c.NewTexture(m, client.TextureOptions{Straight: true}))
	s.Cleanup(texture.Release)
	return client.Map{Texture: texture, Sampler: client.Sampler{Mag: client.FilterNearest}}
}

// radiance is an opaque pixel that gives off so much of each primary.
func radiance(r, g, b float64) check.Shade {
	encode := func(v float64) float64 {
		if v <= 0.0031308 {
			return 12.92 * v
		}
		return 1.055*math.Pow(v, 1/2.4) - 0.055
	}
	return check.Shade{encode(r), encode(g), encode(b), 1}
}

func glow(v float64) check.Shade { return radiance(v, v, v) }

// chalk is the light from rough white that faces the eye, by glTF's formula, for the
// cosine of the angle to a light. Its Fresnel term is 0.04 but at grazing angles.
func chalk(cos float64) float64 { return max(cos, 0) * (0.96 + 0.04/(2*(1+max(cos, 0)))) }

var (
	matt                     = client.Material{Roughness: 1}
	scarlet, emerald, cobalt = color.NRGBA{0xff, 0, 0, 0xff}, color.NRGBA{0, 0xff, 0, 0xff}, color.NRGBA{0, 0, 0xff, 0xff}
)

func unlit(c color.Color) client.Material { return client.Material{Color: c, Unlit: true} }

func atDepth(z float32) client.Mat4 { return client.Translate3D(client.V3(0, 0, z)) }

func inStudios(t *testing.T, tests map[string]func(studio)) {
	c := gpusrvtest.Connect(t)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(newStudio(t, c)) })
	}
}

func TestMeshGeometry(t *testing.T) {
	inStudios(t, map[string]func(studio){
		"the nearer hides the further": func(s studio) {
			s.wall(unlit(scarlet)).SetMatrix(client.Rotate3D(client.V3(0, 1, 0), math.Pi/3).Then(client.Scale3D(client.V3(2, 1, 1))))
			s.wall(unlit(cobalt))
			s.wall(unlit(emerald)).SetMatrix(atDepth(-2))
			s.wall(unlit(emerald)).SetMatrix(atDepth(10)) // before the near plane
			s.shows(func(x, _ float64) check.Shade { return check.ShadeOf([]color.Color{scarlet, cobalt}[int(x/16)]) })
		},
		"a back is not drawn": func(s studio) {
			n := s.wall(unlit(scarlet)).SetMatrix(client.Rotate3D(client.V3(0, 1, 0), math.Pi))
			s.isAll(check.Shade{})
			s.camera.Add().SetLight(client.Light{})
			n.SetMesh(check.Wall(s.T, s.c), client.Material{Roughness: 1, DoubleSided: true})
			s.isAll(glow(chalk(1)))
		},
		"a mirror image keeps its front": func(s studio) {
			s.camera.Add().SetLight(client.Light{})
			s.wall(matt).SetMatrix(client.Scale3D(client.V3(-3, 1, 0.5)))
			s.isAll(glow(chalk(1)))
			s.camera.SetTransform(client.Scale(1, -1).Then(client.Translate(0, 32)))
			s.isAll(glow(chalk(1)))
		},
		"a clip does nothing under a camera": func(s studio) {
			s.camera.Add().SetClip(client.XYWH(50, 50, 1, 1)).Add().SetMesh(check.Wall(s.T, s.c), unlit(scarlet))
			s.isAll(check.ShadeOf(scarlet))
		},
		"perspective": func(s studio) {
			s.wall(unlit(scarlet)).SetMatrix(client.Translate3D(client.V3(1, 1, 0)))
			for _, far := range []float64{10, math.Inf(1)} {
				s.camera.SetCamera(client.Camera{
					Viewport: client.XYWH(0, 0, 32, 32), Projection: client.Perspective(math.Pi/2, 1, 1, float32(far)),
					View: client.LookAt(client.V3(0, 0, 4), client.Vec3{}, client.V3(0, 1, 0)),
				})
				s.shows(func(x, y float64) check.Shade {
					return check.ShadeOf(scarlet).Times(check.Box(16, 8, 24, 16).Share(x, y))
				})
			}
		},
		"a camera with only a viewport": func(s studio) {
			s.camera.SetCamera(client.Camera{Viewport: client.XYWH(0, 0, 32, 32)})
			s.wall(unlit(scarlet)).SetMatrix(atDepth(-2 / float32(math.Tan(math.Pi/8))))
			s.shows(func(x, y float64) check.Shade {
				return check.ShadeOf(scarlet).Times(check.Box(8, 8, 24, 24).Share(x, y))
			})
		},
		"a camera is placed, clipped and faded like a picture": func(s studio) {
			s.wall(client.Material{Unlit: true, ColorMap: s.texels(2, scarlet, cobalt)})
			s.camera.SetTransform(client.Scale(0.5, 0.5).Then(client.Affine(0, 1, -1, 0, 24, 8))).SetOpacity(0.5)
			s.scene.Root().SetClip(client.XYWH(0, 0, 20, 32))
			s.shows(func(x, y float64) check.Shade {
				return check.ShadeOf([]color.Color{scarlet, cobalt}[int(y/16)]).Times(check.Box(8, 8, 20, 24).Share(x, y) / 2)
			})
		},
		"a camera under a tilted clip": func(s studio) {
			s.wall(unlit(scarlet))
			tilt, clip := client.Rotate(0.4), client.XYWH(10, -2, 12, 14)
			s.camera.SetTransform(client.Rotate(-0.4))
			s.scene.Root().SetTransform(tilt).SetClip(clip)
			want := check.Drawn(s.T, s.c, 32, 32, func(cv *client.Canvas) {
				cv.Transform(tilt).Clip(clip).FillRect(client.XYWH(-99, -99, 200, 200), scarlet)
			})
			check.Shows(s, check.Committed(s.T, s.c, s.scene), check.Must(want.Image()), 3)
		},
		"strips and fans": func(s studio) {
			n := s.camera.Add().SetMesh(check.MeshOf(s.T, s.c, check.WallVertices(), nil, client.MeshOptions{Topology: client.TriangleFan}), unlit(scarlet))
			s.isAll(check.ShadeOf(scarlet))
			n.SetMesh(check.MeshOf(s.T, s.c, check.WallVertices(), []uint32{0, 1, 3, 2}, client.MeshOptions{Topology: client.TriangleStrip}), unlit(cobalt))
			s.isAll(check.ShadeOf(cobalt))
		},
		"lines with no normals are unlit": func(s studio) {
			line := []client.MeshVertex{{Pos: client.V3(-2, 1.0/32, 0)}, {Pos: client.V3(2, 1.0/32, 0)}}
			s.camera.Add().SetMesh(check.MeshOf(s.T, s.c, line, nil, client.MeshOptions{Topology: client.Lines}), client.Material{Color: cobalt})
			s.shows(func(x, y float64) check.Shade {
				return check.ShadeOf(cobalt).Times(check.Box(0, 15, 32, 16).Share(x, y))
			})
		},
	})
}

func TestMeshLightsAndTheirLimit(t *testing.T) {
	inStudios(t, map[string]func(studio){
		"directional": func(s studio) {
			s.wall(matt)
			light := s.camera.Add().SetLight(client.Light{Color: emerald, Intensity: 0.5, Direction: client.V3(0, -4, -3)})
			s.isAll(radiance(0, 0.5*chalk(0.6), 0))
			light.SetLight(client.Light{}).SetMatrix(client.Rotate3D(client.V3(0, 1, 0), math.Pi/3).Then(atDepth(500)))
			s.isAll(glow(chalk(0.5)))
			light.SetLight(client.Light{Direction: client.V3(0, 0, 1)})
			s.isAll(glow(0))
		},
		"point": func(s studio) {
			s.wall(matt)
			s.camera.Add().SetMatrix(atDepth(1)).SetLight(client.Light{Kind: client.LightPoint, Position: client.V3(0.5, 0.5, 0)})
			s.shows(func(x, y float64) check.Shade {
				dx, dy := x/16-1.5, 0.5-y/16
				square := 1 + dx*dx + dy*dy
				return glow(chalk(1/math.Sqrt(square)) / square)
			})
		},
		"ambient lights add up": func(s studio) {
			s.wall(matt)
			for range wire.MaxLights + 2 {
				s.camera.Add().SetLight(client.Light{Kind: client.LightAmbient, Intensity: 0.03})
			}
			s.isAll(glow(0.3 * skyGain))
		},
		"the default, only with no other": func(s studio) {
			s.wall(matt)
			if r, _, _, _ := check.Must(check.Committed(s.T, s.c, s.scene).Image()).At(9, 9).RGBA(); r < 0xc000 {
				s.Errorf("white is %#x in the default light", r)
			}
			s.camera.Add().SetLight(client.Light{}).SetOpacity(0)
			s.isAll(glow(0))
		},
		"triangles with no normals are flat": func(s studio) {
			corners := check.WallVertices()
			for i := range corners {
				corners[i].Normal, corners[i].Pos.Z = client.Vec3{}, -corners[i].Pos.X*0.75
			}
			s.camera.Add().SetMesh(check.MeshOf(s.T, s.c, corners, check.WallIndices, client.MeshOptions{}), matt)
			s.camera.Add().SetLight(client.Light{Direction: client.V3(-3, 0, -4), Intensity: 0.5})
			s.isAll(glow(0.5 * chalk(1)))
		},
		"the limit": func(s studio) {
			s.wall(matt)
			for range wire.MaxLights {
				s.camera.Add().SetLight(client.Light{Intensity: 0.05})
			}
			s.isAll(glow(0.4 * chalk(1)))
			s.camera.Add().SetLight(client.Light{})
			check.OK(s, s.scene.Commit())
			target := check.Drawn(s.T, s.c, 32, 32, func(cv *client.Canvas) { cv.DrawScene(s.scene) })
			check.JustPast(s.T, s.c.Sync(), wire.MaxLights)
			check.Shows(s, target, check.Computed(32, 32, func(_, _ float64) check.Shade { return glow(0.4 * chalk(1)) }), 3)
		},
	})
}

// skyGain is what upright, rough white makes of ambient light: all of it, and a faint
// reflection of the sky.
const skyGain = 1 + 0.04*1.2

func TestMeshMaterials(t *testing.T) {
	sheer := color.NRGBA{0xff, 0, 0, 0x66}
	inStudios(t, map[string]func(studio){
		"an unlit colour is as given": func(s studio) {
			s.camera.Add().SetLight(client.Light{Color: emerald})
			s.wall(unlit(color.RGBA{3, 100, 200, 0xff}))
			s.isAll(check.ShadeOf(color.RGBA{3, 100, 200, 0xff}))
		},
		"vertex colours are linear": func(s studio) {
			s.camera.Add().SetMesh(check.MeshOf(s.T, s.c, check.WallVertices(), check.WallIndices, client.MeshOptions{Colored: true}), unlit(nil))
			s.isAll(radiance(0.5, 1, 0))
		},
		"opaque ignores alpha": func(s studio) {
			s.wall(unlit(sheer))
			s.isAll(check.ShadeOf(scarlet))
		},
		"a mask cuts": func(s studio) {
			s.wall(client.Material{Unlit: true, Alpha: client.AlphaMask, AlphaCutoff: 0.5, ColorMap: s.texels(2, sheer, color.NRGBA{0, 0, 0xff, 0x99})})
			s.wall(unlit(emerald)).SetMatrix(atDepth(-1))
			s.shows(func(x, _ float64) check.Shade { return check.ShadeOf([]color.Color{emerald, cobalt}[int(x/16)]) })
		},
		"blending is from the back": func(s studio) {
			s.wall(client.Material{Color: sheer, Unlit: true, Alpha: client.AlphaBlend}).SetMatrix(atDepth(2))
			s.wall(unlit(cobalt)).SetMatrix(atDepth(1)).SetOpacity(0.5)
			want := check.ShadeOf(sheer).Over(check.ShadeOf(cobalt).Times(0.5))
			s.isAll(want)
			s.wall(unlit(emerald))
			s.isAll(want.Over(check.ShadeOf(emerald)))
		},
		"a colour map, its coordinates and their transform": func(s studio) {
			texels := []color.NRGBA{scarlet, emerald, cobalt, {50, 100, 150, 0xff}}
			m, n := client.Material{Unlit: true, ColorMap: s.texels(2, texels...)}, s.camera.Add()
			for flip, change := range []func(){
				func() {},
				func() { m.ColorMap.UV = 1 },
				func() {
					m.ColorMap.UV, m.ColorMap.Transform, m.ColorMap.Sampler.WrapV = 0, client.Translate(0, 0.5), client.WrapRepeat
				},
			} {
				change()
				n.SetMesh(check.Wall(s.T, s.c), m)
				s.shows(func(x, y float64) check.Shade { return check.ShadeOf(texels[(int(y/16)*2+int(x/16))^flip]) })
			}
		},
		"roughness is green, and metal is blue": func(s studio) {
			s.camera.Add().SetLight(client.Light{Intensity: 0.25})
			s.wall(client.Material{Metallic: 1, Roughness: 1, MetallicRoughnessMap: s.texels(2, emerald, color.NRGBA{0, 0xcc, 0xff, 0xff})})
			// Head on, metal reflects 1/(4 roughness⁴).
			s.shows(func(x, _ float64) check.Shade {
				return glow(0.25 * []float64{chalk(1), 0.25 / math.Pow(0.8, 4)}[int(x/16)])
			})
		},
		"occlusion is red, and dims only ambient light": func(s studio) {
			s.camera.Add().SetLight(client.Light{Kind: client.LightAmbient, Color: scarlet, Intensity: 0.5})
			s.camera.Add().SetLight(client.Light{Color: cobalt})
			s.wall(client.Material{Roughness: 1, OcclusionStrength: 0.5, OcclusionMap: s.texels(1, color.NRGBA{0x33, 0xff, 0xff, 0xff})})
			s.isAll(radiance(0.5*skyGain*0.6, 0, chalk(1)))
		},
		"emission needs no light": func(s studio) {
			s.camera.Add().SetLight(client.Light{Color: color.Black})
			s.wall(client.Material{Emissive: client.V3(1, 0.25, 1), EmissiveMap: s.texels(1, color.NRGBA{0x80, 0xff, 0, 0xff})})
			s.isAll(check.Shade{0x80 / 255.0, glow(0.25)[0], 0, 1})
		},
	})
}

// In glTF, red points to the right of the picture and green to its top.
func TestANormalMapsDirections(t *testing.T) {
	s := newStudio(t, gpusrvtest.Connect(t))
	light, n, half := s.camera.Add(), s.camera.Add(), client.V3(0, 0, 1)
	right, up := color.NRGBA{204, 128, 230, 0xff}, color.NRGBA{128, 204, 230, 0xff} // 0.6 that way, and 0.8 out
	for name, test := range map[string]struct {
		texel  color.NRGBA
		uv     int
		scale  float32
		matrix client.Mat4
		want   client.Vec3
	}{
		"red":                  {right, 0, 0, client.Identity(), client.V3(0.6, 0, 0.8)},
		"green":                {up, 0, 0, client.Identity(), client.V3(0, 0.6, 0.8)},
		"scaled":               {right, 0, 0.5, client.Identity(), client.V3(0.3, 0, 0.8).Unit()},
		"mirrored coordinates": {right, 1, 0, client.Identity(), client.V3(-0.6, 0, 0.8)},
		"a mirrored node":      {right, 0, 0, client.Scale3D(client.V3(-1, 1, 1)), client.V3(-0.6, 0, 0.8)},
		"a turned node":        {right, 0, 0, client.Rotate3D(half, math.Pi/2), client.V3(0, 0.6, 0.8)},
		"from behind":          {up, 0, 0, client.Rotate3D(client.V3(0, 1, 0), math.Pi), client.V3(0, -0.6, 0.8)},
	} {
		t.Run(name, func(t *testing.T) {
			s := s
			s.T = t
			m := client.Material{Roughness: 1, DoubleSided: true, NormalMap: s.texels(1, test.texel), NormalScale: test.scale}
			m.NormalMap.UV = test.uv
			n.SetMesh(check.Wall(t, s.c), m).SetMatrix(test.matrix)
			for _, from := range []client.Vec3{client.V3(0.6, 0, 0.8), client.V3(0, 0.6, 0.8)} {
				light.SetLight(client.Light{Direction: from.Mul(-1), Intensity: 0.5})
				s.isAll(glow(0.5 * chalk(float64(from.Dot(test.want)))))
			}
		})
	}
}

func TestEqualMeshesAreOneDrawCall(t *testing.T) {
	s := newStudio(t, servertest.ConnectAlone(t))
	meshes, want := []*client.Mesh{check.Wall(t, s.c), check.Wall(t, s.c)}, check.Noise(1, 32, 32)
	s.wall(unlit(scarlet)).SetMatrix(atDepth(-1))
	one := drawCallsOf(t, s.c, s.scene)
	for i := range 32 * 32 {
		ink := []color.Color{scarlet, cobalt}[want.Pix[4*i]%2]
		want.Set(i%32, i/32, ink)
		at := client.V3((float32(i%32)+0.5)/16-1, 1-(float32(i/32)+0.5)/16, 0)
		s.camera.Add().SetMesh(meshes[i%2], unlit(ink)).SetMatrix(client.Scale3D(client.V3(1, 1, 1).Mul(1.0 / 32)).Then(client.Translate3D(at)))
	}
	check.Equal(t, "draw calls, with a second material", drawCallsOf(t, s.c, s.scene), one+1)
	check.Shows(t, check.LastCommit(t, s.c, s.scene), want, 3)
}

func TestAMeshIsCheckedAsItIsMade(t *testing.T) {
	c := gpusrvtest.Connect(t)
	broken := check.WallVertices()
	broken[2].Pos.Y = float32(math.NaN())
	for cause, err := range map[string]error{
		"no vertices": meshError(c.NewMesh(nil, nil, client.MeshOptions{})),
		"index 4":     meshError(c.NewMesh(check.WallVertices(), []uint32{0, 4, 1}, client.MeshOptions{})),
		"vertex 2":    meshError(c.NewMesh(broken, nil, client.MeshOptions{})),
	} {
		check.Is(t, err, client.ErrInvalid)
		check.Equal(t, "the error names "+cause, strings.Contains(err.Error(), cause), true)
	}
}

func meshError(_ *client.Mesh, err error) error { return err }

func TestAMatrixThatIsNotAffineIsAMistake(t *testing.T) {
	s := newStudio(t, gpusrvtest.Connect(t))
	projection := client.Perspective(1, 1, 1, 9)
	s.camera.Add().SetMatrix(projection)
	check.Mentions(t, s.scene.Commit(), client.ErrInvalid, "the last row of a transform")
	s.camera.SetCamera(client.Camera{Viewport: client.XYWH(0, 0, 32, 32), View: projection})
	check.Mentions(t, s.scene.Commit(), client.ErrInvalid, "the last row of a camera's view")
}
