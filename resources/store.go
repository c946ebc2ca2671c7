// Package resources keeps the server's textures and geometry: their lifetime,
// sharing, copy-on-write and accounting. It is one of the server's own parts, and may
// change in any release; applications use package client.
//
// A handle leads to content, and content to its place on the device. Handles
// share content until one of them is written.
//
// Everything here belongs to the device's thread, except Hasher, the types
// that it prepares, and the catalog.
package resources

import (
	"sync/atomic"
	"time"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
)

// Config sets a store's policy.
type Config struct {
	Dedup       bool  // find equal content, and store it once
	WholeCopies bool  // copy all of a shared texture on a write, not only its tiles
	Budget      int64 // bytes on the device
	Spill       int64 // bytes of content moved to host memory
	Items       int64 // bytes of items
	Quota       int64 // logical bytes for each client
	Cache       int64 // bytes of content that nobody holds
	// Changed is called when there is new work for Age and Rehash.
	Changed func()
	// Untidy is called, on any goroutine, when there is work for Tidy.
	Untidy func()
	// Moved counts bytes that have been uploaded, copied, cleared or read. It may pause the
	// operation, while other clients' run.
	Moved func(bytes int64)
}

// Store holds all content on one device.
type Store struct {
	contentsPeak int // the greatest length of contents

	dev     gpu.Device
	config  Config
	index   *dedupe.Index[*content]
	clients map[*Client]struct{}
	lastID  uint64
	band    int // bytes between two pauses

	contents map[*content]struct{} // all that are held or cached
	host     hostMemory
	cold     []*victim // not in use at the last search, the coldest first
	standIns map[*gpu.Texture]*hostRun
	epoch    time.Time
	clock    moment
	acting   *Client // whose operation is under way, as far as is known
	tidying  bool

	census   census
	circles  circles
	catalog  catalog
	unpinned atomic.Bool

	atlases   [2]*atlas                   // by format: RGBA8 and R8
	scratch   map[scratchKey]*gpu.Texture // those that are not in use
	programs  map[string]gpu.Program      // by fragment shader
	spares    []*gpu.Texture              // freed lately, the oldest first
	pool      pool
	lettered  map[*GlyphAtlas]struct{} // those that have had pages since they were cleared
	returned  []returned
	lastFrame *content // of any window, freed, so that the next needs no allocation

	untidy    []*content        // bases that have lost a holder or a patch
	unsettled map[*content]bool // changed and not yet hashed; true if since the last Age
	due       []*content        // those of them that Age found quiet

	physical     int64 // allocated on the device
	buffers      int64 // the part of that which is geometry
	glyphs       int64 // and which is glyph pages
	programBytes int64 // and programs
	lent         int64 // and working textures that operations have now
	hostKeys     int64 // keys kept outside the index
	counters     protocol.Counters
}

// NewStore returns an empty store.
func NewStore(dev gpu.Device, config Config) *Store {
	s := &Store{
		dev: dev, config: config, band: bandBytes(dev.Info().Software),
		pool:     pool{used: make(map[*Block]struct{}), free: make(map[blockShape][]*Block)},
		catalog:  catalog{byKey: make(map[dedupe.Key]Item), kinds: make(map[Kind]tally)},
		circles:  circles{byTag: make(map[tag]*circle)},
		contents: make(map[*content]struct{}),
		host:     hostMemory{segments: make(map[*segment]struct{})},
		standIns: make(map[*gpu.Texture]*hostRun),
		epoch:    time.Now(), clock: 1,
		lettered:  make(map[*GlyphAtlas]struct{}),
		clients:   make(map[*Client]struct{}),
		atlases:   [2]*atlas{newAtlas(), newAtlas()},
		scratch:   make(map[scratchKey]*gpu.Texture),
		programs:  make(map[string]gpu.Program),
		unsettled: make(map[*content]bool),
	}
	s.index = dedupe.NewIndex(config.Cache, s.free)
	return s
}

// Close frees what the store has outside the device, which frees all else.
func (s *Store) Close() {
	s.host.close()
	if s.pool.timer != nil {
		s.pool.timer.Stop()
	}
}

// EmptyCaches frees whatever no client holds, and the pages of glyphs.
func (s *Store) EmptyCaches() {
	s.dropGlyphs()
	s.Tidy()
	for s.index.Evict() {
		continue
	}
	s.Tidy()
	s.emptyPools()
	s.pool.peak = s.pool.bytes
}

// Trim frees working memory.
func (s *Store) Trim() {
	for _, t := range s.scratch {
		s.freeTexture(t)
	}
	clear(s.scratch)
	s.dropReturned(0)
	s.dropSpares(len(s.spares))
}

// Tidy gives back what is no longer needed. It runs between operations, so
// that none finds its content moved by an eviction that it caused.
func (s *Store) Tidy() {
	s.endOperation()
	s.tidying = true // nothing is spilled for its sake
	defer func() { s.tidying = false }()
	s.unpin()
	s.dropReturned(maxReturned)
	s.expireBlocks()
	s.tidyFamilies()
	if s.host.bytes == 0 {
		s.cold = nil
	}
	for _, a := range s.atlases {
		s.compact(a)
	}
	if s.physical > s.config.Budget { // only working textures can take it there
		s.Trim()
	}
}

// Counters are for work that is done outside the store, on its thread.
func (s *Store) Counters() *protocol.Counters { return &s.counters }

// Budget is the limit on the bytes on the device.
func (s *Store) Budget() int64 { return s.config.Budget }
