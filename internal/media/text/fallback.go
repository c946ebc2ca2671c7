package text

import (
	"cmp"
	"unicode"

	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/harfbuzz"
	"github.com/go-text/typesetting/language"
	"golang.org/x/text/unicode/norm"

	"github.com/gpusrv/gpusrv/dedupe"
)

// chain holds the fallback faces that a font was opened with, in order.
type chain struct {
	faces []*Face
	key   dedupe.Key // zero if there are none
}

func fallbackChainOf(fonts []*Font) (c chain) {
	for _, f := range fonts {
		c.faces = append(append(c.faces, f.face), f.chain.faces...)
	}
	for _, face := range c.faces {
		c.key = dedupe.Sum(append(c.key[:], face.key[:]...))
	}
	return c
}

// first returns the first face that covers a cluster, in colour if that is asked, or nil.
func (c chain) first(cluster []rune, colour bool) *Face {
	for _, face := range c.faces {
		if (!colour || face.hasColour()) && coversAll(cluster, face.has) {
			return face
		}
	}
	return nil
}

// maxRankings bounds the rankings of fallback fonts that a Typesetter caches.
const maxRankings = 64

type rankingKey struct {
	family string
	traits fontTraits
	lang   language.Language
}

func (t *Typesetter) ranking(key rankingKey) []*fontscan.Footprint {
	t.mu.Lock()
	defer t.mu.Unlock()
	ranked, ok := t.rankings[key]
	if !ok {
		if t.rankings == nil || len(t.rankings) >= maxRankings {
			t.rankings = make(map[rankingKey][]*fontscan.Footprint)
		}
		ranked = t.library.system.rank(key.family, key.traits, key.lang)
		t.rankings[key] = ranked
	}
	return ranked
}

// faceChooser picks the face for each grapheme cluster of one layout.
type faceChooser struct {
	typesetter *Typesetter
	font       *Font
	lang       language.Language
	chosen     map[string]*Face // by cluster
	builtIn    *Face            // nil until it is needed
	opened     map[*fontscan.Footprint]*Face
}

// coversAll ignores joiners and selectors, which need no glyph.
func coversAll(cluster []rune, has func(rune) bool) bool {
	for _, r := range cluster {
		if !has(r) && !harfbuzz.IsDefaultIgnorable(r) {
			return false
		}
	}
	return true
}

func (f *Face) has(r rune) bool {
	id, ok := f.parsed.font.NominalGlyph(r)
	return ok && id != 0
}

func (f *Face) hasColour() bool {
	return f.parsed.bitmaps || f.parsed.font.COLR != nil || len(f.parsed.svgDocuments.DocumentRecords) > 0
}

// choose returns the face for a cluster. It prefers the primary face, and then previous, which may be nil, so that
// punctuation stays in the face of the words around it unless an explicit fallback covers it.
func (c *faceChooser) choose(cluster []rune, previous *Face) *Face {
	primary, emoji := c.font.face, wantsColour(cluster)
	if (!emoji || primary.hasColour()) && coversAll(cluster, primary.has) || unicode.IsControl(cluster[0]) {
		return primary
	}
	if !emoji && previous != nil && !previous.hasColour() && coversAll(cluster, previous.has) && c.font.chain.first(cluster, false) == nil {
		return previous
	}
	face, ok := c.chosen[string(cluster)]
	if !ok {
		if c.chosen == nil {
			c.chosen, c.opened = map[string]*Face{}, map[*fontscan.Footprint]*Face{}
		}
		face = c.search(cluster, emoji)
		c.chosen[string(cluster)] = face
	}
	return face
}

