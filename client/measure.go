package client

import (
	"math"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// TextLayout is where the parts of a paragraph lie, counted from its top left
// corner unless FromBaseline is set. It is shared, and must not be changed.
type TextLayout struct {
	_ struct{}

	Size      Point      // the widest line's width, wherever Align puts it, and the height of all
	Lines     []TextLine // at least one
	Truncated bool       // MaxLines left something out
}

// TextLine is one line of a paragraph.
type TextLine struct {
	Start, End int // bytes of the text
	Bounds     Rect
	Baseline   float32        // its y, counted as Bounds is
	clusters   []wire.Cluster // from the left
}

// MeasureText lays text out as DrawText would; opts.At and opts.Color do not matter.
// It remembers the result, so only new text costs a round trip.
func (c *Conn) MeasureText(text string, opts TextOptions) (*TextLayout, error) {
	c = c.orPlaceholder()
	if layout := cachedLayout(c, text, &opts); layout != nil {
		return layout, nil
	}
	layouts, err := c.MeasureTexts([]string{text}, opts)
	if err != nil {
		return nil, err
	}
	return layouts[0], nil
}

// cachedLayout allocates nothing, since a toolkit measures each of its texts several times a frame.
func cachedLayout(c *Conn, text string, opts *TextOptions) *TextLayout {
	c.mu.Lock()
	defer c.mu.Unlock()
	style, err := textStyle(c, opts, len(text))
	if err != nil {
		return nil
	}
	return c.layouts.find(layoutKey{style, text})
}

// MeasureTexts measures many texts as MeasureText does, with one round trip for thousands.
func (c *Conn) MeasureTexts(texts []string, opts TextOptions) (layouts []*TextLayout, err error) {
	err = c.retry(func() (err error) {
		layouts, err = measureAll(c, texts, opts)
		return err
	})
	return layouts, err
}

func measureAll(c *Conn, texts []string, opts TextOptions) ([]*TextLayout, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	layouts := make([]*TextLayout, len(texts))
	var request []byte
	var asked []int
	ask := func() error {
		var reply wire.Measured
		room, span, err := c.out.Stage(len(request))
		if err != nil {
			return err
		}
		copy(room, request)
		if err := c.out.Ask(&wire.MeasureText{Texts: span}, &reply).Wait(); err != nil {
			return err
		}
		if len(reply.Texts) != len(asked) {
			return wire.Errorf(protocol.CodeMalformed, "the server measured %d texts of %d", len(reply.Texts), len(asked))
		}
		for n, i := range asked {
			style, _ := textStyle(c, &opts, len(texts[i])) // it was checked before it was sent
			layouts[i] = layoutOf(&reply.Texts[n])
			c.layouts.add(layoutKey{style, strings.Clone(texts[i])}, layouts[i])
		}
		request, asked = request[:0], asked[:0]
		return nil
	}
	for i, text := range texts {
		style, err := textStyle(c, &opts, len(text))
		if err != nil {
			return nil, err
		}
		layouts[i] = c.layouts.find(layoutKey{style, text})
		if layouts[i] != nil {
			continue
		}
		head := shm.Bytes([]wire.TextStyle{style})
		if len(request)+len(head)+padded(len(text)) > wire.MaxMeasure {
			if err := ask(); err != nil {
				return nil, err
			}
		}
		request = append(append(append(request, head...), text...), make([]byte, padded(len(text))-len(text))...)
		asked = append(asked, i)
	}
	if len(asked) > 0 {
		if err := ask(); err != nil {
			return nil, err
		}
	}
	return layouts, nil
}

func layoutOf(m *wire.MeasuredText) *TextLayout {
	layout := &TextLayout{Size: Point{m.Width, m.Height}, Truncated: m.Truncated}
	clusters := shm.View[wire.Cluster](m.Clusters)
	for _, l := range shm.View[wire.Line](m.Lines) {
		n := min(int(l.Clusters), len(clusters))
		layout.Lines = append(layout.Lines, TextLine{int(l.Start), int(l.End), Rect{Point{l.Left, l.Top}, Point{l.Right, l.Bottom}}, l.Baseline, clusters[:n]})
		clusters = clusters[n:]
	}
	return layout
}

// Caret returns where a caret stands before the character at a byte offset, as a
// rectangle with no width. An offset inside a character counts as its start.
func (l *TextLayout) Caret(offset int) Rect {
	l = l.orPlaceholder()
	next, _ := slices.BinarySearchFunc(l.Lines, offset, func(line TextLine, offset int) int {
		if line.Start <= offset {
			return -1
		}
		return 1
	})
	line := &l.Lines[max(next-1, 0)]
	x, nearest := line.Bounds.Min.X, -1
	for _, k := range line.clusters {
		if start := int(k.Start); start > nearest && start <= max(offset, line.Start) {
			x, nearest = k.Before, start
			if offset >= int(k.End) {
				x = k.After
			}
		}
	}
	return Rect{Point{x, line.Bounds.Min.Y}, Point{x, line.Bounds.Max.Y}}
}

// Hit returns the byte offset of the caret position that is nearest to p.
func (l *TextLayout) Hit(p Point) int {
	l = l.orPlaceholder()
	line := &l.Lines[len(l.Lines)-1]
	if i := slices.IndexFunc(l.Lines, func(line TextLine) bool { return p.Y < line.Bounds.Max.Y }); i >= 0 {
		line = &l.Lines[i]
	}
	// Where the direction changes, two offsets have an edge in common: the one whose character p is on wins.
	offset, least := line.Start, math.Inf(1)
	for _, k := range line.clusters {
		if away := float64(max(min(k.Before, k.After)-p.X, p.X-max(k.Before, k.After), 0)); away < least {
			offset, least = int(k.Start), away
			if math.Abs(float64(p.X-k.After)) < math.Abs(float64(p.X-k.Before)) {
				offset = int(k.End)
			}
		}
	}
	return offset
}

// layoutCache keeps the layouts used lately, in two generations of bounded size. Conn.mu guards it.
type layoutCache struct {
	young, old map[layoutKey]*TextLayout
	bytes      int // of the young
}

type layoutKey struct {
	style wire.TextStyle
	text  string
}

// Detach empties the cache when a font is released, since its handle may come to mean another font.
func (c *layoutCache) Detach() { *c = layoutCache{} }

func (c *layoutCache) find(key layoutKey) *TextLayout {
	layout := c.young[key]
	if layout == nil {
		layout = c.old[key]
		if layout != nil {
			c.add(layoutKey{key.style, strings.Clone(key.text)}, layout)
		}
	}
	return layout
}

func (c *layoutCache) add(key layoutKey, layout *TextLayout) {
	const generation, eachByte, eachLine, eachText = 2 << 20, 17, 64, 160
	if c.young == nil || c.bytes > generation {
		*c = layoutCache{young: make(map[layoutKey]*TextLayout), old: c.young}
	}
	c.young[key] = layout
	c.bytes += len(key.text)*eachByte + len(layout.Lines)*eachLine + eachText
}

func (l *TextLayout) orPlaceholder() *TextLayout {
	if l == nil || len(l.Lines) == 0 {
		return &TextLayout{Lines: make([]TextLine, 1)}
	}
	return l
}
