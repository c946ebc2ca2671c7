package svg

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"golang.org/x/image/colornames"
)

// A colour is sRGB and alpha, each from 0 to 1. Only layers hold it premultiplied.
type colour [4]float32

func (c colour) premultiplied() colour { return colour{c[0] * c[3], c[1] * c[3], c[2] * c[3], c[3]} }

func (c colour) straight() colour {
	if c[3] <= 0 {
		return colour{}
	}
	return colour{c[0] / c[3], c[1] / c[3], c[2] / c[3], c[3]}
}

// colour reads the value of e's property.
func (m *meter) colour(e *element, name, value string) colour {
	if strings.EqualFold(value, "currentColor") {
		name, value = "color", m.inherited(e, "color")
	}
	text, _, _ := strings.Cut(strings.ToLower(cmp.Or(value, "black")), " icc-color(") // the sRGB fallback comes first
	c, ok := parseColour(text)
	if !ok {
		m.refuse(name, value)
	}
	return c
}

func parseColour(s string) (colour, bool) {
	if c, ok := colornames.Map[s]; ok {
		return colour{float32(c.R) / 255, float32(c.G) / 255, float32(c.B) / 255, 1}, true
	}
	if digits, ok := strings.CutPrefix(s, "#"); ok {
		return hexColour(digits)
	}
	switch function, arguments, _ := strings.Cut(strings.TrimSuffix(s, ")"), "("); function {
	case "transparent":
		return colour{}, true
	case "rebeccapurple":
		return hexColour("639")
	case "rgb", "rgba":
		return channels(arguments, [4]float64{255, 255, 255, 1})
	case "hsl", "hsla":
		c, ok := channels(arguments, [4]float64{360, 100, 100, 1})
		return fromHSL(c), ok
	}
	return colour{}, false
}

func hexColour(digits string) (colour, bool) {
	n := len(digits)
	v, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || n != 3 && n != 4 && n != 6 && n != 8 {
		return colour{}, false
	}
	c, width := colour{3: 1}, 1+n/6
	full := uint64(1)<<(4*width) - 1
	for i := range n / width {
		c[i] = float32(v>>(4*(n-width*(i+1)))&full) / float32(full)
	}
	return c, true
}

// channels reads three or four numbers as fractions of full.
func channels(arguments string, full [4]float64) (colour, bool) {
	c, s, i := colour{3: 1}, scanner{rest: strings.Replace(arguments, "/", " ", 1)}, 0
	for ; i < 4 && s.more(); i++ {
		n, unit := s.quantity()
		if unit == "%" {
			n /= 100
		} else {
			n /= full[i]
			if full[i] == 360 { // a hue wraps round
				n -= math.Floor(n)
			}
		}
		c[i], s.bad = float32(min(max(n, 0), 1)), s.bad || unit != "" && unit != "%" && unit != "deg"
	}
	return c, i >= 3 && !s.more() && !s.bad
}

func fromHSL(c colour) colour {
	hue, lightness, reach := float64(c[0]), c[2], c[1]*min(c[2], 1-c[2])
	for i := range 3 {
		away := math.Abs(math.Remainder(hue-float64(i)/3, 1)) // from this primary, in turns
		c[i] = lightness + reach*float32(min(max(3-12*away, -1), 1))
	}
	return c
}
