package scene

import (
	"math"
	"time"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// timestamp is a time on the registry's clock, in microseconds. It is two 32-bit words, so that the structs that hold
// one have no padding and can be hashed.
type timestamp [2]uint32

func timestampOf(microseconds int64) timestamp {
	return timestamp{uint32(microseconds), uint32(microseconds >> 32)}
}

func (m timestamp) seconds() float64 { return float64(int64(m[1])<<32|int64(m[0])) / 1e6 }

// A motion or a fade starts at the first commit that has it. Until then, start is zero.
type motion struct {
	wire.Motion
	start timestamp
}

type fade struct {
	wire.Fade
	start timestamp
}

func checkTiming(t *wire.Timing) error {
	if !(t.Delay >= -wire.MaxCoordinate && t.Duration >= 0 && t.Delay+t.Duration <= wire.MaxCoordinate) || t.Easing > protocol.EaseInOut {
		return wire.Errorf(protocol.CodeInvalid, "an animation cannot have a delay of %v s, a duration of %v s and easing %d", t.Delay, t.Duration, t.Easing)
	}
	return nil
}

// never is the time until the next change, if there will be none.
const never = time.Duration(math.MaxInt64)

// progress returns how far an animation is from its first pose to its second, and how long that value stays the same.
func progress(t *wire.Timing, start, now timestamp) (fraction float32, wait time.Duration) {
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

func lerp(a, b vec3, fraction float32) vec3 { return a.Mul(1 - fraction).Add(b.Mul(fraction)) }

func (m *motion) at(fraction float32) affine {
	angle := float64(m.From.Angle)*float64(1-fraction) + float64(m.To.Angle)*float64(fraction)
	return affineOf(new(wire.Translation(m.Pivot.Mul(-1)).
		Then(wire.Scaling(lerp(m.From.Scale, m.To.Scale, fraction))).
		Then(wire.Rotation(m.Axis, angle)).
		Then(wire.Translation(m.Pivot.Add(lerp(m.From.Move, m.To.Move, fraction))))))
}

// sweep returns a box around every position of b during the motion.
func (m *motion) sweep(b box) box {
	swept := b.transformed(new(m.at(0))).union(b.transformed(new(m.at(1))))
	if m.From.Angle == m.To.Angle || b.empty() || !swept.bounded() { // each point moves in a line
		return swept
	}
	stretch := maxVec(maxVec(m.From.Scale, m.From.Scale.Mul(-1)), maxVec(m.To.Scale, m.To.Scale.Mul(-1)))
	radius := splat(maxVec(b.max.Sub(m.Pivot), m.Pivot.Sub(b.min)).Len() * max(stretch.X, stretch.Y, stretch.Z))
	return box{m.Pivot.Add(minVec(m.From.Move, m.To.Move)).Sub(radius), m.Pivot.Add(maxVec(m.From.Move, m.To.Move)).Add(radius)}
}
