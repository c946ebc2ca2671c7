package resources

import (
	"image"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestBandsCoverARectangleAndPauseOnlyIfAllowed(t *testing.T) {
	var reported int64
	k, acting := newClock(true, nil), new(handleTable)
	k.bandBytes, k.acting = 64<<10, acting
	k.onBand = func(bytes int64) { reported, k.acting = reported+bytes, new(handleTable) }
	r := image.Rect(3, 5, 703, 205)
	for _, mode := range []pauseMode{noPause, mayPause} {
		covered, union := 0, image.Rectangle{}
		for band := range k.rectBands(mode, r, 4) {
			check.Equal(t, "the band is within its limit", 4*texels(band) <= k.bandBytes, true)
			covered, union = covered+texels(band), union.Union(band)
		}
		check.Equal(t, "the bands' union", union, r)
		check.Equal(t, "texels covered", covered, texels(r))
		check.Equal(t, "bytes reported", reported, int64(btoi(mode == mayPause)*4*texels(r)))
	}
	check.Equal(t, "the acting client after the pauses", k.acting == acting, true)
}

func TestContentIsInUseFromItsSecondOperation(t *testing.T) {
	k, c := newClock(true, nil), new(note)
	k.acting = new(handleTable)
	k.use(c.head())
	check.Equal(t, "in the step of its first use", k.addUsage(usage{}, c), usage{last: k.now, locked: true})
	k.endOperation()
	k.use(c.head())
	k.endOperation()
	check.Equal(t, "after a second operation", k.addUsage(usage{}, c), usage{last: c.used, user: k.acting})
	k.now += idleAfter
	check.Equal(t, "once it is idle", k.addUsage(usage{}, c), usage{last: c.used})
}
