package demo

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

const (
	sidebarWidth = 256
	rowHeight    = 56
	iconSide     = 20
	gap          = 20
	fadeTime     = 200 * time.Millisecond
)

// rgb is an opaque colour, written as 0xrrggbb.
type rgb uint32

const (
	night  rgb = 0x161b2e
	paper  rgb = 0xf1f3f9
	ink    rgb = 0x1d2339
	muted  rgb = 0x7b84a0
	rule   rgb = 0xe3e7f1
	blue   rgb = 0x4263eb
	violet rgb = 0x9b51e0
	teal   rgb = 0x12a5a0
	amber  rgb = 0xf59f0a
	white  rgb = 0xffffff
)

func (c rgb) RGBA() (r, g, b, a uint32) { return c.withAlpha(1).RGBA() }

func (c rgb) withAlpha(alpha float32) color.Color {
	return color.NRGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), uint8(alpha * 0xff)}
}

func searchBox() client.Rect { return client.XYWH(16, 72, sidebarWidth-32, 38) }

func queryText() client.TextOptions {
	return client.TextOptions{At: client.Pt(54, 83), Size: 14, Color: white}
}

func (d *Dashboard) hero() client.Rect {
	return client.XYWH(sidebarWidth+gap, gap, d.size.X-sidebarWidth-2*gap, 188)
}

func (d *Dashboard) chart() client.Rect {
	hero := d.hero()
	return client.Rect{Min: client.Pt(hero.Min.X, hero.Max.Y+116+2*gap), Max: client.Pt(hero.Max.X, d.size.Y-gap)}
}

func (d *Dashboard) plot() client.Rect {
	r := d.chart()
	return client.Rect{Min: client.Pt(r.Min.X+56, r.Min.Y+56), Max: client.Pt(r.Max.X-32, r.Max.Y-36)}
}

// newHatch returns one tile of diagonal lines.
func newHatch(c *client.Conn) (*client.Texture, error) {
	tile, err := c.NewTarget(image.Pt(8, 8), client.TargetOptions{})
	if err != nil {
		return nil, err
	}
	var lines client.Path
	for x := float32(-8); x <= 8; x += 8 {
		lines.MoveTo(client.Pt(x-1, 9))
		lines.LineTo(client.Pt(x+9, -1))
	}
	tile.Canvas().Stroke(&lines, client.StrokeOptions{Color: white})
	return tile, tile.Freeze()
}

// newGlow returns a 2×2 texture, which is stretched into a gradient.
func newGlow(c *client.Conn) (*client.Texture, error) {
	pix := []byte{52, 84, 226, 255, 186, 88, 214, 255, 36, 60, 190, 255, 244, 124, 118, 255}
	pixels := client.Pixels{Size: image.Pt(2, 2), Data: pix}
	glow, err := c.NewTexturePixels(pixels, client.TextureOptions{Space: client.DisplayP3})
	if err != nil {
		return nil, err
	}
	return glow, glow.SetReloadPixels(func() (client.Pixels, error) { return pixels, nil })
}

// Restore implements Restorer. The hatch texture is a render target, so it is drawn again, as are the panels that use
// it.
func (d *Dashboard) Restore() error {
	if d.hatch.Lost() == nil {
		return nil
	}
	hatch, err := newHatch(d.conn)
	if hatch != nil {
		d.hatch.Release()
		d.hatch = hatch
		d.forgetPanels()
	}
	return err
}

// Draw implements Scene.
func (d *Dashboard) Draw(cv *client.Canvas, _ int) {
	cv.Clear(paper)
	d.drawSidebar(cv)
	if d.panels == nil {
		var err error
		d.panels, err = d.conn.Record(d.drawPanels)
		if err != nil {
			d.drawPanels(cv) // Drawing directly makes the frame report the error.
			return
		}
	}
	if shown := float32(d.now-d.chosenAt) / float32(fadeTime); shown < 1 {
		cv.Opacity(0.3+0.7*shown).Layer(client.LayerOptions{}, func(cv *client.Canvas) { cv.DrawList(d.panels) })
	} else {
		cv.DrawList(d.panels)
	}
	hour := 15.0
	if plot := d.plot(); plot.Contains(d.pointer) {
		hour = math.Round(float64((d.pointer.X - plot.Min.X) / plot.Size().X * 24))
	}
	d.drawReading(cv, hour)
}

