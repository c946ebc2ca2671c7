package demo

import (
	_ "embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

//go:embed shader.vert.glsl
var coverFrame string

//go:embed shader_main.glsl
var callMainImage string

// fragment is a user's shader, rewritten so that it compiles.
type fragment struct {
	source   string
	uniforms map[string]string // the type of each declared uniform
}

// adapt adds the declarations that a Shadertoy or WebGL shader assumes. Every line of the file keeps its number.
func adapt(file string) fragment {
	code := regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/`).ReplaceAllStringFunc(strings.TrimPrefix(file, "\ufeff"), func(comment string) string {
		return " " + strings.Repeat("\n", strings.Count(comment, "\n"))
	})
	f := fragment{uniforms: map[string]string{}}
	for _, found := range regexp.MustCompile(`\buniform\s+(?:\w+p\s+)?(\w+)\s+([\w\s,]+)[;=]`).FindAllStringSubmatch(code, -1) {
		for name := range strings.SplitSeq(found[2], ",") {
			f.uniforms[strings.TrimSpace(name)] = found[1]
		}
	}

	var declarations, end string
	has := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(code) }
	if has(`\bmainImage\b`) && !has(`\bvoid\s+main\s*\(`) {
		for _, u := range [][2]string{{"vec3", "iResolution"}, {"float", "iTime"}, {"float", "iTimeDelta"}, {"int", "iFrame"}, {"vec4", "iMouse"}} {
			if f.uniforms[u[1]] == "" {
				f.uniforms[u[1]] = u[0]
				declarations += fmt.Sprintf("uniform %s %s;\n", u[0], u[1])
			}
		}
		end = "\n" + callMainImage
	} else if has(`\bgl_FragColor\b`) {
		declarations, code = "out vec4 shaderOutput;\n", strings.ReplaceAll(code, "gl_FragColor", "shaderOutput")
	}
	code = regexp.MustCompile(`\bvarying\b`).ReplaceAllString(code, "in")

	// Directives come before declarations. Older versions, and those of GL ES, give way to
	// the server's default, which the vertex shader has.
	var directives string
	code = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(version|extension)\b.*`).ReplaceAllStringFunc(code, func(line string) string {
		_, rest, isVersion := strings.Cut(line, "version")
		if number, _ := strconv.Atoi(regexp.MustCompile(`\d+`).FindString(rest)); number > 430 || !isVersion && declarations != "" {
			directives += line + "\n"
		} else if !isVersion {
			return line
		}
		return ""
	})
	f.source = directives + declarations + "#line 1\n" + code + end
	return f
}
