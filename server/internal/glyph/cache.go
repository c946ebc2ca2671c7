// Package glyph turns text and shapes into pictures for the atlas, and caches them.
//
// The pictures are cached here, in host memory, and the atlas on the device caches them again. Either cache can drop
// anything at any time, because a pending draw list holds the pictures that it needs. Each connection has its own
// caches.
package glyph

import (
	"image"
	"strings"
	"sync"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/resources"
)

// generationBytes limits the new entries of a generation. Pictures that are promoted from the old generation may take
// as much again, so text that stays in use gets more room than text that is drawn once.
const generationBytes = 4 << 20

// generations is the state of a cache that is safe for concurrent use. An entry moves to the young generation when it
// is used. A full young generation replaces the old one, whose entries are dropped.
type generations[G any] struct {
	mu         sync.Mutex
	young, old G
}

// Age drops what has not been used since the last call.
func (c *generations[G]) Age() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.old, c.young = c.young, *new(G)
}

// pictureCache holds the pictures and runs that were used recently. The zero value is empty.
type pictureCache struct{ generations[pictureGeneration] }

type pictureGeneration struct {
	pictures map[pictureKey]*resources.Glyph
	runs     map[runKey]*cachedRun
	bytes    int64
	pixels   int64 // the part of bytes that the atlas may share with other connections
	promoted int64 // the part of bytes that was promoted from the old generation
}

type pictureKey struct {
	face    [32]byte
	id      uint32
	size    float32
	phase   uint8
	margins bool
	part    image.Point // of a large glyph
}

// textKey identifies a laid-out paragraph, or glyphs that a client has positioned. The glyphs string aliases the draw
// list until putRun copies it.
type textKey struct {
	layout *text.Layout
	face   *text.Face
	size   float32
	glyphs string
}

type runKey struct {
	textKey
	scale float32
	x, y  float32 // the fraction of a pixel at which the paragraph starts
}

const entryBytes = 160 // a key, its value's header and the map's slack

func pictureBytes(g *resources.Glyph) int64 { return g.Bytes() + entryBytes }

// Bytes estimates the memory of c's own records, and that of the pixels, which the atlas may share.
func (c *pictureCache) Bytes() (own, pixels int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	pixels = c.young.pixels + c.old.pixels
	return c.young.bytes + c.old.bytes - pixels, pixels
}

// makeRoom charges the young generation for an entry. The caller holds mu.
func (c *pictureCache) makeRoom(bytes int64) {
	if c.young.bytes+bytes > generationBytes+min(c.young.promoted, generationBytes) {
		c.old, c.young = c.young, pictureGeneration{}
	}
	if c.young.pictures == nil {
		c.young.pictures, c.young.runs = make(map[pictureKey]*resources.Glyph), make(map[runKey]*cachedRun)
	}
	c.young.bytes += bytes
}

// picture returns the one stored under key, after storing made if there is none.
func (c *pictureCache) picture(key pictureKey, made *resources.Glyph) *resources.Glyph {
	c.mu.Lock()
	defer c.mu.Unlock()
	if g := c.young.pictures[key]; g != nil {
		return g
	}
	if g := c.old.pictures[key]; g != nil {
		delete(c.old.pictures, key)
		made, c.old.bytes, c.young.promoted = g, c.old.bytes-pictureBytes(g), c.young.promoted+pictureBytes(g)
		c.old.pixels -= g.Bytes()
	}
	if made != nil {
		c.makeRoom(pictureBytes(made))
		c.young.pictures[key] = made
		c.young.pixels += made.Bytes()
	}
	return made
}

// findRun looks only in the young generation. A run keeps its pictures alive, so it is rebuilt in each generation,
// which charges that generation for them.
func (c *pictureCache) findRun(key runKey) *cachedRun {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.young.runs[key]
}

func (c *pictureCache) putRun(key runKey, run *cachedRun) {
	eachGlyph := int64(16)
	if key.layout != nil { // the key keeps the layout alive
		eachGlyph += 64
	}
	key.glyphs = strings.Clone(key.glyphs)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.makeRoom(int64(len(run.Glyphs))*eachGlyph + int64(len(key.glyphs)) + entryBytes)
	c.young.runs[key] = run
}
