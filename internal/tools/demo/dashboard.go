package demo

import (
	"embed"
	"errors"
	"fmt"
	"image"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gpusrv/gpusrv/client"
)

//go:embed icons
var iconFiles embed.FS

// Dashboard is a small weather application, with made-up figures.
type Dashboard struct {
	conn       *client.Conn
	bold, thin *client.Font
	icons      map[string]*client.Texture // white, at the window's scale
	hatch      *client.Texture
	glow       *client.Texture     // in Display P3
	panels     *client.DisplayList // all that depends only on the city and the size; nil when stale

	size       client.Point
	scale      float32
	cities     []city
	shown      []int // those that match the query
	chosen     int
	list       scroller
	query      string
	caret      int
	pointer    client.Point
	cursor     client.Cursor
	fullscreen bool
	now        time.Duration
	chosenAt   time.Duration
	fading     bool
}

// NewDashboard loads its fonts and icons.
func NewDashboard(c *client.Conn) (*Dashboard, error) {
	d := &Dashboard{conn: c, cities: sampleCities(), chosenAt: -time.Hour}
	var errs [5]error
	d.bold, errs[0] = c.FindFont(client.FontOptions{Weight: 700})
	d.thin, errs[1] = c.FindFont(client.FontOptions{Weight: 200})
	d.hatch, errs[2] = newHatch(c)
	d.glow, errs[3] = newGlow(c)
	errs[4] = d.resize(client.Pt(float32(d.Size().X), float32(d.Size().Y)), 1)
	return d, errors.Join(errs[:]...)
}

// Size implements Scene.
func (*Dashboard) Size() image.Point { return image.Pt(1040, 640) }

// MinSize implements Interactive.
func (*Dashboard) MinSize() image.Point { return image.Pt(860, 580) }

func (d *Dashboard) resize(size client.Point, scale float32) error {
	least := d.MinSize() // A tiling window manager ignores the minimum.
	d.size = client.Pt(max(size.X, float32(least.X)), max(size.Y, float32(least.Y)))
	d.list.view = client.XYWH(0, 124, sidebarWidth, size.Y-124)
	d.search(d.query, d.caret)
	d.forgetPanels()
	if scale == d.scale {
		return nil
	}
	icons := make(map[string]*client.Texture)
	for _, name := range []string{"search", "wind", "drop", "sun"} {
		icon, err := d.conn.LoadTexture(client.FS(iconFiles, "icons/"+name+".svg"), client.TextureOptions{Size: image.Pt(int(iconSide*scale+0.5), 0)})
		if err != nil {
			return err
		}
		icons[name] = icon
	}
	for _, old := range d.icons {
		old.Release()
	}
	d.icons, d.scale = icons, scale
	return nil
}

func (d *Dashboard) forgetPanels() {
	if d.panels != nil {
		d.panels.Release()
		d.panels = nil
	}
}

func (d *Dashboard) search(query string, caret int) {
	d.query, d.caret, d.shown = query, caret, nil
	for i, c := range d.cities {
		if strings.Contains(strings.ToLower(c.name+" "+c.local), strings.ToLower(query)) {
			d.shown = append(d.shown, i)
		}
	}
	d.list.content = float32(len(d.shown)) * rowHeight
	d.list.moveTo(d.list.top)
}

// Handle implements Interactive.
func (d *Dashboard) Handle(win *client.Window, ev client.Event) {
	d.list.handle(ev)
	switch ev := ev.(type) {
	case client.FrameEvent:
		d.now = ev.Time
		if d.fading {
			d.chosenAt, d.fading = ev.Time, false
		}
		if d.now-d.chosenAt >= fadeTime {
			return
		}
	case client.ResizeEvent:
		_ = d.resize(ev.Size, ev.Scale) // After an error the old icons stay in use.
		return
	case client.MoveEvent:
		d.hover(win, ev.Pos)
	case client.HoverEvent:
		if !ev.Inside {
			d.hover(win, client.Pt(-1, -1))
		}
	case client.ButtonEvent:
		if ev.Down && ev.Button == client.ButtonLeft {
			d.click(win, ev.Pos)
		}
	case client.TextEvent:
		d.insert(ev.Text)
	case client.KeyEvent:
		if ev.Down {
			d.press(win, ev)
		}
	case client.VisibleEvent, client.FocusEvent:
		return
	}
	win.RequestFrame()
}

// rowAt returns the city under a point, or -1.
func (d *Dashboard) rowAt(p client.Point) int {
	if row := int((p.Y - d.list.view.Min.Y + d.list.top) / rowHeight); d.list.view.Contains(p) && row < len(d.shown) {
		return d.shown[row]
	}
	return -1
}

func (d *Dashboard) hover(win *client.Window, p client.Point) {
	cursor := client.CursorArrow
	switch d.pointer = p; {
	case searchBox().Contains(p):
		cursor = client.CursorText
	case d.rowAt(p) >= 0:
		cursor = client.CursorHand
	case d.plot().Contains(p):
		cursor = client.CursorCrosshair
	}
	if cursor != d.cursor {
		d.cursor = cursor
		win.SetCursor(cursor)
	}
}

