package resources

import (
	"encoding/binary"
	"sync/atomic"
	"time"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Digest is the key of some content, with the keys of its parts. The zero
// Digest is for content that is not to be shared.
type Digest struct {
	key    dedupe.Key
	leaves []dedupe.Key
	small  bool // the content is to be confined
}

// Hasher computes keys, on any goroutine, and counts the work.
type Hasher struct {
	bytes, nanos atomic.Int64
}

// Texture hashes packed pixels, tile by tile.
func (h *Hasher) Texture(desc wire.TextureDesc, pix []byte) Digest {
	defer h.countUnlessSmall(len(pix), time.Now())
	top, texel := levelsOf(textureShape(desc))[0], desc.Format.Bytes()
	var leaves []dedupe.Key
	if top.count() == 1 {
		leaves = []dedupe.Key{dedupe.Sum(pix)}
	} else {
		leaves = dedupe.Leaves(top.count(), tileSide*tileSide*texel, func(i int, tile []byte) []byte {
			r, n := top.extent(i), 0
			for y := r.Min.Y; y < r.Max.Y; y++ {
				n += copy(tile[n:], pix[(y*desc.Width+r.Min.X)*texel:][:r.Dx()*texel])
			}
			return tile[:n]
		})
	}
	return Digest{textureKey(desc, leaves), leaves, len(pix) < MinSharedBytes}
}

// Geometry hashes a mesh, leaf by leaf.
func (h *Hasher) Geometry(m *MeshData) Digest {
	return h.mesh(&Mesh{Desc: m.count, Size: len(m.data)}, m.data)
}

// Buffer is Geometry for plain bytes.
func (h *Hasher) Buffer(data []byte) Digest { return h.mesh(&Mesh{Size: len(data)}, data) }

// Chunk is Geometry for a chunk of an array.
func (h *Hasher) Chunk(data []byte) Digest {
	d := h.Buffer(data)
	d.key = dedupe.Root(describe('a'), d.key)
	return d
}

func (h *Hasher) mesh(m *Mesh, data []byte) Digest {
	defer h.countUnlessSmall(len(data), time.Now())
	leaves := dedupe.Leaves(leavesIn(len(data)), 0, func(i int, _ []byte) []byte {
		return data[i*leafBytes : min((i+1)*leafBytes, len(data))]
	})
	return Digest{geometryKey(m, leaves), leaves, len(data) < MinSharedBytes}
}

// File returns the key of what an encoded image becomes with the given options. The
// size is 0×0 unless the image is scalable.
func (h *Hasher) File(data []byte, opts wire.TextureDesc) dedupe.Key {
	defer h.count(len(data), time.Now())
	return dedupe.Root(describe('f', opts.Width, opts.Height, int(opts.Space), btoi(opts.Straight), btoi(opts.Mipmaps), btoi(opts.ColorMap)), dedupe.Sum(data))
}

// Report adds the work done so far to c.
func (h *Hasher) Report(c *protocol.Counters) {
	c.HashedBytes += h.bytes.Load()
	c.HashNanos += h.nanos.Load()
}

// countUnlessSmall keeps the size of small content out of the counters, which every client reads.
func (h *Hasher) countUnlessSmall(bytes int, start time.Time) {
	if bytes >= MinSharedBytes {
		h.count(bytes, start)
	}
}

func (h *Hasher) count(bytes int, start time.Time) {
	h.bytes.Add(int64(bytes))
	h.nanos.Add(int64(time.Since(start)))
}

func textureKey(d wire.TextureDesc, leaves []dedupe.Key) dedupe.Key {
	return dedupe.Root(describe('t', d.Width, d.Height, int(d.Format), int(d.Space), btoi(d.Straight), btoi(d.Mipmaps), btoi(d.ColorMap)), leaves...)
}

func geometryKey(m *Mesh, leaves []dedupe.Key) dedupe.Key {
	return dedupe.Root(describe('g', m.Desc.Vertices, m.Desc.Indices, m.Size), leaves...)
}

func describe(domain byte, fields ...int) []byte {
	b := append(make([]byte, 0, 32), domain)
	for _, f := range fields {
		b = binary.LittleEndian.AppendUint32(b, uint32(f))
	}
	return b
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}
