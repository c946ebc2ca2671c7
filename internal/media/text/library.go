package text

import (
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// maxIdleBytes bounds the memory of loaded files that no Font holds, between calls of Trim.
	maxIdleBytes = 64 << 20
	// maxFaces bounds the faces that are cached for a file, since animating an axis creates a new face for each value.
	maxFaces = 64
)

// Library holds parsed fonts, for any number of Typesetters.
type Library struct {
	system *System

	// parsing is locked before mu, so that a file is parsed only once, and users of parsed files do not wait.
	parsing sync.Mutex

	mu       sync.Mutex
	files    map[dedupe.Key]*file
	paths    map[string]*file
	unusable map[fontscan.Location]error
}

// file is a font file's content. Library.mu guards it.
type file struct {
	key         dedupe.Key
	parsedFaces map[int]*parsedFace
	faces       map[[32]byte]*Face
	holders     int
	installed   bool
}

func (f *file) bytes() (total int64) {
	for _, d := range f.parsedFaces {
		total += d.bytes
	}
	return total
}

// Stats describes what a Library holds.
type Stats struct {
	Fonts     int   // distinct font files
	FontBytes int64 // an estimate of their memory
}

// NewLibrary returns an empty library that finds fonts in the given System.
func NewLibrary(system *System) *Library {
	return &Library{
		system:   system,
		files:    map[dedupe.Key]*file{},
		paths:    map[string]*file{},
		unusable: map[fontscan.Location]error{},
	}
}

// Stats returns the number of font files and their estimated memory.
func (l *Library) Stats() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := Stats{Fonts: len(l.files)}
	for _, f := range l.files {
		s.FontBytes += f.bytes()
	}
	return s
}

// Trim drops every font file that no open Font holds.
func (l *Library) Trim() {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.files, func(_ dedupe.Key, f *file) bool { return f.holders == 0 })
	maps.DeleteFunc(l.paths, func(_ string, f *file) bool { return f.holders == 0 })
	clear(l.unusable)
}

// evictIdle drops the idle files if together they exceed maxIdleBytes. The caller holds l.mu.
func (l *Library) evictIdle() {
	idle := func(_ dedupe.Key, f *file) bool { return f.holders == 0 && !f.installed }
	total := int64(0)
	for key, f := range l.files {
		if idle(key, f) {
			total += f.bytes()
		}
	}
	if total > maxIdleBytes {
		maps.DeleteFunc(l.files, idle)
	}
}

// Find opens the installed font that best fits the query. An unknown family
// gives the default one, and a machine with no font for text a built-in one.
func (l *Library) Find(q Query) (*Font, error) {
	q, err := q.checked()
	if err != nil {
		return nil, err
	}
	family := font.NormalizeFamily(q.Family)
	t := fontTraits{weight: q.Weight, italic: q.Italic}
	if substitutes(family) != nil {
		t.generic = genericFamilyOf(family)
	}
	for _, candidate := range l.system.rank(family, t, "") {
		if !candidate.Runes.Contains('a') && candidate.Family != family && !slices.Contains(substitutes(family), candidate.Family) {
			continue // A symbol font must not become the default.
		}
		if f, err := l.openInstalled(candidate.Location, q); err == nil {
			return f, nil
		}
	}
	return l.Load(builtIn(t), 0, q)
}

// Load opens face number index of a TTF, OTF, collection or WOFF file. It keeps
// no reference to data, and ignores the query's Family.
func (l *Library) Load(data []byte, index int, q Query) (*Font, error) {
	q, err := q.checked()
	if err != nil {
		return nil, err
	}
	if err := wire.CheckLimit("file bytes", int64(len(data)), wire.MaxFontBytes); err != nil {
		return nil, err
	}
	key := dedupe.Sum(data)
	l.mu.Lock()
	f, err := l.open(l.files[key], index, q)
	l.mu.Unlock()
	if f != nil || err != nil {
		return f, err
	}
	l.parsing.Lock()
	defer l.parsing.Unlock()
	return l.parse(key, data, index, q)
}

// openInstalled opens an installed face. It caches failures, so that a bad file is read only once.
func (l *Library) openInstalled(at fontscan.Location, q Query) (*Font, error) {
	known := func() (*Font, error) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if err := l.unusable[at]; err != nil {
			return nil, err
		}
		return l.open(l.paths[at.File], int(at.Index), q)
	}
	if f, err := known(); f != nil || err != nil {
		return f, err
	}
	l.parsing.Lock()
	defer l.parsing.Unlock()
	if f, err := known(); f != nil || err != nil {
		return f, err
	}
	var f *Font
	data, err := os.ReadFile(at.File)
	if err == nil {
		f, err = l.parse(dedupe.Sum(data), data, int(at.Index), q)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.system.logger.Warn("cannot use an installed font", "file", at.File, "error", err)
		l.unusable[at] = err
		return nil, err
	}
	f.file.installed = true
	l.paths[at.File] = f.file
	return f, nil
}

// parse parses a face of a file, unless that is done already, and opens it. The caller holds l.parsing.
func (l *Library) parse(key dedupe.Key, data []byte, index int, q Query) (*Font, error) {
	l.mu.Lock()
	held := l.files[key]
	l.mu.Unlock()
	if held == nil {
		held = &file{key: key, parsedFaces: map[int]*parsedFace{}, faces: map[[32]byte]*Face{}}
	}
	// Only a holder of l.parsing writes parsedFaces, so it can be read without l.mu.
	d := held.parsedFaces[index]
	if d == nil {
		var err error
		d, err = parseFace(data, index, slices.Collect(maps.Values(held.parsedFaces)))
		if err != nil {
			return nil, err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	held.parsedFaces[index] = d
	l.files[key] = held
	return l.open(held, index, q)
}

// open returns a new reference to a face, or nil if the face is not parsed yet. The caller holds l.mu.
func (l *Library) open(held *file, index int, q Query) (_ *Font, err error) {
	if held == nil || held.parsedFaces[index] == nil {
		return nil, nil
	}
	defer recoverFontError(&err)
	d := held.parsedFaces[index]
	coords := d.coords(q)
	key := faceKey(held.key, index, coords)
	face := held.faces[key]
	if face == nil {
		if len(held.faces) >= maxFaces {
			clear(held.faces)
		}
		face = newFace(key, d, coords)
		held.faces[key] = face
	}
	held.holders++
	return &Font{library: l, file: held, face: face, chain: fallbackChainOf(q.Fallback), traits: fontTraits{d.generic, q.Weight, q.Italic}}, nil
}
