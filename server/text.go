package server

import (
	"bytes"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/drawlist"
	"github.com/gpusrv/gpusrv/internal/render"
	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/internal/text"
	"github.com/gpusrv/gpusrv/protocol"
)

func (c *conn) measureText(seq uint64, m *protocol.MeasureText) error {
	texts, err := c.span(m.Texts)
	if err != nil {
		return err
	}
	var reply protocol.Measured
	if err = protocol.CheckLimit("bytes to measure", int64(len(texts)), protocol.MaxMeasure); err == nil {
		reply.Texts, err = c.measureAll(bytes.Clone(texts))
	}
	c.reply(seq, &reply, err)
	return nil
}

func (c *conn) measureAll(data []byte) ([]protocol.MeasuredText, error) {
	const styleBytes = int(unsafe.Sizeof(protocol.TextStyle{}))
	var all []protocol.MeasuredText
	for len(data) > 0 {
		var style protocol.TextStyle
		var utf8 []byte
		ok := copy(shm.BytesOf(&style), data) == styleBytes
		if ok {
			data = data[styleBytes:]
			utf8, ok = drawlist.TakeText(&data, style.Length)
		}
		if !ok {
			return nil, protocol.Errorf(protocol.CodeInvalid, "the texts to measure end inside one")
		}
		font, err := c.Item(style.Font, protocol.KindFont)
		if err != nil {
			return nil, err
		}
		layout, err := c.press().Layout(&style, font.(*render.Font).Font, utf8)
		if err != nil {
			return nil, err
		}
		all = append(all, measured(layout))
	}
	return all, nil
}

func measured(layout *text.Layout) protocol.MeasuredText {
	var lines []protocol.Line
	var clusters []protocol.Cluster
	for _, l := range layout.Lines {
		lines = append(lines, protocol.Line{
			Start: uint32(l.Start), End: uint32(l.End), Clusters: uint32(len(l.Clusters)),
			Top: l.Top, Baseline: l.Baseline, Bottom: l.Bottom, Left: l.Left, Right: l.Right,
		})
		for _, k := range l.Clusters {
			before, after := k.Left, k.Right
			if k.RTL {
				before, after = after, before
			}
			clusters = append(clusters, protocol.Cluster{Start: uint32(k.Start), End: uint32(k.End), Before: before, After: after})
		}
	}
	return protocol.MeasuredText{Width: layout.Width, Height: layout.Height, Truncated: layout.Truncated, Lines: shm.Bytes(lines), Clusters: shm.Bytes(clusters)}
}
