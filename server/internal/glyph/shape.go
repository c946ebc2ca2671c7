package glyph

import (
	"image"
	"math"
	"strings"
	"sync"
	"unsafe"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/vector"
)

// Outline is a checked path.
type Outline struct {
	Path     vector.Path
	Min, Max wire.Point
	name     outlineName
}

// outlineName is equal for equal paths. A short path is its own name, which is quicker than hashing it.
type outlineName struct {
	desc  wire.PathDesc
	bytes string     // of a short one
	sum   dedupe.Key // of a long one
}

const shortPath = 256

// NewOutline checks a path, and goes on using its bytes.
func NewOutline(desc wire.PathDesc, data []byte) (Outline, error) {
	path, err := vector.Parse(desc, data)
	if err != nil {
		return Outline{}, err
	}
	o := Outline{Path: path, name: outlineName{desc: desc}}
	if len(data) > shortPath {
		o.name.sum = dedupe.Sum(data)
	} else {
		o.name.bytes = borrowed(data)
	}
	o.Min, o.Max = path.Extent()
	return o, nil
}

// borrowed is a string that lasts only as long as the bytes do not change.
func borrowed(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// Key names the path as content.
func (o *Outline) Key() dedupe.Key {
	return dedupe.Root(shm.Bytes([]uint32{'o', o.name.desc.Verbs, o.name.desc.Points}), dedupe.Sum([]byte(o.name.bytes)), o.name.sum)
}

// Coverage is a tessellated shape, whose sheets go in the atlas as glyphs do.
type Coverage struct {
	Sheets []*resources.Glyph
	Pieces []vector.Piece
	Bounds image.Rectangle
}

// shapeKey has borrowed strings until it is kept.
type shapeKey struct {
	path    outlineName
	style   wire.ShapeStyle
	pattern string
	matrix  wire.Matrix // which moves by less than a pixel
	clip    image.Rectangle
}

// Shape returns a shape's coverage, and where its origin is on the target. It
// returns nil if none of it can be seen.
func (s *Setter) Shape(o *Outline, style *vector.Style, m wire.Matrix, visible image.Rectangle) (*Coverage, image.Point, error) {
	const (
		wholeSide = 2048 // a smaller shape is tessellated whole, to be used wherever it moves
		step      = 256  // a larger one, for what is visible and on to multiples of this
	)
	if err := style.Check(); err != nil {
		return nil, image.Point{}, err
	}
	x, y := math.Round(float64(m[4])*256)/256, math.Round(float64(m[5])*256)/256
	origin := image.Pt(int(math.Floor(x)), int(math.Floor(y)))
	key := shapeKey{path: o.name, style: style.ShapeStyle, pattern: borrowed(shm.Bytes(style.Pattern)), matrix: m}
	key.matrix[4], key.matrix[5] = float32(x-math.Floor(x)), float32(y-math.Floor(y))
	if !vector.Reach(o.Min, o.Max, style, m).Overlaps(visible) {
		return nil, origin, nil
	}
	key.clip = vector.Reach(o.Min, o.Max, style, key.matrix)
	if max(key.clip.Dx(), key.clip.Dy()) > wholeSide {
		v := visible.Sub(origin)
		key.clip = v
		if max(v.Dx(), v.Dy()) < wire.MaxSide-2*step {
			key.clip = image.Rect(v.Min.X&-step, v.Min.Y&-step, (v.Max.X+step-1)&-step, (v.Max.Y+step-1)&-step)
		}
	}
	s.Rasterizer.keepAging()
	if found := s.Rasterizer.shapes.find(key); found != nil {
		return found, origin, nil
	}
	mask, err := s.meter.Tessellate(o.Path, style, key.matrix, key.clip)
	if err != nil {
		return nil, origin, err
	}
	c := &Coverage{Pieces: mask.Pieces, Bounds: mask.Bounds}
	for _, sheet := range mask.Sheets {
		c.Sheets = append(c.Sheets, resources.NewCoverage(sheet.Size, sheet.Pix))
	}
	s.Rasterizer.shapes.add(key, c)
	return c, origin, s.charge(c.bytes())
}

const shapeKeyBytes = 2 * int64(unsafe.Sizeof(shapeKey{})) // with the map's slack

func (c *Coverage) bytes() int64 {
	bytes := shapeKeyBytes + int64(len(c.Pieces))*int64(unsafe.Sizeof(vector.Piece{}))
	for _, sheet := range c.Sheets {
		bytes += pictureBytes(sheet)
	}
	return bytes
}

// ShapeCache is a Cache for tessellations. It is apart, so that an animated shape
// does not push text out.
type ShapeCache struct {
	mu         sync.Mutex
	young, old shapeGeneration
	made       int64
}

type shapeGeneration struct {
	shapes map[shapeKey]*Coverage // nil for one that has been seen, and not kept
	bytes  int64
}

func (c *ShapeCache) find(key shapeKey) *Coverage {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := c.young.shapes[key]
	if found == nil {
		found = c.old.shapes[key]
		if found != nil {
			delete(c.old.shapes, key)
			c.old.bytes -= found.bytes()
			c.put(key, found, found.bytes())
		}
	}
	return found
}

// add keeps a large tessellation only the second time that it is made: each step
// of an animation is wanted once.
func (c *ShapeCache) add(key shapeKey, made *Coverage) {
	const small = 16 << 10
	c.mu.Lock()
	defer c.mu.Unlock()
	c.made++
	_, seen := c.young.shapes[key]
	_, seenBefore := c.old.shapes[key]
	if bytes := made.bytes(); bytes <= small || seen || seenBefore {
		c.put(key, made, bytes)
	} else {
		c.put(key, nil, shapeKeyBytes)
	}
}

func (c *ShapeCache) put(key shapeKey, value *Coverage, bytes int64) {
	key.path.bytes, key.pattern = strings.Clone(key.path.bytes), strings.Clone(key.pattern)
	bytes += int64(len(key.path.bytes) + len(key.pattern))
	if c.young.bytes+bytes > generationBytes {
		c.old, c.young = c.young, shapeGeneration{}
	}
	if c.young.shapes == nil {
		c.young.shapes = make(map[shapeKey]*Coverage)
	}
	c.young.shapes[key] = value
	c.young.bytes += bytes
}

// Stats returns an estimate of the memory held, and how many tessellations have been made.
func (c *ShapeCache) Stats() (bytes, made int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.young.bytes + c.old.bytes, c.made
}

// Age drops what has not been used since the last call.
func (c *ShapeCache) Age() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.old, c.young = c.young, shapeGeneration{}
}
