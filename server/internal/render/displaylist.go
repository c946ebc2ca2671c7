package render

import (
	"cmp"
	"image"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/drawlist"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/vector"
)

// Font is the store's item for an open font.
type Font struct {
	resources.Entry
	Font *text.Font
}

// Path is a stored path.
type Path struct {
	resources.Entry
	Outline glyph.Outline
}

// DisplayList is a display list. Its handles are indices in its Parts, counted from 1 in the order of their first use, so
// equal drawings are equal bytes in any client.
type DisplayList struct {
	resources.Entry
	data    []byte
	depth   int
	sprites map[*wire.Quad]sprites // by their first quad in data
	// Extent includes all that it draws.
	Extent resources.Box
	// SingleDraw says that the list is one draw, so an opacity can be applied to it without a layer.
	SingleDraw bool
	// NeedsIsolation says that the list may clear the pixels under it, or blend with them in a mode other than normal.
	NeedsIsolation bool
}

// Item implements Names.
func (r *DisplayList) Item(h wire.Handle, _ wire.Kind) (resources.Item, error) {
	return r.Parts[h-1], nil
}

func (r *DisplayList) pin(h wire.Handle) *resources.Pin { return r.Parts[h-1].(*resources.Pin) }

// Use is a handle that a list refers to, and the kind that it must have.
type Use struct {
	Handle wire.Handle
	Kind   wire.Kind
}

// Renumber checks the structure of a list that is to be recorded, rewrites its handles, and returns the original ones.
func Renumber(data []byte) ([]Use, error) {
	var uses []Use
	var o drawlist.Op
	numbers := make(map[Use]wire.Handle)
	for len(data) > 0 {
		var err error
		data, err = o.Take(data)
		if err != nil {
			return nil, err
		}
		if o.Op == wire.DrawPass || o.Op == wire.DrawScene {
			return nil, wire.Errorf(protocol.CodeInvalid, "a display list cannot have a pass or a scene")
		}
		o.Handles(func(h *wire.Handle, kind wire.Kind) {
			use := Use{*h, kind}
			if numbers[use] == 0 {
				uses = append(uses, use)
				numbers[use] = wire.Handle(len(uses))
			}
			*h = numbers[use]
		})
	}
	return uses, nil
}

// Sharing says which equal display lists are stored as one.
type Sharing int

// The degrees of sharing.
const (
	ShareNone   Sharing = iota
	ShareOwn            // equal lists of one client
	ShareIfSafe         // also those of different clients, if they are large and have no text
)

// NewDisplayList stores renumbered data as a display list, and returns a reference to it. It keeps data. Parts has the item for
// each Use.
func NewDisplayList(client *resources.Client, env Env, data []byte, parts []resources.Item, sharing Sharing) (*DisplayList, error) {
	r, listing := &DisplayList{data: data}, resources.Listing{Kind: resources.KindList, Parts: parts}
	description := []byte{'l'}
	for _, part := range parts {
		description = resources.AppendID(description, part)
		if inner, ok := part.(*DisplayList); ok {
			r.depth = max(r.depth, inner.depth+1)
		}
	}
	if err := wire.CheckLimit("display lists inside one another", int64(r.depth+1), wire.MaxListDepth); err != nil {
		return nil, err
	}
	r.Parts = parts
	sprites, text := r.measure(&env)
	listing.Bytes, listing.Text = int64(len(data)-text+sprites), int64(text)
	if sharing != ShareNone {
		listing.Key = dedupe.Root(description, dedupe.Sum(data))
		if sharing == ShareOwn || text > 0 || len(data) < resources.MinSharedBytes {
			listing.Key = client.Confine(listing.Key)
		}
	}
	return resources.Intern(env.Store, r, listing), nil
}

