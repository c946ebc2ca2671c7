// Package ui is one frame of an application, and the drawing of it with gpusrv and with Gio.
package ui

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"strings"

	"golang.org/x/exp/shiny/iconvg"
	material "golang.org/x/exp/shiny/materialdesign/icons"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
)

// The frame's size.
const (
	Width  = 1280
	Height = 800
)

// Painter is the drawing interface of a toolkit. Each method prepares all that can be kept from frame to frame, and
// returns a function that records the draw.
type Painter interface {
	box(r image.Rectangle, radius int, c color.NRGBA) func()
	label(baseline image.Point, s string, size int, w weight, c color.NRGBA) func()
	icon(at image.Point, picture *image.RGBA) func()
	shape(s *shape) func()
	// changing is shape for one that is different in each frame.
	changing(s *shape) func()
	// frame clears to a colour, and has record make the draws.
	frame(background color.NRGBA, record func())
}

// weight is an index into fontFiles.
type weight int

const (
	regular weight = iota
	bold
)

func fontFiles() [][]byte { return [][]byte{goregular.TTF, gobold.TTF} }

// Frame is a monitoring console: a sidebar, four cards with a curve each, a live chart and a table.
type Frame struct {
	painter Painter
	icons   []*image.RGBA
	draws   []func()
	chart   shape

	page, panel, stripe, ink, faint, accent, tint color.NRGBA
}

// NewFrame lays the frame out for a painter.
func NewFrame(p Painter) *Frame {
	f := &Frame{
		painter: p, page: rgb(0xeef1f6), panel: rgb(0xffffff), stripe: rgb(0xf6f8fb),
		ink: rgb(0x1c2430), faint: rgb(0x66707f), accent: rgb(0x2563eb), tint: rgb(0xdbe7fe),
	}
	f.icons = icons(f.accent)
	f.sidebar()
	f.toolbar()
	f.cards()
	f.liveChart()
	f.table()
	return f
}

// Draw records and sends the frame with that number, which moves the chart.
func (f *Frame) Draw(number int) {
	f.chart.trace(image.Rect(290, 252, 1244, 372), 60, float64(number)/16)
	f.painter.frame(f.page, func() {
		for _, draw := range f.draws {
			draw()
		}
	})
}

func rgb(v uint32) color.NRGBA { return color.NRGBA{uint8(v >> 16), uint8(v >> 8), uint8(v), 0xff} }

func (f *Frame) box(x, y, w, h, radius int, c color.NRGBA) {
	f.draws = append(f.draws, f.painter.box(image.Rect(x, y, x+w, y+h), radius, c))
}

func (f *Frame) label(x, y int, s string, size int, w weight, c color.NRGBA) {
	f.draws = append(f.draws, f.painter.label(image.Pt(x, y), s, size, w, c))
}

func (f *Frame) icon(x, y, which int) {
	f.draws = append(f.draws, f.painter.icon(image.Pt(x, y), f.icons[which%len(f.icons)]))
}

func (f *Frame) curve(r image.Rectangle, points int, phase float64, width float32, c color.NRGBA) {
	s := &shape{width: width, color: c}
	s.trace(r, points, phase)
	f.draws = append(f.draws, f.painter.shape(s))
}

func (f *Frame) sidebar() {
	f.box(0, 0, 220, Height, 0, f.panel)
	f.label(24, 40, "Fleet console", 20, bold, f.ink)
	f.box(12, 106, 196, 36, 10, f.tint)
	for i, name := range strings.Fields("Overview Services Storage Network Alerts Schedules Reports Billing People Security Messages Settings") {
		f.icon(24, 74+40*i, i)
		f.label(56, 89+40*i, name, 14, regular, f.ink)
	}
}

func (f *Frame) toolbar() {
	f.box(236, 14, 520, 36, 18, f.panel)
	f.icon(250, 22, 12)
	f.label(280, 37, "Search services, hosts and alerts", 14, regular, f.faint)
	for i, name := range []string{"Export", "Share", "Deploy"} {
		f.box(964+104*i, 14, 92, 36, 8, f.accent)
		f.label(987+104*i, 37, name, 14, bold, f.panel)
	}
}

func (f *Frame) cards() {
	for i, name := range []string{"Requests a minute", "Open connections", "Queued jobs", "Stored objects"} {
		x := 236 + 261*i
		f.box(x, 64, 245, 128, 12, f.panel)
		f.icon(x+209, 78, i+3)
		f.label(x+16, 92, name, 13, regular, f.faint)
		f.label(x+16, 124, fmt.Sprintf("%d,%03d", 48-11*i, 217*(i+1)), 26, bold, f.ink)
		f.curve(image.Rect(x+16, 136, x+229, 180), 16, float64(5*i), 0, f.tint)
		f.curve(image.Rect(x+16, 136, x+229, 180), 16, float64(5*i), 2, f.accent)
	}
}

