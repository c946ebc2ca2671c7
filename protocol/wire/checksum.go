package wire

import "hash/crc32"

// Checksum tells a client whether a file is unchanged. Its high 32 bits are the low bits of the file's length, and the
// rest are its IEEE CRC-32. It is not a content key, and grants no access. Zero is the checksum of no bytes.
type Checksum uint64

// Add returns the checksum of the bytes so far, followed by data.
func (s Checksum) Add(data []byte) Checksum {
	return (s>>32+Checksum(len(data)))<<32 | Checksum(crc32.Update(uint32(s), crc32.IEEETable, data))
}
