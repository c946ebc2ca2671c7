package gltf

import (
	"math"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// budget is what a model has taken of the limits that are sums. Like the rest, each is
// checked before the memory or the time is spent.
type budget struct{ buffers, images, vertices, indices, elements, drawn int64 }

func spend(sum *int64, name string, more, allowed int64) error {
	*sum += more
	return wire.CheckLimit(name, *sum, allowed)
}

// inReach is false for what is not a number, too.
func inReach(v float32) bool { return -wire.MaxCoordinate <= v && v <= wire.MaxCoordinate }

func notFinite(v float32) bool { return !(-math.MaxFloat32 <= v && v <= math.MaxFloat32) }
