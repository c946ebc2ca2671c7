package decode

import (
	"slices"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A component is one channel of a JPEG, on its way to becoming a plane.
type component struct {
	plane
	id, quantiser         byte
	unitWidth, unitHeight int // blocks in a minimum coded unit
	blocks                int
	steps                 *[64]float32 // the quantiser at the component's first scan
	coefficients          []block      // progressive files only
	dc, ac                *huffman
	predicted             int32
}

// A block holds 8x8 coefficients in zigzag order.
type block [64]int16

// A jpegDecoder holds the tables, which in a TIFF outlive each strip's stream.
type jpegDecoder struct {
	quantisers [4]*[64]float32
	dc, ac     [4]*huffman
	interval   int // units between restart markers
}

// decode fills the planes of f.
func (d *jpegDecoder) decode(f *jpegFile) error {
	// A block takes at least a bit, unless it only pads a unit.
	for i := range f.components {
		if c := &f.components[i]; c.width*c.height/64 > 8*len(f.data) {
			return errCutShort
		}
	}
	d.interval = 0
	if err := d.readSegments(f.data, f); err != nil {
		return err
	}
	for i := range f.components {
		c := &f.components[i]
		if c.pix == nil {
			return errCutShort
		}
		for j := range c.coefficients {
			c.reconstruct(&c.coefficients[j], j%(c.stride/8), j/(c.stride/8))
		}
	}
	return nil
}

// readSegments reads a stream to its end. f is nil for one that has only tables.
func (d *jpegDecoder) readSegments(data []byte, f *jpegFile) error {
	for scans := 0; ; {
		marker, body, rest, err := nextSegment(data)
		switch {
		case err != nil || marker == markerEnd:
			return err
		case marker == markerQuantiser:
			err = d.readQuantisers(body)
		case marker == markerHuffman:
			err = d.readHuffman(body)
		case marker == markerInterval && len(body) == 2:
			d.interval = be16(body)
		case marker == markerScan && f != nil:
			scans++
			if err := wire.CheckLimit("scans in a JPEG", int64(scans), wire.MaxJPEGScans); err != nil {
				return err
			}
			rest, err = d.readScan(f, body, rest)
		}
		if err != nil {
			return err
		}
		data = rest
	}
}

// readQuantisers reads tables, each: wide<<4|slot 64*step[1+wide].
func (d *jpegDecoder) readQuantisers(b []byte) error {
	for len(b) > 0 {
		size, slot := 1+int(b[0]>>4), b[0]&15
		if size > 2 || slot > 3 || len(b) < 1+64*size {
			return damaged("bad quantisation table")
		}
		steps := new([64]float32)
		for i := range steps {
			steps[i] = float32(packed(b[1:], i, 8*size))
		}
		d.quantisers[slot], b = steps, b[1+64*size:]
	}
	return nil
}

// A scan is one pass over the blocks of some components.
type scan struct {
	bitReader
	components  []*component
	first, last int  // the band of coefficients
	shift       int  // low bits that later scans supply
	refines     bool // earlier scans supplied the high bits
	idle        int  // blocks still to come that start no coefficient in the band
}

// newScan reads a scan's header.
//
//	n n*(id dc<<4|ac) first last previous-shift<<4|shift
func (d *jpegDecoder) newScan(f *jpegFile, h []byte) (*scan, error) {
	if len(h) < 6 || len(h) != 4+2*int(h[0]) {
		return nil, damaged("bad scan header")
	}
	s := &scan{last: 63}
	if t := h[len(h)-3:]; f.progressive {
		s.first, s.last, s.shift, s.refines = int(t[0]), int(t[1]), int(t[2]&15), t[2]>>4 != 0
		if s.first > s.last || s.last > 63 || s.shift > 13 || s.first == 0 && s.last > 0 || s.first > 0 && h[0] > 1 {
			return nil, damaged("bad scan header")
		}
	}
	for spec := h[1 : len(h)-3]; len(spec) > 0; spec = spec[2:] {
		var c *component
		for i := range f.components { // some writers give every component the same id
			if next := &f.components[i]; c == nil && next.id == spec[0] && !slices.Contains(s.components, next) {
				c = next
			}
		}
		if c == nil {
			return nil, damaged("bad scan header")
		}
		if err := d.prepare(c, s, spec[1]); err != nil {
			return nil, err
		}
		if c.pix == nil {
			c.pix = make([]byte, 64*c.blocks)
			if f.progressive {
				c.coefficients = make([]block, c.blocks)
			}
		}
		s.components = append(s.components, c)
	}
	return s, nil
}

// prepare gives c the tables that it needs for s.
func (d *jpegDecoder) prepare(c *component, s *scan, slots byte) error {
	dc, ac := slots>>4&3, slots&3
	missing := func() bool { return s.first == 0 && !s.refines && d.dc[dc] == nil || s.last > 0 && d.ac[ac] == nil }
	if missing() {
		if err := d.addStandardHuffman(); err != nil || missing() {
			return damaged("a Huffman table is missing")
		}
	}
	c.dc, c.ac, c.predicted = d.dc[dc], d.ac[ac], 0
	if c.steps == nil {
		c.steps = d.quantisers[c.quantiser]
	}
	if c.steps == nil {
		return damaged("a quantisation table is missing")
	}
	return nil
}

// readScan decodes a scan from data and returns what follows it.
func (d *jpegDecoder) readScan(f *jpegFile, header, data []byte) ([]byte, error) {
	s, err := d.newScan(f, header)
	if err != nil {
		return nil, err
	}
	s.rest = data
	across, down := f.units()
	if len(s.components) == 1 { // then a unit is one block, whatever the sampling
		across, down = ceilDiv(s.components[0].width, 8), ceilDiv(s.components[0].height, 8)
	}
	for i := range across * down {
		if d.interval > 0 && i > 0 && i%d.interval == 0 {
			if err := s.restart(i/d.interval - 1); err != nil {
				return nil, err
			}
		}
		s.readUnit(i%across, i/across)
		if s.overrun() {
			return nil, errCutShort
		}
		if s.garbled {
			return nil, damaged("bad Huffman code")
		}
	}
	return s.rest, nil
}

func (s *scan) restart(count int) error {
	marker, _, rest, err := nextSegment(s.rest)
	if err != nil {
		return err
	}
	if marker != markerRestart0+byte(count%8) {
		return damaged("a restart marker is missing")
	}
	s.bitReader, s.idle = bitReader{rest: rest}, 0
	for _, c := range s.components {
		c.predicted = 0
	}
	return nil
}

func (s *scan) readUnit(x, y int) {
	if len(s.components) == 1 {
		s.readBlock(s.components[0], x, y)
		return
	}
	for _, c := range s.components {
		for j := range c.unitHeight {
			for i := range c.unitWidth {
				s.readBlock(c, x*c.unitWidth+i, y*c.unitHeight+j)
			}
		}
	}
}

func (s *scan) readBlock(c *component, x, y int) {
	if c.coefficients == nil {
		var b block
		s.readDC(c, &b)
		s.readBand(c.ac, &b, 1)
		c.reconstruct(&b, x, y)
		return
	}
	switch b := &c.coefficients[y*c.stride/8+x]; {
	case s.first == 0 && s.refines:
		b[0] |= int16(s.bits(1) << s.shift)
	case s.first == 0:
		s.readDC(c, b)
	case s.refines:
		s.refineBand(c.ac, b)
	case s.idle > 0:
		s.idle--
	default:
		run := s.readBand(c.ac, b, s.first)
		s.idle = 1<<run + int(s.bits(run)) - 1
	}
}

func (s *scan) readDC(c *component, b *block) {
	c.predicted += s.signed(s.symbol(c.dc) & 15)
	b[0] = int16(c.predicted << s.shift)
}

// readBand reads coefficients from k on. Each symbol is zeros<<4|size, and
// size 0 ends the band: the zeros of that symbol are returned.
func (s *scan) readBand(h *huffman, b *block, k int) int {
	for ; k <= s.last; k++ {
		symbol := s.symbol(h)
		zeros, size := symbol>>4, symbol&15
		if size == 0 && zeros < 15 {
			return zeros
		}
		k += zeros
		if size > 0 {
			b[min(k, 63)] = int16(s.signed(size) << s.shift)
		}
	}
	return 0
}

// refineBand adds one bit to the band (T.81 G.1.2.3). Symbols place the
// coefficients that this bit starts; every older one passed takes a raw bit.
func (s *scan) refineBand(h *huffman, b *block) {
	k := s.first
	for ; s.idle == 0 && k <= s.last; k++ {
		symbol := s.symbol(h)
		zeros, size := symbol>>4, symbol&15
		if size == 0 && zeros < 15 {
			s.idle = 1<<zeros + int(s.bits(zeros))
			break
		}
		started := int16(s.signed(min(size, 1)) << s.shift)
		k = s.passZeros(b, k, zeros)
		if k <= s.last {
			b[k] = started
		}
	}
	if s.idle > 0 {
		s.idle--
		s.passZeros(b, k, len(b))
	}
}

// passZeros refines coefficients from k on, and stops at the zero that follows
// the given number of zeros.
func (s *scan) passZeros(b *block, k, zeros int) int {
	for ; k <= s.last; k++ {
		switch {
		case b[k] > 0:
			b[k] += int16(s.bits(1) << s.shift)
		case b[k] < 0:
			b[k] -= int16(s.bits(1) << s.shift)
		case zeros == 0:
			return k
		default:
			zeros--
		}
	}
	return k
}
