package compiler

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// verdictFormat is part of every key. Change it with the verdict's fields, or with what a rehearsal does.
const verdictFormat = 2

// verdict is what workers have found of a program, a kernel or a variant.
type verdict struct {
	Binary       gpu.Binary
	Slow         bool // some step took longer than maxHandOver
	SlowVariants bool
	Code         []string // the files of the driver's cache that the server will need
	// At most one of these is set.
	Log     *gpu.CompileError
	Refusal *protocol.Error
}

func (v *verdict) failure() error {
	switch {
	case v.Log != nil:
		return v.Log
	case v.Refusal != nil:
		return v.Refusal
	}
	return nil
}

// verdictStore keeps each verdict in a file of the cache, which servers may share. A file that is missing or damaged only
// makes a worker judge again.
type verdictStore struct {
	cache  Cache
	driver string // all that a verdict depends on, besides the shader
	log    *slog.Logger

	mu      sync.Mutex
	emptied int64 // how often makeRoom has found the cache removed, or has emptied it
	untried int   // the calls of makeRoom that are left before it measures the cache again
	warned  bool
}

// key identifies a source or, unless that is nil, a variant of one. A variant's source has its binary, so the key
// changes with each build of the driver, as those of the driver's own cache do.
func (s *verdictStore) key(source *gpu.Source, variant *gpu.Variant) dedupe.Key {
	var text wire.Encoder
	text.EncodeAs(verdictFormat, []any{s.driver, source, variant}, 0, 0)
	return dedupe.Sum(text.Bytes())
}

func (s *verdictStore) path(key dedupe.Key) string {
	return filepath.Join(s.cache.verdictFolder(), fmt.Sprintf("%x", key[:]))
}

// A file has a hash of the rest, since a power cut can leave any bytes in it, and a binary is code.

func (s *verdictStore) find(key dedupe.Key) *verdict {
	if s.cache == "" {
		return nil
	}
	file, err := os.ReadFile(s.path(key))
	v := new(verdict)
	if err != nil || len(file) < len(key) || dedupe.Key(file) != dedupe.Sum(file[len(key):]) || msgpack.Unmarshal(file[len(key):], v) != nil {
		return nil
	}
	if !s.cache.hasCode(v.Code) {
		return nil
	}
	return v
}

func (s *verdictStore) keep(key dedupe.Key, v *verdict) {
	if s.cache == "" {
		return
	}
	body, err := msgpack.Marshal(v)
	if err == nil {
		sum := dedupe.Sum(body)
		err = os.WriteFile(s.path(key), append(sum[:], body...), 0o600)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warnOnce(err)
}

func (s *verdictStore) codeSince(start time.Time) []string {
	if s.cache == "" {
		return nil
	}
	return s.cache.codeSince(start)
}

func (s *verdictStore) forget(key dedupe.Key) {
	if s.cache != "" {
		_ = os.Remove(s.path(key)) // If the file stays, the next load of it fails in the same way.
	}
}

// makeRoom remakes folders that have been removed, and now and then empties a full cache. Its result changes each time
// that the cache has lost its files in one of those ways.
func (s *verdictStore) makeRoom() (emptied int64) {
	const measureEvery = 128
	if s.cache == "" {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := os.Stat(s.cache.verdictFolder())
	lost := err != nil
	err = s.cache.create()
	s.untried--
	if err == nil && s.untried < 0 && !lost {
		s.untried = measureEvery
		lost, err = s.cache.trim(wire.MaxShaderCacheBytes)
	}
	if lost && err == nil {
		s.emptied++
	}
	s.warnOnce(err)
	return s.emptied
}

// warnOnce is called with mu held.
func (s *verdictStore) warnOnce(err error) {
	if err != nil && !s.warned && !errors.Is(err, os.ErrNotExist) {
		s.warned = true
		s.log.Warn("compiled shaders cannot be kept", "error", err)
	}
}
