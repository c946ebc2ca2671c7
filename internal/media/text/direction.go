package text

import (
	"reflect"
	"slices"

	"github.com/go-text/typesetting/bidi"
	classes "golang.org/x/text/unicode/bidi"
)

// maxBidiRunes bounds the runes that are resolved at once, since brackets and isolates take quadratic time. Embeddings
// and brackets do not pair across the end of such a segment.
const maxBidiRunes = 4096

func classOf(r rune) classes.Class {
	properties, _ := classes.LookupRune(r)
	return properties.Class()
}

func isStrong(c classes.Class) bool { return c == classes.L || c == classes.R || c == classes.AL }

// baseLevel returns a paragraph's embedding level, which the first strong character outside isolates decides. It also
// reports whether all of the paragraph runs left to right.
func baseLevel(runes []rune) (level uint8, plain bool) {
	plain = true
	decided, isolates := false, 0
	for _, r := range runes {
		c := classOf(r)
		switch c {
		case classes.LRI, classes.RLI, classes.FSI:
			isolates, plain = isolates+1, false
		case classes.PDI:
			isolates = max(isolates-1, 0)
		case classes.R, classes.AL, classes.AN, classes.RLE, classes.RLO:
			plain = false
		}
		if !decided && isolates == 0 && isStrong(c) {
			decided = true
			if c != classes.L {
				level = 1
			}
		}
	}
	return level, plain
}

// embeddingLevels applies the Unicode bidirectional algorithm to a paragraph.
func embeddingLevels(runes []rune) (base uint8, levels []uint8) {
	base, plain := baseLevel(runes)
	levels = make([]uint8, len(runes))
	if plain {
		return base, levels
	}
	var resolver bidi.Paragraph
	direction := [...]bidi.Direction{bidi.LeftToRight, bidi.RightToLeft}[base]
	for start, end := 0, 0; end < len(runes); {
		end = min(start+maxBidiRunes, len(runes))
		// The library's Runs merges adjacent runs of one direction, such as a number inside Hebrew and the English
		// after it, although they are apart on the line. Only its unexported levels distinguish them.
		resolved := reflect.ValueOf(resolver.Segment(runes[start:end], direction)).FieldByName("levels")
		for i := range resolved.Len() {
			levels[start+i] = uint8(resolved.Index(i).Int())
		}
		// The next segment starts at a strong character, which is all the context that it needs.
		next := end - 1
		for next > start+maxBidiRunes/2 && !isStrong(classOf(runes[next])) {
			next--
		}
		start = next
	}
	return base, levels
}

// visualOrder returns the indices of a line's cells from left to right.
func visualOrder(cells []cell) []int {
	order, highest := make([]int, len(cells)), uint8(0)
	for i := range cells {
		order[i], highest = i, max(highest, cells[i].level)
	}
	for level := highest; level > 0; level-- {
		for i := 0; i < len(order); i++ {
			start := i
			for i < len(order) && cells[order[i]].level >= level {
				i++
			}
			slices.Reverse(order[start:i])
		}
	}
	return order
}
