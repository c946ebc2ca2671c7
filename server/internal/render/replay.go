package render

import (
	"image"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/drawlist"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// addReplay adds the commands of a display list, unless it is out of sight.
func (l *List) addReplay(o *drawlist.Op, s *scope) error {
	r, err := resolveItem[*DisplayList](s.names, o.Object, wire.KindList)
	record := *o.Replay
	if err == nil && (!(record.Opacity >= 0 && record.Opacity <= 1) || record.Blend > protocol.BlendReplace) {
		err = wire.Errorf(protocol.CodeInvalid, "a display list cannot have opacity %v and blend mode %d", record.Opacity, record.Blend)
	}
	if err != nil {
		l.skip(err)
		return nil
	}
	inner := scope{names: r, list: r, opacity: record.Opacity, outer: s.clip, clip: s.clip}
	var seen bool
	inner.matrix, inner.visible, seen = l.locate(s, &record.Matrix, record.Visible)
	if !seen {
		return nil
	}
	layer := o.Flags&wire.DrawLayer != 0
	if everywhere := layer && fillsClip(record.Blend); !everywhere && !visible(r.Extent, &inner.matrix, inner.visible) {
		return nil
	}
	if s.list != nil {
		inner.opacity *= s.opacity
	} else {
		l.env.Store.Retain(r)
		l.held = append(l.held, r)
	}
	if layer {
		defer l.endLayer(l.beginLayer(&inner, record.Blend))
	}
	return l.replay(&inner)
}

func (l *List) replay(s *scope) error {
	l.replayedBytes += int64(len(s.list.data))
	if err := wire.CheckLimit("bytes of display lists in a draw list", l.replayedBytes, wire.MaxReplay); err != nil {
		return err
	}
	if err := l.checkSize(); err != nil {
		return err
	}
	return l.parse(s.list.data, s)
}

// visible reports whether something within an extent may colour a pixel of area.
func visible(extent resources.Box, m *wire.Matrix, area image.Rectangle) bool {
	const margin = 3 // soft edges, and glyphs moved to the grid
	b := extent.Under(m)
	return !b.Empty() && b.X0 < float32(area.Max.X+margin) && b.X1 > float32(area.Min.X-margin) &&
		b.Y0 < float32(area.Max.Y+margin) && b.Y1 > float32(area.Min.Y-margin)
}