func (d *Dashboard) click(win *client.Window, p client.Point) {
	if opts := queryText(); searchBox().Contains(p) {
		if layout, err := d.conn.MeasureText(d.query, opts); err == nil {
			d.caret = layout.Hit(client.Pt(p.X-opts.At.X, p.Y-opts.At.Y))
		}
	}
	d.choose(win, d.rowAt(p))
}

func (d *Dashboard) choose(win *client.Window, index int) {
	if index >= 0 && index != d.chosen {
		d.chosen, d.fading = index, true
		d.forgetPanels()
		win.SetTitle(d.cities[index].name)
	}
}

func (d *Dashboard) insert(text string) {
	const longest = 64
	text, _, _ = strings.Cut(text, "\n")
	if len(d.query)+len(text) <= longest {
		d.search(d.query[:d.caret]+text+d.query[d.caret:], d.caret+len(text))
	}
}

// press handles a key. Like most text fields, it ignores clipboard errors.
func (d *Dashboard) press(win *client.Window, ev client.KeyEvent) {
	_, before := utf8.DecodeLastRuneInString(d.query[:d.caret])
	_, after := utf8.DecodeRuneInString(d.query[d.caret:])
	switch control := ev.Mods&client.ModControl != 0; {
	case ev.Key == client.KeyBackspace:
		d.search(d.query[:d.caret-before]+d.query[d.caret:], d.caret-before)
	case ev.Key == client.KeyDelete:
		d.search(d.query[:d.caret]+d.query[d.caret+after:], d.caret)
	case ev.Key == client.KeyLeft:
		d.caret -= before
	case ev.Key == client.KeyRight:
		d.caret += after
	case ev.Key == client.KeyEscape:
		d.search("", 0)
	case ev.Key == client.KeyEnter && len(d.shown) > 0:
		d.choose(win, d.shown[0])
	case ev.Key == "F11":
		d.fullscreen = !d.fullscreen
		win.SetFullscreen(d.fullscreen)
	case ev.Key == "c" && control:
		c := &d.cities[d.chosen]
		_ = d.conn.SetClipboard(fmt.Sprintf("%s (%s): %.0f °C", c.name, c.local, c.at(15)))
	case ev.Key == "v" && control:
		text, _ := d.conn.Clipboard()
		d.insert(text)
	}
}

// city is one place's made-up weather.
type city struct {
	name, local, language string
	emoji, summary        string
	mean, swing           float64 // of the temperature, in °C
	wind, humidity, sun   float32 // km/h; a fraction; hours
}

func sampleCities() []city {
	const (
		sunny  = "Clear all day, with a light breeze from the sea in the afternoon. The evening stays mild and the night is calm."
		mixed  = "Sunny spells between passing clouds. The wind drops towards evening, and the night is dry and a little cooler."
		wet    = "Showers from late morning, some of them heavy. They ease after dark, leaving mist in places by dawn."
		wintry = "Snow flurries under a low sky. Roads may be icy once the sun has set, and the frost lasts until morning."
	)
	return []city{
		{"Tokyo", "東京", "ja", "🌤️", mixed, 19, 5, 14, 0.58, 7.5},
		{"Cairo", "القاهرة", "ar", "☀️", sunny, 28, 7, 19, 0.31, 11.2},
		{"Athens", "Αθήνα", "el", "☀️", sunny, 24, 5, 22, 0.44, 10.4},
		{"Mumbai", "मुंबई", "mr", "🌧️", wet, 28, 2.5, 27, 0.88, 2.6},
		{"Kyiv", "Київ", "uk", "⛅", mixed, 12, 5, 12, 0.63, 5.1},
		{"Bangkok", "กรุงเทพฯ", "th", "⛈️", wet, 30, 3.5, 9, 0.81, 4.8},
		{"Reykjavik", "Reykjavík", "is", "🌨️", wintry, -1, 2, 38, 0.76, 1.4},
		{"Seoul", "서울", "ko", "🌤️", mixed, 16, 6, 11, 0.52, 8.1},
		{"Haifa", "חיפה", "he", "☀️", sunny, 25, 4, 17, 0.61, 10.9},
		{"Beijing", "北京", "zh", "⛅", mixed, 15, 7, 15, 0.39, 7.2},
		{"Hanoi", "Hà Nội", "vi", "🌦️", wet, 26, 3, 10, 0.84, 3.9},
		{"Sao Paulo", "São Paulo", "pt", "🌦️", wet, 22, 4, 13, 0.74, 5.5},
	}
}

// at returns the temperature at an hour of the day.
func (c *city) at(hour float64) float64 {
	return c.mean + c.swing*(math.Cos((hour-15)*math.Pi/12)+0.16*math.Sin(hour*0.8+c.mean))
}

// usual returns the temperature at that hour in an average year.
func (c *city) usual(hour float64) float64 {
	return c.mean + c.swing*(0.65*math.Cos((hour-14)*math.Pi/12)-0.25)
}
