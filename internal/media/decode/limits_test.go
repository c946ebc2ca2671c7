package decode_test

import (
	"bytes"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/media/decode"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// past returns how far a file is past a limit.
func past(t *testing.T, file []byte, allowed int64) int64 {
	t.Helper()
	_, err := decode.Decode(file, image.Point{}, false)
	return check.Past(t, err, allowed)
}

func TestLimitsAtTheirEdges(t *testing.T) {
	jpeg := saved(t, "convert in"+flat+grey+"JPEG:out")
	scan, end := bytes.Index(jpeg, []byte{0xff, 0xda}), len(jpeg)-2
	for name, limit := range map[string]struct {
		most int
		file func(n int) []byte
	}{
		"scans": {wire.MaxJPEGScans, func(n int) []byte { return slices.Concat(jpeg[:scan], bytes.Repeat(jpeg[scan:end], n), jpeg[end:]) }},
		"samples": {wire.MaxTIFFSamples, func(n int) []byte {
			return tiffOf(make([]byte, n), map[int]int{256: 1, 257: 1, 258: 8, 262: 1, 277: n})
		}},
		"SVG bytes":    {wire.MaxSVGBytes, func(n int) []byte { return icon(strings.Repeat(" ", n-len(icon("")))) }},
		"SVG elements": {wire.MaxSVGElements, func(n int) []byte { return icon(strings.Repeat("<g/>", n-1)) }},
		"SVG depth":    {wire.MaxSVGDepth, func(n int) []byte { return icon(strings.Repeat("<g>", n-1) + strings.Repeat("</g>", n-1)) }},
	} {
		t.Run(name, func(t *testing.T) {
			drawn(t, limit.file(limit.most), image.Point{})
			if excess := past(t, limit.file(limit.most+1), int64(limit.most)); excess != 1 {
				t.Errorf("refused as %d past the limit", excess)
			}
		})
	}
}

func TestAProfilePastItsLimitIsIgnored(t *testing.T) {
	const each = 60000
	jpeg := saved(t, "convert in JPEG:out")
	linear := profileOf([9]float64{0.43607, 0.22249, 0.01392, 0.38515, 0.71687, 0.09708, 0.14307, 0.06061, 0.71410}, []byte("curv\x00\x00\x00\x00\x00\x00\x00\x00"))
	for size, want := range map[int]decode.Space{wire.MaxProfileBytes: decode.LinearSRGB, wire.MaxProfileBytes + 1: decode.SRGB} {
		profile := slices.Concat(linear, make([]byte, size-len(linear)))
		file := slices.Concat(
			jpeg[:2], segment(0xe2, append([]byte("ICC_PROFILE\x00\x01\x02"), profile[:each]...)),
			segment(0xe2, append([]byte("ICC_PROFILE\x00\x02\x02"), profile[each:]...)), jpeg[2:],
		)
		if h, err := decode.ReadHeader(file, image.Point{}); err != nil || h.Space != want {
			t.Errorf("a profile of %d bytes: got %+v, %v; want space %d", size, h, err, want)
		}
	}
}
