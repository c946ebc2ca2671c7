package resources

import (
	"image"
	"iter"
	"time"
)

// timestamp orders uses of content. Its high bits are microseconds, as of the end of the last operation,
// and its low bits count steps since then. Content that was looked up in the present step stays on the device.
type timestamp int64

const (
	stepBits = 12
	// idleAfter is how long content counts as in use after a shader last needed it.
	idleAfter = timestamp(5*time.Second/time.Microsecond) << stepBits
)

// pauseMode says whether an operation may pause.
type pauseMode bool

const (
	noPause  pauseMode = false // the caller holds views, or has a pass open
	mayPause pauseMode = true
)

// clock records when content is used, and cuts a long operation into bands. Its time never goes back.
//
// An operation may pause after each band, while other clients' work, the merger and Store.Tidy run.
// Across a pause it therefore holds only content that it has marked busy and working textures that
// it has taken, and afterwards it asks again where that content lies.
type clock struct {
	now       timestamp
	acting    *handleTable // the client whose operation is under way, as far as is known
	epoch     time.Time
	bandBytes int
	onBand    func(bytes int64) // may pause
}

// newClock makes a band about a millisecond's work at most. A GPU gets larger bands, because its
// driver spreads a larger upload over threads, and every read from it is a round trip.
func newClock(software bool, onBand func(int64)) *clock {
	k := &clock{now: 1, epoch: time.Now(), bandBytes: 4 << 20, onBand: onBand}
	if software {
		k.bandBytes = 1 << 20
	}
	return k
}

func (k *clock) endOperation() {
	k.now = max(k.now>>stepBits+1, timestamp(time.Since(k.epoch).Microseconds())) << stepBits
}

// use records that a shader needs some content.
func (k *clock) use(h *header) {
	h.used, h.user = k.now, k.acting
	if h.firstUsed == 0 {
		h.firstUsed = k.now
	}
}

// usage sums up the use of one content or several.
type usage struct {
	last   timestamp    // when any was last made, read, written or used
	user   *handleTable // the latest user of those that are in use, if any is
	busy   bool
	locked bool // an operation relies on the place of one on the device
}

// addUsage adds to u the use of c, and of the textures that patch c.
func (k *clock) addUsage(u usage, c content) usage {
	h := c.head()
	// Content that only one operation has used may never be used again.
	if h.used>>stepBits > h.firstUsed>>stepBits && k.now-h.used < idleAfter && (u.user == nil || h.used > u.last) {
		u.user = h.user
	}
	u.last, u.busy, u.locked = max(u.last, h.used, h.touched), u.busy || h.busy > 0, u.locked || h.locks > 0 || h.used == k.now
	if set := patchSetOf(c); set != nil {
		for member := range set.members {
			u = k.addUsage(u, member)
		}
	}
	return u
}

func (k *clock) endBand(mode pauseMode, bytes int) {
	if mode == mayPause {
		acting := k.acting
		k.now++
		k.onBand(int64(bytes))
		k.acting = acting
	}
}

// rectBands yields the bands of a rectangle, and ends each. A band is at least a tile high.
func (k *clock) rectBands(mode pauseMode, r image.Rectangle, texel int) iter.Seq[image.Rectangle] {
	return func(yield func(image.Rectangle) bool) {
		rows := min(max(k.bandBytes/(r.Dx()*texel), tileSide), r.Dy())
		columns := k.bandBytes / (rows * texel)
		for y := r.Min.Y; y < r.Max.Y; y += rows {
			for x := r.Min.X; x < r.Max.X; x += columns {
				area := image.Rect(x, y, x+columns, y+rows).Intersect(r)
				if !yield(area) {
					return
				}
				k.endBand(mode, texels(area)*texel)
			}
		}
	}
}

// byteBands yields the start and size of each band of some bytes, and ends each band.
func (k *clock) byteBands(mode pauseMode, size int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := 0; at < size; at += k.bandBytes {
			n := min(k.bandBytes, size-at)
			if !yield(at, n) {
				return
			}
			k.endBand(mode, n)
		}
	}
}
