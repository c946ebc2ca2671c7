package host

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"github.com/BurntSushi/toml"
)

// packaged is a package variable because programs set their metadata before they have an app.
var packaged atomic.Pointer[fyne.AppMetadata]

// SetMetadata sets what [App.Metadata] returns.
func SetMetadata(m fyne.AppMetadata) {
	m = withMaps(m)
	packaged.Store(&m)
}

// Metadata returns what [SetMetadata] was given. If that names no app, and this is not a release build, it returns
// what the project's FyneApp.toml says.
func (a *App) Metadata() fyne.AppMetadata {
	m := packaged.Load()
	if m == nil || m.ID == "" && m.Name == "" {
		if project := a.project(); project != nil {
			return *project
		}
	}
	if m == nil {
		return withMaps(fyne.AppMetadata{Version: "0.0.1", Build: 1})
	}
	return *m
}

func withMaps(m fyne.AppMetadata) fyne.AppMetadata {
	if m.Custom == nil {
		m.Custom = map[string]string{}
	}
	if m.Migrations == nil {
		m.Migrations = map[string]bool{}
	}
	return m
}

// readProject returns the metadata in FyneApp.toml, or nil.
func (a *App) readProject() *fyne.AppMetadata {
	if a.build.has("release") || a.build.has("no_metadata") {
		return nil
	}
	var file struct {
		Details struct {
			ID, Name, Version, Icon string
			Build                   int
		}
		Development map[string]string
		Migrations  map[string]bool
	}
	dir := projectFolder()
	if _, err := toml.DecodeFile(filepath.Join(dir, "FyneApp.toml"), &file); err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			fyne.LogError("Cannot read FyneApp.toml", err)
		}
		return nil
	}
	d := file.Details
	m := withMaps(fyne.AppMetadata{
		ID: d.ID, Name: d.Name, Version: d.Version, Build: d.Build,
		Custom: file.Development, Migrations: file.Migrations,
	})
	if d.Icon != "" {
		if !filepath.IsAbs(d.Icon) {
			d.Icon = filepath.Join(dir, d.Icon)
		}
		if _, err := os.Stat(d.Icon); err == nil {
			m.Icon = &lazyFile{path: d.Icon}
		}
	}
	return &m
}

// projectFolder is the executable's folder, or the working directory under "go run".
func projectFolder() string {
	exe, err := os.Executable()
	if err == nil && !strings.HasPrefix(exe, os.TempDir()) && !strings.Contains(exe, "go-build") {
		return filepath.Dir(exe)
	}
	dir, _ := os.Getwd()
	return dir
}

// lazyFile is a resource that is read on first use.
type lazyFile struct {
	path string
	once sync.Once
	data []byte
}

func (f *lazyFile) Name() string { return filepath.Base(f.path) }

func (f *lazyFile) Content() []byte {
	f.once.Do(func() {
		var err error
		f.data, err = readFile(f.path)
		if err != nil {
			fyne.LogError("Cannot read "+f.path, err)
		}
	})
	return f.data
}

// build holds the program's build tags, several of which mean something to Fyne.
type build []string

func thisBuild() build {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "-tags" {
				return strings.Split(s.Value, ",")
			}
		}
	}
	return nil
}

func (b build) has(tag string) bool { return slices.Contains(b, tag) }

func (b build) kind() fyne.BuildType {
	switch {
	case b.has("release"):
		return fyne.BuildRelease
	case b.has("debug"):
		return fyne.BuildDebug
	}
	return fyne.BuildStandard
}