// measure sets Extent, and returns the bytes of the sprites that it caches and of the text in the data. An invalid draw
// gets an infinite extent, so that no replay culls it and each one reports the error.
func (r *DisplayList) measure(env *Env) (sprites, text int) {
	var o drawlist.Op
	r.Extent = resources.EmptyBox()
	clip, first := resources.InfiniteBox(), true
	for rest := r.data; len(rest) > 0; {
		var err error
		rest, err = o.Take(rest)
		if err != nil {
			break
		}
		r.classify(&o, first && len(rest) == 0)
		if o.Op == wire.DrawQuads {
			sprites += r.cacheSprites(o.Quads)
		}
		if o.Text != nil {
			text += (len(o.Bytes)+3)&^3 + sizeOf(o.Glyphs) // with its padding
		}
		first = false
		if o.Op == wire.DrawClip {
			clip = resources.InfiniteBox()
			for i := range o.RotatedClips {
				clip = clip.Within(resources.Box{X1: 1, Y1: 1}.Under(&o.RotatedClips[i]))
			}
		} else if o.Op != wire.DrawClipShape {
			r.Extent = r.Extent.Union(r.extentOf(&o, env).Within(clip))
		}
	}
	return sprites, text
}

func (r *DisplayList) classify(o *drawlist.Op, alone bool) {
	switch {
	case o.Op == wire.DrawClear:
		r.NeedsIsolation = true
	case o.Replay != nil && o.Flags&wire.DrawLayer != 0:
		r.SingleDraw, r.NeedsIsolation = alone && o.Replay.Blend == protocol.BlendNormal, r.NeedsIsolation || o.Replay.Blend != protocol.BlendNormal
	case o.Replay != nil:
		inner := r.Parts[o.Object-1].(*DisplayList)
		r.SingleDraw, r.NeedsIsolation = alone && inner.SingleDraw, r.NeedsIsolation || inner.NeedsIsolation
	default:
		r.SingleDraw = alone && o.Op != wire.DrawMeshes && len(o.Quads) <= 1
	}
}

func (r *DisplayList) extentOf(o *drawlist.Op, env *Env) resources.Box {
	switch {
	case o.Text != nil:
		return textExtent(o, r.Parts[o.Text.Style.Font-1].(*Font).Font, env).Under(&o.Text.Matrix)
	case o.Shape != nil:
		style := vector.Style{ShapeStyle: o.Shape.Style, Pattern: o.Dashes}
		if outline, err := outlineOf(o, r); cmp.Or(err, style.Check()) == nil && inRange(&o.Shape.Matrix) {
			style.Blur *= 2 // the blur is circular on the target, so an uneven scale can extend it further one way
			return boxOf(vector.Bounds(outline.Min, outline.Max, &style, o.Shape.Matrix))
		}
	case o.Replay != nil && !fillsClip(o.Replay.Blend):
		return r.Parts[o.Object-1].(*DisplayList).Extent.Under(&o.Replay.Matrix)
	case o.Op == wire.DrawQuads || o.Op == wire.DrawMeshes:
		extent := resources.EmptyBox()
		for i := range o.Quads {
			size := o.Quads[i].Source.Rectangle().Size()
			b := boxOf(image.Rectangle{Max: size})
			if o.Op == wire.DrawMeshes {
				b = r.pin(o.Object).Bounds
			}
			extent = extent.Union(b.Under(&o.Quads[i].Matrix))
		}
		return extent
	}
	return resources.InfiniteBox()
}

func boxOf(r image.Rectangle) resources.Box {
	const clamped = 1 << 29 // vector.Bounds clamps its result to this
	if max(-r.Min.X, -r.Min.Y, r.Max.X, r.Max.Y) >= clamped {
		return resources.InfiniteBox()
	}
	return resources.Box{X0: float32(r.Min.X), Y0: float32(r.Min.Y), X1: float32(r.Max.X), Y1: float32(r.Max.Y)}
}

func textExtent(o *drawlist.Op, font *text.Font, env *Env) resources.Box {
	glyphs, _, err := glyph.Resolve(nil, &o.Text.Style, font, o.Glyphs)
	if o.Op == wire.DrawText && err == nil {
		var layout *text.Layout
		layout, err = env.Rasterizer.Layout(env.Memory, &o.Text.Style, font, o.Bytes)
		if err == nil {
			glyphs = layout.Glyphs
		}
	}
	if err != nil {
		return resources.InfiniteBox()
	}
	extent, size := resources.EmptyBox(), o.Text.Style.Size
	for _, g := range glyphs {
		x0, y0, x1, y1 := env.Rasterizer.Typesetter.Extent(g.Face, g.ID)
		extent = extent.Union(resources.Box{X0: g.X + x0*size, Y0: g.Y + y0*size, X1: g.X + x1*size, Y1: g.Y + y1*size})
	}
	return extent
}