func (f *Frame) liveChart() {
	f.box(236, 208, 1028, 196, 12, f.panel)
	f.label(252, 234, "Latency in the last hour", 16, bold, f.ink)
	for i := range 4 {
		f.box(290, 252+40*i, 954, 1, 0, f.page)
		f.label(252, 256+40*i, fmt.Sprint(90-30*i, " ms"), 11, regular, f.faint)
	}
	for i := range 12 {
		f.label(290+84*i, 392, fmt.Sprintf("14:%02d", 5*i), 11, regular, f.faint)
	}
	f.chart = shape{width: 2, color: f.accent}
	f.draws = append(f.draws, f.painter.changing(&f.chart))
}

func (f *Frame) table() {
	f.box(236, 420, 1028, 366, 12, f.panel)
	columns := []int{284, 440, 810, 910, 1020, 1130}
	for i, name := range []string{"Service", "Last event", "Region", "Status", "Load", "Trend"} {
		f.label(columns[i], 446, name, 13, bold, f.faint)
	}
	events := []string{
		"Rolled out build %d to every host in the pool", "Certificate renewed; %d clients have reconnected",
		"Scaled up after the queue passed %d waiting jobs", "Nightly backup of %d volumes was checked",
	}
	for i, name := range strings.Fields("gateway accounts search thumbnails billing mailer scheduler archive metrics sessions") {
		y := 458 + 32*i
		if i%2 == 0 {
			f.box(244, y, 1012, 32, 6, f.stripe)
		}
		f.icon(254, y+6, i)
		f.label(columns[0], y+21, name, 14, bold, f.ink)
		f.label(columns[1], y+21, fmt.Sprintf(events[i%len(events)], 140+37*i), 14, regular, f.ink)
		f.label(columns[2], y+21, fmt.Sprint("north-", 1+i%3), 14, regular, f.faint)
		f.box(columns[3], y+6, 72, 20, 10, rgb(0xd7f5e0))
		f.label(columns[3]+15, y+20, "Healthy", 12, regular, rgb(0x166534))
		f.box(columns[4], y+12, 88, 8, 4, f.tint)
		f.box(columns[4], y+12, 16+29*i%72, 8, 4, f.accent)
		f.curve(image.Rect(columns[5], y+6, columns[5]+112, y+26), 12, float64(3*i), 1.5, f.accent)
	}
}

// shape is a smooth curve through points: stroked, with round ends, or else filled down to a floor.
type shape struct {
	points []point
	floor  float32
	width  float32 // 0 to fill
	color  color.NRGBA
}

type point struct{ X, Y float32 }

func (s *shape) trace(r image.Rectangle, points int, phase float64) {
	s.points, s.floor = s.points[:0], float32(r.Max.Y)
	for i := range points {
		t := float64(i) + phase
		level := 0.5 + 0.3*math.Sin(t/2.3) + 0.17*math.Sin(1.3*t)
		s.points = append(s.points, point{
			float32(r.Min.X) + float32(i*r.Dx())/float32(points-1), float32(r.Min.Y) + float32(level)*float32(r.Dy()),
		})
	}
}

// outline calls the path functions for each segment of the shape.
func (s *shape) outline(move, line func(point), cubic func(a, b, to point)) {
	first, last := s.points[0], s.points[len(s.points)-1]
	move(first)
	for i, to := range s.points[1:] {
		from := s.points[i]
		middle := (from.X + to.X) / 2
		cubic(point{middle, from.Y}, point{middle, to.Y}, to)
	}
	if s.width == 0 {
		line(point{last.X, s.floor})
		line(point{first.X, s.floor})
		line(first)
	}
}

const iconSide = 20

// icons rasterises Material icons, as Gio's widget.Icon does before it draws one.
func icons(c color.NRGBA) (pictures []*image.RGBA) {
	for _, data := range [][]byte{
		material.ActionDashboard, material.ActionDNS, material.DeviceStorage, material.HardwareRouter, material.AlertWarning,
		material.ActionSchedule, material.ActionAssessment, material.ActionPayment, material.SocialPeople, material.ActionLock,
		material.CommunicationEmail, material.ActionSettings, material.ActionSearch,
	} {
		picture := image.NewRGBA(image.Rect(0, 0, iconSide, iconSide))
		var rasteriser iconvg.Rasterizer
		rasteriser.SetDstImage(picture, picture.Rect, draw.Src)
		if err := iconvg.Decode(&rasteriser, data, &iconvg.DecodeOptions{Palette: &iconvg.Palette{color.RGBA(c)}}); err != nil {
			panic(err) // the data is constant
		}
		pictures = append(pictures, picture)
	}
	return pictures
}
