package resources

import (
	"cmp"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
)

// pooledFor is how long a free block waits for reuse.
const pooledFor = 30 * time.Second

// Block is one allocation for arrays. The pool hands it out again only for exactly its
// size, so a small array never pins a large block.
type Block struct {
	gpu.Range
	Mem []byte // if it is mapped

	chunk *content // that it is, if any
	freed time.Time
}

type blockShape struct {
	size   int
	mapped bool
}

type pool struct {
	used        map[*Block]struct{}
	free        map[blockShape][]*Block // the oldest first
	bytes, peak int64                   // of all blocks
	pooled      int64
	expiry      time.Time // when the oldest is next looked for
	timer       *time.Timer
}

// padded is the size of the block for some bytes. Kernels take 64 at a time, and offsets
// are multiples of 256.
func padded(bytes int64) int { return int(max(bytes+255, 256) &^ 255) }

// takeBlock returns one whose bytes may be anybody's.
func (s *Store) takeBlock(c claim, mapped bool) (*Block, error) {
	p, b, shape := &s.pool, (*Block)(nil), blockShape{int(c.bytes), mapped}
	// Making room may put a cached chunk in the pool, which is as good as a new one.
	for len(p.free[shape]) == 0 && s.short(c) > 0 && c.bytes <= s.config.Budget && (s.dropBlock() || s.index.Evict()) {
		continue
	}
	if free := p.free[shape]; len(free) > 0 {
		b = free[len(free)-1]
		p.setFree(shape, free[:len(free)-1])
		p.pooled -= int64(b.Size)
	} else {
		b = &Block{Range: gpu.Range{Size: shape.size}}
		if err := s.allocate(c, func() (err error) {
			b.Buffer, b.Mem, err = s.dev.NewBlock(shape.size, shape.mapped)
			return err
		}); err != nil {
			return nil, err
		}
		p.bytes += int64(b.Size)
		p.peak = max(p.peak, p.bytes)
	}
	p.used[b] = struct{}{}
	return b, nil
}

func (p *pool) setFree(shape blockShape, blocks []*Block) {
	p.free[shape] = blocks
	if len(blocks) == 0 {
		delete(p.free, shape)
	}
}

// BorrowBlock lends working memory for an operation, whose bytes may be anybody's. It unbinds.
func (c *Client) BorrowBlock(bytes int64, mapped bool) (*Block, error) {
	c.Unbind()
	return c.store.takeBlock(claim{bytes: int64(padded(bytes))}, mapped)
}

// ReturnBlock ends a loan. The GPU must be done with a mapped block.
func (c *Client) ReturnBlock(b *Block) { c.store.giveBlock(b) }

func (s *Store) giveBlock(b *Block) {
	const maxShapes = 256 // which bounds a search for the oldest
	p, shape := &s.pool, blockShape{b.Size, b.Mem != nil}
	delete(p.used, b)
	b.chunk, b.freed = nil, time.Now()
	p.free[shape] = append(p.free[shape], b)
	p.pooled += int64(b.Size)
	if p.expiry.IsZero() {
		s.expireAt(b.freed.Add(pooledFor))
	}
	for len(p.free) > maxShapes {
		s.dropBlock()
	}
}

func (s *Store) expireAt(when time.Time) {
	if s.pool.timer == nil {
		s.pool.timer = time.AfterFunc(time.Hour, s.config.Untidy)
	}
	s.pool.expiry = when
	s.pool.timer.Reset(time.Until(when))
}

func (p *pool) oldest() (oldest *Block) {
	for _, blocks := range p.free {
		if oldest == nil || blocks[0].freed.Before(oldest.freed) {
			oldest = blocks[0]
		}
	}
	return oldest
}

// dropBlock frees the block that has been pooled the longest, if there is one.
func (s *Store) dropBlock() bool {
	p, b := &s.pool, s.pool.oldest()
	if b == nil {
		return false
	}
	shape := blockShape{b.Size, b.Mem != nil}
	p.setFree(shape, p.free[shape][1:])
	s.dev.FreeBuffer(b.Buffer)
	s.physical, p.bytes, p.pooled = s.physical-int64(b.Size), p.bytes-int64(b.Size), p.pooled-int64(b.Size)
	return true
}

func (s *Store) expireBlocks() {
	p := &s.pool
	if p.expiry.IsZero() || time.Now().Before(p.expiry) {
		return
	}
	for p.expiry = (time.Time{}); p.oldest() != nil; s.dropBlock() {
		if due := p.oldest().freed.Add(pooledFor); time.Until(due) > time.Second {
			s.expireAt(due)
			return
		}
	}
}

// MemInfo lists the pool's blocks, as one client sees them.
func (c *Client) MemInfo() *protocol.MemInfo {
	p, mine := &c.store.pool, &c.store.census
	mine.begin()
	mine.add(c, func(*content) {})
	mine.end()
	info := &protocol.MemInfo{Blocks: []protocol.Block{}}
	for b := range p.used {
		if c.Sandboxed && (b.chunk == nil || !mine.reached(&b.chunk.mark)) {
			continue
		}
		row, total := protocol.Block{Bytes: int64(b.Size), State: "working"}, &info.InUseBytes
		if b.chunk != nil {
			row.Yours = mine.reached(&b.chunk.mark)
			row.State, row.Holders = "held", b.chunk.handles
			if b.chunk.entry.Refs() == 0 {
				row.State, total = "cached", &info.CachedBytes
			}
		}
		*total += row.Bytes
		info.Blocks = append(info.Blocks, row)
	}
	info.PeakBytes = info.InUseBytes
	if !c.Sandboxed {
		info.PooledBytes, info.PeakBytes = p.pooled, p.peak
		for shape, blocks := range p.free {
			info.Blocks = append(info.Blocks, slices.Repeat([]protocol.Block{{Bytes: int64(shape.size), State: "pooled"}}, len(blocks))...)
		}
	}
	slices.SortFunc(info.Blocks, func(a, b protocol.Block) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.State, b.State), cmp.Compare(b.Holders, a.Holders), flag(b.Yours)-flag(a.Yours))
	})
	info.Blocks = info.Blocks[:min(len(info.Blocks), 1<<16)]
	return info
}
