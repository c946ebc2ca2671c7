// Package shm makes and maps the memory that a client shares with the server.
package shm

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Memory is a shared mapping.
type Memory []byte

// Create returns size bytes of zeroed memory, and a descriptor for the peer
// that the caller closes. Pages cost nothing until they are touched.
func Create(name string, size int) (Memory, int, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, -1, os.NewSyscallError("memfd_create", err)
	}
	var mem Memory
	err = unix.Ftruncate(fd, int64(size))
	if err == nil {
		_, err = unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_GROW|unix.F_SEAL_SEAL)
	}
	if err == nil {
		mem, err = mmap(fd, size)
	}
	if err != nil {
		return nil, -1, errors.Join(fmt.Errorf("making %d bytes of shared memory: %w", size, err), unix.Close(fd))
	}
	return mem, fd, nil
}

// Map maps all of a peer's memory, if touching it can never raise SIGBUS: it
// must be unable to shrink, and not made of huge pages, which can run out.
func Map(fd int, limit int64) (Memory, error) {
	seals, err := unix.FcntlInt(uintptr(fd), unix.F_GET_SEALS, 0)
	if err != nil || seals&unix.F_SEAL_SHRINK == 0 {
		return nil, errors.New("not a memfd sealed against shrinking")
	}
	var fs unix.Statfs_t
	if err := unix.Fstatfs(fd, &fs); err != nil || fs.Type != unix.TMPFS_MAGIC {
		return nil, errors.New("not made of ordinary pages")
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return nil, os.NewSyscallError("fstat", err)
	}
	if stat.Size == 0 || stat.Size > limit {
		return nil, fmt.Errorf("%d bytes long, where 1 to %d are allowed", stat.Size, limit)
	}
	return mmap(fd, int(stat.Size))
}

func mmap(fd, size int) (Memory, error) {
	mem, err := unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return mem, os.NewSyscallError("mmap", err)
}

// Populate faults in the pages of m, a page-aligned part of a mapping, faster than touching each page does.
func (m Memory) Populate() {
	_ = unix.Madvise(m, unix.MADV_POPULATE_WRITE) // Before Linux 5.14 this fails, and each page faults in on first use.
}

// Discard gives the pages of m, a page-aligned part of a mapping, back to the
// system. They read as zeros afterwards, in both processes.
func (m Memory) Discard() {
	_ = unix.Madvise(m, unix.MADV_REMOVE) // If this fails, the pages stay resident.
}

// Unmap ends the mapping that Create or Map returned.
func (m Memory) Unmap() {
	_ = unix.Munmap(m) // fails only for the nil Memory
}

// View returns b as a slice of T, a struct of numbers for which b is aligned.
func View[T any](b []byte) []T {
	var t T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(t)))
}

// Bytes is the inverse of View.
func Bytes[T any](s []T) []byte {
	var t T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(t)))
}

// BytesOf is Bytes for one record.
func BytesOf[T any](record *T) []byte { return Bytes(unsafe.Slice(record, 1)) }
