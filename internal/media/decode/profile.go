package decode

import "math"

// Space is the colour space that a file declares.
type Space uint8

// A file that declares neither of the others counts as SRGB.
const (
	SRGB Space = iota
	LinearSRGB
	DisplayP3
)

// A profile is an ICC profile.
//
//	size[4] ... "RGB " at 16, "XYZ " at 20, "acsp" at 36 ...
//	count[4] at 128, count*(name[4] offset[4] length[4])
type profile []byte

// space goes by the primaries and the curves, since names vary and mislead.
func (p profile) space() Space {
	if len(p) < 132 || be32(p) > len(p) || !hasAt(p, 16, "RGB XYZ ") || !hasAt(p, 36, "acsp") {
		return SRGB
	}
	// Primaries are XYZ, adapted to D50.
	srgb := [3][3]float64{{0.4361, 0.2225, 0.0139}, {0.3851, 0.7169, 0.0971}, {0.1431, 0.0606, 0.7141}}
	p3 := [3][3]float64{{0.5151, 0.2412, -0.0011}, {0.2920, 0.6922, 0.0419}, {0.1571, 0.0666, 0.7841}}
	switch {
	case p.hasPrimaries(p3) && p.hasCurves(srgbCurve):
		return DisplayP3
	case p.hasPrimaries(srgb) && p.hasCurves(func(v float64) float64 { return v }):
		return LinearSRGB
	}
	return SRGB
}

func srgbCurve(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

// tag returns a tag's data: none if it is absent or lies outside the profile.
func (p profile) tag(name string) []byte {
	table, _ := span(p, 132, 12*be32(p[128:]))
	for ; len(table) > 0; table = table[12:] {
		if hasAt(table, 0, name) {
			data, _ := span(p, be32(table[4:]), be32(table[8:]))
			return data
		}
	}
	return nil
}

func fixed16(b []byte) float64 { return float64(int32(be32(b))) / 0x10000 }

func (p profile) hasPrimaries(want [3][3]float64) bool {
	for i, name := range []string{"rXYZ", "gXYZ", "bXYZ"} {
		tag := p.tag(name)
		for j, v := range want[i] {
			if len(tag) < 20 || !hasAt(tag, 0, "XYZ ") || math.Abs(fixed16(tag[8+4*j:])-v) > 0.003 {
				return false
			}
		}
	}
	return true
}

// hasCurves is strict enough to tell the sRGB curve from a gamma of 2.2.
func (p profile) hasCurves(want func(float64) float64) bool {
	for _, name := range []string{"rTRC", "gTRC", "bTRC"} {
		tag := p.tag(name)
		for v := 0.0; v <= 1; v += 1.0 / 32 {
			if !(math.Abs(curveAt(tag, v)-want(v)) < 0.003) {
				return false
			}
		}
	}
	return true
}

// curveAt evaluates a curve, and gives NaN if it is damaged.
//
//	"curv" reserved[4] n[4] n*sample[2], where one sample is a gamma
//	"para" reserved[4] kind[2] reserved[2] g[4] a[4] b[4] c[4] d[4] e[4] f[4], as many as the kind needs
func curveAt(tag []byte, v float64) float64 {
	if len(tag) < 12 {
		return math.NaN()
	}
	body := tag[12:]
	if n := be32(tag[8:]); hasAt(tag, 0, "curv") && 2*n <= len(body) {
		switch n {
		case 0:
			return v
		case 1:
			return math.Pow(v, float64(be16(body))/0x100)
		}
		at := v * float64(n-1)
		i := min(int(at), n-2)
		low, high := float64(be16(body[2*i:])), float64(be16(body[2*i+2:]))
		return (low + (high-low)*(at-float64(i))) / 0xffff
	}
	kind, counts := be16(tag[8:]), []int{1, 3, 4, 5, 7}
	if !hasAt(tag, 0, "para") || kind >= len(counts) || len(body) < 4*counts[kind] {
		return math.NaN()
	}
	k := [7]float64{1: 1}
	for i := range counts[kind] {
		k[i] = fixed16(body[4*i:])
	}
	power := math.Pow(max(k[1]*v+k[2], 0), k[0])
	switch {
	case kind < 3:
		return power + k[3]
	case v < k[4]:
		return k[3]*v + k[6]
	}
	return power + k[5]
}
