package gltf

import (
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

// withChunk adds a chunk to a PNG, after its header.
func withChunk(png []byte, kind, data string) []byte {
	const afterHeader = 33
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), kind+data...)
	return slices.Insert(slices.Clone(png), afterHeader, binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))...)
}

// texturedQuadOf is poster with another image.
func texturedQuadOf(png []byte) fstest.MapFS {
	files := texturedQuad("", "", "")
	files["texels.png"].Data = png
	return files
}

func TestImageMetadataIsIgnored(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{})
	texels := check.Noise(1, 4, 2)
	want := image.NewRGBA(image.Rect(0, 0, 32, 32))
	for y := range 32 {
		for x := range 32 {
			want.Set(x, y, texels.At(x/8, y/16))
		}
	}
	for name, png := range map[string][]byte{
		"linear":     withChunk(check.PNG(texels), "cICP", "\x01\x08\x00\x01"),
		"Display P3": withChunk(check.PNG(texels), "cICP", "\x0c\x0d\x00\x01"),
		"turned":     withChunk(check.PNG(texels), "eXIf", "MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"),
	} {
		t.Run(name, func(t *testing.T) {
			// The same file is already loaded with its metadata, and the model must not be given that.
			files := texturedQuadOf(png)
			heeded := check.Must(c.LoadTexture(client.FS(files, "texels.png"), client.TextureOptions{ColorMap: true, Mipmaps: true}))
			defer heeded.Release()
			if heeded.Space() == client.SRGB && heeded.Size() == texels.Rect.Size() {
				t.Fatal("the file's metadata has no effect on an ordinary load")
			}
			check.Alike(t, frameOf(t, c, files), want, 1)
		})
	}
	check.Empty(t, c)
}

func checker(m draw.Image) []byte {
	for y := range m.Bounds().Dy() {
		for x := range m.Bounds().Dx() {
			m.Set(x, y, color.Gray{uint8((x + y) % 2 * 0xff)})
		}
	}
	return check.PNG(m)
}

func TestACheckerFromFarIsHalfAsBright(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{})
	bounds := image.Rect(0, 0, 256, 256)
	for _, m := range []draw.Image{image.NewRGBA(bounds), image.NewGray(bounds), image.NewRGBA64(bounds)} {
		check.Alike(t, frameOf(t, c, texturedQuadOf(checker(m))), check.Filled(32, 32, color.Gray{188}), 1)
	}
	check.Empty(t, c)
}

// One checker is a colour map, an occlusion map or both. Either halves the light that is reflected.
func TestDataMapsStayLinear(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{})
	lit := func(colorMap, occlusionMap string) *image.RGBA {
		files := fileOf(square().json(meshOf(`,"TEXCOORD_0":1`, `,"mode":5,"material":0`) + `,"textures":[{"source":0},{"source":1}],
			"images":[{"uri":"checker.png"},{"uri":"grey.png"}],
			"materials":[{"occlusionTexture":{"index":` + occlusionMap + `},"pbrMetallicRoughness":{"metallicFactor":0,"baseColorTexture":{"index":` + colorMap + `}}}]`))
		files["checker.png"] = &fstest.MapFile{Data: checker(image.NewGray(image.Rect(0, 0, 256, 256)))}
		files["grey.png"] = &fstest.MapFile{Data: check.PNG(check.Filled(1, 1, color.Gray{128}))}
		return frameOf(t, c, files)
	}
	check.Alike(t, lit("0", "0"), lit("0", "1"), 1)
}
