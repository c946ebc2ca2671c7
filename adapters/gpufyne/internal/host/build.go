package host

import (
	"runtime/debug"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
)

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