func (d *Dashboard) drawIcon(cv *client.Canvas, name string, at client.Point, tint color.Color) {
	cv.DrawImage(d.icons[name], client.ImageOptions{At: at, Size: client.Pt(iconSide, iconSide), Tint: tint})
}

func (d *Dashboard) drawSidebar(cv *client.Canvas) {
	cv.FillRect(client.XYWH(0, 0, sidebarWidth, d.size.Y), night)
	cv.DrawText("Weather", client.TextOptions{At: client.Pt(20, 26), Size: 21, Font: d.bold, Color: white})
	cv.DrawText("sample data", client.TextOptions{At: client.Pt(20, 34), Width: sidebarWidth - 40, Align: client.AlignRight, Size: 12, Color: muted})
	cv.Fill(searchBox().Rounded(10), client.FillOptions{Color: white.withAlpha(0.08)})
	d.drawIcon(cv, "search", client.Pt(26, 81), muted)
	field, opts := cv.Clip(searchBox().Inset(6)), queryText()
	if layout, err := d.conn.MeasureText(d.query, opts); err == nil {
		field.FillRect(client.XYWH(floor(opts.At.X+layout.Caret(d.caret).Min.X+0.5), opts.At.Y, 1, 17), white)
	}
	field.DrawText(d.query, opts)
	if d.query == "" {
		opts.Color = muted
		field.DrawText(" Find a city", opts)
	}

	rows := d.list.canvas(cv)
	for row, index := range d.shown {
		c, box := &d.cities[index], client.XYWH(12, d.list.view.Min.Y+float32(row)*rowHeight, sidebarWidth-28, rowHeight-4)
		second := color.Color(muted)
		if index == d.chosen {
			second = white.withAlpha(0.8)
			rows.Fill(box.Rounded(12), client.FillOptions{Paint: client.LinearGradient{From: box.Min, To: box.Max, Stops: []client.Stop{{Color: blue}, {Offset: 1, Color: violet}}}})
		} else if index == d.rowAt(d.pointer) {
			rows.Fill(box.Rounded(12), client.FillOptions{Color: white.withAlpha(0.07)})
		}
		at := rows.Transform(client.Translate(box.Min.X, box.Min.Y))
		at.DrawText(c.emoji, client.TextOptions{At: client.Pt(10, 13), Size: 22})
		at.DrawText(c.name, client.TextOptions{At: client.Pt(50, 8), Size: 14, Color: white, Width: 120, MaxLines: 1})
		at.DrawText(c.local, client.TextOptions{At: client.Pt(50, 27), Size: 13, LineHeight: 1.3, Color: second, Language: c.language})
		at.DrawText(fmt.Sprintf("%.0f°", c.at(15)), client.TextOptions{At: client.Pt(0, 16), Size: 17, Color: white, Width: box.Size().X - 12, Align: client.AlignRight})
	}
	d.list.drawBar(cv, white.withAlpha(0.2))
}

func drawCard(cv *client.Canvas, r client.Rect) {
	cv.Shadow(r.Rounded(16), client.ShadowOptions{Color: ink.withAlpha(0.11), Offset: client.Pt(0, 5), Blur: 16})
	cv.Fill(r.Rounded(16), client.FillOptions{Color: white})
}

func (d *Dashboard) drawPanels(cv *client.Canvas) {
	c, hero := &d.cities[d.chosen], d.hero()
	d.drawHero(cv, c, hero)
	width := floor((hero.Size().X - 2*gap) / 3)
	for i, g := range []gauge{
		{"wind", "Wind", fmt.Sprintf("%.0f km/h", c.wind), c.wind / 45, blue},
		{"drop", "Humidity", fmt.Sprintf("%.0f%%", c.humidity*100), c.humidity, teal},
		{"sun", "Sunshine", fmt.Sprintf("%.1f h", c.sun), c.sun / 13, amber},
	} {
		d.drawGauge(cv.Transform(client.Translate(hero.Min.X+float32(i)*(width+gap), hero.Max.Y+gap)), g, width)
	}
	d.drawChart(cv, c)
}

