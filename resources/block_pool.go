package resources

import (
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// pooledFor is how long a free block waits for reuse.
const pooledFor = 30 * time.Second

// Block is one allocation for arrays.
type Block struct {
	gpu.Range
	Mem []byte // set if the block is mapped

	owner *header // of the content that lies in the block, if any
	freed time.Time
}

type blockShape struct {
	size   int
	mapped bool
}

func (b *Block) shape() blockShape { return blockShape{b.Size, b.Mem != nil} }

// blockPool allocates all blocks. It reuses a block only for exactly its size, so a small array never
// keeps a large block alive. A block that it hands out may have any client's bytes.
type blockPool struct {
	memory       *deviceMemory
	used         map[*Block]struct{}
	free         map[blockShape][]*Block // the oldest first
	pooled, peak int64                   // the bytes of the free blocks, and the most of all blocks
	expiry       time.Time               // when the timer fires; zero if it is not set
	timer        *time.Timer
}

// newBlockPool returns a pool that calls onExpiry, on any goroutine, when expire has work to do.
func newBlockPool(memory *deviceMemory, onExpiry func()) *blockPool {
	timer := time.AfterFunc(time.Hour, onExpiry)
	timer.Stop()
	return &blockPool{memory: memory, used: make(map[*Block]struct{}), free: make(map[blockShape][]*Block), timer: timer}
}

// padded is the size of the block for some bytes. Kernels take 64 at a time, and offsets
// are multiples of 256.
func padded(bytes int64) int64 { return max(bytes+255, 256) &^ 255 }

// take returns a block for some bytes. It sets the kind and the bytes of a.
func (p *blockPool) take(bytes int64, mapped bool, a allocation) (b *Block, err error) {
	a.kind, a.bytes = kindArray, padded(bytes)
	m, shape := p.memory, blockShape{int(a.bytes), mapped}
	// Making room may put a cached chunk's block in the pool, which is as good as a new block.
	for len(p.free[shape]) == 0 && m.needsRoom(a) && (p.dropOldest() || m.evictCached()) {
		continue
	}
	if free := p.free[shape]; len(free) > 0 {
		b = free[len(free)-1]
		p.removeFree(b, free[:len(free)-1])
	} else {
		b = &Block{Range: gpu.Range{Size: shape.size}}
		if err := m.allocate(a, func() (err error) {
			b.Buffer, b.Mem, err = m.dev.NewBlock(shape.size, mapped)
			return err
		}); err != nil {
			return nil, err
		}
		p.peak = max(p.peak, m.byKind[kindArray])
	}
	p.used[b] = struct{}{}
	return b, nil
}

// removeFree takes b out of the pool, and leaves rest as the free blocks of its shape.
func (p *blockPool) removeFree(b *Block, rest []*Block) {
	p.pooled -= int64(b.Size)
	p.free[b.shape()] = rest
	if len(rest) == 0 {
		delete(p.free, b.shape())
	}
}

func (p *blockPool) put(b *Block) {
	const maxShapes = 256 // bounds the search for the oldest block
	delete(p.used, b)
	b.owner, b.freed = nil, time.Now()
	p.free[b.shape()] = append(p.free[b.shape()], b)
	p.pooled += int64(b.Size)
	if p.expiry.IsZero() {
		p.expireAt(b.freed.Add(pooledFor))
	}
	for len(p.free) > maxShapes {
		p.dropOldest()
	}
}

// BorrowBlock unbinds, and returns working memory for one operation. It may have any client's bytes.
func (c *Client) BorrowBlock(bytes int64, mapped bool) (*Block, error) {
	c.Unbind()
	return c.store.blocks.take(bytes, mapped, allocation{})
}

// ReturnBlock takes back a block from BorrowBlock. The GPU must be done with a mapped block.
func (c *Client) ReturnBlock(b *Block) { c.store.blocks.put(b) }

func (p *blockPool) expireAt(when time.Time) {
	p.expiry = when
	p.timer.Reset(time.Until(when))
}

func (p *blockPool) oldest() (oldest *Block) {
	for _, blocks := range p.free {
		if oldest == nil || blocks[0].freed.Before(oldest.freed) {
			oldest = blocks[0]
		}
	}
	return oldest
}

// dropOldest frees the block that has been pooled the longest, and reports whether there was one.
func (p *blockPool) dropOldest() bool {
	b := p.oldest()
	if b != nil {
		p.removeFree(b, p.free[b.shape()][1:])
		p.memory.dev.FreeBuffer(b.Buffer)
		p.memory.count(kindArray, -int64(b.Size))
	}
	return b != nil
}

// expire frees the blocks that have waited too long.
func (p *blockPool) expire() {
	if p.expiry.IsZero() || time.Now().Before(p.expiry) {
		return
	}
	for p.expiry = (time.Time{}); p.oldest() != nil; p.dropOldest() {
		if due := p.oldest().freed.Add(pooledFor); time.Until(due) > time.Second {
			p.expireAt(due)
			return
		}
	}
}

// workingBytes is the size of the blocks that hold no chunk.
func (p *blockPool) workingBytes() int64 {
	bytes := p.pooled
	for b := range p.used {
		if b.owner == nil {
			bytes += int64(b.Size)
		}
	}
	return bytes
}
