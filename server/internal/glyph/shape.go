package glyph

import (
	"image"
	"math"
	"strings"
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
	key      outlineKey
}

// outlineKey is equal for equal paths. It holds a short path's bytes, which is quicker than hashing them.
type outlineKey struct {
	desc  wire.PathDesc
	bytes string     // of a short path
	sum   dedupe.Key // of a long path
}

const shortPath = 256

// NewOutline checks a path. The Outline keeps data, which must not change.
func NewOutline(desc wire.PathDesc, data []byte) (Outline, error) {
	path, err := vector.Parse(desc, data)
	if err != nil {
		return Outline{}, err
	}
	o := Outline{Path: path, key: outlineKey{desc: desc}}
	if len(data) > shortPath {
		o.key.sum = dedupe.Sum(data)
	} else {
		o.key.bytes = unsafeString(data)
	}
	o.Min, o.Max = path.Extent()
	return o, nil
}

// unsafeString returns a string that is valid only while the bytes do not change.
func unsafeString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// Key returns the path's content key.
func (o *Outline) Key() dedupe.Key {
	return dedupe.Root(shm.Bytes([]uint32{'o', o.key.desc.Verbs, o.key.desc.Points}), dedupe.Sum([]byte(o.key.bytes)), o.key.sum)
}

// Coverage is a tessellated shape, whose sheets go in the atlas as glyphs do.
type Coverage struct {
	Sheets []*resources.Glyph
	Pieces []vector.Piece
	Bounds image.Rectangle
}

// shapeKey identifies a tessellation. Its strings alias the draw list until put copies them.
type shapeKey struct {
	path    outlineKey
	style   wire.ShapeStyle
	pattern string
	matrix  wire.Matrix // its translation is less than a pixel
	clip    image.Rectangle
}

// Shape returns a shape's coverage, and where its origin is on the target. It
// returns nil if none of it can be seen.
func (s *Batch) Shape(o *Outline, style *vector.Style, m wire.Matrix, visible image.Rectangle) (*Coverage, image.Point, error) {
	const (
		wholeSide = 2048 // a shape up to this size is tessellated whole, and reused wherever it moves
		step      = 256  // a larger shape is tessellated over the visible area, rounded out to multiples of this
	)
	if err := style.Check(); err != nil {
		return nil, image.Point{}, err
	}
	x, y := math.Round(float64(m[4])*256)/256, math.Round(float64(m[5])*256)/256
	origin := image.Pt(int(math.Floor(x)), int(math.Floor(y)))
	key := shapeKey{path: o.key, style: style.ShapeStyle, pattern: unsafeString(shm.Bytes(style.Pattern)), matrix: m}
	key.matrix[4], key.matrix[5] = float32(x-math.Floor(x)), float32(y-math.Floor(y))
	if !vector.Bounds(o.Min, o.Max, style, m).Overlaps(visible) {
		return nil, origin, nil
	}
	key.clip = vector.Bounds(o.Min, o.Max, style, key.matrix)
	if max(key.clip.Dx(), key.clip.Dy()) > wholeSide {
		v := visible.Sub(origin)
		key.clip = v
		if max(v.Dx(), v.Dy()) < wire.MaxSide-2*step {
			key.clip = image.Rect(v.Min.X&-step, v.Min.Y&-step, (v.Max.X+step-1)&-step, (v.Max.Y+step-1)&-step)
		}
	}
	s.Rasterizer.startAging()
	if found := s.Rasterizer.shapes.find(key); found != nil {
		return found, origin, nil
	}
	s.meter.Memory = s.Memory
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

// shapeCache is separate from the pictureCache, so that an animated shape does not evict text.
type shapeCache struct {
	generations[shapeGeneration]
	made int64
}

type shapeGeneration struct {
	shapes map[shapeKey]*Coverage // nil for a shape that was tessellated once and not kept
	bytes  int64
}

func (c *shapeCache) find(key shapeKey) *Coverage {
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

// add keeps a large tessellation only the second time that it is made, since each frame of an animation is needed once.
func (c *shapeCache) add(key shapeKey, made *Coverage) {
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

func (c *shapeCache) put(key shapeKey, value *Coverage, bytes int64) {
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
func (c *shapeCache) Stats() (bytes, made int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.young.bytes + c.old.bytes, c.made
}