func (d *Dashboard) drawHero(cv *client.Canvas, c *city, r client.Rect) {
	cv.Shadow(r.Inset(8).Rounded(20), client.ShadowOptions{Color: blue.withAlpha(0.5), Offset: client.Pt(0, 14), Blur: 24})
	cv, size := cv.ClipShape(r.Rounded(20)).Transform(client.Translate(r.Min.X, r.Min.Y)), r.Size()
	cv.Layer(client.LayerOptions{}, func(cv *client.Canvas) {
		cv.DrawImage(d.glow, client.ImageOptions{At: client.Pt(-size.X/2, -size.Y/2), Size: client.Pt(2*size.X, 2*size.Y)})
		sun := client.Pt(size.X-104, 78)
		cv.Layer(client.LayerOptions{Blend: client.BlendScreen}, func(cv *client.Canvas) {
			cv.Fill(client.Circle(sun, 170), client.FillOptions{Paint: client.RadialGradient{
				Center: sun, Radius: 170, Stops: []client.Stop{{Color: amber.withAlpha(0.8)}, {Offset: 0.45, Color: amber.withAlpha(0.25)}, {Offset: 1}},
			}})
		})
		for _, rise := range []float32{44, 22} {
			var hill client.Path
			hill.MoveTo(client.Pt(size.X*0.3, size.Y))
			hill.CubicTo(client.Pt(size.X*0.55, size.Y), client.Pt(size.X*0.62, size.Y-rise*1.6), client.Pt(size.X*0.8, size.Y-rise))
			hill.QuadTo(client.Pt(size.X*0.93, size.Y-rise*0.55), client.Pt(size.X, size.Y-rise*1.2))
			hill.LineTo(size)
			cv.Fill(&hill, client.FillOptions{Color: night.withAlpha(0.16)})
		}
		cv.DrawText(c.emoji, client.TextOptions{At: client.Pt(sun.X-54, sun.Y-52), Size: 88})
	})
	cv.DrawText(c.name+"  ·  "+c.local, client.TextOptions{At: client.Pt(28, 24), Size: 22, LineHeight: 1.3, Font: d.bold, Color: white, Language: c.language})
	cv.DrawText(fmt.Sprintf("%.0f°", c.at(15)), client.TextOptions{At: client.Pt(24, 68), Size: 80, Font: d.thin, Color: white})
	cv.DrawText(c.summary, client.TextOptions{At: client.Pt(196, 84), Size: 14, LineHeight: 1.5, Width: min(size.X-380, 340), MaxLines: 3, Color: white.withAlpha(0.92)})
}

type gauge struct {
	icon, label, value string
	fraction           float32
	color              rgb
}

func (d *Dashboard) drawGauge(cv *client.Canvas, g gauge, width float32) {
	drawCard(cv, client.XYWH(0, 0, width, 116))
	cv.Fill(client.XYWH(18, 18, 34, 34).Rounded(10), client.FillOptions{Color: g.color.withAlpha(0.13)})
	d.drawIcon(cv, g.icon, client.Pt(25, 25), g.color)
	cv.DrawText(g.label, client.TextOptions{At: client.Pt(62, 27), Size: 13, Color: muted})
	cv.DrawText(g.value, client.TextOptions{At: client.Pt(18, 68), Size: 24, Font: d.bold, Color: ink})
	if width < 220 {
		return
	}
	arc := func(fraction float32, c color.Color) {
		var p client.Path
		p.Arc(client.Pt(width-52, 62), client.Pt(30, 30), 0.75*math.Pi, 1.5*math.Pi*float64(fraction))
		cv.Stroke(&p, client.StrokeOptions{Color: c, Width: 9, Cap: client.CapRound})
	}
	arc(1, rule)
	arc(g.fraction, g.color)
}

