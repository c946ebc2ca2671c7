package resources

// linear is the part that meshes and chunks have in common: bytes in one block, or in host memory.
type linear struct {
	header
	linearPlace
	spiller *spiller
	source  blockSource
}

// linearPlace has one of its fields set.
type linearPlace struct {
	block   *Block
	spilled *hostRun
}

// blockSource allocates blocks, which may have any client's bytes.
type blockSource interface {
	take(bytes int64, mapped bool, a allocation) (*Block, error)
	put(*Block)
}

// span returns where the bytes now lie.
func (p linearPlace) span() span {
	if p.spilled != nil {
		return span{host: p.spilled.data}
	}
	return span{device: p.block.Range}
}

func (l *linear) takeBlock(a allocation) (*Block, error) {
	b, err := l.source.take(l.logical, false, a)
	if err == nil {
		b.owner = &l.header
	}
	return b, err
}

func (l *linear) free() { l.freePlace(l.linearPlace) }

func (l *linear) freePlace(p linearPlace) {
	if p.spilled != nil {
		l.spiller.memory.host.put(p.spilled)
	} else {
		l.source.put(p.block)
	}
}

func (l *linear) residency() residency {
	if l.spilled != nil {
		return residency{host: l.logical}
	}
	return residency{device: l.logical}
}

func (l *linear) relocate(m move) (err error) {
	var to linearPlace
	if m.restoring {
		to.block, err = l.takeBlock(m.allocation)
	} else {
		to.spilled, err = m.memory.host.take(int(l.logical))
		m.memory.dev.Barrier() // a kernel may have written the block
	}
	if err != nil {
		return err
	}
	for at, n := range m.clock.byteBands(m.mode, int(l.logical)) {
		if m.interrupted() {
			break
		}
		m.memory.copySpan(to.span().slice(at, n), l.span().slice(at, n))
	}
	if m.interrupted() {
		l.freePlace(to)
		return nil
	}
	l.free()
	l.linearPlace = to
	return nil
}
