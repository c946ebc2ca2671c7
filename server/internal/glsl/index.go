package glsl

import (
	"regexp"
	"slices"
	"strings"
)

// Calling returns the source with each name[i] made name+suffix(i), and name.length()
// made name_len, for an array that is to be reached only through a function. The call is
// negated twice, since Mesa takes an assignment to a bare one, and does nothing.
func (s Source) Calling(name, suffix string) Source {
	text := strings.Join(s.lines, "\n")
	use := regexp.MustCompile(`(^|[^.\w])` + name + `[ \t]*(\[|\.[ \t]*length[ \t]*\([ \t]*\))`)
	var out strings.Builder
	var ours []bool // for each open bracket
	for uses := text; ; {
		at, plain := use.FindStringSubmatchIndex(uses), uses
		if at != nil {
			plain = uses[:at[3]]
		}
		for _, c := range []byte(plain) {
			if n := len(ours) - 1; c == '[' {
				ours = append(ours, false)
			} else if c == ']' && n >= 0 {
				closes := ours[n]
				ours = slices.Delete(ours, n, n+1)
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
			ours = append(ours, true)
			out.WriteString("(-(-" + name + suffix + "(uint(")
		} else {
			out.WriteString("int(" + name + "_len)")
		}
		uses = uses[at[1]:]
	}
}