// onPlot returns the position on the chart of a temperature at an hour.
func (d *Dashboard) onPlot(hour, degrees float64) client.Point {
	c, plot := &d.cities[d.chosen], d.plot()
	return client.Pt(plot.Min.X+plot.Size().X*float32(hour/24), plot.Min.Y+plot.Size().Y*float32(0.5-(degrees-c.mean)/(2.8*c.swing)))
}

func (d *Dashboard) drawChart(cv *client.Canvas, c *city) {
	card, plot := d.chart(), d.plot()
	drawCard(cv, card)
	cv.DrawText("Today, against a usual day", client.TextOptions{At: client.Pt(card.Min.X+20, card.Min.Y+18), Size: 14, Font: d.bold, Color: ink})
	for _, dark := range [][2]float64{{0, 6}, {19, 24}} {
		band := client.Rect{Min: client.Pt(d.onPlot(dark[0], 0).X, plot.Min.Y), Max: client.Pt(d.onPlot(dark[1], 0).X, plot.Max.Y)}
		cv.Fill(band, client.FillOptions{Color: rule, Paint: client.Pattern{Texture: d.hatch}})
	}
	for degrees, step := math.Ceil(c.mean-1.3*c.swing), math.Ceil(c.swing*0.7); degrees < c.mean+1.4*c.swing; degrees += step {
		y := floor(d.onPlot(0, degrees).Y)
		cv.FillRect(client.XYWH(plot.Min.X, y, plot.Size().X, 1), rule)
		cv.DrawText(fmt.Sprintf("%.0f°", degrees), client.TextOptions{At: client.Pt(card.Min.X, y-7), Size: 11, Width: 46, Align: client.AlignRight, Color: muted})
	}
	for hour := 0.0; hour <= 24; hour += 4 {
		at := client.Pt(d.onPlot(hour, 0).X-30, plot.Max.Y+10)
		cv.DrawText(fmt.Sprintf("%02.0f:00", hour), client.TextOptions{At: at, Size: 11, Width: 60, Align: client.AlignCenter, Color: muted})
	}

	var today, usual client.Path
	for hour := 0.0; hour <= 24; hour += 0.125 {
		today.LineTo(d.onPlot(hour, c.at(hour)))
		usual.LineTo(d.onPlot(hour, c.usual(hour)))
	}
	across := client.LinearGradient{From: plot.Min, To: client.Pt(plot.Max.X, plot.Min.Y), Stops: []client.Stop{{Color: blue}, {Offset: 1, Color: violet}}}
	down := client.LinearGradient{From: plot.Min, To: client.Pt(plot.Min.X, plot.Max.Y), Stops: []client.Stop{{Color: blue.withAlpha(0.3)}, {Offset: 1}}}
	cv.Stroke(&usual, client.StrokeOptions{Color: muted, Width: 1.5, Dashes: []float32{4, 5}, Cap: client.CapRound})
	cv.Stroke(&today, client.StrokeOptions{Paint: across, Width: 3, Cap: client.CapRound, Join: client.JoinRound})
	today.LineTo(plot.Max)
	today.LineTo(client.Pt(plot.Min.X, plot.Max.Y))
	cv.Fill(&today, client.FillOptions{Paint: down})
}

func (d *Dashboard) drawReading(cv *client.Canvas, hour float64) {
	degrees := d.cities[d.chosen].at(hour)
	at := d.onPlot(hour, degrees)
	cv.Fill(client.Circle(at, 5.5), client.FillOptions{Color: white})
	cv.Stroke(client.Circle(at, 5.5), client.StrokeOptions{Color: blue, Width: 3})
	tip := client.XYWH(floor(min(at.X-54, d.chart().Max.X-116)), floor(at.Y-44), 108, 28)
	cv.Shadow(tip.Rounded(8), client.ShadowOptions{Color: ink.withAlpha(0.3), Offset: client.Pt(0, 3), Blur: 8})
	cv.Fill(tip.Rounded(8), client.FillOptions{Color: ink})
	cv.DrawText(fmt.Sprintf("%02.0f:00 · %.1f°", hour, degrees), client.TextOptions{At: client.Pt(tip.Min.X, tip.Min.Y+7), Size: 12, Width: 108, Align: client.AlignCenter, Color: white})
}
