package text

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/language"
)

// genericFamily is the CSS generic family that a font belongs to.
type genericFamily uint8

const (
	sans genericFamily = iota
	serif
	mono
)

// genericFamilyOf guesses the generic family from a normalised family name, which is all that the index records.
func genericFamilyOf(family string) genericFamily {
	switch {
	case strings.Contains(family, "mono"), strings.Contains(family, "courier"), strings.HasSuffix(family, "code"):
		return mono
	case strings.Contains(family, "serif") && !strings.Contains(family, "sans"), strings.HasPrefix(family, "times"):
		return serif
	}
	return sans
}

// substitutes lists the families that can replace a normalised family name, best first.
func substitutes(family string) []string {
	switch family {
	case "", "sans", "sans-serif", "system-ui", "ui-sans-serif", "ui-rounded":
		return []string{"notosans", "dejavusans", "liberationsans", "cantarell", "ubuntu", "roboto", "opensans", "freesans", "nimbussans"}
	case "serif", "ui-serif":
		return []string{"notoserif", "dejavuserif", "liberationserif", "freeserif", "nimbusroman"}
	case "mono", "monospace", "ui-monospace":
		return []string{"dejavusansmono", "notosansmono", "liberationmono", "ubuntumono", "notomono", "freemono", "nimbusmonops"}
	case "cursive":
		return []string{"comicneue", "comicsansms", "z003"}
	case "fantasy":
		return []string{"impact", "urwbookman"}
	case "math":
		return []string{"notosansmath", "stixtwomath", "latinmodernmath", "dejavumathtexgyre"}
	case "emoji":
		return []string{"notocoloremoji", "twemoji", "twemojimozilla", "joypixels", "applecoloremoji", "segoeuiemoji"}
	case "arial", "helvetica":
		return []string{"liberationsans", "arimo", "nimbussans"}
	case "times", "timesnewroman":
		return []string{"liberationserif", "tinos", "nimbusroman"}
	case "courier", "couriernew":
		return []string{"liberationmono", "cousine", "nimbusmonops"}
	}
	return nil
}

func (g genericFamily) families() []string {
	return substitutes([...]string{sans: "sans", serif: "serif", mono: "mono"}[g])
}

// isEmojiFamily decides by name, because the index does not record colour tables.
func isEmojiFamily(family string) bool {
	return strings.Contains(family, "moji") || family == "joypixels"
}

// fontTraits are the properties by which a font's substitutes and fallbacks are ranked.
type fontTraits struct {
	generic genericFamily
	weight  float32
	italic  bool
}

// distance orders the faces of one family as CSS does: by width, slant, then weight.
func (t fontTraits) distance(a font.Aspect) float64 {
	d := math.Abs(float64(a.Stretch-font.StretchNormal)) * 1e6
	if (a.Style == font.StyleItalic) != t.italic {
		d += 1e4
	}
	weight := float32(a.Weight)
	wrongWay := weight < t.weight
	if t.weight <= 500 {
		wrongWay = weight > t.weight && (t.weight < 400 || weight > 500)
	}
	if wrongWay {
		d += 1e3
	}
	return d + math.Abs(float64(weight-t.weight))
}

// hanSuffix returns the suffix of the family names that have a language's forms of Han characters.
func hanSuffix(lang language.Language) string {
	switch lang.Primary() {
	case "ja":
		return "jp"
	case "ko":
		return "kr"
	case "zh":
		if strings.Contains(string(lang), "-hk") {
			return "hk"
		}
		if strings.Contains(string(lang), "-tw") || strings.Contains(string(lang), "-hant") {
			return "tc"
		}
	}
	return "sc"
}

// rank orders every installed face by how well it matches a normalised family name. The order does not depend on which
// fonts are loaded, so all libraries agree on it.
func (s *System) rank(family string, t fontTraits, lang language.Language) []*fontscan.Footprint {
	preferred := slices.Concat([]string{family}, substitutes(family), t.generic.families(), sans.families())
	han := hanSuffix(lang)
	id, known := language.NewLangID(lang)
	type scored struct {
		font     *fontscan.Footprint
		tier     int
		distance float64
	}
	fonts := s.fonts()
	all := make([]scored, len(fonts))
	for i := range fonts {
		f := &fonts[i]
		tier := slices.Index(preferred, f.Family)
		if tier < 0 || f.Family == "" {
			tier = len(preferred)
			for _, penalty := range [...]struct {
				found bool
				cost  int
			}{
				{isEmojiFamily(f.Family) || strings.Contains(f.Family, "unifont"), 32},
				{known && !f.Langs.Contains(id), 16},
				{!strings.HasPrefix(f.Family, "noto"), 8},
				{genericFamilyOf(f.Family) != t.generic, 4},
				{!strings.HasSuffix(f.Family, han), 2},
				{!f.Runes.Contains('a'), 1},
			} {
				if penalty.found {
					tier += penalty.cost
				}
			}
		}
		all[i] = scored{f, tier, t.distance(f.Aspect)}
	}
	slices.SortFunc(all, func(a, b scored) int {
		if order := cmp.Or(cmp.Compare(a.tier, b.tier), cmp.Compare(a.distance, b.distance)); order != 0 {
			return order
		}
		p, q := a.font.Location, b.font.Location
		return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Index, q.Index))
	})
	ranked := make([]*fontscan.Footprint, len(all))
	for i, f := range all {
		ranked[i] = f.font
	}
	return ranked
}
