package decode

// zigzag maps a coefficient's place in a block to row*8+column.
const zigzag = "" +
	"\x00\x01\x08\x10\x09\x02\x03\x0a\x11\x18\x20\x19\x12\x0b\x04\x05" +
	"\x0c\x13\x1a\x21\x28\x30\x29\x22\x1b\x14\x0d\x06\x07\x0e\x15\x1c" +
	"\x23\x2a\x31\x38\x39\x32\x2b\x24\x1d\x16\x0f\x17\x1e\x25\x2c\x33" +
	"\x3a\x3b\x34\x2d\x26\x1f\x27\x2e\x35\x3c\x3d\x36\x2f\x37\x3e\x3f"

// reconstruct writes the samples of b to block (x, y) of the plane.
func (c *component) reconstruct(b *block, x, y int) {
	var rows [8][8]float32
	var used byte // a bit for each row with a coefficient
	for k, v := range b {
		if v != 0 {
			at := zigzag[k]
			rows[at>>3&7][at&7] = float32(v) * c.steps[k]
			used |= 1 << (at >> 3 & 7)
		}
	}
	// The first coefficient reaches every sample at an eighth of its size, so it
	// carries the level shift and the half that makes truncation round.
	rows[0][0] += 8 * 128.5
	for i := range rows {
		if r := &rows[i]; i == 0 || used>>i&1 != 0 {
			r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7] = inverseDCT(r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7])
		}
	}
	for i := range 8 {
		rows[0][i], rows[1][i], rows[2][i], rows[3][i], rows[4][i], rows[5][i], rows[6][i], rows[7][i] = inverseDCT(
			rows[0][i], rows[1][i], rows[2][i], rows[3][i], rows[4][i], rows[5][i], rows[6][i], rows[7][i])
	}
	for j := range rows {
		dst := (*[8]byte)(c.pix[(8*y+j)*c.stride+8*x:])
		for i := range dst {
			dst[i] = clampByte(int32(rows[j][i]))
		}
	}
}

// inverseDCT is the 8-point transform. Even frequencies are symmetric about
// the middle and odd ones antisymmetric, so each half is computed once.
func inverseDCT(f0, f1, f2, f3, f4, f5, f6, f7 float32) (_, _, _, _, _, _, _, _ float32) {
	const ( // cos(k*pi/16) / 2
		c1 = 0.490392640
		c2 = 0.461939766
		c3 = 0.415734806
		c4 = 0.353553391
		c5 = 0.277785117
		c6 = 0.191341716
		c7 = 0.097545161
	)
	sum, difference := c4*(f0+f4), c4*(f0-f4)
	outer, inner := c2*f2+c6*f6, c6*f2-c2*f6
	e0, e1, e2, e3 := sum+outer, difference+inner, difference-inner, sum-outer
	o0 := c1*f1 + c3*f3 + c5*f5 + c7*f7
	o1 := c3*f1 - c7*f3 - c1*f5 - c5*f7
	o2 := c5*f1 - c1*f3 + c7*f5 + c3*f7
	o3 := c7*f1 - c5*f3 + c3*f5 - c1*f7
	return e0 + o0, e1 + o1, e2 + o2, e3 + o3, e3 - o3, e2 - o2, e1 - o1, e0 - o0
}
