package vector

import (
	"math"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// sliversPerPixel is the number of vertical slivers that decimate divides a pixel into.
const sliversPerPixel = 16

// decimate returns p, in the memory of dst, without the points that add nothing to
// a stroke. Of lines that stay in one sliver it keeps the first, the highest,
// the lowest and the last, which pass within a sliver of all the rest.
func decimate(dst, p Path, m *affine) Path {
	dst = Path{dst.Verbs[:0], dst.Points[:0]}
	sliver := func(q vec) float64 { return math.Floor(q.x * sliversPerPixel) }
	for verbs, points := p.Verbs, p.Points; len(verbs) > 0; {
		if v := verbs[0]; v != wire.VerbLine {
			dst = Path{append(dst.Verbs, v), append(dst.Points, points[:pointsOf(v)]...)}
			verbs, points = verbs[1:], points[pointsOf(v):]
			continue
		}
		first := m.apply(vecOf(points[0]))
		n, highest, lowest, top, bottom := 1, 0, 0, first.y, first.y
		for ; n < len(verbs) && verbs[n] == wire.VerbLine; n++ {
			q := m.apply(vecOf(points[n]))
			if sliver(q) != sliver(first) {
				break
			}
			if q.y < top {
				highest, top = n, q.y
			} else if q.y > bottom {
				lowest, bottom = n, q.y
			}
		}
		last := -1
		for _, i := range [...]int{0, min(highest, lowest), max(highest, lowest), n - 1} {
			if i != last {
				dst, last = Path{append(dst.Verbs, wire.VerbLine), append(dst.Points, points[i])}, i
			}
		}
		verbs, points = verbs[n:], points[n:]
	}
	return dst
}
