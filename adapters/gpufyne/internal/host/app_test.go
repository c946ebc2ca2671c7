package host

import (
	"errors"
	"io"
	"net/url"
	"os"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"
)

func TestLifecycle(t *testing.T) {
	root := newHome(t)
	a := newApp(t, testID)
	equal(t, fyne.CurrentApp() == fyne.App(a), true)
	var events []string
	note := func(event string) func() { return func() { events = append(events, event) } }
	a.NewWindow("one").SetOnClosed(note("closed one"))
	a.NewWindow("two").SetOnClosed(note("closed two"))
	a.Lifecycle().SetOnEnteredForeground(note("entered"))
	a.Lifecycle().SetOnExitedForeground(note("exited"))
	a.Lifecycle().SetOnStarted(func() {
		a.SetForeground(false)
		a.SetForeground(true)
		a.SetForeground(true)
		a.Quit()
	})
	a.Lifecycle().SetOnStopped(func() {
		note("stopped")()
		a.Preferences().SetInt("a", 1)
		a.Preferences().SetInt("b", 2)
	})
	a.Run()
	equal(t, events, []string{"entered", "closed one", "closed two", "exited", "stopped"})
	equal(t, read(root+"/"+testID+"/preferences.json"), `{"a":1,"b":2}`+"\n")
}

func TestSettingsFollowTheFile(t *testing.T) {
	path := newHome(t) + "/settings.json"
	logged := captureLog(t)
	write(t, path, "\uFEFF"+`{"theme":"light","scale":-1,"primary_color":"red"}`)
	a := newApp(t, testID)
	s := a.Settings()
	equal(t, s.ThemeVariant(), theme.VariantLight)
	equal(t, s.Scale(), 1)
	equal(t, s.PrimaryColor(), "red")
	equal(t, s.ShowAnimations(), true)

	own := test.NewTheme()
	s.SetTheme(own)
	changes := make(chan fyne.Settings)
	s.AddChangeListener(changes) //nolint:staticcheck // Deprecated, but programs still call it.
	run(t, a)
	write(t, path, `{"theme":"dark","scale":1.5,"no_animations":true}`)
	receive(t, changes)
	equal(t, s.ThemeVariant(), theme.VariantDark)
	equal(t, s.PrimaryColor(), "")
	equal(t, s.ShowAnimations(), false)
	equal(t, s.Theme() == own, true)

	write(t, path, `{"scale":`)
	logged.await(t, "Cannot read "+path)
	equal(t, s.Scale(), 1.5)

	s.(interface{ OverrideTheme(fyne.Theme, string) }).OverrideTheme(theme.DefaultTheme(), "green")
	equal(t, s.PrimaryColor(), "green")
	equal(t, s.Theme() == theme.DefaultTheme(), true)

	t.Setenv("FYNE_THEME", "light")
	write(t, path, `{"theme":"dark"}`)
	equal(t, newApp(t, testID).Settings().ThemeVariant(), theme.VariantLight)
}

func TestMetadata(t *testing.T) {
	newHome(t)
	t.Chdir(t.TempDir())
	t.Cleanup(func() { packaged.Store(nil) })
	equal(t, newApp(t, testID).Icon(), nil)

	write(t, "icon.png", "picture")
	write(t, "FyneApp.toml", "[Details]\nID='org.example.project'\nName='Notes'\nBuild=7\nIcon='icon.png'\n"+
		"[Development]\nserver='test'\n[Migrations]\nfyneDo=true\n")
	a := newApp(t, "")
	equal(t, a.UniqueID(), "org.example.project")
	equal(t, a.Metadata().Build, 7)
	equal(t, a.Metadata().Custom["server"], "test")
	equal(t, a.Metadata().Migrations["fyneDo"], true)
	equal(t, string(a.Icon().Content()), "picture")

	SetMetadata(fyne.AppMetadata{ID: "org.example.packaged"})
	equal(t, newApp(t, "").UniqueID(), "org.example.packaged")
	equal(t, newApp(t, testID).UniqueID(), testID)
}

func TestAppWithoutIDStoresNothing(t *testing.T) {
	root := newHome(t)
	logged := captureLog(t)
	a := newApp(t, "")
	a.Preferences().SetInt("n", 1)
	equal(t, a.Preferences().Int("n"), 1)
	logged.await(t, "no unique ID")
	_, err := a.Storage().Create("note")
	equal(t, err, errNoID)
	_, err = os.Stat(root)
	equal(t, os.IsNotExist(err), true)
}

func TestDocuments(t *testing.T) {
	root := newHome(t)
	docs := newApp(t, testID).Storage()
	equal(t, docs.RootURI().Path(), root+"/"+testID)
	const name = "50% of #1?.txt"
	_, err := docs.Save(name)
	equal(t, err, storage.ErrNotExists)
	for _, open := range []func(string) (fyne.URIWriteCloser, error){docs.Create, docs.Save} {
		w, err := open(name)
		check(t, err)
		_, err = io.WriteString(w, "text")
		check(t, errors.Join(err, w.Close()))
	}
	_, err = docs.Create(name)
	equal(t, err, storage.ErrAlreadyExists)
	equal(t, docs.List(), []string{name})
	r, err := docs.Open(name)
	check(t, err)
	data, err := io.ReadAll(r)
	check(t, errors.Join(err, r.Close()))
	equal(t, string(data), "text")
	check(t, docs.Remove(name))
	equal(t, docs.List(), nil)

	for _, name := range []string{"", ".", "../preferences.json"} {
		if _, err := docs.Create(name); err == nil {
			t.Errorf("created %q", name)
		}
	}
}

func TestOpenURL(t *testing.T) {
	newHome(t)
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	a := newApp(t, testID)
	u := &url.URL{Scheme: "file", Path: "/a b;c"}
	equal(t, a.OpenURL(u) != nil, true)
	write(t, bin+"/xdg-open", "#!/bin/sh\necho \"$1\" >"+bin+"/opened\n")
	equal(t, a.OpenURL(&url.URL{Path: "--help"}) != nil, true)
	check(t, a.OpenURL(u))
	eventually(t, "xdg-open", func() bool { return read(bin+"/opened") == "file:///a%20b;c\n" })
}

type provider struct {
	fyne.CloudProvider
	prefs   fyne.Preferences
	failure error
	cleaned int
}

func (p *provider) ProviderName() string                       { return "test" }
func (p *provider) Setup(fyne.App) error                       { return p.failure }
func (p *provider) Cleanup(fyne.App)                           { p.cleaned++ }
func (p *provider) CloudPreferences(fyne.App) fyne.Preferences { return p.prefs }

func TestCloudProvider(t *testing.T) {
	newHome(t)
	logged := captureLog(t)
	p := &provider{prefs: test.NewApp().Preferences()}
	a := newApp(t, testID)
	a.Preferences().SetString("where", "local")
	var heard []string
	a.Preferences().AddChangeListener(func() { heard = append(heard, a.Preferences().String("where")) })

	a.SetCloudProvider(p)
	equal(t, a.CloudProvider() == fyne.CloudProvider(p), true)
	p.prefs.SetString("where", "cloud")
	a.SetCloudProvider(&provider{failure: errors.New("offline")})
	logged.await(t, "offline")
	equal(t, a.CloudProvider(), nil)
	equal(t, p.cleaned, 1)
	a.Preferences().SetString("where", "home")
	equal(t, heard, []string{"", "cloud", "local", "home"})
}