func (c *faceChooser) search(cluster []rune, emoji bool) *Face {
	primary, chain := c.font.face, c.font.chain
	// The shaper composes accents where the face has only the composed letter.
	composed := []rune(norm.NFC.String(string(cluster)))
	for _, wanted := range [...][]rune{cluster, cluster[:1]} {
		if emoji {
			if face := chain.first(wanted, true); face != nil {
				return face
			}
		}
		own := coversAll(wanted, primary.has) || coversAll(composed, primary.has)
		if face := cmp.Or(chain.first(wanted, false), chain.first(composed, false)); face != nil && !own {
			return face
		}
		if emoji {
			if face := c.installed("emoji", wanted); face != nil {
				return face
			}
		}
		if own {
			return primary
		}
		if face := c.installed("", wanted); face != nil {
			return face
		}
		if face := c.builtInFace(); face != nil && coversAll(wanted, face.has) {
			return face
		}
	}
	return primary
}

// installed returns the best installed face that covers a cluster, or nil. Only
// that face is loaded, since the index knows what each one covers.
func (c *faceChooser) installed(family string, cluster []rune) *Face {
	t, emoji := c.font.traits, family == "emoji"
	for _, candidate := range c.typesetter.ranking(rankingKey{family, t, c.lang}) {
		if emoji && !isEmojiFamily(candidate.Family) || !coversAll(cluster, candidate.Runes.Contains) {
			continue
		}
		face, ok := c.opened[candidate]
		if !ok {
			if f, err := c.typesetter.library.openInstalled(candidate.Location, Query{Weight: t.weight, Italic: t.italic}); err == nil {
				face = f.face
				f.Release()
			}
			c.opened[candidate] = face
		}
		if face != nil && (!emoji || face.hasColour()) && coversAll(cluster, face.has) {
			return face
		}
	}
	return nil
}

// builtInFace returns the last resort, or nil if it cannot be opened.
func (c *faceChooser) builtInFace() *Face {
	if c.builtIn == nil {
		if f, err := c.typesetter.library.Load(builtIn(c.font.traits), 0, Query{}); err == nil {
			c.builtIn = f.face
			f.Release()
		}
	}
	return c.builtIn
}

// wantsColour reports whether a grapheme cluster is shown as an emoji, following
// Unicode's default presentation and its variation selectors.
func wantsColour(cluster []rune) bool {
	for i, r := range cluster[1:] {
		switch {
		case r == 0xfe0e:
			return false
		case r == 0xfe0f, r == 0x20e3, r >= 0x1f3fb && r <= 0x1f3ff:
			return true
		case cluster[i] == 0x200d && (r >= 0x2600 && r <= 0x2bff || r >= 0x1f300):
			return true
		}
	}
	r := cluster[0]
	if r < 0x231a {
		return false
	}
	// The last range is wider than Unicode's. A character that no emoji font covers falls back as text does.
	for _, span := range [...][2]rune{
		{0x231a, 0x231b}, {0x23e9, 0x23ec}, {0x23f0, 0x23f0}, {0x23f3, 0x23f3}, {0x25fd, 0x25fe},
		{0x2614, 0x2615}, {0x2648, 0x2653}, {0x267f, 0x267f}, {0x2693, 0x2693}, {0x26a1, 0x26a1},
		{0x26aa, 0x26ab}, {0x26bd, 0x26be}, {0x26c4, 0x26c5}, {0x26ce, 0x26ce}, {0x26d4, 0x26d4},
		{0x26ea, 0x26ea}, {0x26f2, 0x26f3}, {0x26f5, 0x26f5}, {0x26fa, 0x26fa}, {0x26fd, 0x26fd},
		{0x2705, 0x2705}, {0x270a, 0x270b}, {0x2728, 0x2728}, {0x274c, 0x274c}, {0x274e, 0x274e},
		{0x2753, 0x2755}, {0x2757, 0x2757}, {0x2795, 0x2797}, {0x27b0, 0x27b0}, {0x27bf, 0x27bf},
		{0x2b1b, 0x2b1c}, {0x2b50, 0x2b50}, {0x2b55, 0x2b55}, {0x1f004, 0x1f004}, {0x1f0cf, 0x1f0cf},
		{0x1f18e, 0x1faff},
	} {
		if r <= span[1] {
			return r >= span[0]
		}
	}
	return false
}
