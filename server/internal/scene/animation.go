package scene

import (
	"math"
	"time"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// moment is a time on the stage's clock, in microseconds. It is two words, so that what
// holds one has no padding to hash.
type moment [2]uint32

func momentOf(microseconds int64) moment {
	return moment{uint32(microseconds), uint32(microseconds >> 32)}
}

func (m moment) seconds() float64 { return float64(int64(m[1])<<32|int64(m[0])) / 1e6 }

// motion and fade start at the commit that first has them. Until then that is zero.
type motion struct {
	wire.Motion
	start moment
}

type fade struct {
	wire.Fade
	start moment
}

func checkTiming(t *wire.Timing) error {
	if !(t.Delay >= -wire.MaxCoordinate && t.Duration >= 0 && t.Delay+t.Duration <= wire.MaxCoordinate) || t.Easing > protocol.EaseInOut {
		return wire.Errorf(protocol.CodeInvalid, "an animation cannot have a delay of %v s, a duration of %v s and easing %d", t.Delay, t.Duration, t.Easing)
	}
	return nil
}

// never is the wait for what will not change.
const never = time.Duration(math.MaxInt64)

// progress returns how far an animation is from its first pose to its second, and how
// long it stays there.
func progress(t *wire.Timing, start, now moment) (share float32, wait time.Duration) {
	elapsed, last := now.seconds()-start.seconds()-float64(t.Delay), float64(t.Repeat)
	run, x := math.Modf(elapsed / float64(t.Duration))
	switch {
	case elapsed < 0:
		run, x, wait = 0, 0, time.Duration(-elapsed*float64(time.Second))
	case t.Duration == 0 || t.Repeat >= 0 && run > last:
		run, x, wait = max(last, 0), 1, never
	}
	if t.Alternate != 0 && math.Mod(run, 2) == 1 {
		x = 1 - x
	}
	switch t.Easing {
	case protocol.EaseIn:
		x *= x
	case protocol.EaseOut:
		x *= 2 - x
	case protocol.EaseInOut:
		x *= x * (3 - 2*x)
	}
	return float32(x), wait
}

func between(a, b vec3, share float32) vec3 { return a.Mul(1 - share).Add(b.Mul(share)) }

func (m *motion) at(share float32) affine {
	angle := float64(m.From.Angle)*float64(1-share) + float64(m.To.Angle)*float64(share)
	return affineOf(new(wire.Translation(m.Pivot.Mul(-1)).
		Then(wire.Scaling(between(m.From.Scale, m.To.Scale, share))).
		Then(wire.Rotation(m.Axis, angle)).
		Then(wire.Translation(m.Pivot.Add(between(m.From.Move, m.To.Move, share))))))
}

// sweep returns a box around all that b passes through.
func (m *motion) sweep(b box) box {
	swept := b.under(new(m.at(0))).union(b.under(new(m.at(1))))
	if m.From.Angle == m.To.Angle || b.empty() || !swept.bounded() { // each point moves in a line
		return swept
	}
	stretch := upper(upper(m.From.Scale, m.From.Scale.Mul(-1)), upper(m.To.Scale, m.To.Scale.Mul(-1)))
	radius := all(upper(b.max.Sub(m.Pivot), m.Pivot.Sub(b.min)).Len() * max(stretch.X, stretch.Y, stretch.Z))
	return box{m.Pivot.Add(lower(m.From.Move, m.To.Move)).Sub(radius), m.Pivot.Add(upper(m.From.Move, m.To.Move)).Add(radius)}
}
