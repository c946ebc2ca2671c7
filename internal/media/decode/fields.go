package decode

import "encoding/binary"

// These read the integer at the start of b. The caller has checked the length.

func be16(b []byte) int { return int(binary.BigEndian.Uint16(b)) }
func be32(b []byte) int { return int(binary.BigEndian.Uint32(b)) }
func le16(b []byte) int { return int(binary.LittleEndian.Uint16(b)) }
func le24(b []byte) int { return le16(b) | int(b[2])<<16 }
func le32(b []byte) int { return int(binary.LittleEndian.Uint32(b)) }

// packed returns field i of a row of fields that are each 1 to 16 bits wide,
// most significant bit first.
func packed(row []byte, i, bits int) int {
	end := (i + 1) * bits
	v := 0
	for _, b := range row[i*bits/8 : (end+7)/8] {
		v = v<<8 | int(b)
	}
	return v >> (-end & 7) & (1<<bits - 1)
}

// span returns n bytes of data from an offset, neither of which is trusted.
func span(data []byte, at, n int) ([]byte, bool) {
	if at < 0 || n < 0 || n > len(data)-at {
		return nil, false
	}
	return data[at : at+n], true
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
