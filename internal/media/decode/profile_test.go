package decode_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/media/decode"
)

func appendFixed(b []byte, values ...float64) []byte {
	for _, v := range values {
		b = binary.BigEndian.AppendUint32(b, uint32(int32(math.Round(v*0x10000))))
	}
	return b
}

// profileOf returns an ICC profile without a name.
func profileOf(primaries [9]float64, curve []byte) []byte {
	p := make([]byte, 128)
	copy(p[8:], "\x02\x10\x00\x00mntrRGB XYZ ")
	copy(p[36:], "acsp")
	copy(p[68:], appendFixed(nil, 0.9642, 1, 0.8249))
	p = binary.BigEndian.AppendUint32(p, 6)
	var data []byte
	for i, name := range []string{"rXYZ", "gXYZ", "bXYZ", "rTRC", "gTRC", "bTRC"} {
		tag := curve
		if i < 3 {
			tag = appendFixed([]byte("XYZ \x00\x00\x00\x00"), primaries[3*i:][:3]...)
		}
		p = binary.BigEndian.AppendUint32(append(p, name...), uint32(132+6*12+len(data)))
		p, data = binary.BigEndian.AppendUint32(p, uint32(len(tag))), append(data, tag...)
	}
	binary.BigEndian.PutUint32(p, uint32(len(p)+len(data)))
	return append(p, data...)
}

func TestSpace(t *testing.T) {
	p3 := [9]float64{0.51512, 0.24120, -0.00105, 0.29198, 0.69225, 0.04189, 0.15710, 0.06657, 0.78407}
	srgb := [9]float64{0.43607, 0.22249, 0.01392, 0.38515, 0.71687, 0.09708, 0.14307, 0.06061, 0.71410}
	const curv, para = "curv\x00\x00\x00\x00\x00\x00", "para\x00\x00\x00\x00\x00"
	formula := appendFixed([]byte(para+"\x03\x00\x00"), 2.4, 1/1.055, 0.055/1.055, 1/12.92, 0.04045)
	table := []byte(curv + "\x01\x00")
	for i := range 256 {
		v := float64(i) / 255
		v /= 12.92
		if i > 10 {
			v = math.Pow((12.92*v+0.055)/1.055, 2.4)
		}
		table = binary.BigEndian.AppendUint16(table, uint16(v*0xffff))
	}
	want := func(t *testing.T, what string, file []byte, space decode.Space) {
		t.Helper()
		if h, err := decode.ReadHeader(file, image.Point{}); err != nil || h.Space != space {
			t.Errorf("%s: got %+v, %v; want space %d", what, h, err, space)
		}
	}
	png, jpeg := encodePNG(t, sample(8, 8)), saved(t, "convert in JPEG:out")
	withChunks := func(chunks ...[]byte) []byte {
		return slices.Concat(png[:pngHead], slices.Concat(chunks...), png[pngHead:])
	}
	iccp := func(profile []byte) []byte {
		b := bytes.NewBufferString("Display P3\x00\x00")
		w := zlib.NewWriter(b)
		_, _ = w.Write(profile)
		w.Close()
		return pngChunk("iCCP", b.Bytes())
	}
	for name, c := range map[string]struct {
		profile []byte
		space   decode.Space
	}{
		"P3":             {profileOf(p3, formula), decode.DisplayP3},
		"P3 sampled":     {profileOf(p3, table), decode.DisplayP3},
		"P3 gamma 2.2":   {profileOf(p3, []byte(curv+"\x00\x01\x02\x33\x00\x00")), decode.SRGB},
		"P3 linear":      {profileOf(p3, []byte(curv+"\x00\x00")), decode.SRGB},
		"sRGB":           {profileOf(srgb, formula), decode.SRGB},
		"linear":         {profileOf(srgb, []byte(curv+"\x00\x00")), decode.LinearSRGB},
		"linear gamma":   {profileOf(srgb, []byte(curv+"\x00\x01\x01\x00\x00\x00")), decode.LinearSRGB},
		"linear formula": {profileOf(srgb, appendFixed([]byte(para+"\x00\x00\x00"), 1)), decode.LinearSRGB},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "p.icc")
			if err := os.WriteFile(path, c.profile, 0o600); err != nil {
				t.Fatal(err)
			}
			want(t, "PNG", withChunks(iccp(c.profile)), c.space)
			for _, commands := range []string{
				"convert in -profile " + path + " JPEG:out", "convert in -profile " + path + " TIFF:out",
				"cwebp in -o f; webpmux -set icc " + path + " f -o out",
			} {
				want(t, commands, run(t, png, commands), c.space)
			}
		})
	}

	whole := profileOf(p3, formula)
	part := func(n byte, b []byte) []byte {
		return segment(0xe2, slices.Concat([]byte("ICC_PROFILE\x00"), []byte{n, 2}, b))
	}
	want(t, "parts out of order", slices.Concat(jpeg[:2], part(2, whole[99:]), part(1, whole[:99]), jpeg[2:]), decode.DisplayP3)
	want(t, "a part missing", slices.Concat(jpeg[:2], part(1, whole[:200]), jpeg[2:]), decode.SRGB)
	want(t, "cICP P3", withChunks(pngChunk("cICP", []byte{12, 13, 0, 1})), decode.DisplayP3)
	want(t, "cICP linear", withChunks(pngChunk("cICP", []byte{1, 8, 0, 1})), decode.LinearSRGB)
	want(t, "cICP over iCCP", withChunks(iccp(whole), pngChunk("cICP", []byte{1, 13, 0, 1})), decode.SRGB)
	want(t, "gAMA", withChunks(pngChunk("gAMA", []byte{0, 1, 0x86, 0xa0})), decode.SRGB)
	for i := range whole {
		want(t, "cut short", withChunks(iccp(whole[:i])), decode.SRGB)
		damaged := bytes.Clone(whole)
		damaged[i] = 0xff
		if _, err := decode.ReadHeader(withChunks(iccp(damaged)), image.Point{}); err != nil {
			t.Errorf("byte %d of the profile is damaged: %v", i, err)
		}
	}
	if !bytes.Equal(drawn(t, withChunks(iccp(whole)), image.Point{}), drawn(t, png, image.Point{})) {
		t.Error("a profile changes the pixels")
	}
}
