package wire

import "hash/crc32"

// Checksum tells a client whether a file still has the bytes that it had: the low 32 bits of
// their number, above their IEEE CRC-32. It is no key, and grants nothing. Zero is that of no bytes.
type Checksum uint64

// Add returns the checksum of the bytes so far, followed by data.
func (s Checksum) Add(data []byte) Checksum {
	return (s>>32+Checksum(len(data)))<<32 | Checksum(crc32.Update(uint32(s), crc32.IEEETable, data))
}
