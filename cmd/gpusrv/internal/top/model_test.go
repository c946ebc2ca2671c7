package top

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/server"
)

func hostileNames() []string {
	return []string{
		"a\x1b[2J\x1b]0;title\a\r\n\t", "\u009b31m\x7f", "gnp\u202e.exe\u2028", "שלום 123", strings.Repeat("画", 40),
		"Z" + strings.Repeat("\u0301", 50), strings.Repeat("❤️", 20), "👩\u200d👩\u200d👧", `"><script>alert(1)</script>`, "",
	}
}

// viewer drives a model as a terminal would.
type viewer struct {
	*testing.T
	*model
	clock time.Duration
}

func newViewer(t *testing.T, cfg Config) *viewer {
	cfg.Interval = time.Second
	v := &viewer{T: t, model: newModel(t.Context(), cfg)}
	t.Cleanup(v.source.close)
	v.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	return v
}

// show gives it a sample, two seconds after the last.
func (v *viewer) show(clients ...protocol.ClientStats) {
	v.clock += 2 * time.Second
	stats := client.Stats{Clients: slices.Clone(clients), Process: protocol.ProcessStats{PID: 1, ClockNanos: int64(v.clock)}}
	stats.Totals = protocol.Totals{Clients: len(clients), PhysicalBytes: 1 << 20, SavedBytes: 1 << 20}
	for kind := range strings.FieldsSeq("texture glyph vertex index buffer program array target window font path list scene pool cache") {
		stats.Places = append(stats.Places, places{Kind: kind, DeviceBytes: 1 << 20})
	}
	v.Update(sampleResult{stats: stats})
}

func (v *viewer) hit(keys ...rune) (last tea.Cmd) {
	for _, key := range keys {
		_, last = v.Update(tea.KeyPressMsg{Code: key})
	}
	return last
}

func (v *viewer) text() string { return ansi.Strip(v.View().Content) }

// shows checks for some words in a row, however they are spaced.
func (v *viewer) shows(words string) {
	v.Helper()
	if !strings.Contains(strings.Join(strings.Fields(v.text()), " "), words) {
		v.Fatalf("no %q in\n%s", words, v.text())
	}
}

func (v *viewer) selects(name string) {
	v.Helper()
	if !regexp.MustCompile(`(?m)^>.* ` + name + ` *$`).MatchString(v.text()) {
		v.Fatalf("%s is not selected in\n%s", name, v.text())
	}
}

// checkInert fails for any character that is not there to be seen.
func checkInert(t *testing.T, text string) {
	t.Helper()
	if i := strings.IndexFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }); i >= 0 {
		t.Fatalf("a control character at %.20q", text[i:])
	}
}

func app(id int, name string, share int64) protocol.ClientStats {
	return protocol.ClientStats{ID: uint64(id), PID: 100 + id, Name: name, ShareBytes: share}
}

func crowd(n int) (all []protocol.ClientStats) {
	for i := range n {
		all = append(all, app(i+1, fmt.Sprint("app", i), int64(n-i)))
	}
	return all
}

func TestEveryScreenFitsAndHasOnlyOurOwnCommands(t *testing.T) {
	v, all := newViewer(t, Config{Colour: true}), crowd(100)
	page := client.ResourceList{Total: 5000}
	for i, name := range hostileNames() {
		all[i].Name = name
		page.Resources = append(page.Resources, resource{Kind: name, Label: name, Shape: []int{1 << 30, 1 << 30}, SharedWith: 9, Sharers: []uint64{1, 2, 3}})
	}
	ours := regexp.MustCompile("\x1b\\[(|1|1;4|7|32|36)m")
	fits := func() {
		t.Helper()
		for _, width := range []int{1, 20, 66, 80, 200} {
			for _, height := range []int{1, 5, 21, 24, 60} {
				v.Update(tea.WindowSizeMsg{Width: width, Height: height})
				text := ours.ReplaceAllString(v.View().Content, "")
				checkInert(t, text)
				lines := strings.Split(text, "\n")
				check.Equal(t, "lines", len(lines), height)
				for _, line := range lines {
					if max(ansi.StringWidth(line), ansi.StringWidthWc(line)) > width {
						t.Fatalf("%q is wider than %d", line, width)
					}
				}
				check.Equal(t, "the keys show", width < 20 || strings.HasPrefix(lines[height-1], "q quit"), true)
			}
		}
	}
	v.Update(sampleResult{err: errors.New(strings.Join(hostileNames(), " "))})
	fits()
	for range panels {
		v.show(all...)
		v.hit(tea.KeyTab)
		fits()
	}
	v.hit(tea.KeyEnter)
	v.Update(listResult{app: 1, page: page})
	fits()
	v.shows("The largest 10 of 5000 resources")
}

