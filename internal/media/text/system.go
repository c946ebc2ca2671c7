package text

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-text/typesetting/fontscan"
)

// Options configures a System. The zero value works.
type Options struct {
	// CacheDir holds the index of installed fonts; "" is the user's cache folder.
	CacheDir string
	// Logger receives a warning for each font that cannot be used; nil discards them.
	Logger *slog.Logger
}

// System is the index of installed fonts. Libraries may share one.
type System struct {
	logger *slog.Logger
	fonts  func() []fontscan.Footprint
}

// NewSystem returns an index that is built on first use. go-text scans the fonts once in a process, so only the first
// System to be used writes to its CacheDir.
func NewSystem(o Options) *System {
	s := &System{logger: o.Logger}
	if s.logger == nil {
		s.logger = slog.New(slog.DiscardHandler)
	}
	s.fonts = sync.OnceValue(func() []fontscan.Footprint {
		fonts, err := s.scan(o.CacheDir)
		if err != nil {
			s.logger.Warn("cannot index the installed fonts", "error", err)
		}
		return fonts
	})
	return s
}

// Len is the number of installed faces.
func (s *System) Len() int { return len(s.fonts()) }

func (s *System) scan(dir string) (fonts []fontscan.Footprint, err error) {
	defer recoverFontError(&err)
	if dir == "" {
		if cache, err := os.UserCacheDir(); err == nil {
			dir = filepath.Join(cache, "gpusrv")
		}
	}
	// go-text discards an index that it cannot save.
	if !writable(dir) {
		dir, err = os.MkdirTemp("", "gpusrv-fonts-")
		if err != nil {
			return nil, fmt.Errorf("no folder can hold the index: %w", err)
		}
		defer os.RemoveAll(dir)
	}
	return fontscan.SystemFonts(slog.NewLogLogger(s.logger.Handler(), slog.LevelDebug), dir)
}

func writable(dir string) bool {
	if os.MkdirAll(dir, 0o700) != nil {
		return false
	}
	probe, err := os.CreateTemp(dir, "probe-")
	if err != nil {
		return false
	}
	probe.Close()
	return os.Remove(probe.Name()) == nil
}
