package svg

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A rule is one selector of a style sheet, with its declarations.
type rule struct {
	selector     []string // simple selectors such as "g", ".a" and "#b", and the combinators " " and ">"
	specificity  int
	declarations []declaration
}

type declaration struct {
	name, value string
	important   bool
}

// cascade lays the sheet and each style attribute over the elements' attributes.
func (m *meter) cascade(all []*element, sheet string) {
	rules := m.rules(sheet)
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(a.specificity, b.specificity) })
	var matched [][]declaration
	for _, e := range all {
		if m.err != nil {
			return
		}
		matched = matched[:0]
		for _, r := range rules {
			if m.matches(e, r.selector) && m.work(8*len(r.declarations)) {
				matched = append(matched, r.declarations)
			}
		}
		matched = append(matched, m.declarations(withoutComments(e.attrs["style"])))
		before := len(e.attrs)
		for _, important := range []bool{false, true} {
			for _, list := range matched {
				for _, d := range list {
					if d.important == important {
						e.set(d.name, d.value)
					}
				}
			}
		}
		m.hold(bytesPerAttribute * (len(e.attrs) - before))
	}
}

func withoutComments(css string) string {
	var kept strings.Builder
	for {
		before, comment, found := strings.Cut(css, "/*")
		if !found && kept.Len() == 0 {
			return css
		}
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		_, css, _ = strings.Cut(comment, "*/")
	}
}

func (m *meter) rules(sheet string) (rules []rule) {
	for sheet = withoutComments(sheet); m.err == nil && strings.TrimSpace(sheet) != ""; {
		head, rest := cutUnquoted(sheet, "{;")
		body := ""
		if strings.HasPrefix(sheet[len(head):], "{") {
			body, rest = cutBlock(rest)
		}
		head, sheet = strings.TrimSpace(head), rest
		switch {
		case strings.HasPrefix(head, "@import"):
			m.fail(unsupported("an external style sheet"))
		case strings.HasPrefix(head, "@media") && (strings.Contains(head, "dark") || strings.HasSuffix(head, " print")):
		case strings.HasPrefix(head, "@media"), strings.HasPrefix(head, "@supports"), strings.HasPrefix(head, "@layer"):
			m.fail(unsupported(fmt.Sprintf("the CSS rule %.60q", head)))
		case strings.HasPrefix(head, "@"): // fonts and animation
		default:
			declarations := m.declarations(body)
			for selector := range strings.SplitSeq(head, ",") {
				if len(declarations) > 0 && m.hold(bytesPerAttribute+2*bytesPerNumber*len(selector)) {
					rules = append(rules, m.rule(selector, declarations))
				}
			}
		}
	}
	return rules
}

// cutBlock cuts s around the brace that closes the block it starts in.
func cutBlock(s string) (body, rest string) {
	for i, depth := 0, 1; i < len(s); i++ {
		switch s[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return s[:i], s[i+1:]
			}
		}
	}
	return s, ""
}

func (m *meter) rule(selector string, declarations []declaration) rule {
	r := rule{declarations: declarations}
	known := !strings.ContainsAny(selector, `[+~(|\`)
	for word := range strings.FieldsSeq(strings.ReplaceAll(selector, ">", " > ")) {
		if n := len(r.selector); n > 0 && word != ">" && r.selector[n-1] != ">" {
			r.selector = append(r.selector, " ")
		}
		for word != "" {
			end := 1 + strings.IndexAny(word[1:], ".#:")
			if end == 0 {
				end = len(word)
			}
			switch word[0] {
			case '#':
				r.specificity += 1 << 20
			case ':':
				known = known && slices.Contains([]string{":root", ":hover", ":focus", ":active"}, word[:end])
				fallthrough
			case '.':
				r.specificity += 1 << 10
			case '*', '>':
			default:
				r.specificity++
			}
			r.selector, word = append(r.selector, word[:end]), word[end:]
		}
	}
	if !known || len(r.selector) == 0 || len(r.selector) > wire.MaxSVGDepth {
		m.fail(unsupported(fmt.Sprintf("the CSS selector %.60q", strings.TrimSpace(selector))))
	}
	return r
}

func (m *meter) matches(e *element, selector []string) bool {
	for i, s := range slices.Backward(selector) {
		if e == nil || !m.work(4+len(s)+len(e.attrs["class"])) {
			return false
		}
		ok := false
		switch s[0] {
		case '>':
			return m.matches(e.parent, selector[:i])
		case ' ':
			for a := e.parent; a != nil && !ok; a = a.parent {
				ok = m.matches(a, selector[:i])
			}
			return ok
		case '#':
			ok = e.attrs["id"] == s[1:]
		case '.':
			for class := range strings.FieldsSeq(e.attrs["class"]) {
				ok = ok || class == s[1:]
			}
		case ':':
			ok = s == ":root" && e.parent == nil
		default:
			ok = s == "*" || s == e.name
		}
		if !ok {
			return false
		}
	}
	return true
}

func (m *meter) declarations(css string) (list []declaration) {
	for css != "" && m.err == nil {
		var text string
		text, css = cutUnquoted(css, ";")
		name, value, _ := strings.Cut(text, ":")
		value, _, important := strings.Cut(value, "!")
		name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
		if isProperty(name) && value != "" && m.hold(bytesPerAttribute/2) {
			list = append(list, declaration{name, value, important})
		}
	}
	return list
}

// isProperty keeps CSS from setting attributes, and drops what has no bearing on shapes.
func isProperty(name string) bool {
	switch family, _, _ := strings.Cut(name, "-"); family {
	case "fill", "stroke", "stop", "clip", "mask", "marker", "color", "transform":
		return true
	}
	return slices.Contains([]string{
		"opacity", "display", "visibility", "overflow", "filter", "font-size", "paint-order", "mix-blend-mode", "vector-effect",
	}, name)
}
