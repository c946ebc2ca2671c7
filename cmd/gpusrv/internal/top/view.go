package top

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

// View implements tea.Model.
func (m *model) View() tea.View {
	view := tea.NewView(strings.Join(m.screen(), "\n"))
	view.AltScreen = true
	return view
}

// layOut gives the list the lines that the header and the footer do not use.
func (m *model) layOut() {
	const heading, keys, sharers = 1, 1, 1
	rest := m.height - len(m.header()) - heading - keys
	if m.opened != nil {
		m.resources.resize(m.width, rest-sharers)
	} else {
		m.apps.resize(m.width, rest)
	}
}

// screen returns every line of the terminal.
func (m *model) screen() []string {
	if m.width <= 0 || m.height <= 0 {
		return nil
	}
	lines, keys := m.header(), ""
	switch {
	case m.sampleErr != nil:
		keys = m.keys("", "q quit")
	case m.opened != nil:
		lines = append(append(lines, m.resources.view(m.palette, m.noResources())...), m.sharersLine())
		keys = m.keys(m.resources.position(), "q quit", "esc back", "↑↓ select", "←→ sort", "r reverse")
	default:
		lines = append(lines, m.apps.view(m.palette, "No app is connected.")...)
		keys = m.keys(m.apps.position(), "q quit", "enter resources", "↑↓ select", "←→ sort", "r reverse", "tab kinds")
	}
	lines = append(append(lines, make([]string, m.height)...)[:m.height-1], keys)
	for i, line := range lines {
		lines[i] = clip(line, m.width)
	}
	return lines
}

// header returns the lines above the list.
func (m *model) header() []string {
	title := m.palette.strong("gpusrv top")
	if m.sampleErr != nil {
		why := strings.Split(ansi.Wrap(cli.Printable(m.sampleErr.Error()), m.width, ""), "\n")
		return slices.Concat([]string{title, "", m.palette.strong("Waiting for a server."), ""}, why)
	}
	t := m.stats.Totals
	lines := []string{
		title + "  " + savingLine(t) + "  on " + cli.Printable(m.renderer),
		totalsLine(t),
		driverLine(m.stats.Driver),
	}
	if len(m.stats.Workers) > 0 {
		lines = append(lines, workersLine(m.stats))
	}
	var gap []string
	if m.height >= 28 || m.opened != nil && m.height >= 16 {
		gap = []string{""}
	}
	if m.opened != nil {
		return slices.Concat(lines, gap, []string{m.palette.strong(m.openedLine())})
	}
	if panel := m.panel(); panel != nil {
		lines = slices.Concat(lines, gap, panel)
	}
	return append(lines, gap...)
}

// panel returns the table of kinds with the graph beside it, unless that leaves no room for an app.
func (m *model) panel() []string {
	preferred := noKinds
	if m.height >= 36 {
		preferred = allKinds
	} else if m.height >= 21 {
		preferred = mainKinds
	}
	rows := m.stats.Places
	switch (preferred + m.panelShift) % panels {
	case noKinds:
		return nil
	case mainKinds:
		rows = mainRows(rows)
	}
	lines := placeLines(m.palette, rows)
	const others, leastGraph = 6, 24
	if len(lines)+others > m.height {
		return nil
	}
	if width := m.width - placesWidth - len("  "); width >= leastGraph {
		for i, line := range graph(m.palette, m.history, m.interval, width, len(lines)) {
			lines[i] += "  " + line
		}
	}
	return lines
}

func (m *model) openedLine() string {
	what := "Resources"
	if shown := len(m.resources.rows); m.held > shown && !m.gone {
		what = fmt.Sprintf("The largest %d of %d resources", shown, m.held)
	} else if shown > 0 {
		what = fmt.Sprintf("%s (%s)", count(shown, "resource"), size(m.opened.LogicalBytes))
	}
	return fmt.Sprint(what, " of pid ", m.opened)
}

func (m *model) noResources() string {
	switch {
	case m.gone:
		return "The app has gone."
	case m.held < 0:
		return ""
	}
	return "It holds nothing."
}

func (m *model) sharersLine() string {
	switch r, ok := m.resources.selected(); {
	case !ok:
		return ""
	case r.SharedWith == 0:
		return "Shared with no other app."
	default:
		return "Shared with " + sharers(r, m.apps.rows)
	}
}

// keys returns the footer, which lists each key and its action.
func (m *model) keys(position string, keys ...string) string {
	for i, entry := range keys {
		key, use, _ := strings.Cut(entry, " ")
		keys[i] = m.palette.strong(key) + " " + use
	}
	return justify(strings.Join(keys, "  "), position, m.width)
}

// clip truncates a line to width, whether the terminal measures by character or by grapheme cluster.
func clip(s string, width int) string {
	return ansi.TruncateWc(ansi.Truncate(s, width, "…"), width, "…")
}

// fill makes a line exactly as wide as width.
func fill(s string, width int) string {
	s = clip(s, width)
	return s + strings.Repeat(" ", max(width-max(ansi.StringWidth(s), ansi.StringWidthWc(s)), 0))
}

// palette styles text. Text keeps the terminal's default colours, so that it is legible on any background. Only the
// graph is coloured, from the terminal's theme.
type palette struct{ colour bool }

func (palette) strong(s string) string { return ansi.Style{}.Bold().Styled(s) }

func (palette) heading(s string) string { return ansi.Style{}.Bold().Underline(true).Styled(s) }

func (palette) selected(s string) string { return ansi.Style{}.Reverse(true).Styled(s) }

func (p palette) tinted(c ansi.BasicColor, s string) string {
	if !p.colour {
		return s
	}
	return ansi.Style{}.ForegroundColor(c).Styled(s)
}
