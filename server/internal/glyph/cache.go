// Package glyph turns text and shapes into pictures for the atlas, and remembers them.
//
// Pictures are kept here, in host memory, and the atlas on the device is only a
// cache of them. So either can drop anything at any time: a draw that is on its
// way holds the pictures that it needs. Each connection has caches of its own.
package glyph

import (
	"image"
	"strings"
	"sync"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/resources"
)

// generationBytes is what is new in a generation. It has as much room again for pictures that
// come back from the last, so text that stays in use may take more than text that passes by.
const generationBytes = 4 << 20

// Cache holds pictures and runs that were used lately. It is safe for concurrent
// use, and the zero value is empty.
type Cache struct {
	mu sync.Mutex
	// What is used moves to the young generation. When that is full it becomes the
	// old one, and whatever was still in the old one is dropped.
	young, old generation
}

type generation struct {
	pictures map[pictureKey]*resources.Glyph
	runs     map[runKey]*Run
	bytes    int64
	pixels   int64 // of those, what the atlas may share with other connections
	returned int64 // of those, the pictures from the generation before
}

type pictureKey struct {
	face    [32]byte
	id      uint32
	size    float32
	phase   uint8
	margins bool
	part    image.Point // of a large glyph
}

// words are a paragraph, or else the bytes of glyphs that a client has placed. Those are borrowed
// until a run is kept.
type words struct {
	layout *text.Layout
	face   *text.Face
	size   float32
	glyphs string
}

type runKey struct {
	words
	scale float32
	x, y  float32 // the fraction of a pixel at which the paragraph starts
}

const entryBytes = 160 // a key, its value's header and the map's slack

func pictureBytes(g *resources.Glyph) int64 { return g.Bytes() + entryBytes }

// Bytes estimates the memory that is c's own, and that of the pixels, which the atlas may share.
func (c *Cache) Bytes() (own, pixels int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	pixels = c.young.pixels + c.old.pixels
	return c.young.bytes + c.old.bytes - pixels, pixels
}

// Age drops what has not been used since the last call.
func (c *Cache) Age() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.old, c.young = c.young, generation{}
}

// makeRoom charges the young generation for an entry. The caller holds mu.
func (c *Cache) makeRoom(bytes int64) {
	if c.young.bytes+bytes > generationBytes+min(c.young.returned, generationBytes) {
		c.old, c.young = c.young, generation{}
	}
	if c.young.pictures == nil {
		c.young.pictures, c.young.runs = make(map[pictureKey]*resources.Glyph), make(map[runKey]*Run)
	}
	c.young.bytes += bytes
}

// picture returns the one stored under key, after storing made if there is none.
func (c *Cache) picture(key pictureKey, made *resources.Glyph) *resources.Glyph {
	c.mu.Lock()
	defer c.mu.Unlock()
	if g := c.young.pictures[key]; g != nil {
		return g
	}
	if g := c.old.pictures[key]; g != nil {
		delete(c.old.pictures, key)
		made, c.old.bytes, c.young.returned = g, c.old.bytes-pictureBytes(g), c.young.returned+pictureBytes(g)
		c.old.pixels -= g.Bytes()
	}
	if made != nil {
		c.makeRoom(pictureBytes(made))
		c.young.pictures[key] = made
		c.young.pixels += made.Bytes()
	}
	return made
}

// findRun looks in the young generation only. A run keeps its pictures alive, so
// it is made again from them in each generation, which has them counted.
func (c *Cache) findRun(key runKey) *Run {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.young.runs[key]
}

func (c *Cache) keepRun(key runKey, run *Run) {
	eachGlyph := int64(16)
	if key.layout != nil { // which the key keeps alive
		eachGlyph += 64
	}
	key.glyphs = strings.Clone(key.glyphs)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.makeRoom(int64(len(run.Glyphs))*eachGlyph + int64(len(key.glyphs)) + entryBytes)
	c.young.runs[key] = run
}
