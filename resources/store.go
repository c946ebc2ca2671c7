// Package resources keeps the server's textures, geometry, programs and arrays: their lifetime,
// sharing, copy-on-write and accounting. It is one of the server's own parts, and may
// change in any release; applications use package client.
//
// A handle leads to content, and content to its place on the device. Handles
// share content until one of them is written.
//
// Only the device's thread may use this package, unless a comment says that any goroutine may.
package resources

import (
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/shrink"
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
	// OnRehashDue is called when there is new work for Age and Rehash.
	OnRehashDue func()
	// OnMaintenanceDue is called, on any goroutine, when there is work for Maintain.
	OnMaintenanceDue func()
	// OnBand counts bytes that have been uploaded, copied, cleared or read. It may pause the
	// operation while other clients' operations run.
	OnBand func(bytes int64)
}

// Store holds all content on one device. It connects the parts, none of which refers to it.
type Store struct {
	*catalog
	config     Config
	counters   *protocol.Counters
	clock      *clock
	memory     *deviceMemory
	pool       *texturePool
	blocks     *blockPool
	index      *contentIndex
	spiller    *spiller
	merger     *merger
	textures   *textureStore
	reclaimer  *contentReclaimer
	accountant *accountant
}

// NewStore returns an empty store.
func NewStore(dev gpu.Device, config Config) *Store {
	s := &Store{catalog: newCatalog(config.Items), config: config, counters: new(protocol.Counters)}
	clients := make(map[*Client]struct{})
	s.clock = newClock(dev.Info().Software, config.OnBand)
	s.memory = newDeviceMemory(dev, config.Budget, config.Spill)
	s.pool = newTexturePool(s.memory)
	s.blocks = newBlockPool(s.memory, config.OnMaintenanceDue)
	s.index = newContentIndex(s.clock, config)
	s.spiller = &spiller{memory: s.memory, pool: s.pool, index: s.index, clock: s.clock, counters: s.counters}
	s.merger = newMerger(s.index, s.counters, config.OnRehashDue)
	s.textures = &textureStore{
		copier: s.memory.copier, pool: s.pool, atlases: newAtlases(s.pool), programs: make(map[string]gpu.Program), clock: s.clock,
		index: s.index, spiller: s.spiller, merger: s.merger, counters: s.counters, clients: clients, wholeCopies: config.WholeCopies,
	}
	s.reclaimer = &contentReclaimer{s.memory, s.pool, s.blocks, s.textures.atlases, make(glyphAtlases), s.index, s.spiller}
	s.memory.reclaimer = s.reclaimer
	s.memory.reserve = &reserveGate{clock: s.clock, clients: clients}
	s.memory.reserve.size, s.memory.kept = reserveOf(config.Budget)
	s.accountant = &accountant{memory: s.memory, pool: s.pool, blocks: s.blocks, index: s.index, catalog: s.catalog, clients: clients, quota: config.Quota}
	return s
}

// Close frees the store's host memory and timer. Closing the device frees the rest.
func (s *Store) Close() {
	s.memory.host.close()
	s.blocks.timer.Stop()
}

// EmptyCaches frees whatever no client holds, and the pages of glyphs.
func (s *Store) EmptyCaches() {
	s.reclaimer.dropGlyphs()
	s.Maintain()
	s.index.evictAll()
	s.Maintain()
	s.reclaimer.emptyPools()
	s.blocks.peak = s.memory.byKind[kindArray]
}

// Trim frees the working textures that are not in use.
func (s *Store) Trim() { s.pool.trim() }

// Maintain frees and compacts what is no longer needed, and spills nothing. It runs between
// operations, so that an operation's own evictions never move that operation's content.
func (s *Store) Maintain() {
	s.clock.endOperation()
	s.spiller.suspended = true
	defer func() { s.spiller.suspended = false }()
	if s.memory.host.bytes == 0 {
		s.spiller.cold = nil
	}
	s.index.releaseRetiredPins()
	s.pool.expire()
	s.blocks.expire()
	s.textures.compactPatchSets()
	for _, a := range s.textures.atlases {
		a.compact()
	}
	if s.memory.used > s.memory.budget { // only working textures can exceed the budget
		s.Trim()
	}
}

// Counters lets the caller count work that it does outside the store, on the device's thread.
func (s *Store) Counters() *protocol.Counters { return s.counters }

// Budget is the limit on the bytes on the device.
func (s *Store) Budget() int64 { return s.config.Budget }

// ItemLimit is the limit on the bytes of all items.
func (s *Store) ItemLimit() int64 { return s.config.Items }

// HeapBytes estimates the Go heap that items and the records of content take.
func (s *Store) HeapBytes() int64 {
	const perContent = 512
	items := s.catalog
	return items.bytes.Load() + perContent*int64(len(s.index.all))
}

// ShrinkTables frees the memory of the store's maps if they have emptied. It runs between operations.
func (s *Store) ShrinkTables() { s.index.all = shrink.Map(s.index.all, &s.index.peak) }
