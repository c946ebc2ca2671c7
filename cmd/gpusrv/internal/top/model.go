package top

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/gpusrv/gpusrv/client"
)

// Config says how to watch.
type Config struct {
	Dial     Dial
	Interval time.Duration // between samples
	Colour   bool
}

// Run shows the live view on a terminal until the user leaves it or ctx ends.
func Run(ctx context.Context, terminal io.Writer, cfg Config) error {
	ctx, cancel := context.WithCancel(ctx)
	m := newModel(ctx, cfg)
	defer m.source.close()
	defer cancel()
	// Nothing moves between samples, so a low frame rate is enough to answer keys.
	program := tea.NewProgram(m, tea.WithOutput(terminal), tea.WithoutSignalHandler(), tea.WithFPS(30))
	defer context.AfterFunc(ctx, program.Quit)()
	_, err := program.Run()
	return err
}

// panel says how many rows of the table of kinds are shown beside the graph.
type panel int

const (
	mainKinds panel = iota
	allKinds
	noKinds
	panels
)

// maxHistory is the number of samples that are kept, which is more than a terminal has columns.
const maxHistory = 1024

type model struct {
	ctx      context.Context
	source   *source
	interval time.Duration
	palette  palette

	stats     client.Stats // empty while sampling fails
	renderer  string
	sampleErr error // why the last sample failed
	history   []HistoryPoint

	apps      *list[App]
	opened    *App // the app whose resources are listed instead of the apps, or nil
	gone      bool // the opened app has disconnected
	resources *list[resource]
	held      int // the number of the opened app's resources, of which the list has the largest; -1 until it is known

	width, height int
	panelShift    panel // how many times the user has cycled the panel from the default for the height
}

func newModel(ctx context.Context, cfg Config) *model {
	return &model{
		ctx: ctx, source: &source{dial: cfg.Dial, timeout: 5 * time.Second}, interval: cfg.Interval, palette: palette{cfg.Colour},
		sampleErr: errors.New("connecting"),
		// An app has a new ID when it comes back to a server that has been replaced.
		apps: newList(appColumns(), "SHARE",
			func(a, b App) bool { return a.ID == b.ID && a.PID == b.PID },
			func(a, b App) bool { return a.PID == b.PID && a.Name == b.Name }),
		resources: newList(resourceColumns(), "SIZE", func(a, b resource) bool {
			return a.Kind == b.Kind && a.Label == b.Label && a.Bytes == b.Bytes && slices.Equal(a.Shape, b.Shape)
		}),
	}
}

// Init implements tea.Model.
func (m *model) Init() tea.Cmd { return func() tea.Msg { return m.source.sample(m.ctx) } }

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		cmd = m.press(msg.String())
	case sampleResult:
		m.take(msg)
		cmd = tea.Batch(m.listOpened(), tea.Tick(m.interval, func(time.Time) tea.Msg { return m.source.sample(m.ctx) }))
	case listResult:
		if msg.err == nil && m.opened != nil && msg.app == m.opened.ID && !m.gone {
			m.held = msg.page.Total
			m.resources.set(msg.page.Resources)
		}
	}
	m.layOut()
	return m, cmd
}

func (m *model) take(s sampleResult) {
	m.history = append(m.history[max(len(m.history)-maxHistory, 0):], historyPoint(s.stats))
	before := m.stats
	m.stats, m.renderer, m.sampleErr = s.stats, s.renderer, s.err
	if s.err != nil {
		return // The lists keep their selections until the server is back.
	}
	if before.Process.PID != s.stats.Process.PID {
		before = client.Stats{}
	}
	m.apps.set(apps(before, s.stats))
	if m.opened == nil {
		return
	}
	i := m.apps.find(*m.opened)
	m.gone = i < 0
	if m.gone {
		m.resources.set(nil)
	} else {
		m.opened, m.apps.cursor = new(m.apps.rows[i]), i
	}
}

func (m *model) listOpened() tea.Cmd {
	if m.opened == nil || m.gone || m.sampleErr != nil {
		return nil
	}
	id := m.opened.ID
	return func() tea.Msg { return m.source.list(m.ctx, id, 0) }
}

func (m *model) press(key string) tea.Cmd {
	switch key {
	case "q", "ctrl+c":
		return tea.Quit
	case "ctrl+z":
		return tea.Suspend
	case "tab":
		m.panelShift++
	case "esc", "backspace":
		m.opened = nil
	case "enter":
		if app, ok := m.apps.selected(); ok && m.opened == nil && m.sampleErr == nil {
			m.opened, m.gone, m.held = &app, false, -1
			m.resources.set(nil)
			return m.listOpened()
		}
	default:
		if m.opened != nil {
			m.resources.press(key)
		} else {
			m.apps.press(key)
		}
	}
	return nil
}
