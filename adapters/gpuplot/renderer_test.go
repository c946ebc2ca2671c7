package gpuplot_test

import (
	"encoding/binary"
	"os"
	"sync"
	"testing"

	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/gpusrv/gpusrv/adapters/gpuplot"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

func label(f *sfnt.Font) func(vg.Canvas) {
	return func(v vg.Canvas) { v.FillString(font.Face{Font: font.Font{Size: 18}, Face: f}, pt(6, 30), "Hedge") }
}

func TestApplicationsShareText(t *testing.T) {
	srv := gpusrvtest.NewServer(t, server.Options{})
	app := func() client.Stats {
		c := srv.Connect(t, client.Options{})
		byGpuplot(t, c, renderer(t, c), gpuplot.Options{}, label(serif(18).Face))
		return check.Must(c.Stats())
	}
	one, two := app(), app()
	check.Equal(t, "shapings", two.Counters.Shapings, 1)
	check.Equal(t, "tessellations", two.Counters.Tessellations, 0)
	check.Equal(t, "fonts as held", two.Kinds["font"].LogicalBytes, 2*one.Kinds["font"].LogicalBytes)
	check.Equal(t, "fonts as stored", two.Kinds["font"].PhysicalBytes, one.Kinds["font"].PhysicalBytes)
	check.Equal(t, "glyphs as stored", two.Kinds["glyph"].PhysicalBytes, one.Kinds["glyph"].PhysicalBytes)
}

func fontBytes(c *client.Conn) int64 { return check.Must(c.Stats()).Kinds["font"].LogicalBytes }

func TestOnlyFontsAreKeptAndOnlyUntilRelease(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{})
	r := renderer(t, c)
	paint := func(v vg.Canvas) {
		v.DrawImage(box(60, 60, 20, 20), check.Noise(1, 4, 4))
		v.FillString(serif(9), pt(9, 9), "small")
		v.FillString(serif(20), pt(9, 40), "large")
	}
	want := byGpuplot(t, c, r, gpuplot.Options{}, paint)
	held := fontBytes(c)
	check.Equal(t, "a font is held", held > 0, true)
	for range 2 {
		exact.check(t, byGpuplot(t, c, r, gpuplot.Options{}, paint), want)
		check.Equal(t, "bytes of fonts", fontBytes(c), held)
		r.Release()
		check.Equal(t, "bytes after Release", fontBytes(c), 0)
	}
	check.Empty(t, c)
}

func TestFontsThatAreParsedAgainAndAgainDoNotPileUp(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{})
	r := renderer(t, c)
	byGpuplot(t, c, r, gpuplot.Options{}, label(check.Must(sfnt.Parse(goregular.TTF))))
	each := fontBytes(c)
	var painters sync.WaitGroup
	for range 4 {
		painters.Go(func() {
			target := check.Target(c, side, side)
			defer target.Release()
			canvas := r.Canvas(target.Canvas(), client.Pt(side, side), gpuplot.Options{})
			for range 40 {
				label(check.Must(sfnt.Parse(goregular.TTF)))(canvas)
			}
			if err := canvas.Err(); err != nil {
				t.Error(err)
			}
		})
	}
	painters.Wait()
	check.OK(t, c.Sync())
	if n := fontBytes(c) / each; n > 64 {
		t.Errorf("%d fonts are open", n)
	}
}

// collectionOf wraps a font file in a collection's header, which moves its tables.
func collectionOf(file []byte) []byte {
	const header = "ttcf\x00\x01\x00\x00\x00\x00\x00\x01\x00\x00\x00\x10"
	all := append([]byte(header), file...)
	for i := range int(binary.BigEndian.Uint16(file[4:])) {
		offset := all[len(header)+12+16*i+8:]
		binary.BigEndian.PutUint32(offset, binary.BigEndian.Uint32(offset)+uint32(len(header)))
	}
	return all
}

func TestAFaceOfACollectionIsFoundAmongTheInstalledFonts(t *testing.T) {
	c := gpusrvtest.Connect(t)
	file := check.Must(os.ReadFile("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf"))
	face := check.Must(check.Must(sfnt.ParseCollection(collectionOf(file))).Font(0))
	text.check(t, byGpuplot(t, c, renderer(t, c), gpuplot.Options{}, label(face)), byVgimg(96, label(face)))
}
