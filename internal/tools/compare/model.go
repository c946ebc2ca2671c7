package compare

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"

	"github.com/gpusrv/gpusrv/client"
)

// The built-in apps' model is a striped tube in a trefoil knot.
const (
	knotRings, knotSides = 128, 8
	knotTriangles        = 2 * knotRings * knotSides
	knotTextureSide      = 256
)

// knotVertex is laid out as knotJSON says.
type knotVertex struct {
	Pos, Normal client.Vec3
	UV          client.Point
}

// knotJSON takes the counts of vertices and indices; the bytes of those and of the image;
// the image's offset; the bytes of all; and the corners of the vertices' box.
const knotJSON = `{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0,"NORMAL":1,"TEXCOORD_0":2},"indices":3,"material":0}]}],
"materials":[{"pbrMetallicRoughness":{"baseColorTexture":{"index":0},"metallicFactor":0,"roughnessFactor":0.35}}],
"textures":[{"source":0}],"images":[{"bufferView":2,"mimeType":"image/png"}],
"accessors":[{"bufferView":0,"type":"VEC3","componentType":5126,"count":%[1]d,"min":[%[8]g,%g,%g],"max":[%g,%g,%g]},
{"bufferView":0,"byteOffset":12,"type":"VEC3","componentType":5126,"count":%[1]d},
{"bufferView":0,"byteOffset":24,"type":"VEC2","componentType":5126,"count":%[1]d},
{"bufferView":1,"type":"SCALAR","componentType":5123,"count":%[2]d}],
"bufferViews":[{"buffer":0,"byteLength":%[3]d,"byteStride":32},{"buffer":0,"byteOffset":%[3]d,"byteLength":%[4]d},
{"buffer":0,"byteOffset":%[6]d,"byteLength":%[5]d}],"buffers":[{"byteLength":%[7]d}]}`

// writeModel writes a GLB file. Variants have the same size, and different vertices and colours.
func writeModel(path string, variant int) error {
	vertices, indices := knot(variant)
	var picture bytes.Buffer
	if err := png.Encode(&picture, stripes(variant)); err != nil {
		return err
	}
	lo, hi := vertices[0].Pos, vertices[0].Pos
	for _, v := range vertices {
		lo = client.V3(min(lo.X, v.Pos.X), min(lo.Y, v.Pos.Y), min(lo.Z, v.Pos.Z))
		hi = client.V3(max(hi.X, v.Pos.X), max(hi.Y, v.Pos.Y), max(hi.Z, v.Pos.Z))
	}
	a, b, c := client.Bytes(vertices), client.Bytes(indices), picture.Bytes()
	text := fmt.Appendf(nil, knotJSON, len(vertices), len(indices), len(a), len(b), len(c), len(a)+len(b), len(a)+len(b)+len(c), lo.X, lo.Y, lo.Z, hi.X, hi.Y, hi.Z)
	chunks := appendChunk(appendChunk(nil, "JSON", text, ' '), "BIN\x00", bytes.Join([][]byte{a, b, c}, nil), 0)
	header := binary.LittleEndian.AppendUint32([]byte("glTF\x02\x00\x00\x00"), uint32(12+len(chunks)))
	return os.WriteFile(path, append(header, chunks...), 0o600)
}

func appendChunk(file []byte, kind string, data []byte, pad byte) []byte {
	data = append(data, bytes.Repeat([]byte{pad}, -len(data)&3)...)
	return append(append(binary.LittleEndian.AppendUint32(file, uint32(len(data))), kind...), data...)
}

func knot(variant int) (vertices []knotVertex, indices []uint16) {
	thickness := float32(0.45 + 0.1*math.Sin(float64(variant)))
	centre := func(ring int) client.Vec3 {
		t := 2 * math.Pi * float64(ring) / knotRings
		return client.V3(float32(math.Sin(t)+2*math.Sin(2*t)), float32(math.Cos(t)-2*math.Cos(2*t)), float32(-math.Sin(3*t)))
	}
	for ring := range knotRings + 1 {
		along := centre(ring + 1).Sub(centre(ring - 1))
		outwards := along.Cross(client.V3(0, 0, 1)).Unit()
		for side := range knotSides + 1 {
			normal := client.Rotate3D(along, 2*math.Pi*float64(side)/knotSides).Apply(outwards)
			if here, next := uint16(len(vertices)), uint16(len(vertices)+knotSides+1); ring < knotRings && side < knotSides {
				indices = append(indices, here, here+1, next, next, here+1, next+1)
			}
			vertices = append(vertices, knotVertex{centre(ring).Add(normal.Mul(thickness)), normal, client.Pt(float32(ring)/knotRings, float32(side)/knotSides)})
		}
	}
	return vertices, indices
}

// stripes returns the tube's texture. As in recolour, the low bits of every pixel hold the variant.
func stripes(variant int) image.Image {
	img := image.NewRGBA(image.Rect(0, 0, knotTextureSide, knotTextureSide))
	for y := range knotTextureSide {
		for x := range knotTextureSide {
			u, v := 2*math.Pi*float64(x)/knotTextureSide, 2*math.Pi*float64(y)/knotTextureSide
			channel := func(n int) uint8 {
				level := 165 + 60*math.Cos(u+2.1*float64(n)) + 25*math.Tanh(4*math.Sin(16*u+v))
				return uint8(level) ^ uint8(variant>>(4*n)&0xf)
			}
			img.SetRGBA(x, y, color.RGBA{channel(0), channel(1), channel(2), 0xff})
		}
	}
	return img
}
