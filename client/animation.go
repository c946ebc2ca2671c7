package client

import (
	"cmp"
	"math"
	"time"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Timing says when and how fast an animation runs. The animation starts at the next Commit, runs in the server
// whatever the application is doing, and stays at its end.
type Timing struct {
	_ struct{}

	Delay, Duration time.Duration // with a negative delay it starts partway
	Easing          Easing
	Repeat          int  // further runs, or Forever
	Alternate       bool // every other run goes backwards
}

// Forever is the Repeat of an animation with no end.
const Forever = -1

// Easing is how an animation's speed changes.
type Easing = protocol.Easing

// These are the easings.
const (
	EaseLinear = protocol.EaseLinear
	EaseIn     = protocol.EaseIn
	EaseOut    = protocol.EaseOut
	EaseInOut  = protocol.EaseInOut
)

func (t Timing) wire() wire.Timing {
	return wire.Timing{
		Delay: float32(t.Delay.Seconds()), Duration: float32(t.Duration.Seconds()),
		Repeat: int32(min(max(t.Repeat, Forever), math.MaxInt32)), Easing: t.Easing, Alternate: bit(t.Alternate),
	}
}

func bit(on bool) uint8 {
	if on {
		return 1
	}
	return 0
}

// Motion is a transform that goes from one pose to another, and applies before a node's
// own. It scales and turns about Pivot, and then moves.
type Motion struct {
	_ struct{}

	Timing
	From, To Pose
	Pivot    Vec3 // in the node's own coordinates
	Axis     Vec3 // zero for z, which turns a flat node clockwise
}

// Pose is one end of a Motion. The zero value changes nothing.
type Pose struct {
	Move  Vec3
	Angle float32 // in radians, which may be many turns
	Grow  Vec3    // added to a scale of 1 along each axis
}

func (p Pose) wire() wire.Pose {
	return wire.Pose{Move: p.Move, Angle: p.Angle, Scale: p.Grow.Add(V3(1, 1, 1))}
}

// Fade is a factor on a node's opacity that goes from one value to another.
type Fade struct {
	_ struct{}

	Timing
	From, To float32
}

// SetMotion replaces n's motion. The zero Motion is none.
func (n *Node) SetMotion(m Motion) *Node {
	return n.change(func() error {
		if m == (Motion{}) {
			return n.set(wire.EditMotion)
		}
		return n.set(wire.EditMotion, shm.BytesOf(&wire.Motion{
			Timing: m.wire(), From: m.From.wire(), To: m.To.wire(), Pivot: m.Pivot, Axis: cmp.Or(m.Axis, V3(0, 0, 1)),
		}))
	})
}

// SetFade replaces n's fade. The zero Fade is none.
func (n *Node) SetFade(f Fade) *Node {
	return n.change(func() error {
		if f == (Fade{}) {
			return n.set(wire.EditFade)
		}
		return n.set(wire.EditFade, shm.BytesOf(&wire.Fade{Timing: f.wire(), From: f.From, To: f.To}))
	})
}