func TestASmallTerminalHasAllTheFigures(t *testing.T) {
	v, a := newViewer(t, Config{}), app(1, "viewer", 3<<20)
	a.LogicalBytes, a.ExclusiveBytes, a.Frames, a.GPUNanos = 5<<20, 1<<20, 1000, 7e9
	v.show(a)
	v.shows("101 5.0 MiB 1.0 MiB 3.0 MiB - - native viewer")
	a.Frames, a.GPUNanos, a.OpenGL = 1120, 7.5e9, true
	v.show(a)
	v.shows("101 5.0 MiB 1.0 MiB 3.0 MiB 60.0 25.0% OpenGL viewer")
	for kind := range strings.FieldsSeq("texture glyph vertex index program array target pool cache") {
		v.shows(kind + " 1.0 MiB 0 0")
	}
	v.shows("other 6.0 MiB 0 0")
	v.shows("total 15.0 MiB 0 0")
	check.Equal(t, "rows of physical bytes", strings.Count(v.text(), "██"), 5)
	check.Equal(t, "rows of saved bytes", strings.Count(v.text(), "░░"), 5)
	v.hit(tea.KeyTab)
	v.shows("scene 1.0 MiB 0 0")
}

func TestColourCanBeOff(t *testing.T) {
	for _, colour := range []bool{false, true} {
		v := newViewer(t, Config{Colour: colour})
		v.show(crowd(2)...)
		check.Equal(t, "coloured", regexp.MustCompile("\x1b\\[3").MatchString(v.View().Content), colour)
	}
}

func TestScrolling(t *testing.T) {
	v := newViewer(t, Config{})
	v.show(crowd(100)...)
	v.hit(tea.KeyUp, tea.KeyDown, tea.KeyPgDown)
	v.selects("app8")
	v.shows("9/100")
	v.hit(tea.KeyEnd, tea.KeyDown)
	v.Update(tea.WindowSizeMsg{Width: 80, Height: 8})
	v.selects("app99")
	v.show(crowd(3)...)
	v.selects("app2")
	v.shows("app0")
}

func TestEachColumnSorts(t *testing.T) {
	v := newViewer(t, Config{})
	v.Update(tea.WindowSizeMsg{Width: 200, Height: 50})
	// The first app is the last by every column.
	all := []protocol.ClientStats{app(2, "Zebra", 1), app(1, "ant", 2)}
	all[0].OpenGL = true
	v.show(all...)
	ant := &all[1]
	ant.Handles, ant.LogicalBytes, ant.ExclusiveBytes, ant.DeviceBytes, ant.HostBytes, ant.Frames, ant.GPUNanos = 1, 1, 1, 1, 1, 1, 1
	v.show(all...)
	var titles []string
	for range appColumns() {
		v.hit(tea.KeyRight)
		title := regexp.MustCompile(`▼(GPU TIME|\w+)`).FindString(v.text())
		check.Equal(t, "the first by "+title, v.apps.rows[0].Name, "ant")
		v.hit('r')
		check.Equal(t, "the last by "+title, v.apps.rows[0].Name, "Zebra")
		v.selects("ant")
		titles = append(titles, title)
	}
	slices.Sort(titles)
	check.Equal(t, "columns", len(slices.Compact(titles)), len(appColumns()))
}

func TestTheSelectionStaysWithItsApp(t *testing.T) {
	v := newViewer(t, Config{})
	v.show(app(1, "a", 3), app(2, "b", 2), app(3, "c", 1))
	v.hit(tea.KeyDown)
	v.show(app(1, "a", 3), app(2, "b", 9), app(3, "c", 1))
	v.selects("b")
	v.Update(sampleResult{err: errors.New("it has gone")})
	v.shows("Waiting for a server. it has gone")
	back := app(2, "b", 0)
	back.ID = 7
	v.show(app(1, "a", 3), back, app(3, "c", 1))
	v.selects("b")
	v.shows("- - native b") // no rate spans two servers
}

func dialer(srv *gpusrvtest.Server) Dial {
	return func(ctx context.Context) (*client.Conn, error) {
		return client.Dial(ctx, client.Options{Socket: srv.Socket, Patience: -1, NoStart: true})
	}
}

// hold gives c a labelled texture for as long as the test lasts.
func hold(t *testing.T, c *client.Conn, side int, label string) {
	tex := check.Texture(c, check.Noise(1, side, side))
	t.Cleanup(tex.Release)
	check.OK(t, errors.Join(tex.SetLabel(label), c.Sync()))
}

func TestDrillingIntoARealApp(t *testing.T) {
	srv := gpusrvtest.NewServer(t, server.Options{})
	first, second := srv.Connect(t, client.Options{Name: "first"}), srv.Connect(t, client.Options{Name: "second"})
	hold(t, first, 512, "sky")
	hold(t, first, 256, "mine")
	hold(t, second, 512, "heaven")
	v := newViewer(t, Config{Dial: dialer(srv)})
	v.Update(v.Init()())
	v.selects("first")
	v.Update(v.hit(tea.KeyEnter)())
	v.shows("texture 1.0 MiB device 512×512 1 sky texture 256.0 KiB device 256×256 0 mine")
	v.shows(fmt.Sprintf("Shared with pid %d second", v.opened.PID))
	v.hit(tea.KeyDown)
	v.shows("Shared with no other app.")

	check.OK(t, first.Close())
	check.Stats(t, second, func(s client.Stats) bool {
		return !slices.ContainsFunc(s.Clients, func(c protocol.ClientStats) bool { return c.Name == "first" })
	})
	v.Update(v.Init()())
	v.shows("The app has gone.")
	v.hit(tea.KeyEscape)
	v.selects("second")
}
