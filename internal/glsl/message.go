package glsl

import (
	"regexp"
	"strings"
)

// place is how drivers start a message: "0:12(5): " for Mesa, "0(12) : " for NVIDIA and
// "ERROR: 0:12: " for others.
var place = regexp.MustCompile(`^(?:(?:ERROR|WARNING): )?\d+(?::(\d+)(?:\(\d+\))?|\((\d+)\) ?): *`)

// Messages returns a compiler's log with each line in one form, such as
// "fragment shader, line 12: ...".
func Messages(stage, log string) (lines []string) {
	for line := range strings.Lines(strings.ReplaceAll(log, "gpusrv_main", "main")) {
		line = strings.TrimSpace(line)
		if at := place.FindStringSubmatch(line); at != nil {
			lines = append(lines, stage+", line "+at[1]+at[2]+": "+line[len(at[0]):])
		} else if line != "" {
			lines = append(lines, stage+": "+line)
		}
	}
	return lines
}
