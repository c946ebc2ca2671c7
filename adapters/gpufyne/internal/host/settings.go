package host

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// Settings returns the appearance that the user has chosen for all Fyne programs.
func (a *App) Settings() fyne.Settings { return a.settings }

// choices is the content of settings.json.
type choices struct {
	Theme        string  `json:"theme"`
	Scale        float32 `json:"scale"`
	PrimaryColor string  `json:"primary_color"`
	NoAnimations bool    `json:"no_animations"`
	CloudName    string  `json:"cloud_name"` // The cloud providers read these two, when told of a change.
	CloudConfig  string  `json:"cloud_config"`
}

type settings struct {
	path   string
	build  build
	forced string // FYNE_THEME, which overrides the file.

	mu        sync.RWMutex
	chosen    choices
	desktop   fyne.ThemeVariant // Applies when the user has named no variant.
	theme     fyne.Theme
	listeners []func(fyne.Settings)
}

func newSettings(path string, b build) *settings {
	s := &settings{path: path, build: b, forced: os.Getenv("FYNE_THEME"), desktop: theme.VariantDark}
	s.reload()
	return s
}

// reload reads the file. If it is missing, empty or damaged, the last choices are kept.
func (s *settings) reload() {
	var chosen choices
	data, err := readText(s.path)
	if len(data) > 0 {
		err = json.NewDecoder(bytes.NewReader(data)).Decode(&chosen) // Like Fyne, it ignores what follows.
	}
	if err != nil {
		fyne.LogError("Cannot read "+s.path, err)
	}
	if err != nil || len(data) == 0 {
		return
	}
	s.mu.Lock()
	changed := s.chosen != chosen
	s.chosen = chosen
	s.mu.Unlock()
	if changed {
		s.notifyListeners()
	}
}

func (s *settings) setDesktopVariant(v fyne.ThemeVariant) {
	before := s.ThemeVariant()
	s.mu.Lock()
	s.desktop = v
	s.mu.Unlock()
	if s.ThemeVariant() != before {
		s.notifyListeners()
	}
}

func (s *settings) notifyListeners() {
	s.mu.RLock()
	listeners := s.listeners
	s.mu.RUnlock()
	for _, f := range listeners {
		f(s)
	}
}

func (s *settings) AddListener(f func(fyne.Settings)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners = append(s.listeners, f)
}

func (s *settings) AddChangeListener(c chan fyne.Settings) {
	waiting := make(chan struct{}, 1) // A slow reader holds up one goroutine, however many changes there are.
	s.AddListener(func(fyne.Settings) {
		select {
		case c <- s:
			return
		default:
		}
		select {
		case waiting <- struct{}{}:
			go func() {
				c <- s
				<-waiting
			}()
		default:
		}
	})
}

func (s *settings) Theme() fyne.Theme {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.theme
}

// SetTheme takes nil for the default theme.
func (s *settings) SetTheme(t fyne.Theme) {
	if t == nil {
		t = theme.DefaultTheme()
	}
	s.mu.Lock()
	s.theme = t
	s.mu.Unlock()
	s.notifyListeners()
}

// OverrideTheme changes the theme and the primary colour and tells no listener. Settings panels look for it by name,
// to draw previews.
func (s *settings) OverrideTheme(t fyne.Theme, primaryColor string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.theme, s.chosen.PrimaryColor = t, primaryColor
}

func (s *settings) ThemeVariant() fyne.ThemeVariant {
	s.mu.RLock()
	defer s.mu.RUnlock()
	switch cmp.Or(s.forced, s.chosen.Theme) {
	case "light":
		return theme.VariantLight
	case "dark":
		return theme.VariantDark
	}
	return s.desktop
}

func (s *settings) choices() choices {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.chosen
}

// Scale is 0 when the user has chosen none.
func (s *settings) Scale() float32 {
	if scale := s.choices().Scale; scale >= 0 {
		return scale
	}
	return 1 // Old files say -1 for "automatic".
}

func (s *settings) PrimaryColor() string      { return s.choices().PrimaryColor }
func (s *settings) BuildType() fyne.BuildType { return s.build.kind() }

func (s *settings) ShowAnimations() bool {
	return !s.choices().NoAnimations && !s.build.has("no_animations")
}
