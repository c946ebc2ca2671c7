package render

import (
	"cmp"
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/drawlist"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// Placer adds to a list from outside it, as a scene does. It is a place in the list's
// clips and layers. Matrices lead to the target's pixels. An error is for the whole list.
type Placer struct {
	list    *List
	clip    int
	visible image.Rectangle
	apart   bool
}

// Start is Parse for a list that is made with a Placer alone.
func (l *List) Start(env Env, bounds image.Rectangle) Placer {
	l.start(env)
	return Placer{list: l, visible: bounds}
}

func (l *List) addScene(o *drawlist.Op, s *scope) error {
	if l.env.Scene == nil {
		l.skip(&protocol.Error{Code: protocol.CodeHandle, Object: o.Object.String(), Message: "no such scene on this connection"})
		return nil
	}
	m, area, seen := l.place(s, &o.Replay.Matrix, o.Replay.Visible)
	if !seen || !(o.Replay.Opacity > 0) {
		return nil
	}
	return Placer{list: l, clip: s.clip, visible: area}.Faded(min(o.Replay.Opacity, 1), func(at Placer) error { return l.env.Scene(o.Object, at, m) })
}

// Area is the pixels that can change.
func (p Placer) Area() image.Rectangle { return p.visible.Intersect(p.list.clips[p.clip].box) }

// Sees reports whether anything within an extent can show.
func (p Placer) Sees(extent resources.Box, m *wire.Matrix) bool {
	area := p.Area()
	return !area.Empty() && visible(extent, m, area)
}

// Keep takes over a reference, for as long as the list is in use.
func (p Placer) Keep(item resources.Item) { p.list.held = append(p.list.held, item) }

// Skip notes why something is left out.
func (p Placer) Skip(why error) { p.list.skip(why) }

// Draw replays a display list that the caller keeps, each of its draws fainter by opacity.
func (p Placer) Draw(r *Recording, m *wire.Matrix, opacity float32) error {
	if !p.list.finite(m) {
		return nil
	}
	return p.list.replay(&scope{names: r, from: r, matrix: *m, opacity: opacity, visible: p.Area(), outer: p.clip, clip: p.clip})
}

// Clip returns the place that is inside a rectangle too.
func (p Placer) Clip(r wire.Area, m *wire.Matrix) (Placer, error) {
	s := scope{from: new(Recording), matrix: *m, outer: p.clip}
	err := p.list.setClip(&drawlist.Op{Tilted: []wire.Matrix{{max(r.Max.X-r.Min.X, 0), 0, 0, max(r.Max.Y-r.Min.Y, 0), r.Min.X, r.Min.Y}}}, &s)
	p.clip = s.clip
	return p, cmp.Or(err, p.list.checkSize())
}

// Layer has draw draw a layer.
func (p Placer) Layer(opacity float32, draw func(Placer) error) error {
	if err := p.list.checkSize(); err != nil {
		return err
	}
	s := scope{opacity: opacity, visible: p.Area(), clip: p.clip}
	defer p.list.endLayer(p.list.beginLayer(&s, protocol.BlendNormal))
	return draw(Placer{p.list, s.clip, s.visible, p.apart})
}

// Faded is Layer, unless that would change nothing.
func (p Placer) Faded(opacity float32, draw func(Placer) error) error {
	if opacity == 1 {
		return draw(p)
	}
	return p.Layer(opacity, draw)
}

// spending is what has counted towards a list's limits.
type spending struct {
	setter         glyph.Setter
	glyphs, pieces int
	replayedBytes  int64
}

// swapSpending goes from counting the client's own draws to counting others', or back.
func (l *List) swapSpending() {
	next := l.others
	l.others = spending{l.setter, l.glyphs, l.pieces, l.replayedBytes}
	l.setter, l.glyphs, l.pieces, l.replayedBytes = next.setter, next.glyphs, next.pieces, next.replayedBytes
	l.setter.Rasterizer, l.notOwnBytes = l.env.Rasterizer, l.size()-l.notOwnBytes
}

// Apart has draw add what is another client's doing, and reports whether it could.
// If not, the list is as it was. Either way, the list has no error from it, and its own
// client has as much of each limit left.
func (p Placer) Apart(draw func(Placer) error) bool {
	l, s := p.list, scope{}
	if !p.apart {
		l.swapSpending()
		defer l.swapSpending()
	}
	l.enter(&s, l.clips[p.clip]) // so that nothing joins an earlier command
	before := *l
	err := draw(Placer{l, s.clip, p.visible, true})
	l.Skipped = before.Skipped
	if err != nil {
		before.held = l.held
		*l = before
	}
	for i := len(before.commands); i < len(l.commands); i++ {
		l.commands[i].foreign = true
	}
	return err == nil
}

// Inset is something that draws itself, on the device's thread.
type Inset interface {
	// Paint draws an area of the target into the corner of a transparent, sRGB texture,
	// and returns the number of draw calls. It may pause.
	Paint(client *resources.Client, meter *sched.Meter, dst *gpu.Texture, area image.Rectangle) (int64, error)
}

// Inset blends one over all of the place.
func (p Placer) Inset(inset Inset) {
	l, s := p.list, scope{}
	k := l.clips[p.clip]
	k.box = p.Area()
	l.enter(&s, k)
	l.commands = append(l.commands, command{Command: wire.Command{Op: wire.DrawScene}, clip: s.clip, inset: inset})
}

func (p *pass) drawInset(inset Inset) {
	if p.clip.Empty() {
		return
	}
	if inner := p.aside(gpu.RGBA8, p.clip); inner != nil {
		drawn := inner.call.Target.Texture
		defer p.client.Return(drawn)
		calls, err := inset.Paint(p.client, p.meter, drawn, p.clip)
		p.list.calls += calls
		p.fail(err)
		p.composite(drawn, protocol.SRGB, p.clip, layer{opacity: 1})
	}
}
