package decode

// A plane is one channel of a JPEG or a lossy WebP, which may have fewer
// samples than the picture has pixels.
type plane struct {
	pix           []byte
	stride        int
	width, height int // in samples
	across, down  int // pixels to a sample
	// rounding is added, in sixteenths, to values interpolated for even and odd
	// pixels. Each format's is that of its reference decoder.
	rounding [2]int
}

// row returns the plane's values along pixel row y, one for each byte of buf,
// which it may use to hold them. As in libjpeg and libwebp, a plane at half
// resolution is interpolated, and coarser ones are repeated.
func (p *plane) row(buf []byte, y int) []byte {
	near := p.pix[y/p.down*p.stride:][:p.width]
	if p.across == 1 && p.down == 1 {
		return near
	}
	if p.across > 2 || p.down > 2 {
		for x := range buf {
			buf[x] = near[x/p.across]
		}
		return buf
	}
	// A pixel's centre is a quarter of a sample away from the nearest sample,
	// so the weights along each axis are 3 and 1.
	far := near
	if p.down == 2 {
		far = p.pix[min(max(y/2+y%2*2-1, 0), p.height-1)*p.stride:][:p.width]
	}
	column := func(i int) int { return 3*int(near[i]) + int(far[i]) }
	if p.across == 1 {
		for x := range buf {
			buf[x] = byte((column(x) + 1 + y%2) >> 2)
		}
		return buf
	}
	even, odd := p.rounding[0], p.rounding[1]
	left := column(0)
	buf[0] = byte((4*left + even) >> 4)
	for i := 1; i < len(near); i++ {
		right := column(i)
		buf[2*i-1] = byte((3*left + right + odd) >> 4)
		buf[2*i] = byte((left + 3*right + even) >> 4)
		left = right
	}
	if len(buf)%2 == 0 {
		buf[len(buf)-1] = byte((4*left + odd) >> 4)
	}
	return buf
}

// A colourMatrix turns BT.601 YCbCr into RGB, in 16.16 fixed point.
type colourMatrix struct {
	black, luma                     int32
	redCr, greenCb, greenCr, blueCb int32
}

// fullRange is JPEG's matrix: every channel runs from 0 to 255.
func fullRange() colourMatrix {
	return colourMatrix{0, 1 << 16, 91881, 22554, 46802, 116130}
}

// videoRange is WebP's matrix: luma runs from 16 to 235, chroma from 16 to 240.
func videoRange() colourMatrix {
	return colourMatrix{16, 76309, 104597, 25675, 53279, 132201}
}

// convert writes one opaque RGBA pixel for each luma sample.
func (m colourMatrix) convert(dst, luma, cb, cr []byte) {
	cb, cr = cb[:len(luma)], cr[:len(luma)]
	for x, l := range luma {
		y := (int32(l)-m.black)*m.luma + 1<<15
		u, v := int32(cb[x])-128, int32(cr[x])-128
		p := (*[4]byte)(dst[4*x:])
		p[0] = clampByte((y + m.redCr*v) >> 16)
		p[1] = clampByte((y - m.greenCb*u - m.greenCr*v) >> 16)
		p[2] = clampByte((y + m.blueCb*u) >> 16)
		p[3] = 0xff
	}
}

func clampByte(v int32) byte { return byte(min(max(v, 0), 0xff)) }
