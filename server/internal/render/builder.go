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

// Builder lets another package add commands to a list, inside a given clip and layer. Its matrices map to the target's
// pixels. An error from it fails the whole list.
type Builder struct {
	list     *List
	clip     int
	visible  image.Rectangle
	isolated bool
}

// Start begins a list that is built only with a Builder. As after Parse, the caller must call Close.
func (l *List) Start(env Env, bounds image.Rectangle) Builder {
	l.start(env)
	return Builder{list: l, visible: bounds}
}

func (l *List) addScene(o *drawlist.Op, s *scope) error {
	if l.env.Scene == nil {
		l.skip(&protocol.Error{Code: protocol.CodeHandle, Object: o.Object.String(), Message: "no such scene on this connection"})
		return nil
	}
	m, area, seen := l.locate(s, &o.Replay.Matrix, o.Replay.Visible)
	if !seen || !(o.Replay.Opacity > 0) {
		return nil
	}
	at := Builder{list: l, clip: s.clip, visible: area}
	if o.Replay.Opacity >= 1 {
		return l.env.Scene(o.Object, at, m)
	}
	return at.Layer(o.Replay.Opacity, func(at Builder) error { return l.env.Scene(o.Object, at, m) })
}

// Area returns the pixels that draws through p can change.
func (p Builder) Area() image.Rectangle { return p.visible.Intersect(p.list.clips[p.clip].box) }

// Visible reports whether anything within an extent, transformed by m, can touch Area.
func (p Builder) Visible(extent resources.Box, m *wire.Matrix) bool {
	area := p.Area()
	return !area.Empty() && visible(extent, m, area)
}

// Keep takes over a reference, and releases it when the list is closed.
func (p Builder) Keep(item resources.Item) { p.list.held = append(p.list.held, item) }

// Reserve charges the list for memory that the caller is about to allocate for it.
func (p Builder) Reserve(bytes int) error { return p.list.env.Memory.Grow(int64(bytes)) }

// Skip records why a draw is left out.
func (p Builder) Skip(why error) { p.list.skip(why) }

// Draw replays a display list, and multiplies each of its draws by opacity. The caller keeps the display list alive.
func (p Builder) Draw(r *DisplayList, m *wire.Matrix, opacity float32) error {
	if !p.list.checkMatrix(m) {
		return nil
	}
	return p.list.replay(&scope{names: r, list: r, matrix: *m, opacity: opacity, visible: p.Area(), outer: p.clip, clip: p.clip})
}

// Clip returns a Builder that is also clipped to a rectangle.
func (p Builder) Clip(r wire.Area, m *wire.Matrix) (Builder, error) {
	s := scope{list: new(DisplayList), matrix: *m, outer: p.clip}
	err := p.list.setClip(&drawlist.Op{RotatedClips: []wire.Matrix{{max(r.Max.X-r.Min.X, 0), 0, 0, max(r.Max.Y-r.Min.Y, 0), r.Min.X, r.Min.Y}}}, &s)
	p.clip = s.clip
	return p, cmp.Or(err, p.list.checkSize())
}

// Layer puts the commands that draw adds into a layer.
func (p Builder) Layer(opacity float32, draw func(Builder) error) error {
	if err := p.list.checkSize(); err != nil {
		return err
	}
	s := scope{opacity: opacity, visible: p.Area(), clip: p.clip}
	defer p.list.endLayer(p.list.beginLayer(&s, protocol.BlendNormal))
	return draw(Builder{p.list, s.clip, s.visible, p.isolated})
}

// budget holds the counts that are checked against a list's limits.
type budget struct {
	glyphBatch     glyph.Batch
	glyphs, pieces int
	replayedBytes  int64
}

// swapBudgets exchanges the budget for the client's own draws and the budget for embedded subtrees.
func (l *List) swapBudgets() {
	l.budget, l.otherBudget = l.otherBudget, l.budget
	l.glyphBatch.Rasterizer, l.otherBytes = l.env.Rasterizer, l.size()-l.otherBytes
	l.glyphBatch.Memory = l.env.Memory
	l.env.Memory.SwapExempt()
}

// Isolate lets draw add another client's commands, and reports whether draw succeeded. If it failed, the commands are
// removed. In neither case does the list's own client get an error or lose any of its budget.
func (p Builder) Isolate(draw func(Builder) error) bool {
	l, s := p.list, scope{}
	if !p.isolated {
		l.swapBudgets()
		defer l.swapBudgets()
	}
	l.pushClip(&s, l.clips[p.clip]) // a new clip index keeps these draws from merging into an earlier command
	before, reserved := *l, l.env.Memory.Used()
	err := draw(Builder{l, s.clip, p.visible, true})
	l.Skipped = before.Skipped
	if err != nil {
		before.held = l.held
		*l = before
		l.env.Memory.Shrink(l.env.Memory.Used() - reserved)
	}
	for i := len(before.commands); i < len(l.commands); i++ {
		l.commands[i].foreign = true
	}
	return err == nil
}

// SubView is content that draws itself on the device's thread, such as a camera's view.
type SubView interface {
	// Paint draws an area of the target into the corner of a transparent, sRGB texture,
	// and returns the number of draw calls. It may pause.
	Paint(client *resources.Client, meter *sched.Meter, dst *gpu.Texture, area image.Rectangle) (int64, error)
}

// AddSubView blends a SubView over all of Area.
func (p Builder) AddSubView(subView SubView) {
	l, s := p.list, scope{}
	k := l.clips[p.clip]
	k.box = p.Area()
	l.pushClip(&s, k)
	l.commands = append(l.commands, command{Command: wire.Command{Op: wire.DrawScene}, clip: s.clip, subView: subView})
}

func (p *painter) drawSubView(subView SubView) {
	if p.clip.Empty() {
		return
	}
	if inner := p.offscreen(gpu.RGBA8, p.clip); inner != nil {
		drawn := inner.call.Target.Texture
		defer p.client.Return(drawn)
		calls, err := subView.Paint(p.client, p.meter, drawn, p.clip)
		p.list.calls += calls
		p.fail(err)
		p.composite(drawn, protocol.SRGB, p.clip, layer{opacity: 1})
	}
}
