package gltf

import (
	"fmt"

	"github.com/gpusrv/gpusrv/client"
)

// The limits on one model. Each is checked before the memory or the time is spent.
const (
	maxBytes    = 1 << 31 // of the file; of its buffers; and of the images inside those
	maxCommas   = 1 << 23 // in its JSON, which bounds the values that parsing makes
	maxDepth    = 4096    // of nodes
	maxNodes    = 1 << 20 // in the scene, each as often as it is reached
	maxParts    = 1 << 19 // primitives in the scene, likewise
	maxVertices = 1 << 24
	maxIndices  = 1 << 26 // and elements in one accessor
	maxElements = 1 << 28 // read from accessors, which primitives and morph targets can share
	maxDrawn    = 1 << 28 // vertices in a frame, over all parts
	maxDistance = 1 << 30 // the magnitude of a coordinate, as the server has it
)

// budget is what a model has taken of the limits that are sums.
type budget struct{ buffers, images, vertices, indices, elements, drawn int64 }

func spend(sum *int64, name string, more, allowed int64) error {
	*sum += more
	return checkLimit(name, *sum, allowed)
}

func checkLimit(name string, asked, allowed int64) error {
	if asked <= allowed {
		return nil
	}
	return &client.Error{
		Code: client.ErrLimit, Limit: name, Asked: asked, Allowed: allowed,
		Message: fmt.Sprintf("over the limit on %s: %d asked, %d allowed", name, asked, allowed),
	}
}

// inReach is false for what is not a number, too.
func inReach(v float32) bool { return -maxDistance <= v && v <= maxDistance }
