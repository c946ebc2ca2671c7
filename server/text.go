package server

import (
	"bytes"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/drawlist"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

func (f *fontSet) measureText(seq uint64, m *wire.MeasureText) error {
	texts, err := f.items.in.span(m.Texts)
	if err != nil {
		return err
	}
	var reply wire.Measured
	err = wire.CheckLimit("bytes to measure", int64(len(texts)), wire.MaxMeasure)
	if err == nil {
		reply.Texts, err = f.measureAll(bytes.Clone(texts))
	}
	f.items.out.reply(seq, &reply, err)
	return nil
}

func (f *fontSet) measureAll(data []byte) ([]wire.MeasuredText, error) {
	const styleBytes = int(unsafe.Sizeof(wire.TextStyle{}))
	var all []wire.MeasuredText
	for len(data) > 0 {
		var style wire.TextStyle
		var utf8 []byte
		ok := copy(shm.BytesOf(&style), data) == styleBytes
		if ok {
			data = data[styleBytes:]
			utf8, ok = drawlist.TakeText(&data, style.Length)
		}
		if !ok {
			return nil, wire.Errorf(protocol.CodeInvalid, "the texts to measure end inside one")
		}
		font, err := f.Item(style.Font, wire.KindFont)
		if err != nil {
			return nil, err
		}
		layout, err := f.rasterizer().Layout(&style, font.(*render.Font).Font, utf8)
		if err != nil {
			return nil, err
		}
		all = append(all, measured(layout))
	}
	return all, nil
}

func measured(layout *text.Layout) wire.MeasuredText {
	var lines []wire.Line
	var clusters []wire.Cluster
	for _, l := range layout.Lines {
		lines = append(lines, wire.Line{
			Start: uint32(l.Start), End: uint32(l.End), Clusters: uint32(len(l.Clusters)),
			Top: l.Top, Baseline: l.Baseline, Bottom: l.Bottom, Left: l.Left, Right: l.Right,
		})
		for _, k := range l.Clusters {
			before, after := k.Left, k.Right
			if k.RTL {
				before, after = after, before
			}
			clusters = append(clusters, wire.Cluster{Start: uint32(k.Start), End: uint32(k.End), Before: before, After: after})
		}
	}
	return wire.MeasuredText{Width: layout.Width, Height: layout.Height, Truncated: layout.Truncated, Lines: shm.Bytes(lines), Clusters: shm.Bytes(clusters)}
}
