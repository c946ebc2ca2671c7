package shuffle

import "iter"

// planner runs to the end of a plan, but yields nothing once yield has returned false.
type planner struct {
	room    int64
	yield   func(Move) bool
	stopped bool
}

func (p *planner) do(moves ...Move) {
	for _, m := range moves {
		p.stopped = p.stopped || m.Box.Len() > 0 && !p.yield(m)
	}
}

// Flip reverses the middle dimension of an outer×n×inner array. Each scratch buffer has
// room units.
func Flip(outer, n, inner, room int64) iter.Seq[Move] {
	return func(yield func(Move) bool) {
		p, all := planner{room: room, yield: yield}, PackedBox(0, [4]int64{1, outer, n, inner})
		switch {
		case all.Len() == 0 || n == 1:
		case n*inner <= room:
			for part := range all.Split(room) {
				p.do(Load(part, 0), reversed(part, 0))
			}
		default:
			for o := range outer {
				p.exchangeEnds(all.Part(1, o, 1))
			}
		}
	}
}

func reversed(b Box, scratch int) Move {
	m := Store(b, scratch)
	m.Offset, m.Strides[2] = (b.Size[2]-1)*m.Strides[2], -m.Strides[2]
	return m
}

func (p *planner) exchangeEnds(b Box) {
	n, inner := b.Size[2], b.Size[3]
	for at, count := range Steps(n/2, max(p.room/inner, 1)) {
		for from, units := range Steps(inner, p.room) {
			front, back := b.Part(2, at, count).Part(3, from, units), b.Part(2, n-at-count, count).Part(3, from, units)
			p.do(Load(front, 0), Load(back, 1), reversed(front, 1), reversed(back, 0))
		}
	}
}

// Transpose exchanges the middle two of an array's dimensions. If the longer of them exceeds room, then the shorter
// times the last dimension must fit in room, and so must the array's size divided by room/2.
func Transpose(dims [4]int64, room int64) iter.Seq[Move] {
	return func(yield func(Move) bool) {
		p := planner{room: room, yield: yield}
		p.transpose(PackedBox(0, dims))
	}
}

func (p *planner) transpose(b Box) {
	m, n, item := b.Size[1], b.Size[2], b.Size[3]
	switch {
	case b.Len() == 0 || m == 1 || n == 1:
	case m*n*item <= p.room:
		for part := range b.Split(p.room) {
			p.do(Load(part, 0), transposed(PackedBox(part.Start, [4]int64{part.Size[0], n, m, item}), 0))
		}
	default:
		for i := range b.Size[0] {
			if one := b.Part(0, i, 1); max(m, n) <= p.room {
				p.decompose(one)
			} else if m < n {
				p.transposeWide(one)
			} else {
				p.transposeTall(one)
			}
		}
	}
}

// transposed returns the move that stores a loaded box with its middle dimensions exchanged.
func transposed(b Box, scratch int) Move {
	m, was := Store(b, scratch), Packed([4]int64{b.Size[0], b.Size[2], b.Size[1], b.Size[3]})
	m.Strides = [4]int64{was[0], was[2], was[1], was[3]}
	return m
}

// decompose permutes bands of columns, then of rows, then of columns again. The units of an item move independently, so
// a large item is moved in parts.
func (p *planner) decompose(matrix Box) {
	m, n := matrix.Size[1], matrix.Size[2]
	g := m
	for rest := n; rest != 0; {
		g, rest = rest, g%rest
	}
	for from, units := range Steps(matrix.Size[3], p.room/max(m, n)) {
		b := matrix.Part(3, from, units)
		for _, mode := range [...]Mode{Rotate, Scatter, Gather} {
			if mode == Scatter {
				for row, rows := range Steps(m, p.room/(n*units)) {
					load := Load(b.Part(1, row, rows), 0)
					load.Mode, load.M, load.N, load.G, load.Row = mode, m, n, g, row
					p.do(load, Store(load.Box, 0))
				}
			} else if mode == Gather || g > 1 {
				for column, columns := range Steps(n, p.room/(m*units)) {
					store := Store(b.Part(2, column, columns), 0)
					store.Mode, store.M, store.N, store.G, store.Column = mode, m, n, g, column
					p.do(Load(store.Box, 0), store)
				}
			}
		}
	}
}

// transposeWide handles rows that exceed a scratch buffer. It cuts them into blocks of equal length, and saves the
// remainder in buffer 1. It transposes the blocks as items, and then each column of blocks within itself.
func (p *planner) transposeWide(b Box) {
	m, n, item := b.Size[1], b.Size[2], b.Size[3]
	length := p.room / (m * item)
	blocks, rest := n/length, n%length
	even := blocks * length
	p.do(Load(b.Part(2, even, rest), 1))
	for row := int64(1); row < m && rest > 0; row++ {
		p.shift(b.Start+row*n*item, b.Start+row*even*item, even*item)
	}
	p.transpose(PackedBox(b.Start, [4]int64{1, m, blocks, length * item}))
	p.transpose(PackedBox(b.Start, [4]int64{blocks, m, length, item}))
	p.do(transposed(PackedBox(b.Start+even*m*item, [4]int64{1, rest, m, item}), 1))
}

// transposeTall is the inverse of transposeWide.
func (p *planner) transposeTall(b Box) {
	m, n, item := b.Size[1], b.Size[2], b.Size[3]
	length := p.room / (n * item)
	blocks, rest := m/length, m%length
	even := blocks * length
	p.do(Load(b.Part(1, even, rest), 1))
	p.transpose(PackedBox(b.Start, [4]int64{blocks, length, n, item}))
	p.transpose(PackedBox(b.Start, [4]int64{1, blocks, n, length * item}))
	for row := n - 1; row > 0 && rest > 0; row-- {
		p.shift(b.Start+row*even*item, b.Start+row*m*item, even*item)
	}
	p.do(transposed(PackedBox(b.Start, [4]int64{1, n, m, item}).Part(2, even, rest), 1))
}

// shift moves n units to a position that may overlap them.
func (p *planner) shift(from, to, n int64) {
	for at, count := range Steps(n, p.room) {
		if to > from {
			at = n - at - count
		}
		p.do(Load(LinearBox(from+at, count), 0), Store(LinearBox(to+at, count), 0))
	}
}
