package glsl

import (
	"regexp"
	"slices"
	"strings"
)

// IndexAsCall replaces each name[i] with name+suffix(i), and name.length() with name_len, for an array that must be
// read only through a function. The call is negated twice, since Mesa silently ignores an assignment to a bare call.
func (s Source) IndexAsCall(name, suffix string) Source {
	text := strings.Join(s.lines, "\n")
	use := regexp.MustCompile(`(^|[^.\w])` + name + `[ \t]*(\[|\.[ \t]*length[ \t]*\([ \t]*\))`)
	var out strings.Builder
	var replaced []bool // for each open bracket, whether it was replaced
	for uses := text; ; {
		at, plain := use.FindStringSubmatchIndex(uses), uses
		if at != nil {
			plain = uses[:at[3]]
		}
		for _, c := range []byte(plain) {
			if n := len(replaced) - 1; c == '[' {
				replaced = append(replaced, false)
			} else if c == ']' && n >= 0 {
				closes := replaced[n]
				replaced = slices.Delete(replaced, n, n+1)
				if closes {
					out.WriteString("))))")
					continue
				}
			}
			out.WriteByte(c)
		}
		if at == nil {
			s.lines = strings.Split(out.String(), "\n")
			return s
		}
		if uses[at[4]] == '[' {
			replaced = append(replaced, true)
			out.WriteString("(-(-" + name + suffix + "(uint(")
		} else {
			out.WriteString("int(" + name + "_len)")
		}
		uses = uses[at[1]:]
	}
}
