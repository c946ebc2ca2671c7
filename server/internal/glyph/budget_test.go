package glyph

import (
	"image"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/resources"
)

func TestTheLargestCachesAreEmptiedFirst(t *testing.T) {
	budget := NewCacheBudget(4 * cacheUnit)
	filled := func(pictures uint32) *Rasterizer {
		p := NewRasterizer(nil, nil)
		p.Budget = budget
		for id := range pictures {
			g := p.pictures.picture(pictureKey{id: id}, resources.NewCoverage(image.Pt(1024, 1100), nil))
			p.noteGrowth(g.Bytes())
		}
		return p
	}
	for i, p := range []*Rasterizer{filled(1), filled(6), filled(2), filled(2)} {
		check.Equal(t, "whether the cache is empty", p.Stats().GlyphBytes == 0, i == 1)
		p.Close()
	}
	check.Equal(t, "bytes left", budget.total, 0)
}
