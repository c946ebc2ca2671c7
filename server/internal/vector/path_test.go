package vector

import (
	"errors"
	"image"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

var nan = float32(math.NaN())

func (p Path) wire() (wire.PathDesc, []byte) {
	desc := wire.PathDesc{Verbs: uint32(len(p.Verbs)), Points: uint32(len(p.Points))}
	data := make([]byte, desc.Bytes())
	copy(data, shm.Bytes(p.Verbs))
	copy(data[len(data)-8*len(p.Points):], shm.Bytes(p.Points))
	return desc, data
}

func TestParseReadsWhatIsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := anyPath(t, 100, allVerbs...)
		got, err := Parse(want.wire())
		if err != nil || !slices.Equal(got.Verbs, want.Verbs) || !slices.Equal(got.Points, want.Points) {
			t.Fatalf("got %v, %v, want %v", got, err, want)
		}
	})
}

func TestEmptyShapes(t *testing.T) {
	empty, err := Parse(wire.PathDesc{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	square := Path{}.rect(0, 0, 9, 9)
	for name, mask := range map[string]*Mask{
		"no path":      tessellate(t, empty, round(4).blur(2), identity, everywhere),
		"a lone move":  tessellate(t, Path{}.move(3, 3), round(4), identity, everywhere),
		"a butt dot":   tessellate(t, polyline(3, 3, 3, 3), plain(4), identity, everywhere),
		"no area":      tessellate(t, polyline(0, 0, 9, 7), &Style{}, identity, everywhere),
		"no clip":      tessellate(t, square, &Style{}, identity, image.Rectangle{}),
		"flat matrix":  tessellate(t, square, plain(2), wire.Matrix{1, 1, 1, 1}, everywhere),
		"blurred away": tessellate(t, square, blurred(1<<30), identity, everywhere),
	} {
		if len(mask.Pieces)+len(mask.Sheets) > 0 {
			t.Errorf("%s: got %+v", name, mask.Pieces)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	refused := func(name string, desc wire.PathDesc, data []byte) {
		if _, err := Parse(desc, data); !errors.Is(err, protocol.CodeInvalid) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for name, p := range map[string]Path{
		"unknown verb":     Path{}.move(0, 0).with(5),
		"too few points":   Path{}.move(0, 0).quad(1, 1),
		"too many points":  Path{}.move(0, 0).with(wire.VerbLine, 1, 1, 2, 2),
		"no first move":    Path{}.lines(1, 1),
		"line after close": polyline(0, 0, 1, 1).close().lines(2, 2),
		"NaN":              Path{}.move(0, math.NaN()),
		"too far":          Path{}.move(-1<<31, 0),
	} {
		desc, data := p.wire()
		refused(name, desc, data)
	}
	desc, data := Path{}.move(0, 0).wire()
	refused("short", desc, data[:8])
	data[3] = 1
	refused("padding", desc, data)
}

func TestBadStylesAndMatricesAreRefused(t *testing.T) {
	line := polyline(0, 0, 9, 9)
	for _, s := range []*Style{
		plain(-1), plain(nan), plain(1, 2, -1), plain(1, nan), plain(1).offset(nan), plain(1).limit(-1), blurred(-1),
		blurred(float32(math.Inf(1))), stroked(1, 3, 0), stroked(1, 0, 3), {ShapeStyle: wire.ShapeStyle{EvenOdd: 2}},
	} {
		if _, err := new(Meter).Tessellate(line, s, identity, everywhere); !errors.Is(err, protocol.CodeInvalid) {
			t.Errorf("%+v: got %v", s, err)
		}
	}
	if _, err := new(Meter).Tessellate(line, plain(1), wire.Matrix{nan}, everywhere); !errors.Is(err, protocol.CodeInvalid) {
		t.Errorf("a matrix with NaN: got %v", err)
	}
}
