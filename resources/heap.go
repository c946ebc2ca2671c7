package resources

import "github.com/gpusrv/gpusrv/internal/shrink"

// HeapBytes estimates the Go heap that items and the records of content take. It runs on the device's thread.
func (s *Store) HeapBytes() int64 {
	const perContent = 512
	return s.catalog.bytes.Load() + perContent*int64(len(s.contents))
}

// ShrinkTables gives back the memory of the store's maps if they have emptied. It runs between operations.
func (s *Store) ShrinkTables() {
	s.contents = shrink.Map(s.contents, &s.contentsPeak)
}
