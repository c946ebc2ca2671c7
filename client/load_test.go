package client_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestEverySourceLeadsToOneContent(t *testing.T) {
	c := alone(t)
	picture := &image.NRGBA{Pix: check.Bytes(1, 4*30*20), Stride: 4 * 30, Rect: image.Rect(0, 0, 30, 20)}
	file, path := check.PNG(picture), filepath.Join(t.TempDir(), "not a png.jpg")
	check.OK(t, os.WriteFile(path, file, 0o600))
	r, w, err := os.Pipe()
	check.OK(t, err)
	defer r.Close()
	go func() {
		defer w.Close()
		_, _ = w.Write(file)
	}()

	textures, errs := c.LoadTextures([]client.Source{
		client.File(path),
		client.File(fmt.Sprintf("/proc/self/fd/%d", r.Fd())),
		client.Reader("memory", bytes.NewReader(file)),
		client.FS(fstest.MapFS{"a/b.png": {Data: file}}, "a/b.png"),
	}, client.TextureOptions{})
	check.OK(t, errors.Join(errs...))
	textures = append(textures, check.Must(c.LoadImage(path)), check.Texture(c, picture))
	stats := check.Must(c.Stats())
	check.Equal(t, "resources", stats.Totals.Resources, 1)
	check.Equal(t, "decodes", stats.Counters.Decodes, 1)
	for _, tex := range textures {
		check.Shows(t, tex, picture, 0)
	}
}

func TestOptionsArePartOfAFilesIdentity(t *testing.T) {
	c := gpusrvtest.Connect(t)
	file := check.PNG(&image.NRGBA64{Pix: []byte{0x12, 0x34, 0, 0, 0, 0, 0x80, 0}, Stride: 8, Rect: image.Rect(0, 0, 1, 1)})
	load := func(opts client.TextureOptions) color.Color {
		return check.Must(check.Must(c.LoadTexture(client.Reader("", bytes.NewReader(file)), opts)).Image()).At(0, 0)
	}
	check.Equal[color.Color](t, "premultiplied", load(client.TextureOptions{}), color.RGBA64{R: 0x091a, A: 0x8000})
	check.Equal[color.Color](t, "straight", load(client.TextureOptions{Straight: true}), color.NRGBA64{R: 0x1234, A: 0x8000})
}

func TestAPhotographIsTurnedUpright(t *testing.T) {
	sideways, want := check.Filled(40, 20, color.White), check.Filled(20, 40, color.White)
	check.Fill(sideways, image.Rect(0, 0, 16, 8), color.Black) // top left turns clockwise to top right
	check.Fill(want, image.Rect(12, 0, 20, 16), color.Black)
	var plain bytes.Buffer
	check.OK(t, jpeg.Encode(&plain, sideways, &jpeg.Options{Quality: 100}))
	const orientation6 = "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	file := slices.Insert(plain.Bytes(), 2, []byte(orientation6)...)
	check.Shows(t, check.Must(gpusrvtest.Connect(t).LoadTexture(client.Reader("", bytes.NewReader(file)), client.TextureOptions{})), want, 2)
}

func TestABadFileIsNamedAndTheOthersLoad(t *testing.T) {
	c, dir := alone(t), t.TempDir()
	good := check.PNG(check.Noise(1, 9, 9))
	vast := slices.Clone(good)
	binary.BigEndian.PutUint64(vast[16:], 16385<<32|16384)
	binary.BigEndian.PutUint32(vast[29:], crc32.ChecksumIEEE(vast[12:29]))
	cases := []struct {
		name  string
		data  []byte
		want  error
		cause string
	}{
		{"short.png", good[:len(good)/2], client.ErrImage, "cut short"},
		{"empty.png", []byte{}, client.ErrImage, "empty"},
		{"notes.png", []byte("hello, world"), client.ErrImage, "not an image"},
		{"vast.png", vast, client.ErrLimit, "268451840 asked, 268435456 allowed"},
		{"missing.png", nil, fs.ErrNotExist, "no such file"},
		{".", nil, nil, "is a directory"},
	}
	var sources []client.Source
	for _, tc := range cases {
		if tc.data != nil {
			check.OK(t, os.WriteFile(filepath.Join(dir, tc.name), tc.data, 0o600))
		}
		sources = append(sources, client.File(filepath.Join(dir, tc.name)))
	}
	for i := range 400 { // many batches
		sources = append(sources, client.Reader("", bytes.NewReader(check.PNG(check.Noise(i, 3, 3)))))
	}
	textures, errs := c.LoadTextures(sources, client.TextureOptions{})
	for i, tc := range cases {
		if err := errs[i]; err == nil || textures[i] != nil || tc.want != nil && !errors.Is(err, tc.want) ||
			!strings.Contains(err.Error(), filepath.Join(dir, tc.name)+":") || !strings.Contains(err.Error(), tc.cause) {
			t.Errorf("%s: got %v, want its path and %q", tc.name, err, tc.cause)
		}
	}
	check.Equal(t, "handles", check.Must(c.Stats()).Totals.Handles, 400)
	for i, tex := range textures[len(cases):] {
		check.Shows(t, tex, check.Noise(i, 3, 3), 0)
	}
}
