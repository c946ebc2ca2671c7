package svg

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

const defaultFontSize = 16

// A scanner reads the numbers of an attribute. Separators are optional wherever
// the next number cannot be mistaken: "1-2.5.5" is three.
type scanner struct {
	rest string
	bad  bool
}

// more skips separators, and reports whether anything follows.
func (s *scanner) more() bool {
	s.rest = strings.TrimLeft(s.rest, spaces+",")
	return s.rest != "" && !s.bad
}

func (s *scanner) number() float64 {
	s.more()
	end := 0
	skip := func(set string, most int) bool {
		start := end
		for end < len(s.rest) && end-start < most && strings.IndexByte(set, s.rest[end]) >= 0 {
			end++
		}
		return end > start
	}
	const digits = "0123456789"
	skip("+-", 1)
	skip(digits, wire.MaxSVGBytes)
	skip(".", 1)
	skip(digits, wire.MaxSVGBytes)
	if mantissa := end; skip("eE", 1) {
		skip("+-", 1)
		if !skip(digits, wire.MaxSVGBytes) { // the e of "em"
			end = mantissa
		}
	}
	n, err := strconv.ParseFloat(s.rest[:end], 64)
	s.rest = s.rest[end:]
	if err != nil {
		s.bad, n = true, 0
	}
	return n
}

func (s *scanner) point() point { return point{s.number(), s.number()} }

// flag reads one digit, since an arc's flags need nothing between them.
func (s *scanner) flag() bool {
	if !s.more() || s.rest[0] != '0' && s.rest[0] != '1' {
		s.bad = true
		return false
	}
	set := s.rest[0] == '1'
	s.rest = s.rest[1:]
	return set
}

// quantity reads a number and its unit.
func (s *scanner) quantity() (float64, string) {
	n := s.number()
	rest := strings.TrimLeftFunc(s.rest, func(r rune) bool { return r == '%' || r|' ' >= 'a' && r|' ' <= 'z' })
	unit := s.rest[:len(s.rest)-len(rest)]
	s.rest = rest
	return n, strings.ToLower(unit)
}

// numbers reads a list in which lengths are pixels and angles are degrees.
func (m *meter) numbers(name, value string) (list []float64) {
	s := scanner{rest: value}
	for s.more() && m.hold(bytesPerNumber) {
		n, unit := s.quantity()
		list, s.bad = append(list, n), s.bad || unit != "" && unit != "px" && unit != "deg"
	}
	if s.bad {
		m.refuse(name, value)
	}
	return list
}

// length returns an attribute in user units, where 100% is whole.
func (m *meter) length(e *element, name, absent string, whole float64) float64 {
	return m.resolve(e, name, cmp.Or(m.own(e, name), absent), whole)
}

func (m *meter) resolve(e *element, name, value string, whole float64) float64 {
	if value == "" || m.err != nil {
		return 0
	}
	s := scanner{rest: value}
	n, unit := s.quantity()
	switch unit {
	case "", "px":
	case "%":
		n *= whole / 100
	case "in":
		n *= 96
	case "cm":
		n *= 96 / 2.54
	case "mm":
		n *= 96 / 25.4
	case "pt":
		n *= 96.0 / 72
	case "pc":
		n *= 16
	case "em":
		n *= m.fontSize(e)
	case "ex":
		n *= m.fontSize(e) / 2
	case "rem":
		n *= defaultFontSize
	default:
		s.bad = true
	}
	if s.more() || s.bad {
		m.refuse(name, value)
	}
	return n
}

func (m *meter) fontSize(e *element) float64 {
	if e == nil || !m.work(16) {
		return defaultFontSize
	}
	switch v := m.own(e, "font-size"); {
	case v == "":
		return m.fontSize(e.parent)
	case v == "medium":
		return defaultFontSize
	case strings.HasSuffix(v, "%"):
		return m.resolve(nil, "font-size", v, m.fontSize(e.parent))
	default:
		return m.resolve(e.parent, "font-size", v, 0)
	}
}

// fraction reads an opacity or an offset.
func (m *meter) fraction(name, value string, absent float64) float64 {
	if value == "" {
		return absent
	}
	return min(max(m.resolve(nil, name, value, 1), 0), 1)
}

// region returns the rectangle in e's x, y, width and height.
func (m *meter) region(e *element, start, side string, whole point) box {
	corner := point{m.length(e, "x", start, whole.x), m.length(e, "y", start, whole.y)}
	return box{corner, corner.plus(point{m.length(e, "width", side, whole.x), m.length(e, "height", side, whole.y)})}
}

func (m *meter) transform(name, value string) matrix {
	t := identity()
	for rest := value; rest != "" && rest != "none" && m.err == nil; {
		call, after, closed := strings.Cut(rest, ")")
		function, arguments, _ := strings.Cut(call, "(")
		v := m.numbers(name, arguments)
		n := len(v)
		switch function = strings.TrimSpace(function); {
		case !closed:
			m.refuse(name, value)
		case function == "matrix" && n == 6:
			t = t.Mult(matrix{A: v[0], B: v[1], C: v[2], D: v[3], E: v[4], F: v[5]})
		case function == "translate" && n == 1:
			t = t.Translate(v[0], 0)
		case function == "translate" && n == 2:
			t = t.Translate(v[0], v[1])
		case function == "scale" && (n == 1 || n == 2):
			t = t.Scale(v[0], v[n-1])
		case function == "rotate" && n == 1:
			t = t.Rotate(radians(v[0]))
		case function == "rotate" && n == 3:
			t = t.Translate(v[1], v[2]).Rotate(radians(v[0])).Translate(-v[1], -v[2])
		case function == "skewX" && n == 1:
			t = t.SkewX(radians(v[0]))
		case function == "skewY" && n == 1:
			t = t.SkewY(radians(v[0]))
		default:
			m.refuse(name, value)
		}
		rest = strings.TrimLeft(after, spaces+",")
	}
	return t
}

func radians(degrees float64) float64 { return degrees * math.Pi / 180 }

func (m *meter) viewBox(e *element) (box, bool) {
	v := m.numbers("viewBox", m.own(e, "viewBox"))
	if len(v) == 4 {
		return box{point{v[0], v[1]}, point{v[0] + v[2], v[1] + v[3]}}, true
	} else if v != nil {
		m.refuse("viewBox", e.attrs["viewBox"])
	}
	return box{}, false
}

// fit maps view onto port as e's preserveAspectRatio says.
func (m *meter) fit(e *element, view, port box) matrix {
	how := m.own(e, "preserveAspectRatio")
	x, y := port.size().x/view.size().x, port.size().y/view.size().y
	switch {
	case strings.Contains(how, "none"):
	case strings.Contains(how, "slice"):
		x, y = max(x, y), max(x, y)
	default:
		x, y = min(x, y), min(x, y)
	}
	align := func(axis string) float64 {
		if strings.Contains(how, axis+"Min") {
			return 0
		} else if strings.Contains(how, axis+"Max") {
			return 1
		}
		return 0.5
	}
	return matrix{
		A: x, E: port.min.x - view.min.x*x + align("x")*(port.size().x-view.size().x*x),
		D: y, F: port.min.y - view.min.y*y + align("Y")*(port.size().y-view.size().y*y),
	}
}
