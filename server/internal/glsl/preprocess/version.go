package preprocess

import (
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/server/internal/glsl/refuse"
)

// Version is a version of GLSL.
type Version struct {
	Number  int
	Profile string // as written: "", "core", "compatibility" or "es"
}

// ES reports whether v is a version of GLSL ES.
func (v Version) ES() bool { return v.Number == 100 || v.Profile == "es" }

// AtLeast compares v with a version of its own language.
func (v Version) AtLeast(desktop, es int) bool {
	if v.ES() {
		return v.Number >= es
	}
	return v.Number >= desktop
}

// LineOffset is how much the number of the line after "#line n" exceeds n.
func (v Version) LineOffset() int32 {
	if v.AtLeast(330, 100) {
		return 0
	}
	return 1
}

// String returns what follows #version.
func (v Version) String() string { return strings.TrimSpace(strconv.Itoa(v.Number) + " " + v.Profile) }

// readVersion consumes the #version line, if the text starts with one.
func readVersion(text *lexer, otherwise Version) Version {
	ahead := *text
	first := ahead.next()
	for first.Kind == newline {
		first = ahead.next()
	}
	if first.Text != "#" || ahead.next().Text != "version" {
		return otherwise
	}
	line := join(ahead.restOfLine())
	number, profile, _ := strings.Cut(line, " ")
	known := false
	switch number {
	case "100", "110", "120", "130", "140":
		known = profile == ""
	case "300", "310", "320":
		known = profile == "es"
	case "150", "330", "400", "410", "420", "430", "440", "450", "460":
		known = profile == "" || profile == "core" || profile == "compatibility"
	}
	if !known {
		refuse.At(first.Line, "GLSL has no version %.80q", line)
	}
	*text = ahead
	n, _ := strconv.Atoi(number)
	return Version{n, profile}
}
